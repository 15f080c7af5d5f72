package hub

import (
	"cmp"
	"context"
	"sync"
	"time"

	"baton/internal/agent"
	"baton/internal/proc"
	"baton/internal/screen"
	"baton/internal/state"
)

// watchFiles lets the adapter follow the agent's own files until ctx ends. The lock must be held.
func (h *Hub) watchFiles(ctx context.Context, a *occupant) {
	adapter, subject := a.adapter(), h.subject(ctx, a)
	a.recalling = adapter.Traits().Recalls
	bound := a.Bound
	h.spawnTask(func() {
		defer subject.CaughtUp()
		// A wrapper may have changed the environment that the pane was launched with.
		if bound || subject.Env == nil {
			if env := proc.Environ(subject.Process.PID); len(env) > 0 {
				subject.Env = env
			}
		}
		if err := adapter.Watch(ctx, subject); err != nil {
			_ = h.update(func() {
				a.note("its files cannot be watched: " + err.Error())
				h.touch(a)
			})
		}
	})
}

func (h *Hub) subject(ctx context.Context, a *occupant) agent.Subject {
	// A watcher that has been replaced may still be in the middle of a step.
	update := func(change func()) {
		_ = h.update(func() {
			if ctx.Err() == nil {
				change()
			}
		})
	}
	launchedHere := a.Spawn.env != nil
	a.titles = make(chan string, titleBacklog)
	return agent.Subject{
		Process: a.Process, Env: a.Spawn.env, Files: &h.files, Titles: a.titles,
		Title:   func() string { return h.titleOf(ctx, a, launchedHere) },
		Observe: func(o state.Observation) { update(func() { h.observe(a, o) }) },
		Tell:    func(at agent.Bookmark, steps ...state.Observation) { update(func() { h.narrate(a, at, steps) }) },
		Known: func() agent.Knowledge {
			r := h.peek(a)
			return agent.Knowledge{State: r.State, Bookmark: r.Bookmark, Session: r.Session, Found: r.Born, Tapped: r.Tap.Status == tapHeld, Hooked: r.Emitter != 0}
		},
		Changed: a.changed.next,
		CaughtUp: sync.OnceFunc(func() {
			update(func() { a.recalling = false })
			a.changed.fire()
		}),
		Screen: func() (screen.Screen, error) {
			v, err := h.look(ctx, a)
			if err != nil {
				return screen.Screen{}, err
			}
			return v.screen, nil
		},
		Carries: func(prompt string) (carried bool) {
			h.read(func() { carried = a.ledger.Carries(prompt) })
			return carried
		},
		Taken: func(session string) (taken bool) {
			h.read(func() { owner := h.sessionOwner(session); taken = owner != nil && owner != a })
			return taken
		},
	}
}

// narrate takes what a transcript tells, up to a bookmark.
func (h *Hub) narrate(a *occupant, at agent.Bookmark, steps []state.Observation) {
	a.Bookmark, a.Session = at, cmp.Or(at.Session, a.Session)
	for _, o := range steps {
		if o.Kind == state.Recalled && a.Spawn.Token != "" && o.At.Before(a.Born) {
			o.Ending = "" // a spawned agent starts afresh, whatever it resumes
		}
		h.observe(a, o)
	}
	if a.Tap.Status == tapDenied && a.adapter().Traits().PrintsStatus && a.State.Level != state.LevelNone && a.State.Narrator != "" {
		// Nothing will ever follow the status that it was found with.
		h.observe(a, state.Observation{Source: state.FromBaton, Kind: state.Missed})
	}
	h.touch(a)
}

// awaitRecall holds a command back until baton knows what these agents did before it looked.
func (h *Hub) awaitRecall(ctx context.Context, agents ...*occupant) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	for _, a := range agents {
		pending := false
		if h.read(func() { pending = a.recalling }); pending {
			h.await(ctx, a, func() bool { return !a.recalling || !a.live() })
		}
	}
}
