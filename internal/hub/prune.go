package hub

import (
	"slices"
	"time"

	"baton/internal/journal"
)

// How much history the journal keeps.
const (
	keptFor   = 30 * 24 * time.Hour
	keptBytes = 1 << 30
	// pruneEvery is the number of bytes stored between two checks of the size.
	pruneEvery = 32 << 20
	// listedFor is how long an exited agent stays on the list, and keptExited how many stay known by name.
	listedFor  = 24 * time.Hour
	keptExited = 1000
)

func (h *Hub) pruneDaily() {
	for wait := time.Minute; sleep(h.ctx, wait); wait = 24 * time.Hour {
		h.prune()
	}
}

func (h *Hub) prune() {
	for again := true; again && sleep(h.ctx, time.Millisecond); {
		_ = h.update(func() {
			h.forgetOldest()
			var keep []journal.TextID
			for _, a := range h.roster {
				keep = append(keep, a.Last.Reply, a.Screen)
			}
			for _, m := range h.messages {
				keep = append(keep, m.Text, m.Reply)
				for _, news := range m.News {
					keep = append(keep, news.Text)
				}
			}
			pruned, more, err := h.journal.Prune(journal.Retention{Age: keptFor, Bytes: keptBytes}, time.Now(), keep)
			if again = more; err != nil {
				h.Log.Warn("cannot prune the journal", "error", err)
			}
			h.pruned = max(h.pruned, pruned)
		})
	}
}

// forgetOldest lets go of the agents that exited long ago, or before too many others.
func (h *Hub) forgetOldest() {
	exited := 0
	for _, a := range slices.Backward(h.roster) {
		if a.live() {
			continue
		}
		if exited++; exited > keptExited || time.Since(a.State.Since) > keptFor {
			delete(h.agents, a.ID)
			if h.byName[a.Name] == a {
				delete(h.byName, a.Name)
			}
			if h.byPane[a.Pane] == a {
				delete(h.byPane, a.Pane)
			}
			h.touch(a)
		}
	}
	h.roster = slices.DeleteFunc(h.roster, func(a *occupant) bool { return !a.live() && h.agents[a.ID] == nil })
}
