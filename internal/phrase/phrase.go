// Package phrase holds the short forms that tables and the dashboard share.
package phrase

import (
	"strconv"
	"time"

	"baton/internal/api"
	"baton/internal/delivery"
)

// Age is a short form of the time since t.
func Age(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return Span(time.Since(t))
}

// Span is a short form of a length of time.
func Span(d time.Duration) string {
	switch {
	case d < time.Minute:
		return strconv.Itoa(int(d.Seconds())) + "s"
	case d < time.Hour:
		return strconv.Itoa(int(d.Minutes())) + "m"
	case d < 48*time.Hour:
		return strconv.Itoa(int(d.Hours())) + "h"
	default:
		return strconv.Itoa(int(d.Hours()/24)) + "d"
	}
}

// Doing says in one safe line what is most worth knowing beside an agent's state.
func Doing(agent api.Agent) string {
	switch {
	case agent.Blocked != nil:
		return delivery.Preview(string(agent.Blocked.Kind) + ": " + agent.Blocked.Detail)
	case agent.ExitCode != nil:
		return "code " + strconv.Itoa(*agent.ExitCode)
	case len(agent.WaitsOn) > 0:
		return delivery.Preview("waits on " + api.Join(agent.WaitsOn, ", "))
	case agent.Background > 0:
		return strconv.Itoa(agent.Background) + " in the background"
	case len(agent.Notes) > 0:
		return delivery.Preview(agent.Notes[0])
	}
	return ""
}
