package remote

import (
	"context"
	"slices"
	"sync"

	"baton/internal/api"
)

// reply is one machine's answer.
type reply struct {
	api.Response
	host string
	err  error
}

func (r reply) unreachable() bool { return api.CodeOf(r.err) == api.CodeUnreachable }

// outOfOrder reports whether a failure is the machine's and not the request's.
func outOfOrder(err error) bool {
	return slices.Contains([]api.Code{api.CodeDaemon, api.CodeJournal, api.CodeTmux}, api.CodeOf(err))
}

// covered lists the machines of a reach, each once.
func (c *caller) covered(reach api.Reach) ([]string, error) {
	var hosts []string
	if reach.AllHosts || len(reach.Hosts) == 0 {
		hosts = append(hosts, here)
	}
	var configured []string
	if reach.AllHosts {
		var err error
		if configured, err = c.configured(); err != nil {
			return nil, err
		}
	}
	for _, host := range slices.Concat(configured, reach.Hosts) {
		if err := c.check(host); err != nil {
			return nil, err
		}
		if !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	return hosts, nil
}

// gather asks machines side by side. A host that is down or slow does not keep the others' answers back for long.
func (c *caller) gather(ctx context.Context, hosts []string, request func(host string) api.Request) []reply {
	replies := make([]reply, len(hosts))
	var asking sync.WaitGroup
	for i, name := range hosts {
		asking.Go(func() {
			r := &replies[i]
			if r.host = name; name == here || len(hosts) == 1 {
				r.Response, r.err = c.on(ctx, name, request(name), pastBlips, nil)
				return
			}
			h := c.host(name)
			soon, cancel := context.WithTimeout(ctx, h.grace())
			defer cancel()
			if r.Response, r.err = c.on(soon, name, request(name), once, nil); r.err != nil && soon.Err() != nil && ctx.Err() == nil {
				r.err = h.giveUp()
			}
		})
	}
	asking.Wait()
	return replies
}

// sift sets the hosts that gave no answer apart. That is an error only if none did, or if one refused.
func sift(replies []reply) (answered []reply, missing []api.HostFailure, err error) {
	for _, r := range replies {
		switch {
		case r.err == nil:
			answered = append(answered, r)
		case r.unreachable(), r.host != here && outOfOrder(r.err):
			missing = append(missing, api.HostFailure{Host: r.host, Error: api.AsError(r.err)})
		default:
			return nil, nil, r.err
		}
	}
	if len(answered) == 0 {
		return nil, nil, missing[0].Error
	}
	return answered, missing, nil
}

func (c *caller) list(ctx context.Context, r api.ListRequest) (api.Response, error) {
	hosts, err := c.covered(r.Reach)
	if err != nil {
		return api.Response{}, err
	}
	r.Reach = api.Reach{}
	answered, missing, err := sift(c.gather(ctx, hosts, func(string) api.Request { return api.Request{List: &r} }))
	if err != nil {
		return api.Response{}, err
	}
	list, at := &api.AgentList{Agents: []api.Agent{}, Unreachable: missing}, positions{}
	var warnings []*api.Error
	for _, part := range answered {
		warnings = append(warnings, part.Warnings...)
		list.Agents, at[part.host] = append(list.Agents, part.List.Agents...), part.List.Cursor
	}
	list.Cursor = at.cursor()
	return api.Response{List: list, Warnings: warnings}, nil
}
