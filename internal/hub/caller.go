package hub

import (
	"context"
	"slices"
	"time"

	"baton/internal/api"
	"baton/internal/holder"
	"baton/internal/proc"
	"baton/internal/state"
	"baton/internal/tmux"
)

// locate makes a caller's pane true. A server that runs the commands of many agents hands them all the
// variables of the pane that started it, so only the session says whose a command is. If that is unknown, so is the pane.
func (h *Hub) locate(ctx context.Context, caller api.Caller) api.Caller {
	if caller.Pane == "" && caller.Session == "" {
		return caller
	}
	inPane, shared := holder.Ancestry(h.serverID().PID, proc.PIDs(proc.Lineage(caller.PID)))
	if !shared && caller.Pane != "" && (inPane || caller.Session == "") {
		return caller
	}
	if caller.Pane = ""; caller.Session != "" {
		caller.Pane = string(h.paneOfSession(ctx, caller.Session))
	}
	return caller
}

// paneOfSession gives the agents that are in a turn a moment to find out which session is theirs.
func (h *Hub) paneOfSession(ctx context.Context, session string) (pane tmux.PaneID) {
	undecided := false
	find := func() {
		if owner := h.sessionOwner(session); owner != nil {
			pane = owner.Pane
		}
		undecided = slices.ContainsFunc(h.roster, func(a *occupant) bool {
			return a.live() && a.Emitter == 0 && (a.State.Level == state.LevelWorking || a.State.Level == state.LevelBlocked)
		})
	}
	if h.read(find); pane != "" {
		return pane
	}
	_, _ = h.survey(ctx) // the request itself will say if tmux fails
	const patience, step = 2 * time.Second, 20 * time.Millisecond
	for deadline := time.Now().Add(patience); ; {
		if h.read(find); pane != "" || !undecided || time.Now().After(deadline) || !sleep(ctx, step) {
			return pane
		}
	}
}

// sessionOwner is the live agent that has a session, if exactly one has. The lock must be held.
func (h *Hub) sessionOwner(session string) (owner *occupant) {
	for _, a := range h.roster {
		if a.Session == session && a.live() {
			if owner != nil {
				return nil
			}
			owner = a
		}
	}
	return owner
}

// callerAgent is the live agent that makes a request, or nil.
func (h *Hub) callerAgent(ctx context.Context, caller api.Caller) (a *occupant) {
	find := func() {
		if own := h.byPane[tmux.PaneID(caller.Pane)]; own != nil && own.live() && !own.Plain {
			a = own
		}
	}
	if h.read(find); a == nil && caller.Pane != "" {
		if pane, err := h.tmux.Pane(ctx, tmux.PaneID(caller.Pane)); err == nil {
			h.discover(ctx, []tmux.Pane{pane})
			h.read(find)
		}
	}
	return a
}
