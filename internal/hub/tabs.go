package hub

import (
	"errors"
	"time"

	"baton/internal/api"
	"baton/internal/proc"
	"baton/internal/state"
	"baton/internal/tabs"
	"baton/internal/tmux"
)

// NoticeCommand is the hidden command that baton's tmux hooks run.
const NoticeCommand = "_notice"

func (r *record) tab() tabs.Tab {
	t := tabs.Tab{Window: r.Window, Theirs: r.followsOption()}
	switch now := r.State.State(); {
	case r.Plain:
	case now == api.Working:
		t.State = tmux.StateRunning
	case now == api.Blocked, now == api.Errored:
		t.State = tmux.StateNeedsInput
	case now == api.Done:
		t.State = tmux.StateDone
	case now == api.Idle && r.State.Turn > 0:
		t.State = tmux.StateIdle
	}
	return t
}

// showTab has the agent's tab brought up to date, if that has changed. The lock must be held.
func (h *Hub) showTab(a *occupant) {
	if now := a.tab(); now != a.shown {
		a.shown = now
		nudge(h.staleTabs)
	}
}

// keepTabs writes the options. Changes that come while it writes or rests go out together.
func (h *Hub) keepTabs() {
	// Each write makes tmux redraw its clients.
	const rest = 15 * time.Millisecond
	for {
		if err := h.tabs.Write(h.ctx); err != nil && h.ctx.Err() == nil && !errors.Is(err, tmux.ErrNoServer) {
			h.Log.Warn("cannot keep @agent_state current", "error", err)
		}
		sleep(h.ctx, rest)
		select {
		case <-h.staleTabs:
		case <-h.ctx.Done():
			return
		}
	}
}

// tabSource is the hub as its tabs see it.
type tabSource struct{ *Hub }

func (h tabSource) Server() proc.ID { return h.serverID() }

func (h tabSource) Display() tabs.Display {
	display := tabs.NewDisplay()
	h.read(func() {
		for pane, a := range h.byPane {
			display.Add(pane, a.shown)
		}
	})
	return display
}

func (h tabSource) Moved(panes []tmux.Pane) {
	_ = h.update(func() {
		for _, pane := range panes {
			if a := h.byPane[pane.ID]; a != nil && a.Window != pane.Window {
				h.place(a, pane)
			}
		}
	})
}

func (h tabSource) LookedAt(pane tmux.PaneID) {
	_ = h.update(func() {
		if a := h.byPane[pane]; a != nil && a.State.State() == api.Done {
			h.observe(a, state.Observation{Source: state.FromBaton, Kind: state.Looked})
		}
	})
}
