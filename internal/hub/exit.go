package hub

import (
	"context"
	"errors"
	"strings"
	"syscall"
	"time"

	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/journal"
	"baton/internal/proc"
	"baton/internal/state"
	"baton/internal/tmux"
)

// watchProcess follows the occupant's process, and the files that its adapter knows of. The lock must be held.
func (h *Hub) watchProcess(a *occupant) {
	a.unwatch()
	ctx, cancel := context.WithCancel(a.ctx)
	a.unwatch = cancel
	process, launched := a.Process, a.Spawn.Token == "" || a.Spawn.Launched
	h.spawnTask(func() {
		if h.awaitExit(ctx, process) {
			h.died(a, process)
		}
	})
	if a.recalling = false; a.Adapter != "" && launched {
		h.watchFiles(ctx, a)
	}
}

// keptLines is how much of a pane's history is kept when its agent exits.
const keptLines = 500

func (h *Hub) died(a *occupant, process proc.ID) {
	r := h.peek(a)
	if process != r.Root {
		// A wrapper follows its program at once, and then the pane has the exit code.
		brief, cancel := context.WithTimeout(h.ctx, 50*time.Millisecond)
		_ = proc.AwaitExit(brief, r.Root)
		cancel()
	}
	last := h.lastLook(r)
	var flight *delivery.Message
	if h.read(func() { flight = a.ledger.Flight() }); flight != nil {
		_, _ = h.wasPasted(flight) // if tmux is gone too, the receipt stays at "maybe"
	}
	h.drainTap(a)
	h.unspool(h.ctx)
	output := lastOutput(last.Text)
	if last.ExitCode != nil && *last.ExitCode != 0 && h.relaunch(a, output) {
		return
	}
	_ = h.update(func() {
		if a.Process == process && a.live() {
			a.Screen = h.storeText(output)
			h.exit(a, last.ExitCode, "")
		}
	})
}

// lastLook reads a pane whose agent has exited, after tmux has collected the exit code if there is one to come.
func (h *Hub) lastLook(r record) tmux.Snapshot {
	_, rootRuns := r.Root.Find()
	for pause := 250 * time.Microsecond; ; pause *= 2 {
		// tmux 3.2 has no code to give for a death by signal.
		reaped := errors.Is(syscall.Kill(r.Root.PID, 0), syscall.ESRCH)
		snapshot, err := h.tmux.Look(h.ctx, r.Pane, tmux.Capture{History: keptLines, Joined: true})
		if err != nil || snapshot.PID != r.Root.PID {
			return tmux.Snapshot{}
		}
		if rootRuns || (reaped || snapshot.ExitCode != nil) && snapshot.Dead || pause > time.Second || !sleep(h.ctx, pause) {
			return snapshot
		}
		if pause == 8*time.Millisecond {
			_ = h.tmux.Reap(h.ctx)
		}
	}
}

// lastOutput is a pane's text without the line that tmux adds to a dead one.
func lastOutput(text string) string {
	text = trimScreen(text)
	if at := strings.LastIndexByte(text, '\n') + 1; strings.HasPrefix(text[at:], "Pane is dead") {
		text = trimScreen(text[:at])
	}
	return text
}

// exit ends an occupant. The lock must be held.
func (h *Hub) exit(a *occupant, code *int, cause string) {
	if !a.live() {
		return
	}
	h.observe(a, state.Observation{Source: state.FromProcess, Kind: state.Exited, ExitCode: code, Text: cause})
	a.end()
	a.Status, a.Reports, a.Spawn.env = nil, nil, nil
	delete(h.launches, a.Spawn.Token)
	for _, w := range a.waits {
		w.caller = nil
	}
	h.closeWhenDead(a)
	h.forgetOldest()
}

// closeWhenDead closes a spawned pane that was kept only so that its exit could be read.
func (h *Hub) closeWhenDead(a *occupant) {
	if a.Spawn.Token == "" || a.Spawn.Keep || a.Spawn.Closed || a.Server != h.server.id {
		return
	}
	pane, root := a.Pane, a.Root
	h.spawnTask(func() {
		if !h.awaitExit(h.ctx, root) {
			return
		}
		// An agent that was started in the pane later needs its own last look.
		var last *occupant
		if h.read(func() { last = h.byPane[pane] }); last != nil && last != a {
			h.awaitFor(h.ctx, 3*time.Second, last, func() bool { return !last.live() || last.Root != root })
		}
		if h.tmux.KillPane(h.ctx, pane, root.PID) == nil {
			_ = h.update(func() {
				a.Spawn.Closed = true
				h.touch(a)
			})
		}
	})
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
