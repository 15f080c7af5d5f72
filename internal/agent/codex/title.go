package codex

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"baton/internal/api"
	"baton/internal/state"
)

// stalledAfter is how long a spinner may stand still in a turn.
const stalledAfter = 2 * time.Second

// levelOf reads a title, which a spinner leads during a turn and during start-up.
func levelOf(title string) state.Level {
	first, _ := utf8.DecodeRuneInString(title)
	switch head, _, _ := strings.Cut(title, "|"); {
	case title == "":
		return state.LevelNone
	case first == '[' && strings.Contains(head, "] Action Required"):
		return state.LevelBlocked
	case unicode.Is(unicode.Braille, first):
		return state.LevelWorking
	}
	return state.LevelIdle
}

// startFromTitle gives a first state to a pane that was tapped late. Codex prints every later one as OSC 7501.
func (w *watcher) startFromTitle() {
	if w.Known().State.Level != state.LevelNone {
		return
	}
	o := state.Observation{Source: state.FromTitle, Kind: state.Leveled, Level: levelOf(w.Title())}
	if o.Level == state.LevelBlocked {
		w.Observe(state.Observation{Source: o.Source, Kind: o.Kind, Level: state.LevelWorking})
		o.Dialog = &api.Dialog{Kind: api.Permission}
	}
	if o.Level != state.LevelNone {
		w.Observe(o)
	}
}

// stallTimer fires if the spinner, which is all that tells of a turn, does not turn again. It was then left from start-up.
func (w *watcher) stallTimer() <-chan time.Time {
	if known := w.Known(); known.Tapped && known.State.TitleOnly() && known.State.Level == state.LevelWorking {
		return time.After(stalledAfter)
	}
	return nil
}
