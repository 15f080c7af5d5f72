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

// The screen is drawn a little after the rollout is written, so it is compared a few times.
const (
	firstLook = 20 * time.Millisecond
	lastLook  = 3 * time.Second
	// writtenWithin is how long apart the rollouts may have a prompt that several panes were given at once.
	writtenWithin = 500 * time.Millisecond
)

// search finds the thread of a pane whose hooks do not report. Nothing outside a pane says which that is, and /new
// changes it, so it follows all that are loaded and takes the one that has baton's message or is on the screen.
type search struct {
	ctx     context.Context
	stop    context.CancelFunc
	watched map[string]bool
	threads map[string]*thread
	// prompts is the log of typed prompts, and prompted the threads that it has named.
	prompts  *agent.Transcript
	prompted []string
	// look fires when the screen is to be compared again, after pause.
	look  <-chan time.Time
	pause time.Duration
}

// seek reads the other threads, and turns to one if it proves to be the pane's.
func (w *watcher) seek(ctx context.Context, due bool) error {
	if w.search == nil {
		w.search = &search{watched: map[string]bool{}, threads: map[string]*thread{}}
		w.search.ctx, w.search.stop = context.WithCancel(ctx)
	}
	s := w.search
	news, err := w.readOthers()
	if news {
		s.pause = firstLook
	}
	if news || due {
		s.look = nil
		if !w.compare() && s.pause < lastLook {
			s.look = time.After(s.pause)
			s.pause *= 2
		}
	}
	return err
}

func (w *watcher) endSearch() {
	if w.search != nil {
		w.search.stop()
		w.search = nil
	}
}

// loaded lists the threads that some Codex has open.
func (w *watcher) loaded() ([]string, error) {
	s := w.search
	if err := w.wakeOn(w.Files.Dir, locksDir(w.home)); err != nil {
		return nil, err
	}
	if locked := lockedThreads(w.home); len(locked) > 0 {
		return locked, nil
	}
	note := func(steps []state.Observation) {
		for _, step := range steps {
			if !slices.Contains(s.prompted, step.Session) {
				s.prompted = append(s.prompted, step.Session)
			}
		}
	}
	err := w.wakeOn(w.Files.File, promptLogPath(w.home))
	if s.prompts == nil {
		log := promptLog{since: time.Now().Add(-w.Process.Age())}
		s.prompts = &agent.Transcript{Bookmark: agent.Bookmark{Path: promptLogPath(w.home)}, Dialect: log}
		note(s.prompts.LastTurn())
	}
	s.prompts.Follow(note)
	return s.prompted, err
}

// readOthers reads every other rollout to its end, and reports whether one that is nobody's had news.
func (w *watcher) readOthers() (news bool, err error) {
	s := w.search
	loaded, err := w.loaded()
	if err != nil {
		return false, err
	}
	maps.DeleteFunc(s.threads, func(id string, _ *thread) bool { return !slices.Contains(loaded, id) })
	for _, id := range loaded {
		for _, dir := range daysOf(w.home, id) {
			if err := w.wakeOn(w.Files.Dir, dir); err != nil {
				return false, err
			}
		}
		t := s.threads[id]
		switch {
		case w.own != nil && id == w.own.Session:
			continue
		case t == nil:
			if t = w.load(id); t == nil {
				continue
			}
			s.threads[id] = t
		case t.foreign, !t.follow(func([]state.Observation) {}):
			continue
		}
		// Below the first line, a header is only being quoted.
		prompt, _ := t.last.Prompt()
		if header, _, _ := strings.Cut(prompt.Text, "\n"); w.Carries(header) {
			w.take(t)
		} else {
			news = news || !t.foreign && !w.Taken(id)
		}
	}
	return news, nil
}

// compare takes the one thread whose last turn is on the screen, and reports whether another look is needless.
func (w *watcher) compare() (settled bool) {
	s, err := w.Screen()
	if err != nil {
		return false
	}
	known := w.Known().State
	turning := known.Level == state.LevelWorking || known.Level == state.LevelBlocked
	if known.Running() && known.Prompted {
		return false
	}
	verdict, found := readVerdict(s)
	// The start of a long prompt is off the screen.
	ours := w.Carries(verdict.Prompt) || verdict.Prompt == "" && known.Tentative
	if known.Expecting && !turning && found && verdict.Kind == state.Rejected && ours {
		// The message was turned down before any rollout could name it.
		verdict.Source = state.FromScreen
		w.Observe(verdict)
		return true
	}
	history := readHistory(s)
	if w.own != nil && history.shows(w.own.last, turning) {
		return false
	}
	var shown []*thread
	for id, t := range w.search.threads {
		if history.shows(t.last, turning) && !w.Taken(id) {
			shown = append(shown, t)
		}
	}
	if len(shown) != 1 || known.Expecting {
		return false // baton's message will tell
	}
	prompt, _ := shown[0].last.Prompt()
	if _, over := shown[0].last.End(); !over && time.Since(prompt.At) < writtenWithin {
		return false
	}
	w.take(shown[0])
	return true
}

// wakeOn makes every change of a file or folder wake the watcher, until the search ends.
func (w *watcher) wakeOn(watch func(context.Context, string) (<-chan struct{}, error), path string) error {
	s := w.search
	if s.watched[path] {
		return nil
	}
	changed, err := watch(s.ctx, path)
	if err != nil {
		return err
	}
	s.watched[path] = true
	go func() {
		for {
			select {
			case <-changed:
			case <-s.ctx.Done():
				return
			}
			select {
			case w.wake <- struct{}{}:
			default:
			}
		}
	}()
	return nil
}
