// Package tabs keeps the window option @agent_state current, from which tmux draws the dots on its tabs.
package tabs

import (
	"context"
	"maps"
	"slices"
	"time"

	"baton/internal/proc"
	"baton/internal/tmux"
)

// Source is the agents, whose states the tabs show.
type Source interface {
	// Server is the tmux server's process, or zero if none runs.
	Server() proc.ID
	Display() Display
	// Moved tells where these panes are now.
	Moved([]tmux.Pane)
	LookedAt(tmux.PaneID)
}

// Display is all that baton shows in tmux's options.
type Display struct {
	windows map[tmux.WindowID]tmux.AgentState
	panes   map[tmux.PaneID]tmux.PaneMark
}

// NewDisplay shows nothing.
func NewDisplay() Display {
	return Display{map[tmux.WindowID]tmux.AgentState{}, map[tmux.PaneID]tmux.PaneMark{}}
}

// Tab is one agent's part of the display.
type Tab struct {
	Window tmux.WindowID
	State  tmux.AgentState
	// Theirs is set if someone else writes the window's option for this agent.
	Theirs bool
}

// Add puts an agent on the display. Its window shows the most urgent of its agents.
func (d Display) Add(pane tmux.PaneID, tab Tab) {
	if tab.State == "" {
		return
	}
	d.panes[pane] = tmux.PaneMark{Window: tab.Window, Unseen: tab.State == tmux.StateDone}
	if !tab.Theirs && urgency(tab.State) > urgency(d.windows[tab.Window]) {
		d.windows[tab.Window] = tab.State
	}
}

// urgency puts running above done, so that a loop over the option goes on until all of a window's agents have finished.
func urgency(value tmux.AgentState) int {
	return slices.Index([]tmux.AgentState{tmux.StateIdle, tmux.StateDone, tmux.StateRunning, tmux.StateNeedsInput}, value)
}

// Keeper is the only writer of the options.
type Keeper struct {
	tmux   tmux.Server
	source Source
	// hook is the command that tmux runs with each notice.
	hook []string
	// server and shown say what has been written where.
	server proc.ID
	shown  Display
}

// NewKeeper makes a keeper that has written nothing.
func NewKeeper(server tmux.Server, source Source, hook ...string) *Keeper {
	return &Keeper{tmux: server, source: source, hook: hook}
}

// AddHooks makes tmux tell of looks, moves and others' writes. It may be called at any time.
func (k *Keeper) AddHooks(ctx context.Context) error { return k.tmux.AddHooks(ctx, k.hook...) }

// Write brings the options up to date.
func (k *Keeper) Write(ctx context.Context) error {
	server := k.source.Server()
	if server.PID == 0 {
		return nil
	}
	if server != k.server {
		if err := k.takeOver(ctx); err != nil {
			return err
		}
		k.server = server
	}
	want := k.source.Display()
	marks := changes(k.shown.panes, want.panes)
	if err := k.tmux.SetMarks(ctx, marks); err != nil {
		return err
	}
	// From here on the hooks tell of a look or a move. What came before has to be asked for.
	if len(marks) > 0 {
		k.catchUpMarks(ctx, marks)
		k.shown.panes = want.panes
		want = k.source.Display()
	}
	if err := k.tmux.SetAgentStates(ctx, changes(k.shown.windows, want.windows)); err != nil {
		return err
	}
	k.shown.windows = want.windows
	return nil
}

func (k *Keeper) catchUpMarks(ctx context.Context, marks map[tmux.PaneID]tmux.PaneMark) {
	unseen := false
	for id, mark := range marks {
		if unseen = unseen || mark.Unseen; mark.Window != "" && mark.Window != k.shown.panes[id].Window {
			if pane, err := k.tmux.Pane(ctx, id); err == nil && pane.Window != mark.Window {
				k.source.Moved([]tmux.Pane{pane})
			}
		}
	}
	if unseen {
		watched, _ := k.tmux.Watched(ctx) // without a server nobody watches
		for _, pane := range watched {
			k.source.LookedAt(pane)
		}
	}
}

// takeOver hooks into a server, and finds what an earlier daemon left in its options.
func (k *Keeper) takeOver(ctx context.Context) error {
	if err := k.AddHooks(ctx); err != nil {
		return err
	}
	panes, err := k.tmux.Panes(ctx)
	k.source.Moved(panes)
	k.shown = NewDisplay()
	for _, pane := range panes {
		if pane.Marked {
			k.shown.windows[pane.Window], k.shown.panes[pane.ID] = "unknown", tmux.PaneMark{Window: "unknown"}
		}
	}
	return err
}

// Clear takes out of tmux what no daemon will keep current.
func (k *Keeper) Clear() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if k.source.Server().PID == 0 || k.takeOver(ctx) != nil {
		return
	}
	// A server that fails now is going away, and its options with it.
	_ = k.tmux.RemoveHooks(ctx)
	_ = k.tmux.SetMarks(ctx, changes(k.shown.panes, map[tmux.PaneID]tmux.PaneMark{}))
	_ = k.tmux.SetAgentStates(ctx, changes(k.shown.windows, map[tmux.WindowID]tmux.AgentState{}))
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
