package hub

import (
	"context"
	"time"

	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/launch"
	"baton/internal/proc"
	"baton/internal/state"
	"baton/internal/tmux"
)

// LaunchCommand is the hidden command that a new pane starts with. It asks the daemon what to
// run and then becomes that program: the tap is in place by then, and no secret is on a command line.
const LaunchCommand = "_launch"

// launchPatience is how long a new pane and its spawn wait for each other.
const launchPatience = 15 * time.Second

// offered is a plan that an agent's pane may fetch.
type offered struct {
	launch.Plan
	agent *occupant
}

func (h *Hub) launcher(token string) []string {
	return []string{h.Binary, LaunchCommand, h.tmux.Socket, token}
}

// offer lets the pane fetch its program, and waits until it has.
func (h *Hub) offer(a *occupant, plan launch.Plan) error {
	h.read(func() { h.launches[a.Spawn.Token] = &offered{plan, a} })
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
		newOffer := h.offers.next()
		_ = h.update(func() {
			if plan := h.launches[r.Token]; plan != nil && plan.agent.Pane == tmux.PaneID(r.Pane) {
				a := plan.agent
				program, a.Spawn.Launched, a.Spawn.env = new(plan.Program), true, plan.Program.Env
				h.watchProcess(a)
				h.touch(a)
				if len(plan.Wiring.Words) == 0 {
					a.Spawn.env = nil
					delete(h.launches, r.Token)
				}
			}
		})
		if program != nil {
			return program, nil
		}
		select {
		case <-newOffer:
		case <-ctx.Done():
			return nil, api.Errorf(api.CodeDaemon, "the daemon has nothing for this pane to run").Hintf("run `baton spawn` again")
		}
	}
}

// relaunch starts an agent again without its wiring, if that is what it has just refused to start with.
func (h *Hub) relaunch(a *occupant, output string) bool {
	var plan *offered
	var r record
	h.read(func() { plan, r = h.launches[a.Spawn.Token], a.record })
	if plan == nil || r.State.Phase != state.Starting {
		return false
	}
	complaint, complained := plan.Complaint(output)
	if !complained {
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
		a.note("this version refused baton's hooks, and runs without them (" + delivery.Preview(complaint) + "): upgrade it")
		h.watchProcess(a)
		h.touch(a)
	})
	_ = h.offer(a, launch.Plan{Program: plan.Unwired}) // a pane that fails to start exits, which is reported
	return true
}
