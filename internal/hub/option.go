package hub

import (
	"context"
	"slices"
	"time"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/holder"
	"baton/internal/proc"
	"baton/internal/said"
	"baton/internal/state"
	"baton/internal/tmux"
)

// optionRecord is what is known of someone else's writes to @agent_state for one occupant.
type optionRecord struct {
	Value tmux.AgentState `json:"value,omitempty"`
	At    time.Time       `json:"at,omitzero"`
	// Heard is set once tmux has told of a write. It does not for set-window-option, or from inside another hook.
	Heard bool `json:"heard,omitempty"`
	// Inherited is set while the only value seen is one that was there when baton came, and that an earlier program may have left.
	Inherited bool `json:"inherited,omitempty"`
	// Outranked is set once the agent has reported to baton by itself.
	Outranked bool `json:"outranked,omitempty"`
}

func (o *optionRecord) weigh(source state.Source) {
	if !slices.Contains([]state.Source{state.FromOption, state.FromScreen, state.FromProcess, state.FromBaton}, source) {
		o.Outranked = true
	}
}

func (r *record) followsOption() bool { return !r.Option.At.IsZero() && !r.Option.Outranked }

// takeNotice acts on what one of baton's tmux hooks tells.
func (h *Hub) takeNotice(ctx context.Context, r *api.Report) error {
	id, notice := tmux.PaneID(r.Pane), tmux.Notice(r.Notice)
	if notice == tmux.LookedAt {
		tabSource{h}.LookedAt(id)
		return nil
	}
	panes, err := h.tmux.Panes(ctx)
	tabSource{h}.Moved(panes)
	at := slices.IndexFunc(panes, func(p tmux.Pane) bool { return p.ID == id })
	if at < 0 || notice == tmux.Moved {
		return err
	}
	meant := panes[at : at+1]
	if notice == tmux.WroteForWindow {
		meant = tmux.Where(panes, func(p tmux.Pane) bool { return p.Window == panes[at].Window })
	}
	h.discover(ctx, meant)
	h.takeOption(meant, optionRecord{Value: tmux.AgentState(r.Detail), At: time.Now(), Heard: true})
	return nil
}

// hookedPanes lists the panes, with baton's hooks in place from before the listing.
func (h *Hub) hookedPanes(ctx context.Context) ([]tmux.Pane, error) {
	panes, err := h.tmux.Panes(ctx)
	if len(panes) > 0 && !slices.ContainsFunc(panes, func(p tmux.Pane) bool { return p.Hooked }) && h.tabs.AddHooks(ctx) == nil {
		return h.tmux.Panes(ctx)
	}
	return panes, err
}

// readOptions catches up with the writes that no hook told of, from a listing begun at this time.
func (h *Hub) readOptions(panes []tmux.Pane, listed time.Time) {
	written := map[tmux.WindowID]bool{}
	h.read(func() {
		for _, pane := range panes {
			if a := h.byPane[pane.ID]; pane.ForeignState != "" || a != nil && a.live() && a.followsOption() {
				written[pane.Window] = true
			}
		}
	})
	var order []tmux.WindowID
	windows := map[tmux.WindowID][]tmux.Pane{}
	for _, pane := range tmux.Where(panes, func(p tmux.Pane) bool { return written[p.Window] }) {
		if windows[pane.Window] == nil {
			order = append(order, pane.Window)
		}
		windows[pane.Window] = append(windows[pane.Window], pane)
	}
	for _, window := range order {
		h.takeOption(windows[window], optionRecord{Value: windows[window][0].ForeignState, At: listed})
	}
}

// reread brings an agent that follows the option up to date, for a command that listed no panes.
func (h *Hub) reread(ctx context.Context, a *occupant) {
	if r := h.peek(a); r.live() && r.followsOption() {
		_, _ = h.survey(ctx) // the command itself finds out if tmux fails
		nudge(h.silentWriters)
	}
}

// chaseSilentWriters reads the option again and again, but only while someone depends on a writer that tmux does not tell of.
func (h *Hub) chaseSilentWriters() {
	const every = 200 * time.Millisecond
	for {
		for sleep(h.ctx, every) && h.dependsOnSilentWriter() {
			_, _ = h.survey(h.ctx) // the next round tries again
		}
		select {
		case <-h.silentWriters:
		case <-h.ctx.Done():
			return
		}
	}
}

func (h *Hub) dependsOnSilentWriter() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.ContainsFunc(h.roster, func(a *occupant) bool {
		return a.live() && a.followsOption() && !a.Option.Heard && len(a.goals)+len(a.awaitedBy)+len(a.ledger.Messages) > 0
	})
}

// takeOption makes a value the state of the one pane among these that it speaks for.
func (h *Hub) takeOption(panes []tmux.Pane, write optionRecord) {
	h.readingOption.Lock()
	defer h.readingOption.Unlock()
	pane, found := h.optionOwner(panes, write)
	if !found {
		return
	}
	var a *occupant
	var r record
	h.read(func() {
		if a = h.byPane[pane.ID]; a != nil {
			r = a.record
		}
	})
	present := a != nil && r.live() && !r.Plain
	if present && (r.Option.At.After(write.At) || !write.Heard && r.Option.Value == write.Value || r.Adapter != "" && r.State.Phase == state.Starting) {
		return // it is old news, or the agent is about to speak for itself
	}
	o := said.InOption(write.Value)
	if o.Level != state.LevelCleared && (!present || !r.Option.Outranked && (!r.Bound || r.atShell())) {
		a = h.bindWriter(pane)
	} else if !present {
		return
	}
	if a == nil {
		return
	}
	_ = h.update(func() {
		repeated, known := a.Option.Value == write.Value, a.Adapter != "" || a.Process == a.Root
		a.Option.Inherited = !write.Heard && !known && (a.Option.At.IsZero() || a.Process != r.Process)
		a.Option.Value, a.Option.At, a.Option.Heard = write.Value, write.At, a.Option.Heard || write.Heard
		switch {
		case repeated || a.Option.Outranked:
			h.touch(a)
		case o.Level == state.LevelCleared && a.atShell() && a.Spawn.Token == "":
			h.exit(a, nil, "its @agent_state was unset")
		default:
			h.observe(a, o)
		}
	})
}

// optionOwner picks the pane that a window's value speaks for. With several that it could, there is none.
func (h *Hub) optionOwner(panes []tmux.Pane, write optionRecord) (tmux.Pane, bool) {
	var agents, followers []tmux.Pane
	leftBehind := false
	h.read(func() {
		for _, pane := range panes {
			switch a := h.byPane[pane.ID]; {
			case a == nil || a.Plain:
			case !a.live():
				leftBehind = leftBehind || !write.Heard && a.Option.Value == write.Value
			case a.followsOption():
				followers = append(followers, pane)
			default:
				agents = append(agents, pane)
			}
		}
	})
	switch {
	case len(followers) > 0:
		panes = followers
	case len(agents) > 0:
		panes = agents
	case leftBehind:
		panes = nil
	case len(panes) > 1:
		panes = tmux.Where(panes, func(p tmux.Pane) bool {
			leader, found := proc.Leader(p.PID)
			return found && holder.MayBeAgent(leader)
		})
	}
	if len(panes) != 1 {
		return tmux.Pane{}, false
	}
	return panes[0], true
}

// bindWriter ties a pane to the program that the option speaks for, or else to its shell, which is never typed into.
func (h *Hub) bindWriter(pane tmux.Pane) *occupant {
	process, found := proc.Leader(pane.PID)
	if found && !holder.MayBeAgent(process) {
		process, found = proc.Get(pane.PID)
		found = found && process.Shell() == proc.Interactive
	}
	if !found {
		return nil
	}
	h.read(func() {
		if a := h.byPane[pane.ID]; a != nil && a.live() && a.Process != process.ID {
			a.Rest = agent.Rest{} // that was the shell's prompt
		}
	})
	return h.bind(pane, process, "")
}
