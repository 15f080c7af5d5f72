package codex

import (
	"context"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"baton/internal/api"
	"baton/internal/screen"
	"baton/internal/state"
)

const (
	// stalledAfter is how long a spinner may stand still. One that stands longer was left from start-up.
	stalledAfter = 2 * time.Second
	// statusFollowsTitle is how soon after its first title Codex prints OSC 7501, if it does.
	statusFollowsTitle = 300 * time.Millisecond
)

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

// followTitles takes the status from the title: at first for a pane that was tapped late, and
// throughout for a version that prints no OSC 7501.
func (w *watcher) followTitles(ctx context.Context) {
	var level state.Level
	var due <-chan time.Time
	for {
		known := w.Known()
		if known.State.LevelSource == state.FromOSC && known.State.Level != state.LevelNone {
			return
		}
		if known.Tapped && known.State.Level == state.LevelWorking {
			level, due = state.LevelIdle, time.After(stalledAfter)
		}
		select {
		case title := <-w.Titles:
			level = levelOf(title)
			if known.State.Level == state.LevelNone && known.State.Phase == state.Starting {
				if due == nil {
					due = time.After(statusFollowsTitle)
				}
				continue
			}
		case <-due:
		case <-ctx.Done():
			return
		}
		w.tellTitle(level)
		due = nil
	}
}

func (w *watcher) tellTitle(level state.Level) {
	before := w.Known().State.Level
	if level == before || level == state.LevelNone {
		return
	}
	o := state.Observation{Source: state.FromTitle, Kind: state.Leveled, Level: level}
	if level == state.LevelBlocked {
		if before == state.LevelNone {
			w.Observe(state.Observation{Source: o.Source, Kind: o.Kind, Level: state.LevelWorking})
		}
		o.Dialog = &api.Dialog{Kind: w.dialogKind()}
	}
	w.Observe(o)
}

// dialogKind is what the screen asks for, as the title does not say.
func (w *watcher) dialogKind() api.BlockKind {
	kind := api.Permission
	w.awaitScreen(time.Now(), func(s screen.Screen) bool {
		dialog, found := Adapter{}.Dialog(s)
		if found && dialog.Kind != api.Wall {
			kind = dialog.Kind
		}
		return found
	})
	return kind
}
