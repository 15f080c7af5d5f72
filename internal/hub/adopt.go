package hub

import (
	"context"
	"errors"
	"slices"
	"time"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/holder"
	"baton/internal/journal"
	"baton/internal/proc"
	"baton/internal/state"
	"baton/internal/tmux"
)

// survey lists the panes, follows those that moved or closed, and adopts the agents that baton did not start.
func (h *Hub) survey(ctx context.Context) ([]tmux.Pane, error) {
	began := time.Now()
	panes, err := h.hookedPanes(ctx)
	if errors.Is(err, tmux.ErrNoServer) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	_ = h.update(func() {
		present := make(map[tmux.PaneID]bool, len(panes))
		for _, pane := range panes {
			if a := h.byPane[pane.ID]; a != nil && !present[pane.ID] {
				h.place(a, pane)
			}
			present[pane.ID] = true
		}
		for id, a := range h.byPane {
			if !present[id] && a.live() && a.Born.Before(began) {
				h.exit(a, nil, "its pane was closed")
			}
		}
	})
	h.discover(ctx, panes)
	h.readOptions(panes, began)
	return panes, nil
}

func (h *Hub) place(a *occupant, pane tmux.Pane) {
	if place := pane.Place(); a.Window != pane.Window || a.Place != place {
		a.Window, a.Place = pane.Window, place
		h.touch(a)
	}
}

// discover adopts the known agents that hold the terminal of these panes, and gives each a moment to show its state.
func (h *Hub) discover(ctx context.Context, panes []tmux.Pane) {
	panes = tmux.Where(panes, func(p tmux.Pane) bool {
		var r record
		h.read(func() {
			if a := h.byPane[p.ID]; a != nil {
				r = a.record
			}
		})
		return !p.Dead && (!r.live() || r.Adapter == "" && (!r.Bound || r.Shell != proc.NoShell) || r.Process != r.Root && r.away() != "")
	})
	var adopted []*occupant
	for _, pane := range panes {
		if process, adapter, found := holder.Agent(pane.PID); found {
			if a := h.bind(pane, process, adapter.Traits().Kind); a != nil {
				adopted = append(adopted, a)
			}
		}
	}
	if len(adopted) == 0 {
		return
	}
	h.awaitRecall(ctx, adopted...)
	ctx, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
	defer cancel()
	for _, a := range adopted {
		h.await(ctx, a, func() bool { return a.State.State() != api.Starting })
	}
}

// identify binds the known agent that a pane's program has started or become, and reports whether there is one.
func (h *Hub) identify(r record) bool {
	process, adapter, found := holder.Agent(r.Root.PID)
	if !found {
		return false
	}
	pane, err := h.tmux.Pane(h.ctx, r.Pane)
	return err == nil && h.bind(pane, process, adapter.Traits().Kind) != nil
}

// bind ties a pane's agent to a process. A spawned wrapper or shell hands its name on
// to the agent that it starts; any other process in the pane is a new agent.
func (h *Hub) bind(pane tmux.Pane, process proc.Process, adapter api.Kind) (a *occupant) {
	root, found := proc.Get(pane.PID)
	if !found {
		return nil
	}
	argv, cwd := proc.Args(process.PID), proc.Cwd(process.PID)
	version := h.versionFor(pane.ID, process, adapter)
	_ = h.update(func() {
		a = h.byPane[pane.ID]
		if a != nil && a.live() && (a.Root != root.ID || a.Bound && a.Process != process.ID && !a.hosts(process)) {
			h.exit(a, nil, "another program took over its pane")
		}
		if a == nil || !a.live() {
			r := h.newRecord(pane, root, state.Starting)
			r.Plain = true
			a = h.enrol(r)
			h.start(a)
		}
		h.rebind(a, process, argv, adapter)
		if a.Plain {
			a.Plain, a.Cwd, a.Name, a.State.Phase = false, cwd, h.numberedName(a.Kind), state.Starting
			h.claimName(a)
			h.emit(a, journal.Event{Event: api.Event{Type: api.EventAdopted}})
		}
		if version != "" {
			h.learnVersion(a, version)
		}
	})
	if a == nil {
		return nil
	}
	if r := h.peek(a); r.adapter().Traits().PrintsStatus && !r.atShell() {
		h.ensureTap(a)
	}
	return a
}

// hosts reports whether the process runs under the one that the occupant is bound to.
func (a *occupant) hosts(process proc.Process) bool {
	return slices.Contains(proc.Lineage(process.PID), a.Process)
}

func (h *Hub) rebind(a *occupant, process proc.Process, argv []string, adapter api.Kind) {
	rewatch := a.Process != process.ID || adapter != "" && a.Adapter != adapter || !a.Bound && a.Spawn.Scripted
	a.Process, a.Bound, a.Shell = process.ID, true, proc.ShellModeOf(argv)
	if adapter != "" && a.Adapter != adapter {
		a.Adapter, a.Kind, a.Rest = adapter, adapter, agent.Rest{}
		a.State.Replies = a.adapter().Traits().Replies
		a.State.LaunchPrompt = a.State.Turn == 0 && process.Age() < longestStart && agent.StartsWithPrompt(a.adapter(), argv)
		h.observe(a, state.Observation{Source: state.FromProcess, Kind: state.Recognised})
	}
	if a.Kind == "" {
		a.Kind = holder.KindOf(argv)
	}
	if rewatch {
		h.watchProcess(a)
	}
	h.touch(a)
}

// occupantOf is the agent in a pane, alive or last seen there, or else a record for the pane itself.
func (h *Hub) occupantOf(ctx context.Context, pane tmux.Pane, caller api.Caller) (a *occupant, err error) {
	root, alive := proc.Get(pane.PID)
	leader, _ := proc.Leader(pane.PID)
	shell := leader.Shell()
	err = h.try(func() error {
		// An exited agent stands for its pane while that is dead or back at its shell, where nothing must be typed.
		a = h.byPane[pane.ID]
		if a != nil && a.Root.PID == pane.PID && (a.live() || !a.Removed && (!alive || shell == proc.Interactive)) {
			return nil
		}
		if caller.AgentsOnly {
			return notAnAgent(string(pane.ID))
		}
		if a != nil {
			h.exit(a, nil, "another program took over its pane")
		}
		root.PID = pane.PID
		r := h.newRecord(pane, root, state.Unknown)
		r.Plain, r.Cwd = true, proc.Cwd(pane.PID)
		a = h.enrol(r)
		h.start(a)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !alive {
		h.awaitFor(ctx, time.Second, a, func() bool { return !a.live() })
	}
	return a, nil
}

// listen taps a pane that has not reported, in case its program does from now on. A shell is left alone.
func (h *Hub) listen(a *occupant) {
	if r := h.peek(a); r.Plain && r.live() {
		if leader, found := proc.Leader(r.Root.PID); found && leader.Shell() != proc.Interactive {
			h.ensureTap(a)
		}
	}
}
