package remote

import (
	"context"
	"slices"
	"sync"
	"time"

	"baton/internal/api"
)

// reading is one request for events, cut up by machine.
type reading struct {
	*caller
	api.EventsRequest
	hosts   []string
	targets map[string][]string
	at      positions
}

func (c *caller) events(ctx context.Context, request api.EventsRequest) (api.Response, error) {
	r := &reading{caller: c, EventsRequest: request, targets: map[string][]string{}}
	if err := r.plan(); err != nil {
		return api.Response{}, err
	}
	// A cursor is taken first, so that following can be resumed.
	if !r.Block || r.Since == "" {
		answered, missing, err := sift(c.gather(ctx, r.hosts, func(host string) api.Request { return r.request(host, false) }))
		if err != nil {
			return api.Response{}, err
		}
		if page := r.merge(answered, missing); !r.Block || len(page.Events) > 0 {
			return api.Response{Events: page}, nil
		}
		r.From = time.Time{}
	}
	page, err := r.follow(ctx)
	return api.Response{Events: page}, err
}

// plan picks the machines: those of the targets, else those asked for, else those that the cursor covers.
func (r *reading) plan() (err error) {
	if r.at, err = parseCursor(r.Since); err != nil {
		return err
	}
	if r.hosts, err = r.covered(r.Reach); err != nil {
		return err
	}
	if len(r.Targets) == 0 && !r.AllHosts && len(r.Hosts) == 0 {
		r.hosts = r.at.hosts()
		for _, host := range r.hosts {
			if host != here && err == nil {
				err = r.check(host)
			}
		}
	}
	if len(r.Targets) == 0 {
		return err
	}
	targets := slices.Clone(r.Targets)
	for i := range targets {
		if len(r.hosts) == 1 {
			targets[i] = api.OnHost(targets[i], r.hosts[0])
		}
	}
	shares, err := r.divide(targets)
	r.hosts = nil
	for _, s := range shares {
		r.hosts, r.targets[s.host] = append(r.hosts, s.host), s.targets
	}
	return err
}

func (r *reading) request(host string, block bool) api.Request {
	part := r.EventsRequest
	part.Reach, part.Since, part.Targets, part.Block = api.Reach{}, r.at[host], r.targets[host], block
	return api.Request{Events: &part}
}

// follow returns once a machine has an event, is lost, or is back.
func (r *reading) follow(ctx context.Context) (*api.EventPage, error) {
	racing, stop := context.WithCancel(ctx)
	defer stop()
	replies := make([]reply, len(r.hosts))
	var asking sync.WaitGroup
	for i, host := range r.hosts {
		how, block := once, r.at[host] != ""
		if host != here && r.host(host).failure() != nil {
			how, block = forever, false
		}
		asking.Go(func() {
			defer stop()
			response, err := r.on(racing, host, r.request(host, block), how, nil)
			replies[i] = reply{Response: response, host: host, err: err}
		})
	}
	asking.Wait()
	var answered []reply
	var missing []api.HostFailure
	for _, part := range replies {
		switch {
		case part.err == nil:
			answered = append(answered, part)
		case !part.unreachable() && !cancelled(part.err):
			return nil, part.err
		case part.host != here:
			if failure := r.host(part.host).failure(); failure != nil {
				missing = append(missing, api.HostFailure{Host: part.host, Error: failure})
			}
		}
	}
	return r.merge(answered, missing), ctx.Err()
}

// merge interleaves pages by time. Each machine's own order stands, whatever its clock does.
func (r *reading) merge(parts []reply, missing []api.HostFailure) *api.EventPage {
	page := &api.EventPage{Events: []api.Event{}, Unreachable: missing}
	settle := func(part reply) {
		if len(part.Events.Events) == 0 {
			r.at[part.host] = part.Events.NextCursor
		}
	}
	for _, part := range parts {
		// What a machine logged before the cursor covered it cannot be placed.
		unplaced := r.Since != "" && r.at[part.host] == "" && r.From.IsZero()
		page.Gap, page.More = page.Gap || part.Events.Gap || unplaced, page.More || part.Events.More
		settle(part)
	}
	for {
		parts = slices.DeleteFunc(parts, func(part reply) bool { return len(part.Events.Events) == 0 })
		// A machine that has no position yet would lose the rest of its page to the limit.
		unplaced := slices.ContainsFunc(parts, func(part reply) bool { return r.at[part.host] == "" })
		if len(parts) == 0 || r.Limit > 0 && len(page.Events) >= r.Limit && !unplaced {
			break
		}
		next := slices.MinFunc(parts, func(a, b reply) int { return a.Events.Events[0].Time.Compare(b.Events.Events[0].Time) })
		event := next.Events.Events[0]
		r.at[next.host], next.Events.Events = event.Cursor, next.Events.Events[1:]
		event.Cursor = r.at.cursor()
		page.Events = append(page.Events, event)
		settle(next)
	}
	page.More, page.NextCursor = page.More || len(parts) > 0, r.at.cursor()
	return page
}
