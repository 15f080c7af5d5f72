package config

import (
	"slices"
	"strings"
	"time"

	"baton/internal/api"
)

// Notify is the command that tells the user when an agent blocks or finishes.
type Notify struct {
	// Command is a shell line. Without one, nothing runs.
	Command string   `toml:"command"`
	On      []string `toml:"on"`
	Timeout Duration `toml:"timeout"`
}

func defaultNotify() Notify {
	return Notify{On: []string{"blocked", "done", "error", "background"}, Timeout: Duration{10 * time.Second}}
}

func (n Notify) check() error {
	known := []api.Outcome{
		api.OutcomeBlocked, api.OutcomeFollowup, api.OutcomeDone, api.OutcomeError,
		api.OutcomeBackground, api.OutcomeInterrupted, api.OutcomeExited,
	}
	for _, word := range n.On {
		outcomes, err := api.ParseOutcomes(word)
		if err != nil || slices.ContainsFunc(outcomes, func(o api.Outcome) bool { return !o.Named(known) }) {
			return api.Errorf(api.CodeUsage, "notify.on has %q, which is none of %s", word, api.Join(known, ", "))
		}
	}
	if n.Timeout.Duration == 0 {
		return api.Errorf(api.CodeUsage, "notify.timeout is zero, so the command could never run")
	}
	return nil
}

// Wants reports whether the command is to run on an outcome. A closing question counts as done, and as blocked.
func (n Notify) Wants(outcome api.Outcome) bool {
	on, _ := api.ParseOutcomes(n.On...) // checked when it was read
	return strings.TrimSpace(n.Command) != "" && (outcome.Named(on) || outcome.Finished() && api.OutcomeDone.Named(on))
}
