package hub

import (
	"baton/internal/alert"
	"baton/internal/api"
	"baton/internal/config"
	"baton/internal/journal"
)

// Bounds on the notification commands that run at once, and on those that wait their turn.
const (
	mostAlerting = 4
	mostAlerts   = 1000
)

// alerts are the happenings that the user's notification command has yet to hear of.
type alerts struct {
	due     []journal.Event
	running int
	// failure is why the command last failed, until it succeeds or is changed.
	failure error
	failed  string
}

// settings reads the user's file each time, so that a change needs no restart.
func (h *Hub) settings() config.Config {
	settings, _ := config.Load(h.Homes.Config) // warnings tells of a broken file
	return settings
}

// raiseAlerts notes the happenings among events that were just committed. All else is left to other goroutines.
func (h *Hub) raiseAlerts(events []journal.Event) {
	for _, event := range events {
		// A message's event repeats its turn's outcome, and an agent with more to do has not finished.
		if event.Outcome == "" || event.Type == api.EventMessage || event.More {
			continue
		}
		if h.alerts.due = append(h.alerts.due, event); len(h.alerts.due) > mostAlerts {
			h.alerts.due = h.alerts.due[1:]
			h.Log.Warn("the notification command cannot keep up, and the oldest notification was dropped")
		}
		if h.alerts.running < mostAlerting {
			h.alerts.running++
			h.spawnTask(h.sendAlerts)
		}
	}
}

func (h *Hub) sendAlerts() {
	for event, found := h.nextAlert(); found; event, found = h.nextAlert() {
		if settings := h.settings().Notify; settings.Wants(event.Outcome) {
			err := alert.Run(h.ctx, settings, h.Homes.Config, h.describe(event))
			h.read(func() { h.alerts.failure, h.alerts.failed = err, settings.Command })
		}
	}
}

func (h *Hub) nextAlert() (event journal.Event, found bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.alerts.due) == 0 || h.ctx.Err() != nil {
		h.alerts.running--
		return event, false
	}
	event, h.alerts.due = h.alerts.due[0], h.alerts.due[1:]
	event.Cursor = h.journal.Cursor(event.Seq)
	return event, true
}

func (h *Hub) describe(event journal.Event) alert.Alert {
	described := alert.Alert{Event: event.Event}
	if event.Type != api.EventExited {
		described.Reply, _ = h.text(event.Text) // the news is worth telling without it
	}
	var a *occupant
	if h.read(func() { a = h.agents[event.Agent] }); a == nil {
		return described
	}
	h.awaitDialogRead(h.ctx, a)
	now := h.summaryOf(a)
	described.Kind, described.Window, described.Cwd = now.Kind, now.Window, now.Cwd
	if event.Blocked != nil && now.Blocked != nil && now.Blocked.ID == event.Blocked.ID {
		described.Blocked = now.Blocked
	}
	return described
}

// warnings are the faults in the user's settings, which no request would otherwise fail on.
func (h *Hub) warnings() []*api.Error {
	settings, err := config.Load(h.Homes.Config)
	if err != nil {
		return []*api.Error{api.AsError(err)}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.alerts.failure == nil || h.alerts.failed != settings.Notify.Command {
		return nil
	}
	return []*api.Error{api.Errorf(api.CodeFailure, "the notification command failed: %v", h.alerts.failure).
		Hintf("correct notify.command in %s", config.Path(h.Homes.Config))}
}
