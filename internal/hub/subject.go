package hub

import (
	"context"
	"slices"

	"baton/internal/agent"
	"baton/internal/delivery"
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

// inform completes a subject with what only the hub knows of its agent.
func (h *Hub) inform(ctx context.Context, a *occupant, subject *agent.Subject) {
	subject.Session = func() string { return h.peek(a).Session }
	subject.Carries = func(prompt string) (carried bool) {
		h.read(func() {
			carried = slices.ContainsFunc(a.ledger.At(delivery.Submitted, delivery.Riding), func(m *delivery.Message) bool { return !m.TurnOver && m.NamedIn(prompt) })
		})
		return carried
	}
	subject.Owed = func() (owed bool) {
		h.read(func() {
			owner := a.ledger.Owner(a.State.Turn)
			owed = owner != nil && owner.Headed()
		})
		return owed
	}
	titles := make(chan string, titleBacklog)
	subject.Titles = titles
	h.read(func() { a.titles = titles })
	if r := h.peek(a); r.adapter().Traits().PrintsStatus {
		// If a title was printed meanwhile, that one is no older.
		if title, err := h.tmux.Title(ctx, r.Pane); err == nil {
			h.read(func() {
				if len(titles) == 0 {
					a.passTitle(title)
				}
			})
		}
	}
}
