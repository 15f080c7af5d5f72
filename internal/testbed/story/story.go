// Package story helps to test what adapters read from hooks and transcripts.
package story

import (
	"strings"
	"testing"
	"time"

	"baton/internal/agent"
	"baton/internal/state"
)

// Read passes the lines of a transcript through a dialect.
func Read(dialect agent.Dialect, transcript string) (steps []state.Observation) {
	for line := range strings.Lines(transcript) {
		dialect.Begins([]byte(line))
		steps = append(steps, dialect.Read([]byte(line))...)
	}
	return steps
}

// Words puts observations in a form that a table can hold, such as "prompt hello; finished hi".
func Words(steps []state.Observation) string {
	var told []string
	for _, o := range steps {
		words := []string{string(o.Kind), o.Text}
		if o.Reply != nil {
			words = append(words, *o.Reply)
		}
		if o.Dialog != nil {
			words = append(words, string(o.Dialog.Kind), o.Dialog.Detail)
		}
		for _, task := range o.Tasks {
			words = append(words, "#"+task.ID)
		}
		told = append(told, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	return strings.Join(told, "; ")
}

// Play requires that the state machine can take the observations, and ends no turn that has not begun.
func Play(t *testing.T, steps []state.Observation) {
	t.Helper()
	a := state.New(state.Starting, time.Time{}, state.DefaultPatience)
	for _, o := range steps {
		if a, _ = state.Apply(a, o); o.Kind == "" || a.Ends > a.Turn {
			t.Fatalf("%+v leaves %+v", o, a)
		}
	}
}
