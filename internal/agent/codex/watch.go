package codex

import (
	"context"
	"slices"
	"sync"
	"time"

	"baton/internal/agent"
	"baton/internal/proc"
	"baton/internal/state"
)

// watcher follows the rollout of a pane's thread.
type watcher struct {
	agent.Subject
	home string
	own  *thread
	// grown signals writes to the rollout at following.
	grown     <-chan struct{}
	following string
	unfollow  context.CancelFunc
	// ending is the end of a turn that the rollout has told, and the status has not.
	ending *state.Observation
	// foreign is the last session that a hook named and that is not the pane's conversation.
	foreign string

	// search is under way unless hooks say which thread is the pane's, and wake signals news for it.
	search *search
	wake   chan struct{}
}

// Watch follows the pane's rollout and its title.
func (Adapter) Watch(ctx context.Context, subject agent.Subject) error {
	if slices.Contains(agent.WithoutValues(proc.Args(subject.Process.PID)), "--remote") {
		return nil // its rollouts are on another machine, so its status leads
	}
	var titles sync.WaitGroup
	defer titles.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	w := &watcher{Subject: subject, home: homeDir(subject.Env), wake: make(chan struct{}, 1), unfollow: func() {}}
	known := w.Known()
	w.Tell(known.Bookmark, state.Observation{Source: state.FromTranscript, Kind: state.Recalled})
	if known.State.Level == state.LevelNone {
		w.tellTitle(levelOf(w.Title()))
	}
	titles.Go(func() { w.followTitles(ctx) })
	if known.Bookmark.Path != "" {
		w.own = &thread{Transcript: agent.Transcript{Bookmark: known.Bookmark, Dialect: &dialect{}}}
		w.own.last = w.own.Resume()
	}
	for due := false; ctx.Err() == nil; {
		session := w.Known().Session
		if err := w.catchUp(ctx, due); err != nil {
			return err
		}
		w.CaughtUp()
		due = w.sleep(ctx, session)
	}
	return nil
}

// sleep lasts until a file changes, a hook names another session, or the next look is due, which it reports.
func (w *watcher) sleep(ctx context.Context, session string) (due bool) {
	var look <-chan time.Time
	if w.search != nil {
		look = w.search.look
	}
	var late <-chan time.Time
	if w.ending != nil {
		late = time.After(statusWithin)
	}
	for {
		changed := w.Changed()
		if w.Known().Session != session || w.ending != nil && w.rests() {
			return false
		}
		select {
		case <-changed:
		case <-late:
		case <-look:
			return true
		case <-w.grown:
			return false
		case <-w.wake:
			return false
		case <-ctx.Done():
			return false
		}
	}
}

func (w *watcher) catchUp(ctx context.Context, due bool) error {
	known := w.Known()
	if w.own != nil {
		w.own.follow(func(steps []state.Observation) { w.tell(steps[0]) })
	}
	if w.ending != nil && w.rests() {
		w.tellEnding()
	}
	if known.Hooked && w.turnTo(known.Session) {
		w.endSearch()
	} else if err := w.seek(ctx, due); err != nil {
		return err
	}
	if w.own == nil || w.own.Path == w.following {
		return nil
	}
	w.unfollow()
	ctx, w.unfollow = context.WithCancel(ctx)
	grown, err := w.Files.File(ctx, w.own.Path)
	w.grown, w.following = grown, w.own.Path
	return err
}

// turnTo follows the session that a hook has named, and reports whether the pane's thread is then known.
func (w *watcher) turnTo(session string) bool {
	if session == w.foreign || w.own != nil && session == w.own.Session {
		return w.own != nil
	}
	t := w.load(session)
	switch {
	case t == nil:
		return false
	case t.foreign:
		w.foreign = session
		return w.own != nil
	}
	w.take(t)
	return true
}

// load reads a thread's last turn. It is nil until the thread has a rollout.
func (w *watcher) load(id string) *thread {
	path := findRollout(w.home, id)
	ours, err := interactive(path)
	if err != nil {
		return nil
	}
	t := &thread{Transcript: agent.Transcript{Bookmark: agent.Bookmark{Session: id, Path: path}, Dialect: &dialect{}}, foreign: !ours}
	if ours {
		t.last = t.LastTurn()
	}
	return t
}

func (w *watcher) take(t *thread) {
	w.tellEnding()
	w.own = t
	if w.search != nil {
		delete(w.search.threads, t.Session)
	}
	steps := slices.Clone(w.Known().Retell(t.last))
	end, over := t.last.End()
	if over && end.Kind == state.Proposed && w.awaitScreen(end.At, asksAboutPlan) {
		steps = slices.Clone(t.last) // it still asks, however long ago that was
	}
	if last := len(steps) - 1; last >= 0 && steps[last].Kind.Outcome() != "" {
		w.ending, steps = new(steps[last]), steps[:last]
	}
	w.Tell(t.Bookmark, steps...)
}
