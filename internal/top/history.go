package top

import (
	"slices"
	"time"

	"baton/internal/api"
)

// period is a state that held from a time until the next period.
type period struct {
	from  time.Time
	state api.State
}

// history holds each agent's periods within the window, oldest first.
type history struct {
	window  time.Duration
	periods map[string][]period
}

func (h history) record(e api.Event) {
	name := e.Name
	switch e.Type {
	case api.EventRemoved:
		delete(h.periods, name)
		return
	case api.EventGap, api.EventMessage:
		return
	case api.EventSpawned, api.EventAdopted:
		delete(h.periods, name)
	case api.EventRenamed:
		before := api.OnHost(e.Detail, e.Host)
		h.periods[name] = h.periods[before]
		delete(h.periods, before)
	}
	periods := h.periods[name]
	if len(periods) == 0 {
		periods = []period{{state: stateBefore(e)}}
	}
	if periods[len(periods)-1].state != e.State {
		periods = append(periods, period{e.Time, e.State})
	}
	for len(periods) > 1 && e.Time.Sub(periods[1].from) > h.window {
		periods = periods[1:]
	}
	h.periods[name] = periods
}

// stateBefore is what an agent's first event in the window shows of the time before it, if anything.
func stateBefore(e api.Event) api.State {
	switch e.Type {
	case api.EventTurnStart:
		return api.Idle
	case api.EventTurnEnd, api.EventAwaitingInput, api.EventSettled, api.EventBackground:
		return api.Working
	case api.EventResumed:
		return api.Blocked
	}
	return ""
}

// strip cuts the window into cells. Each has the most notable state that held in it, so that no short turn or dialog is lost.
func (h history) strip(a api.Agent, now time.Time, cells int) []api.State {
	periods := h.periods[a.Name]
	if len(periods) == 0 {
		periods = []period{{a.Since, a.State}}
	}
	notability := []api.State{api.Starting, api.Idle, api.Done, api.Errored, api.Working, api.Blocked}
	start := now.Add(-h.window)
	cell := func(t time.Time) int {
		return min(int(min(max(t.Sub(start), 0), h.window)/(h.window/time.Duration(cells))), cells-1)
	}
	strip := make([]api.State, cells)
	for i, p := range periods {
		end := now
		if i+1 < len(periods) {
			end = periods[i+1].from
		}
		for at := cell(p.from); end.After(start) && at <= cell(end); at++ {
			if slices.Index(notability, p.state) > slices.Index(notability, strip[at]) {
				strip[at] = p.state
			}
		}
	}
	return strip
}
