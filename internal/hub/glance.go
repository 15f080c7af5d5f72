package hub

import (
	"context"

	"baton/internal/proc"
	"baton/internal/tmux"
)

// glance is survey for a caller that needs no list of panes. It has tmux describe only the
// panes in which an agent could have appeared, and surveys all only if it finds more news than that.
func (h *Hub) glance(ctx context.Context) error {
	var detailed []tmux.PaneID
	if h.read(func() { detailed = h.unsettled }); len(detailed) <= tmux.MostDetailed {
		if spots, panes, err := h.tmux.Glance(ctx, detailed); err == nil && h.noteUnsettled(spots, panes) {
			h.discover(ctx, panes)
			return nil
		}
	}
	panes, err := h.survey(ctx)
	spots := make([]tmux.Spot, len(panes))
	for i, pane := range panes {
		spots[i] = tmux.Spot{ID: pane.ID, Place: pane.Place()}
	}
	h.noteUnsettled(spots, panes)
	return err
}

// ownsPane reports whether the agent is its pane's own process and reports for itself, so that a listing can tell nothing new of it.
func (r *record) ownsPane() bool {
	return r.live() && r.Bound && r.Process == r.Root && r.Shell == proc.NoShell && !r.followsOption()
}

// noteUnsettled remembers which panes to have described next time. It reports whether
// they all were, and no pane has moved or closed, lost baton's hooks, or has another writer's state.
func (h *Hub) noteUnsettled(spots []tmux.Spot, described []tmux.Pane) (unchanged bool) {
	quiet := make(map[tmux.PaneID]bool, len(described))
	for _, pane := range described {
		quiet[pane.ID] = pane.Hooked && pane.ForeignState == ""
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.unsettled, unchanged = nil, true
	places := make(map[tmux.PaneID]string, len(spots))
	for _, spot := range spots {
		if places[spot.ID] != "" {
			continue // its window is linked into another session too
		}
		places[spot.ID] = spot.Place
		if a := h.byPane[spot.ID]; a == nil || !a.ownsPane() {
			h.unsettled, unchanged = append(h.unsettled, spot.ID), unchanged && quiet[spot.ID]
		}
	}
	for id, a := range h.byPane {
		if a.live() && (places[id] != a.Place || a.followsOption()) {
			return false
		}
	}
	return unchanged
}
