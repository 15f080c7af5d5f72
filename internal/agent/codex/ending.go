package codex

import (
	"time"

	"baton/internal/state"
)

// statusWithin is how far the status can trail the rollout. Measured at 15 ms.
const statusWithin = 500 * time.Millisecond

// tell passes a step of the pane's rollout on. It keeps the end of a turn back until the status rests: until
// then the interface refuses commands and its screen is stale, and with a goal Codex goes straight on.
func (w *watcher) tell(step state.Observation) {
	ends := step.Kind.Outcome() != ""
	if ends && !step.Resumes || step.Kind == state.Prompted {
		w.tellEnding()
	}
	if ends {
		w.ending = &step
		return
	}
	w.Tell(w.own.Bookmark, step)
}

func (w *watcher) tellEnding() {
	if held := w.ending; held != nil {
		w.ending = nil
		w.Tell(w.own.Bookmark, w.explain(*held))
	}
}

// rests reports whether the status has come to rest after the held end, or is not going to tell.
func (w *watcher) rests() bool {
	known := w.Known()
	switch status := known.State; {
	case !known.Tapped:
		return true
	case status.Level == state.LevelWorking, status.Level == state.LevelBlocked && w.ending.Resumes:
		return false
	default:
		return status.Worked || status.LevelSource != state.FromOSC || time.Since(w.ending.At) >= statusWithin
	}
}
