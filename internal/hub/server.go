package hub

import (
	"context"
	"errors"

	"baton/internal/api"
	"baton/internal/proc"
	"baton/internal/tmux"
)

// server is the tmux server, while one runs.
type server struct {
	tmux.Info
	id proc.ID
}

// attach finds the tmux server, which may have started after the daemon.
func (h *Hub) attach(ctx context.Context) error {
	if h.Attached() {
		return nil
	}
	info, err := h.tmux.Info(ctx)
	if err != nil {
		return err
	}
	process, found := proc.Get(info.PID)
	if !found {
		return tmux.ErrNoServer
	}
	h.read(func() {
		if h.server.id != process.ID {
			h.server = server{Info: info, id: process.ID}
			h.spawnTask(func() { h.watchServer(process.ID) })
			nudge(h.staleTabs)
		}
	})
	return nil
}

// Attached reports whether a tmux server is known to run. It is false soon after that one exits.
func (h *Hub) Attached() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.server.PID != 0
}

// Detached signals when the tmux server may have exited.
func (h *Hub) Detached() <-chan struct{} { return h.detached.next() }

func (h *Hub) watchServer(id proc.ID) {
	if h.awaitExit(h.ctx, id) {
		_ = h.update(func() {
			if h.server.id == id {
				h.server = server{}
			}
			h.forgetServer(id)
		})
		h.detached.fire()
	}
}

func (h *Hub) serverID() proc.ID {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.server.id
}

// explain gives tmux's failures their next step.
func explain(err error) error {
	var old *tmux.TooOldError
	var refused *tmux.CommandError
	switch {
	case errors.Is(err, tmux.ErrNotInstalled), errors.As(err, &old):
		return api.Errorf(api.CodeTmux, "%v", err).Hintf("install tmux 3.2 or later with your package manager, such as `apt install tmux` or `brew install tmux`")
	case errors.Is(err, tmux.ErrProtocol):
		return api.Errorf(api.CodeTmux, "%v", err).Hintf("upgrade baton, or use a tmux from 3.2 to 3.6")
	case errors.Is(err, tmux.ErrNoServer):
		return api.Errorf(api.CodeTmux, "%v", err).Hintf("`baton spawn` starts one; -L NAME or -S PATH picks another server")
	case errors.Is(err, tmux.ErrNoPane):
		return api.Errorf(api.CodeNotFound, "%v", err).Hintf("see what is there with `baton ls --all`")
	case errors.Is(err, tmux.ErrSilent) && errors.Is(err, context.DeadlineExceeded):
		return api.Errorf(api.CodeTmux, "%v", tmux.ErrSilent).Hintf("it may be stopped or overloaded: try again, or with a longer --timeout")
	case errors.As(err, &refused):
		return api.Errorf(api.CodeTmux, "%v", err).Hintf("check the server with `baton doctor`")
	}
	return err
}

// forgetServer ends the agents of a tmux server that is gone. Its pane ids now mean nothing.
func (h *Hub) forgetServer(id proc.ID) {
	for pane, a := range h.byPane {
		if a.Server == id {
			h.exit(a, nil, "its tmux server is gone")
			delete(h.byPane, pane)
		}
	}
}
