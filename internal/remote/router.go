// Package remote reaches agents on other machines through the system's ssh.
//
// A Router stands in front of the hub, and takes the requests that name a host. It keeps one
// link to each host, where a Bridge passes requests to that machine's own daemon. A request
// that spans machines is cut into one for each, and their answers are merged. What is left
// to do for --after and --notify is an errand, which the journal holds until it is done.
package remote

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"sync"

	"baton/internal/api"
	"baton/internal/config"
	"baton/internal/delivery"
	"baton/internal/journal"
)

// Hub is this machine's own agents.
type Hub interface {
	api.Service
	Identify(context.Context, api.Caller) (journal.AgentID, api.Origin)
	Cursor() api.Cursor
	Errands() []delivery.Errand
	Errand(api.MessageID) (delivery.Errand, bool)
	KeepErrand(delivery.Errand) error
	DropErrand(api.MessageID)
	Tell(delivery.Errand, api.Result)
	Forestall(agent journal.AgentID, cause string)
	CheckKey(key, host string) error
	KeepKey(key string, receipt api.Message)
}

// Router answers requests for every machine.
type Router struct {
	hub       Hub
	configDir string
	// hold keeps the daemon running until release is called.
	hold     func() (release func())
	hostname string
	ctx      context.Context
	stop     context.CancelFunc
	tasks    sync.WaitGroup

	mu      sync.Mutex
	hosts   map[string]*host
	errands map[api.MessageID]*errand
	// agentSocket is the last ssh agent that a caller had.
	agentSocket string
}

// Open makes a router, and takes up the errands that the last daemon left.
func Open(hub Hub, configDir string, hold func() (release func())) *Router {
	r := &Router{hub: hub, configDir: configDir, hold: hold, hosts: map[string]*host{}, errands: map[api.MessageID]*errand{}}
	r.ctx, r.stop = context.WithCancel(context.Background())
	name, _ := os.Hostname()
	r.hostname = cmp.Or(name, "localhost")
	for _, e := range hub.Errands() {
		r.startErrand(e)
	}
	return r
}

// Close ends every link. Errands stay in the journal.
func (r *Router) Close() {
	r.mu.Lock()
	r.stop()
	r.mu.Unlock()
	r.tasks.Wait()
}

// run does work beside the router until it closes.
func (r *Router) run(work func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ctx.Err() == nil {
		r.tasks.Go(work)
	}
}

func (r *Router) host(name string) *host {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.hosts[name] == nil {
		r.hosts[name] = &host{name: name, router: r, changed: make(chan struct{})}
	}
	return r.hosts[name]
}

// freshest gives a login whose ssh agent is gone, or that has none as is usual for an MCP server, the last one seen.
func (r *Router) freshest(login api.Login) api.Login {
	if _, err := os.Stat(login.AgentSocket); err != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		login.AgentSocket = r.agentSocket
	}
	return login
}

// Call answers one request. One from another machine goes no further than this one.
func (r *Router) Call(ctx context.Context, request api.Request, progress func(api.Progress)) (api.Response, error) {
	if !request.NamesHost() || request.Caller.Origin.Host != "" {
		return r.hub.Call(ctx, request, progress)
	}
	if progress == nil {
		progress = func(api.Progress) {}
	}
	r.mu.Lock()
	r.agentSocket = cmp.Or(request.Login.AgentSocket, r.agentSocket)
	r.mu.Unlock()
	c := &caller{Router: r, local: request.Caller, login: request.Login}
	c.agent, c.origin = r.hub.Identify(ctx, request.Caller)
	switch {
	case request.Send != nil:
		return c.send(ctx, *request.Send, progress)
	case request.Wait != nil:
		return c.wait(ctx, *request.Wait, progress)
	case request.List != nil:
		return c.list(ctx, *request.List)
	case request.Events != nil:
		return c.events(ctx, *request.Events)
	case request.Kill != nil:
		return c.kill(ctx, *request.Kill)
	case request.Spawn != nil:
		return c.spawn(ctx, *request.Spawn)
	}
	target, host, err := c.split(*request.Target())
	if err != nil {
		return api.Response{}, err
	}
	*request.Target() = target
	return c.on(ctx, host, request, pastBlips, nil)
}

// caller makes requests of any machine in one caller's name.
type caller struct {
	*Router
	local api.Caller
	login api.Login
	// agent is empty unless one of this machine's agents calls.
	agent  journal.AgentID
	origin api.Origin
}

// on makes a request of one machine.
func (c *caller) on(ctx context.Context, host string, request api.Request, how stamina, progress func(api.Progress)) (api.Response, error) {
	if host == here {
		request.Caller = c.local
		return c.hub.Call(ctx, request, progress)
	}
	request.Login, request.Caller = c.login, api.Caller{AgentsOnly: c.local.AgentsOnly, Origin: c.origin}
	request.Caller.Origin.Host = c.hostname
	response, err := c.host(host).call(ctx, request, how, func(p api.Progress) {
		if progress != nil {
			progress(nameProgress(p, host))
		}
	})
	return nameResponse(response, host), err
}

// split cuts the host off a target, and checks that the caller may reach it.
func (c *caller) split(text string) (target, host string, err error) {
	if text = strings.TrimSpace(text); !api.HasHost(text) {
		return text, here, nil
	}
	target, host = api.SplitHost(text)
	return target, host, c.check(host)
}

func (c *caller) check(host string) error {
	if err := api.CheckHost(host); err != nil || !c.local.AgentsOnly {
		return err
	}
	configured, err := c.configured()
	if err == nil && !slices.Contains(configured, host) {
		return api.Errorf(api.CodeRefused, "%s is not a configured host, and only those can be reached this way", host).
			Hintf("your user can add it to the list `hosts` in %s", config.Path(c.configDir))
	}
	return err
}

// configured reads the file each time, so that an edit counts at once.
func (r *Router) configured() ([]string, error) {
	settings, err := config.Load(r.configDir)
	for _, host := range settings.Hosts {
		if bad := api.CheckHost(host); bad != nil {
			return nil, api.Errorf(api.CodeUsage, "%s: %v", config.Path(r.configDir), bad).Hintf("%s", api.AsError(bad).Hint)
		}
	}
	return settings.Hosts, err
}

// share is the targets of a request that are on one machine.
type share struct {
	host    string
	targets []string
	// places holds each target's index in the request.
	places []int
}

func (c *caller) divide(targets []string) ([]*share, error) {
	var shares []*share
	byHost := map[string]*share{}
	for place, text := range targets {
		target, host, err := c.split(text)
		if err != nil {
			return nil, err
		}
		if byHost[host] == nil {
			byHost[host] = &share{host: host}
			shares = append(shares, byHost[host])
		}
		s := byHost[host]
		s.targets, s.places = append(s.targets, target), append(s.places, place)
	}
	return shares, nil
}

func (c *caller) spawn(ctx context.Context, r api.SpawnRequest) (api.Response, error) {
	host := r.Host
	if err := c.check(host); err != nil {
		return api.Response{}, err
	}
	if r.Host, r.Env = here, nil; r.Split {
		return api.Response{}, api.Errorf(api.CodeUsage, "--split opens a pane beside yours, not on another machine").Hintf("leave out --split, or --host")
	}
	return c.on(ctx, host, api.Request{Spawn: &r}, pastBlips, nil)
}

// kill goes from machine to machine. Each ends all of its targets or none.
func (c *caller) kill(ctx context.Context, r api.KillRequest) (api.Response, error) {
	shares, err := c.divide(r.Targets)
	if err != nil {
		return api.Response{}, err
	}
	killed := &api.AgentList{Agents: []api.Agent{}}
	var names []string
	for _, s := range shares {
		response, err := c.on(ctx, s.host, api.Request{Kill: &api.KillRequest{Targets: s.targets, Force: r.Force}}, pastBlips, nil)
		if err != nil {
			failure := api.AsError(err)
			if len(names) > 0 {
				failure.Message += "; already killed: " + strings.Join(names, ", ")
			}
			return api.Response{}, failure
		}
		for _, a := range response.List.Agents {
			killed.Agents, names = append(killed.Agents, a), append(names, a.Name)
		}
	}
	return api.Response{List: killed}, nil
}
