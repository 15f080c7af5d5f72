package delivery

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"baton/internal/api"
	"baton/internal/state"
)

func TestTheGate(t *testing.T) {
	blocked := func(kind api.BlockKind) state.Agent {
		return state.Agent{Phase: state.Turning, Dialog: &api.Dialog{ID: "d1", Kind: kind}}
	}
	enter := []string{"enter"}
	requests := []api.SendRequest{
		{Text: "t"}, {Text: "t", Queue: true}, {Text: "t", Answer: true}, {Text: "t", Force: true},
		{Keys: enter}, {Keys: enter, Answer: true}, {Text: "t", If: []api.State{api.Idle}},
	}
	// A letter per request: Prompt, Inject, Answer, Keys, Blind, or a dash for a refusal.
	for _, row := range []struct {
		name   string
		target Target
		want   string
	}{
		{"between turns", Target{Agent: state.Agent{Phase: state.Resting, Last: api.OutcomeDone}}, "PP-PK-P"},
		{"about to take a message", Target{Agent: state.Agent{Phase: state.Resting}, Pending: true}, "PP-PK--"},
		{"with background work", Target{Agent: state.Agent{Phase: state.Resting, Tasks: []state.Task{{ID: "t"}}}}, "PP-PK--"},
		{"after a closing question", Target{Agent: state.Agent{Phase: state.Resting, Last: api.OutcomeFollowup}}, "PPPPKKP"},
		{"in a turn", Target{Agent: state.Agent{Phase: state.Turning}}, "PP-I---"},
		{"starting", Target{Agent: state.Agent{Phase: state.Starting}}, "PP-----"},
		{"at a wall", Target{Agent: blocked(api.Wall)}, "PP--AA-"},
		{"at a permission", Target{Agent: blocked(api.Permission)}, "-P---A-"},
		{"at a plan", Target{Agent: blocked(api.Plan)}, "-P---A-"},
		{"at a question", Target{Agent: blocked(api.Question)}, "-PA--A-"},
		{"at a login", Target{Agent: blocked(api.Auth)}, "-------"},
		{"unknown", Target{Agent: state.Agent{Phase: state.Unknown}}, "---B-B-"},
		{"a shell that reports", Target{Agent: state.Agent{Phase: state.Resting}, Doubt: "w is at a shell prompt"}, "---B-B-"},
		{"suspended", Target{Agent: state.Agent{Phase: state.Resting}, Away: "it is suspended"}, "-------"},
		{"exited", Target{Agent: state.Agent{Phase: state.Ended}}, "-------"},
	} {
		got := ""
		for _, request := range requests {
			action, err := Decide(row.target, request, request.Text != "")
			if err == nil {
				got += "PIAKB"[action : action+1]
			} else if got += "-"; api.CodeOf(err) != api.CodeRefused || api.AsError(err).Hint == "" {
				t.Errorf("%s: %+v is no refusal with a hint", row.name, err)
			}
		}
		if got != row.want {
			t.Errorf("%s: got %s, want %s", row.name, got, row.want)
		}
	}
}

func FuzzClean(f *testing.F) {
	for _, seed := range []string{"a\x1b[201~\rb", "\x1b\x1b[0m[201~", "\ufeffa\r\n\tb\u009b", "\x1b]0;title\atext \x1b is kept"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		clean := Clean(text)
		if strings.ContainsFunc(clean, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) || Clean(clean) != clean {
			t.Fatalf("%q becomes %q", text, clean)
		}
		if preview := Preview(text); strings.ContainsFunc(preview, unicode.IsControl) {
			t.Fatalf("%q has the preview %q", text, preview)
		}
	})
}
