package api

import (
	"fmt"
	"slices"
	"strings"

	"baton/internal/hint"
)

// Calm reports whether an outcome lets a wait for all go on.
func (r *WaitRequest) Calm(o Outcome) bool {
	return o.Finished() || o == OutcomeReady || o.Named(r.Until)
}

// CommonOutcome sums up the results of targets that have all finished.
func CommonOutcome[R interface{ outcome() Outcome }](results []R) Outcome {
	outcome := results[0].outcome()
	if outcome.Finished() && (outcome == OutcomeFollowup || slices.ContainsFunc(results, func(r R) bool { return r.outcome() != outcome })) {
		return OutcomeDone
	}
	return outcome
}

func (r Result) outcome() Outcome { return r.Outcome }

const stillGoing = "it is still going: "

// TimeoutHint gives the command that resumes a wait which timed out at a cursor.
func (r *WaitRequest) TimeoutHint(cursor Cursor) string {
	return stillGoing + r.Command(cursor).String() + " waits on"
}

// Command is the command that takes the wait up again at a cursor.
func (r *WaitRequest) Command(cursor Cursor) hint.Command {
	words := append([]string{"wait"}, r.Targets...)
	add := func(wanted bool, more ...string) {
		if wanted {
			words = append(words, more...)
		}
	}
	add(r.Any, "--any")
	add(r.Ready, "--ready")
	add(len(r.Until) > 0, "--until", Join(r.Until, ","))
	add(r.File != "", "--file", r.File)
	add(cursor != "" && (r.Since != "" || slices.Contains(r.Until, OutcomeTurnEnd)), "--since", string(cursor))
	return hint.Of(words...)
}

// CorrectTimeoutHint rewords a TimeoutHint if the agent is in fact not at work.
func (a Agent) CorrectTimeoutHint(timeoutHint string) string {
	resume := strings.TrimPrefix(timeoutHint, stillGoing)
	switch {
	case a.Blocked != nil && a.Blocked.Kind == Followup:
		return fmt.Sprintf("%[1]s asked a question and waits for the answer: read it with `baton read %[1]s --reply`, answer with `baton ask %[1]s TEXT`; %[2]s", a.Name, resume)
	case a.Blocked != nil:
		return fmt.Sprintf("%s has asked something in a %s dialog, which `baton show %[1]s` prints: %[3]s; %[4]s", a.Name, a.Blocked.Kind, a.Blocked.Hint(a.Name), resume)
	case a.State == Done, a.State == Idle, a.State == Errored:
		return fmt.Sprintf("%s is not at work: its state is %s, with %d queued; %s", a.Name, a.State, a.Queued, resume)
	}
	return timeoutHint
}
