package copilot

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"baton/internal/agent"
	"baton/internal/state"
)

// A session's lock and a dialog on screen each come a little after the file that tells of them, so both are looked for a few times.
const (
	firstLook = 20 * time.Millisecond
	lastLook  = 20 * time.Second
)

// watcher follows the event log of the session that a process has open.
type watcher struct {
	agent.Subject
	home       string
	transcript agent.Transcript
	dialect    dialect
	grown      <-chan struct{}
	unfollow   context.CancelFunc
	// asked is the last request that was seen to open a dialog.
	asked string
	// newest is the session that the process opened last.
	newest string
}

// Watch follows the event log, also into another session.
func (Adapter) Watch(ctx context.Context, subject agent.Subject) error {
	home := cmp.Or(agent.Getenv(subject.Env, "COPILOT_HOME"), filepath.Join(agent.Getenv(subject.Env, "HOME"), ".copilot"))
	w := &watcher{Subject: subject, home: home, unfollow: func() {}}
	listed, err := subject.Files.File(ctx, w.sessionList())
	if known := subject.Known(); err == nil && known.Bookmark.Path != "" {
		err = w.resume(ctx, known)
	}
	for pause := firstLook; err == nil; pause *= 2 {
		// The list is read first, so the log is at least as new as what it says.
		sessions := w.sessions()
		w.follow()
		w.settle(sessions)
		if next, moved := w.choose(sessions); moved {
			err = w.attach(ctx, next)
		}
		var again <-chan time.Time
		if unseen := w.lookForDialog(); (unseen || len(sessions) == 0) && pause < lastLook {
			again = time.After(pause)
		} else if wait := time.Until(w.dialect.loggedAt.Add(goesOnWithin)); wait > 0 {
			again = time.After(wait)
		}
		w.CaughtUp()
		select {
		case <-again:
		case <-listed:
			pause = firstLook / 2
		case <-w.grown:
			pause = firstLook / 2
		case <-ctx.Done():
			return nil
		}
	}
	return err
}

// resume picks up where the last daemon left off.
func (w *watcher) resume(ctx context.Context, known agent.Knowledge) error {
	err := w.open(ctx, known.Bookmark)
	w.transcript.Resume()
	if known.State.Dialog != nil {
		w.asked = w.dialect.request
	}
	if !known.State.Running() {
		w.dialect.turn, w.dialect.tasks = turn{}, slices.Clone(known.State.Tasks)
	}
	return err
}

// choose moves to a session that was just opened, or to an older one that has taken baton's message.
func (w *watcher) choose(sessions []session) (next session, moved bool) {
	if len(sessions) == 0 || w.dialect.turning && slices.ContainsFunc(sessions, w.follows) {
		return session{}, false
	}
	if newest := sessions[len(sessions)-1]; newest.id != w.newest {
		w.newest = newest.id
		return newest, !w.follows(newest)
	}
	for _, other := range sessions {
		if w.follows(other) || !w.Known().State.Expecting {
			continue
		}
		log := agent.Transcript{Bookmark: agent.Bookmark{Path: w.eventLog(other.id)}, Dialect: &dialect{}}
		if prompt, found := log.LastTurn().Prompt(); found && w.Carries(prompt.Text) {
			return other, true
		}
	}
	return session{}, false
}

func (w *watcher) follows(s session) bool { return s.id == w.transcript.Session }

// settle tells what the session's status makes of the log.
func (w *watcher) settle(sessions []session) {
	if at := slices.IndexFunc(sessions, w.follows); at >= 0 {
		if steps := w.dialect.settle(sessions[at], time.Now()); len(steps) > 0 {
			w.Tell(w.transcript.Bookmark, steps...)
		}
	}
}

func (w *watcher) open(ctx context.Context, at agent.Bookmark) (err error) {
	w.unfollow()
	ctx, w.unfollow = context.WithCancel(ctx)
	w.dialect, w.transcript = dialect{}, agent.Transcript{Bookmark: at, Dialect: &w.dialect}
	w.grown, err = w.Files.File(ctx, at.Path)
	return err
}

func (w *watcher) attach(ctx context.Context, s session) error {
	if err := w.open(ctx, agent.Bookmark{Session: s.id, Path: w.eventLog(s.id)}); err != nil {
		return err
	}
	last := w.transcript.LastTurn()
	steps := w.Known().Retell(append(last, w.dialect.settle(s, time.Now())...))
	w.Tell(w.transcript.Bookmark, append(agent.Turn{{Source: state.FromTranscript, Kind: state.Started}}, steps...)...)
	return nil
}

// follow allows for Esc before the first word, which logs an abort, at once takes the whole turn out of the log,
// and a little later puts the prompt back into the box.
func (w *watcher) follow() {
	tell := func(steps []state.Observation) {
		if steps[len(steps)-1].Kind == state.Interrupted {
			w.awaitRest()
		}
		w.Tell(w.transcript.Bookmark, steps...)
	}
	before := w.dialect
	if !w.transcript.Follow(tell) {
		return
	}
	// What is left of the log has been told.
	w.dialect = dialect{tasks: slices.Clone(w.Known().State.Tasks)}
	if before.turning || before.announced.Keyed {
		tell([]state.Observation{{Stamp: time.Now(), Source: state.FromTranscript, Kind: state.Interrupted}})
	}
}

// awaitRest gives the screen time to catch up with the log.
func (w *watcher) awaitRest() {
	for pause := firstLook; pause < 2*time.Second; pause *= 2 {
		if pane, err := w.Screen(); err != nil || !works(pane) {
			return
		}
		time.Sleep(pause)
	}
}

// box is hidden in a pane that is gone.
func (w *watcher) box() agent.Box {
	pane, err := w.Screen()
	if err != nil {
		return agent.Box{State: agent.Hidden}
	}
	return Adapter{}.Box(pane, agent.Rest{})
}

// lookForDialog tells of a pending request once it has hidden the box, and reports whether it has yet to.
func (w *watcher) lookForDialog() (unseen bool) {
	if w.dialect.asks == nil || w.dialect.request == w.asked {
		return false
	}
	if w.box().Bounded {
		return true
	}
	w.asked = w.dialect.request
	w.Tell(w.transcript.Bookmark, state.Observation{Source: state.FromTranscript, Kind: state.Asked, Dialog: w.dialect.asks})
	return false
}
