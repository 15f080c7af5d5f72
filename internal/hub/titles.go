package hub

import (
	"context"

	"baton/internal/proc"
	"baton/internal/state"
	"baton/internal/tmux"
)

// titleBacklog is how many titles a watcher may fall behind by before the oldest is dropped.
const titleBacklog = 64

// passTitle hands a title to the agent's watcher. The lock must be held.
func (a *occupant) passTitle(title string) {
	if len(a.titles) == titleBacklog {
		select {
		case <-a.titles:
		default:
		}
	}
	select {
	case a.titles <- title:
	default:
	}
}

// titleOf reads the title that an agent set before its pane was tapped. It waits for the tap, so that no later one is missed.
func (h *Hub) titleOf(ctx context.Context, a *occupant, tappedAtLaunch bool) string {
	r := h.peek(a)
	if tappedAtLaunch && r.State.Phase == state.Starting && r.Tap.Status == tapHeld {
		return ""
	}
	h.ensureTap(a)
	h.await(ctx, a, func() bool { return !h.awaitsTap(a) })
	// Until a program takes its terminal over, the title is still the shell's.
	snapshot, err := h.tmux.Look(ctx, r.Pane, tmux.Capture{})
	if mode, _ := proc.Terminal(snapshot.TTY).Mode(); err != nil || mode.LineBuffered {
		return ""
	}
	title, _ := h.tmux.Title(ctx, r.Pane) // a pane that is gone has none
	h.catchUpTap(ctx, a)
	return title
}
