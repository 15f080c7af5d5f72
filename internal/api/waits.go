package api

import (
	"slices"
	"strings"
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

// TimeoutHint gives the command that resumes a wait which timed out at a cursor.
func (r *WaitRequest) TimeoutHint(cursor Cursor) string {
	words := append([]string{"baton", "wait"}, r.Targets...)
	add := func(wanted bool, more ...string) {
		if wanted {
			words = append(words, more...)
		}
	}
	add(r.Any, "--any")
	add(r.Ready, "--ready")
	add(len(r.Until) > 0, "--until", Join(r.Until, ","))
	add(r.File != "", "--file", r.File)
	add(r.Since != "" || slices.Contains(r.Until, OutcomeTurnEnd), "--since", string(cursor))
	return "it is still going: `" + strings.Join(words, " ") + "` waits on"
}
