package top

import (
	"context"
	"time"

	"baton/internal/api"
)

// Change is an agent's new state, or its new dialog.
type Change struct {
	Time     time.Time   `json:"time"`
	Name     string      `json:"name"`
	State    api.State   `json:"state"`
	Blocked  *api.Dialog `json:"blocked"`
	ExitCode *int        `json:"exitCode"`
}

// Changes is the dashboard for a pipe: it tells how each agent stands, and then of every change.
func Changes(ctx context.Context, options Options, tell func(Change)) error {
	listed, err := options.list(ctx)
	if err != nil {
		return err
	}
	type standing struct {
		state  api.State
		dialog string
	}
	told := map[string]standing{}
	note := func(change Change) {
		now := standing{state: change.State}
		if change.Blocked != nil {
			now.dialog = change.Blocked.ID
		}
		if told[change.Name] != now {
			told[change.Name] = now
			tell(change)
		}
	}
	for _, a := range byUrgency(listed.List.Agents) {
		note(Change{a.Since, a.Name, a.State, a.Blocked, a.ExitCode})
	}
	request := options.Events
	request.Since = listed.List.Cursor
	return options.follow(ctx, request, func(events []api.Event) {
		for _, e := range events {
			if e.Type == api.EventRenamed {
				delete(told, api.OnHost(e.Detail, e.Host))
			}
			if name := e.Name; e.Type == api.EventRemoved {
				delete(told, name)
			} else if e.Name != "" && (e.Type != api.EventMessage || told[name].state != "") {
				note(Change{e.Time, name, e.State, e.Blocked, e.ExitCode})
			}
		}
	})
}
