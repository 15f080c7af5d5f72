package hub

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"baton/internal/api"
	"baton/internal/place"
	"baton/internal/tmux"
)

// resolve finds the one occupant that a target stands for.
func (h *Hub) resolve(ctx context.Context, caller api.Caller, text string) (*occupant, error) {
	target, err := api.ParseTarget(text)
	if err != nil {
		return nil, err
	}
	var a *occupant
	switch target.Form {
	case api.ByName:
		a, err = h.resolveName(ctx, target.Text)
	case api.BySelf:
		if a = h.callerAgent(ctx, caller); a != nil {
			break
		}
		if caller.Pane == "" && caller.Session != "" {
			return nil, api.Errorf(api.CodeNotFound, "baton cannot tell which pane is yours, as your commands run in a server that several share").
				Hintf("find yourself in `baton ls`, and use that name in place of self")
		}
		if caller.Pane == "" {
			return nil, api.Errorf(api.CodeNotFound, "self means nothing outside a pane of this tmux server").Hintf("name the agent; `baton ls` lists them")
		}
		a, err = h.resolvePane(ctx, tmux.PaneID(caller.Pane), caller)
	case api.ByMessage:
		err = api.Errorf(api.CodeUsage, "%s is a message, and this needs an agent", text).Hintf("`baton messages` shows whom it went to")
	case api.ByPaneID:
		a, err = h.resolvePane(ctx, tmux.PaneID(target.Text), caller)
	case api.ByWindowID, api.ByPlace:
		a, err = h.resolveWindow(ctx, caller, target)
	}
	if err == nil {
		h.reread(ctx, a)
		h.awaitRecall(ctx, a)
	}
	if err == nil && caller.AgentsOnly {
		if r := h.peek(a); r.noAgent() || r.showsShell() {
			return nil, notAnAgent(text)
		}
	}
	return a, err
}

func (h *Hub) resolveName(ctx context.Context, name string) (a *occupant, err error) {
	if h.read(func() { a = h.byName[name] }); a != nil {
		return a, nil
	}
	if _, err := h.survey(ctx); err != nil {
		return nil, err
	}
	h.read(func() {
		if a = h.byName[name]; a != nil {
			return
		}
		failure := api.Errorf(api.CodeNotFound, "no agent is named %s", name)
		if listed := h.listed(); len(listed) > 0 {
			err = failure.Hintf("use one of: %s; a window is written :%s", listNames(listed), name)
		} else {
			err = failure.Hintf("there are none yet: start one with `baton spawn --name %s -- COMMAND`", name)
		}
	})
	return a, err
}

func (h *Hub) resolvePane(ctx context.Context, id tmux.PaneID, caller api.Caller) (*occupant, error) {
	var a *occupant
	settled := false
	if h.read(func() { a = h.byPane[id]; settled = a != nil && a.live() && a.Bound && !a.atShell() && a.away() == "" }); settled {
		return a, nil
	}
	pane, err := h.tmux.Pane(ctx, id)
	if errors.Is(err, tmux.ErrNoPane) {
		if a != nil {
			return a, nil
		}
		return nil, api.Errorf(api.CodeNotFound, "there is no pane %s", id).Hintf("see what is there with `baton ls --all`")
	}
	if err != nil {
		return nil, err
	}
	if pane.ForeignState != "" {
		_, _ = h.survey(ctx) // whose state that is depends on the window's other panes
	}
	h.discover(ctx, []tmux.Pane{pane})
	return h.occupantOf(ctx, pane, caller)
}

func (h *Hub) resolveWindow(ctx context.Context, caller api.Caller, target api.Target) (*occupant, error) {
	panes, err := h.survey(ctx)
	if err != nil {
		return nil, err
	}
	matches, err := place.Find(panes, target, tmux.PaneID(caller.Pane))
	if err != nil {
		return nil, err
	}
	oneWindow := !slices.ContainsFunc(matches, func(p tmux.Pane) bool { return p.Window != matches[0].Window })
	if oneWindow && len(matches) > 1 {
		h.read(func() { matches = h.narrowToAgents(matches) })
	}
	if len(matches) > 1 {
		return nil, api.Errorf(api.CodeAmbiguous, "%s stands for %d panes", target.Text, len(matches)).Hintf("use one of: %s", h.describeCandidates(matches))
	}
	return h.occupantOf(ctx, matches[0], caller)
}

// narrowToAgents keeps the panes with a live agent, or failing that with any agent, or else all.
func (h *Hub) narrowToAgents(panes []tmux.Pane) []tmux.Pane {
	for _, needsLife := range []bool{true, false} {
		agents := tmux.Where(panes, func(p tmux.Pane) bool {
			a := h.byPane[p.ID]
			return a != nil && !a.Plain && !a.Removed && (a.live() || !needsLife)
		})
		if len(agents) > 0 {
			return agents
		}
	}
	return panes
}

func (h *Hub) describeCandidates(panes []tmux.Pane) string {
	var names []string
	h.read(func() {
		for _, p := range panes {
			name := string(p.ID) + " at " + p.Place() + "." + strconv.Itoa(p.Index)
			if a := h.byPane[p.ID]; a != nil && !a.Plain {
				name = a.Name + " (" + name + ")"
			}
			names = append(names, name)
		}
	})
	return strings.Join(names, ", ")
}
