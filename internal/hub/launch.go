package hub

import (
	"context"
	"slices"
	"strings"
	"time"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/proc"
	"baton/internal/state"
	"baton/internal/tmux"
)

// LaunchCommand is the hidden command that a new pane starts with. It asks the daemon what to
// run and then becomes that program: the tap is in place by then, and no secret is on a command line.
const LaunchCommand = "_launch"

// launchPatience is how long a new pane and its spawn wait for each other.
const launchPatience = 15 * time.Second

// launch is what a pane is to run.
type launch struct {
	program api.Program
	adapter api.Kind
	wiring  agent.Wiring
	// unwired is the command as the user gave it, for a version of the agent that rejects the wiring.
	unwired api.Program
	agent   *occupant
}

func (h *Hub) launcher(token string) []string {
	return []string{h.Binary, LaunchCommand, h.tmux.Socket, token}
}

// offer lets the pane fetch its program, and waits until it has.
func (h *Hub) offer(a *occupant, plan *launch) error {
	h.read(func() { plan.agent, h.launches[a.Spawn.Token] = a, plan })
	h.offers.fire()
	if !h.awaitFor(h.ctx, launchPatience, a, func() bool { return a.Spawn.Launched || !a.live() }) {
		return api.Errorf(api.CodeTmux, "the new pane did not start its command").Hintf("look at it with `baton read %s`", h.peek(a).Name)
	}
	return nil
}

func (h *Hub) handOverLaunch(ctx context.Context, r api.LaunchRequest) (program *api.Program, err error) {
	ctx, cancel := context.WithTimeout(ctx, launchPatience)
	defer cancel()
	for {
		offered := h.offers.next()
		_ = h.update(func() {
			if plan := h.launches[r.Token]; plan != nil && plan.agent.Pane == tmux.PaneID(r.Pane) {
				a := plan.agent
				program, a.Spawn.Launched, a.Spawn.env = new(plan.program), true, plan.program.Env
				h.watchProcess(a)
				h.touch(a)
				if len(plan.wiring.Words) == 0 {
					a.Spawn.env = nil
					delete(h.launches, r.Token)
				}
			}
		})
		if program != nil {
			return program, nil
		}
		select {
		case <-offered:
		case <-ctx.Done():
			return nil, api.Errorf(api.CodeDaemon, "the daemon has nothing for this pane to run").Hintf("run `baton spawn` again")
		}
	}
}

// relaunch starts an agent again without its wiring, if that is what it has just refused to start with.
func (h *Hub) relaunch(a *occupant, output string) bool {
	var plan *launch
	var r record
	h.read(func() { plan, r = h.launches[a.Spawn.Token], a.record })
	if plan == nil || r.State.Phase != state.Starting {
		return false
	}
	lines := strings.Split(output, "\n")
	at := slices.IndexFunc(lines, func(line string) bool {
		return slices.ContainsFunc(plan.wiring.Words, func(word string) bool { return strings.Contains(line, word) })
	})
	if at < 0 {
		return false
	}
	pane, err := h.tmux.Respawn(h.ctx, r.Pane, tmux.Launch{Argv: h.launcher(r.Spawn.Token + "+")})
	root, found := proc.Get(pane.PID)
	if err != nil || !found {
		return false
	}
	_ = h.update(func() {
		delete(h.launches, a.Spawn.Token)
		a.Root, a.Process, a.Bound, a.Spawn.Launched, a.Spawn.Token = root.ID, root.ID, false, false, r.Spawn.Token+"+"
		a.note("this version refused baton's hooks, and runs without them (" + delivery.Preview(lines[at]) + "): upgrade it")
		h.watchProcess(a)
		h.touch(a)
	})
	_ = h.offer(a, &launch{program: plan.unwired}) // a pane that fails to start exits, which is reported
	return true
}
