package hub

import (
	"context"
	"errors"
	"syscall"
	"time"

	"baton/internal/api"
	"baton/internal/journal"
	"baton/internal/proc"
	"baton/internal/tmux"
)

func (h *Hub) kill(ctx context.Context, caller api.Caller, r api.KillRequest) (*api.AgentList, error) {
	var victims []*occupant
	for _, target := range r.Targets {
		a, err := h.resolve(ctx, caller, target)
		if err != nil {
			return nil, err
		}
		victims = append(victims, a)
	}
	killer := h.callerAgent(ctx, caller)
	screens := make([]string, len(victims))
	for i, a := range victims {
		if snapshot, err := h.tmux.Look(ctx, h.peek(a).Pane, tmux.Capture{History: keptLines, Joined: true}); err == nil {
			screens[i] = lastOutput(snapshot.Text)
		}
	}
	list := &api.AgentList{Agents: []api.Agent{}}
	var doomed []record
	err := h.try(func() error {
		for _, a := range victims {
			if err := a.checkKill(); err != nil && !r.Force {
				return err
			}
		}
		for i, a := range victims {
			// The shell that an agent started by hand has left behind is the user's.
			if a.Server == h.server.id && (a.live() || a.Spawn.Token != "" && h.byPane[a.Pane] == a) {
				doomed = append(doomed, a.record)
			}
			h.remove(a, killer, screens[i])
			list.Agents = append(list.Agents, a.summary())
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, victim := range doomed {
		err = errors.Join(err, h.tmux.KillPane(h.ctx, victim.Pane, victim.Root.PID))
	}
	h.insist(doomed)
	return list, err
}

func (a *occupant) checkKill() error {
	switch now := a.State.State(); {
	case a.Plain && a.live():
		return api.Errorf(api.CodeRefused, "%s holds no agent", a.Name).Hintf("`baton kill %s --force` closes the pane all the same", a.Name)
	case now == api.Working || a.State.Dialog != nil:
		return api.Errorf(api.CodeRefused, "%s is %s", a.Name, now).Hintf("wait with `baton wait %[1]s`, or end it anyway with `baton kill %[1]s --force`", a.Name)
	}
	return nil
}

func (h *Hub) remove(a, killer *occupant, screen string) {
	if a.live() {
		for _, m := range a.ledger.Messages {
			if killer != nil && m.Sender == killer.ID {
				m.Sender = "" // it knows
			}
		}
		a.Screen = h.storeText(screen)
		h.exit(a, nil, "it was killed")
	}
	if !a.Removed {
		a.Removed = true
		h.emit(a, journal.Event{Event: api.Event{Type: api.EventRemoved}})
	}
}

// insist kills the jobs that outlive the hang-up which closing their pane sent them.
func (h *Hub) insist(doomed []record) {
	grace, cancel := context.WithTimeout(h.ctx, 2*time.Second)
	defer cancel()
	for _, victim := range doomed {
		_ = proc.AwaitExit(grace, victim.Process)
		if p, alive := victim.Process.Find(); alive && p.Group > 1 {
			_ = syscall.Kill(-p.Group, syscall.SIGKILL)
		}
	}
}
