// Package place finds the panes that a target such as "work:3.1" stands for.
package place

import (
	"slices"
	"strconv"
	"strings"

	"baton/internal/api"
	"baton/internal/tmux"
)

// Find gives the panes that a window or a place stands for, or an error that lists the windows. own is the caller's pane.
func Find(panes []tmux.Pane, target api.Target, own tmux.PaneID) (found []tmux.Pane, err error) {
	if target.Form == api.ByWindowID {
		found = tmux.Where(panes, func(p tmux.Pane) bool { return string(p.Window) == target.Text })
	} else if found, err = panesAt(own, target, panes); err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, api.Errorf(api.CodeNotFound, "there is no window or pane %s", target.Text).Hintf("use one of: %s", describePanes(panes))
	}
	return found, nil
}

// panesAt matches exactly: a window's index, then its whole name, then either with a pane's index.
func panesAt(own tmux.PaneID, target api.Target, panes []tmux.Pane) ([]tmux.Pane, error) {
	session := target.Session
	if session == "" {
		if i := slices.IndexFunc(panes, func(p tmux.Pane) bool { return p.ID == own }); i >= 0 {
			session = panes[i].Session
		} else if len(panes) > 0 && !slices.ContainsFunc(panes, func(p tmux.Pane) bool { return p.Session != panes[0].Session }) {
			session = panes[0].Session
		} else {
			return nil, api.Errorf(api.CodeAmbiguous, "%s needs a session, as you are in none of this tmux server", target.Text).
				Hintf("use one of: %s", describePanes(panes))
		}
	}
	inWindow := func(window string) []tmux.Pane {
		if found := tmux.Where(panes, func(p tmux.Pane) bool { return p.Session == session && strconv.Itoa(p.WindowIndex) == window }); len(found) > 0 {
			return found
		}
		return tmux.Where(panes, func(p tmux.Pane) bool { return p.Session == session && p.WindowName == window })
	}
	found := inWindow(target.Window)
	if window, index, hasIndex := target.Pane(); len(found) == 0 && hasIndex {
		found = tmux.Where(inWindow(window), func(p tmux.Pane) bool { return p.Index == index })
	}
	return found, nil
}

func describePanes(panes []tmux.Pane) string {
	const most = 20
	var windows []string
	for _, p := range panes {
		if window := p.Place() + " (" + p.WindowName + ")"; len(windows) < most && !slices.Contains(windows, window) {
			windows = append(windows, window)
		}
	}
	if len(windows) == 0 {
		return "none, as no window is open"
	}
	return strings.Join(windows, ", ")
}
