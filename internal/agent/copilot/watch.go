package copilot

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"baton/internal/agent"
	"baton/internal/proc"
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
}

// Watch follows the event log, also into a new session.
func (Adapter) Watch(ctx context.Context, subject agent.Subject) error {
	home := cmp.Or(agent.Getenv(subject.Env, "COPILOT_HOME"), filepath.Join(agent.Getenv(subject.Env, "HOME"), ".copilot"))
	w := &watcher{Subject: subject, home: home, unfollow: func() {}}
	opened, err := subject.Files.File(ctx, w.openSessions())
	if known := subject.Known(); err == nil && known.Bookmark.Path != "" {
		err = w.open(ctx, known.Bookmark)
		if w.transcript.Resume(); known.State.Dialog != nil {
			w.asked = w.dialect.request
		}
	}
	for pause := firstLook; err == nil; pause *= 2 {
		w.follow()
		session := w.session()
		if session != "" && session != w.transcript.Session {
			err = w.attach(ctx, session)
		}
		var again <-chan time.Time
		if unseen := w.lookForDialog(); (unseen || session == "") && pause < lastLook {
			again = time.After(pause)
		}
		w.CaughtUp()
		select {
		case <-again:
		case <-opened:
			pause = firstLook / 2
		case <-w.grown:
			pause = firstLook / 2
		case <-ctx.Done():
			return nil
		}
	}
	return err
}

func (w *watcher) openSessions() string { return filepath.Join(w.home, "open-sessions-state.json") }

func (w *watcher) sessionDir(session string) string {
	return filepath.Join(w.home, "session-state", filepath.Base(session))
}

// session is the last that the process has opened. Under a launcher, the lock is its child's.
func (w *watcher) session() (found string) {
	process, _ := w.Process.Find()
	job := proc.Job(process)
	listed, _ := os.ReadFile(w.openSessions()) // it is made with the first session
	var newest time.Time
	for session := range gjson.ParseBytes(listed).Map() {
		for _, p := range job {
			if lock, err := os.Stat(filepath.Join(w.sessionDir(session), "inuse."+strconv.Itoa(p.PID)+".lock")); err == nil && lock.ModTime().After(newest) {
				found, newest = session, lock.ModTime()
			}
		}
	}
	return found
}

func (w *watcher) open(ctx context.Context, at agent.Bookmark) (err error) {
	w.unfollow()
	ctx, w.unfollow = context.WithCancel(ctx)
	w.dialect, w.transcript = dialect{}, agent.Transcript{Bookmark: at, Dialect: &w.dialect}
	w.grown, err = w.Files.File(ctx, at.Path)
	return err
}

func (w *watcher) attach(ctx context.Context, session string) error {
	if err := w.open(ctx, agent.Bookmark{Session: session, Path: filepath.Join(w.sessionDir(session), "events.jsonl")}); err != nil {
		return err
	}
	steps := w.Known().Retell(w.transcript.LastTurn())
	w.Tell(w.transcript.Bookmark, append(agent.Turn{{Source: state.FromTranscript, Kind: state.Started}}, steps...)...)
	return nil
}

// follow allows for Esc before the first word, which logs an abort, at once takes the whole turn out of the log,
// and a little later puts the prompt back into the box.
func (w *watcher) follow() {
	tell := func(steps []state.Observation) {
		if steps[0].Kind == state.Interrupted {
			w.awaitRest()
		}
		w.Tell(w.transcript.Bookmark, steps...)
	}
	if turning := w.dialect.turning; w.transcript.Follow(tell) && turning {
		w.dialect = dialect{}
		tell([]state.Observation{{Source: state.FromTranscript, Kind: state.Interrupted}})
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
