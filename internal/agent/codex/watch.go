package codex

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"baton/internal/agent"
	"baton/internal/state"
)

// watcher follows the rollout of a pane's thread. Nothing outside a pane says which thread that is, and /new
// changes it, so it follows all that are loaded and takes the one that has baton's message or is on the screen.
type watcher struct {
	agent.Subject
	home    string
	watched map[string]bool
	wake    chan struct{}
	threads map[string]*thread
	own     *thread
}

// The screen is drawn a little after the rollout is written, so it is compared a few times.
const (
	firstLook = 20 * time.Millisecond
	lastLook  = 3 * time.Second
	// writtenWithin is how long apart the rollouts may have a prompt that several panes were given at once.
	writtenWithin = 500 * time.Millisecond
)

// Watch follows the pane's rollout, for as long as no hook tells the turns.
func (Adapter) Watch(ctx context.Context, subject agent.Subject) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	w := &watcher{Subject: subject, home: homeDir(subject.Env), watched: map[string]bool{}, wake: make(chan struct{}, 1), threads: map[string]*thread{}}
	w.startFromTitle()
	if err := w.watchDir(ctx, locksDir(w.home)); err != nil {
		return err
	}
	if known := w.Known(); known.Bookmark.Path != "" && !known.Hooked() {
		w.own = &thread{Transcript: agent.Transcript{Bookmark: known.Bookmark, Dialect: dialect{}}}
		w.own.last, w.threads[w.own.Session] = w.own.Resume(), w.own
	}
	var again <-chan time.Time
	for pause, due := firstLook, false; !w.Known().Hooked(); {
		news, err := w.catchUp(ctx)
		if err != nil {
			return err
		}
		if news {
			pause = firstLook
		}
		if news || due {
			if again = nil; !w.compare() && pause < lastLook {
				again, pause = time.After(pause), 2*pause
			}
		}
		w.CaughtUp()
		if due = w.sleep(ctx, again); ctx.Err() != nil {
			break
		}
	}
	return nil
}

// sleep lasts until a file changes, or until the next look is due, which it reports.
func (w *watcher) sleep(ctx context.Context, look <-chan time.Time) (due bool) {
	for {
		var turned <-chan string
		stalled := w.stallTimer()
		if stalled != nil {
			turned = w.Titles
		}
		select {
		case <-turned:
		case <-stalled:
			w.Observe(state.Observation{Source: state.FromTitle, Kind: state.Stalled})
		case <-look:
			return true
		case <-w.wake:
			return false
		case <-ctx.Done():
			return false
		}
	}
}

// catchUp reads every rollout to its end, and reports whether one that is not the pane's had news.
func (w *watcher) catchUp(ctx context.Context) (news bool, err error) {
	loaded := loadedThreads(w.home)
	maps.DeleteFunc(w.threads, func(id string, t *thread) bool { return t != w.own && !slices.Contains(loaded, id) })
	if w.own != nil {
		w.own.follow(func(steps []state.Observation) { w.Tell(w.own.Bookmark, steps...) })
	}
	for _, id := range loaded {
		for _, dir := range daysOf(w.home, id) {
			if err := w.watchDir(ctx, dir); err != nil {
				return false, err
			}
		}
		t := w.threads[id]
		switch {
		case t == nil:
			if t = w.load(id); t == nil || t.foreign {
				continue
			}
		case t == w.own, t.foreign, !t.follow(func([]state.Observation) {}):
			continue
		}
		// Below the first line, a header is only being quoted.
		prompt, _ := t.last.Prompt()
		if header, _, _ := strings.Cut(prompt.Text, "\n"); w.Carries(header) {
			w.take(t)
		} else {
			news = news || !w.Taken(id)
		}
	}
	return news, nil
}

// load begins to follow a thread, once it has a rollout.
func (w *watcher) load(id string) *thread {
	path := findRollout(w.home, id)
	ours, err := interactive(path)
	if err != nil {
		return nil
	}
	t := &thread{Transcript: agent.Transcript{Bookmark: agent.Bookmark{Session: id, Path: path}, Dialect: dialect{}}, foreign: !ours}
	if w.threads[id] = t; ours {
		t.last = t.LastTurn()
	}
	return t
}

// compare takes the one thread whose last turn is on the screen, and reports whether another look is needless.
func (w *watcher) compare() (settled bool) {
	s, err := w.Screen()
	if err != nil {
		return false
	}
	known := w.Known().State
	if known.Expecting || known.Phase == state.Turning && known.Prompted && !known.Tentative {
		return false // baton's message will tell, or has
	}
	history, turning := readHistory(s), known.Level == state.LevelWorking || known.Level == state.LevelBlocked
	var shown []*thread
	for id, t := range w.threads {
		if history.shows(t.last, turning) && (t == w.own || !w.Taken(id)) {
			shown = append(shown, t)
		}
	}
	if len(shown) != 1 || shown[0] == w.own {
		return false
	}
	prompt, _ := shown[0].last.Prompt()
	if _, over := shown[0].last.End(); !over && time.Since(prompt.At) < writtenWithin {
		return false
	}
	w.take(shown[0])
	return true
}

func (w *watcher) take(t *thread) {
	w.own = t
	w.Tell(t.Bookmark, w.Known().Retell(t.last)...)
}
