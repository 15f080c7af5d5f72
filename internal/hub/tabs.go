package hub

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"baton/internal/api"
	"baton/internal/proc"
	"baton/internal/state"
	"baton/internal/tmux"
)

// This file keeps the window option @agent_state current. option.go reads what others write there.

// NoticeCommand is the hidden command that baton's tmux hooks run.
const NoticeCommand = "_notice"

// tabs is the hub's side of the window options.
type tabs struct {
	// stale wakes keepTabs, and needed wakes chaseSilentWriters.
	stale, needed chan struct{}
	// reading makes the values that others write count one at a time.
	reading sync.Mutex
	// server and shown say what has been written where. They belong to keepTabs.
	server proc.ID
	shown  display
}

// display is all that baton shows in tmux's options.
type display struct {
	windows map[tmux.WindowID]tmux.AgentState
	panes   map[tmux.PaneID]tmux.PaneMark
}

// tab is one agent's part of the display.
type tab struct {
	window tmux.WindowID
	state  tmux.AgentState
}

func (r *record) tab() tab {
	t := tab{window: r.Window}
	switch now := r.State.State(); {
	case r.Plain:
	case now == api.Working:
		t.state = tmux.StateRunning
	case now == api.Blocked, now == api.Errored:
		t.state = tmux.StateNeedsInput
	case now == api.Done:
		t.state = tmux.StateDone
	case now == api.Idle && r.State.Turn > 0:
		t.state = tmux.StateIdle
	}
	return t
}

// urgency puts running above done, so that a loop over the option goes on until all of a window's agents have finished.
func urgency(value tmux.AgentState) int {
	return slices.Index([]tmux.AgentState{tmux.StateIdle, tmux.StateDone, tmux.StateRunning, tmux.StateNeedsInput}, value)
}

// showTab has the agent's tab brought up to date, if that has changed. The lock must be held.
func (h *Hub) showTab(a *occupant) {
	if now := a.tab(); now != a.shown {
		a.shown = now
		nudge(h.tabs.stale)
	}
}

func (h *Hub) wantedDisplay() display {
	want := display{map[tmux.WindowID]tmux.AgentState{}, map[tmux.PaneID]tmux.PaneMark{}}
	h.read(func() {
		for pane, a := range h.byPane {
			if a.shown.state == "" {
				continue
			}
			want.panes[pane] = tmux.PaneMark{Window: a.shown.window, Unseen: a.shown.state == tmux.StateDone}
			if !a.followsOption() && urgency(a.shown.state) > urgency(want.windows[a.shown.window]) {
				want.windows[a.shown.window] = a.shown.state
			}
		}
	})
	return want
}

// changes is what turns one map into the other. The zero value stands for a removal.
func changes[Key, Value comparable](from, to map[Key]Value) map[Key]Value {
	changed := maps.Clone(to)
	for key, was := range from {
		if now := to[key]; now == was {
			delete(changed, key)
		} else {
			changed[key] = now
		}
	}
	return changed
}

// keepTabs is the only writer of the options. Changes that come while it writes or rests go out together.
func (h *Hub) keepTabs() {
	// Each write makes tmux redraw its clients.
	const rest = 15 * time.Millisecond
	for {
		if err := h.writeTabs(h.ctx); err != nil && h.ctx.Err() == nil && !errors.Is(err, tmux.ErrNoServer) {
			h.Log.Warn("cannot keep @agent_state current", "error", err)
		}
		sleep(h.ctx, rest)
		select {
		case <-h.tabs.stale:
		case <-h.ctx.Done():
			return
		}
	}
}

func (h *Hub) writeTabs(ctx context.Context) error {
	server := h.serverID()
	if server.PID == 0 {
		return nil
	}
	if server != h.tabs.server {
		if err := h.takeOverTabs(ctx); err != nil {
			return err
		}
		h.tabs.server = server
	}
	want := h.wantedDisplay()
	marks := changes(h.tabs.shown.panes, want.panes)
	if err := h.tmux.SetMarks(ctx, marks); err != nil {
		return err
	}
	// From here on the hooks tell of a look or a move. What came before has to be asked for.
	if len(marks) > 0 {
		h.catchUpMarks(ctx, marks)
		h.tabs.shown.panes = want.panes
		want = h.wantedDisplay()
	}
	if err := h.tmux.SetAgentStates(ctx, changes(h.tabs.shown.windows, want.windows)); err != nil {
		return err
	}
	h.tabs.shown.windows = want.windows
	return nil
}

func (h *Hub) catchUpMarks(ctx context.Context, marks map[tmux.PaneID]tmux.PaneMark) {
	unseen := false
	for id, mark := range marks {
		if unseen = unseen || mark.Unseen; mark.Window != "" && mark.Window != h.tabs.shown.panes[id].Window {
			if pane, err := h.tmux.Pane(ctx, id); err == nil && pane.Window != mark.Window {
				h.followMoves([]tmux.Pane{pane})
			}
		}
	}
	if unseen {
		watched, _ := h.tmux.Watched(ctx) // without a server nobody watches
		for _, pane := range watched {
			h.lookedAt(pane)
		}
	}
}

// takeOverTabs hooks into a server, and finds what an earlier daemon left in its options.
func (h *Hub) takeOverTabs(ctx context.Context) error {
	if err := h.addHooks(ctx); err != nil {
		return err
	}
	panes, err := h.tmux.Panes(ctx)
	h.followMoves(panes)
	h.tabs.shown = display{map[tmux.WindowID]tmux.AgentState{}, map[tmux.PaneID]tmux.PaneMark{}}
	for _, pane := range panes {
		if pane.Marked {
			h.tabs.shown.windows[pane.Window], h.tabs.shown.panes[pane.ID] = "unknown", tmux.PaneMark{Window: "unknown"}
		}
	}
	return err
}

func (h *Hub) addHooks(ctx context.Context) error {
	return h.tmux.AddHooks(ctx, h.Binary, NoticeCommand, h.tmux.Socket)
}

// clearTabs takes out of tmux what no daemon will keep current. keepTabs must have ended.
func (h *Hub) clearTabs() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if h.serverID().PID == 0 || h.takeOverTabs(ctx) != nil {
		return
	}
	// A server that fails now is going away, and its options with it.
	_ = h.tmux.RemoveHooks(ctx)
	_ = h.tmux.SetMarks(ctx, changes(h.tabs.shown.panes, map[tmux.PaneID]tmux.PaneMark{}))
	_ = h.tmux.SetAgentStates(ctx, changes(h.tabs.shown.windows, map[tmux.WindowID]tmux.AgentState{}))
}

func (h *Hub) followMoves(panes []tmux.Pane) {
	_ = h.update(func() {
		for _, pane := range panes {
			if a := h.byPane[pane.ID]; a != nil && a.Window != pane.Window {
				h.place(a, pane)
			}
		}
	})
}

func (h *Hub) lookedAt(pane tmux.PaneID) {
	_ = h.update(func() {
		if a := h.byPane[pane]; a != nil && a.State.State() == api.Done {
			h.observe(a, state.Observation{Source: state.FromBaton, Kind: state.Looked})
		}
	})
}
