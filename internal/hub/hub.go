// Package hub is the daemon's core: it knows every agent, and is the only one who types.
//
// Taps, hooks, watched files and exits become observations. Under one lock, an
// observation moves the agent's state, which moves its messages and adds events.
// Those are committed to the journal, and only then are waiters released and the
// agent's courier woken. The courier, one goroutine per agent, does all that takes
// time: it looks at the screen and types. tmux is never called under the lock.
package hub

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/journal"
	"baton/internal/proc"
	"baton/internal/site"
	"baton/internal/tabs"
	"baton/internal/tmux"
	"baton/internal/watch"
)

// Options is what a hub needs from the process around it.
type Options struct {
	Site  site.Site
	Homes site.Homes
	// Binary is the baton that panes and hooks run.
	Binary string
	Taps   TapStore
	Log    *slog.Logger
}

// Hub serves one tmux server.
type Hub struct {
	Options
	ctx   context.Context
	stop  context.CancelFunc
	tasks sync.WaitGroup
	tmux  tmux.Server
	files watch.Watcher
	tabs  *tabs.Keeper
	// staleTabs wakes keepTabs, and silentWriters wakes chaseSilentWriters.
	staleTabs, silentWriters chan struct{}
	restored                 atomic.Bool
	// commits fires after each commit that adds events.
	commits  pulse
	detached pulse
	offers   pulse
	// chunks holds buffers for reading taps, so that a quiet tap owns none.
	chunks sync.Pool
	// opening makes spawns take turns at tmux. reporting keeps reports in order, and readingOption others' values of @agent_state.
	opening, reporting, readingOption sync.Mutex

	mu      sync.Mutex
	journal *journal.Journal
	server  server
	meta    meta
	agents  map[journal.AgentID]*occupant
	// roster is the agents in order of arrival.
	roster   []*occupant
	byName   map[string]*occupant
	byPane   map[tmux.PaneID]*occupant
	messages map[api.MessageID]*delivery.Message
	taps     map[tmux.PaneID]*tap
	launches map[string]*offered
	// unsettled are the panes that the next glance has described.
	unsettled []tmux.PaneID
	// reserved holds the names of agents that are being spawned.
	reserved map[string]bool
	// keys holds the keys of the sends and spawns that are being accepted.
	keys map[string]chan struct{}
	// dialogNotices are the queued notices that are void once their dialog closes.
	dialogNotices []*delivery.Message
	waits         int
	alerts        alerts
	pending
}

// Open restores the hub from its journal, and catches up with what happened since.
func Open(ctx context.Context, options Options) (*Hub, error) {
	h := &Hub{
		Options: options, tmux: options.Site.Tmux,
		agents: map[journal.AgentID]*occupant{}, byName: map[string]*occupant{}, byPane: map[tmux.PaneID]*occupant{},
		messages: map[api.MessageID]*delivery.Message{}, taps: map[tmux.PaneID]*tap{},
		launches: map[string]*offered{}, reserved: map[string]bool{}, keys: map[string]chan struct{}{},
	}
	h.staleTabs, h.silentWriters = make(chan struct{}, 1), make(chan struct{}, 1)
	h.tabs = tabs.NewKeeper(h.tmux, tabSource{h}, h.Binary, NoticeCommand, h.tmux.Socket)
	h.ctx, h.stop = context.WithCancel(ctx)
	if err := h.restore(); err != nil {
		h.stop()
		return nil, err
	}
	h.restored.Store(true)
	return h, nil
}

// Close stops the hub. With releaseTaps the panes' pipes are closed too, as no daemon will follow.
func (h *Hub) Close(releaseTaps bool) error {
	if releaseTaps {
		h.releaseTaps()
	}
	h.mu.Lock()
	h.stop()
	h.mu.Unlock()
	h.tasks.Wait()
	if releaseTaps {
		h.tabs.Clear()
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return errors.Join(h.files.Close(), h.journal.Close())
}

// spawnTask runs work beside the hub until it closes. The lock must be held.
func (h *Hub) spawnTask(work func()) {
	if h.ctx.Err() == nil {
		h.tasks.Go(work)
	}
}

// read runs look under the lock.
func (h *Hub) read(look func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	look()
}

// Call answers one request.
func (h *Hub) Call(ctx context.Context, r api.Request, progress func(api.Progress)) (out api.Response, err error) {
	if progress == nil {
		progress = func(api.Progress) {}
	}
	if err := h.attach(ctx); err != nil && !errors.Is(err, tmux.ErrNoServer) {
		return out, explain(err)
	}
	if r.Report == nil && r.Launch == nil {
		r.Caller = h.locate(ctx, r.Caller)
	}
	switch {
	case r.Report != nil:
		err = h.report(ctx, r.Report)
	case r.Send != nil:
		out.Send, err = h.send(ctx, r.Caller, *r.Send, progress)
	case r.Wait != nil:
		out.Wait, err = h.wait(ctx, r.Caller, *r.Wait, progress)
	case r.Read != nil:
		out.Read, err = h.readTarget(ctx, r.Caller, *r.Read)
	case r.List != nil:
		out.List, err = h.list(ctx, r.Caller, *r.List)
	case r.Spawn != nil:
		out.Agent, err = h.spawn(ctx, r.Caller, *r.Spawn)
	case r.Launch != nil:
		out.Launch, err = h.handOverLaunch(ctx, *r.Launch)
	case r.Show != nil:
		out.Show, err = h.show(ctx, r.Caller, r.Show.Target)
	case r.Events != nil:
		out.Events, err = h.events(ctx, r.Caller, *r.Events)
	case r.Messages != nil:
		out.Messages, err = h.listMessages(ctx, r.Caller, r.Messages.Target)
	case r.Cancel != nil:
		out.Send, err = h.cancel(api.MessageID(r.Cancel.Target), r.Repeated)
	case r.Reply != nil:
		out.Send, err = h.reply(ctx, r.Caller, *r.Reply, r.Repeated)
	case r.Interrupt != nil:
		out.Agent, err = h.interrupt(ctx, r.Caller, r.Interrupt.Target)
	case r.Kill != nil:
		out.List, err = h.kill(ctx, r.Caller, *r.Kill)
	case r.Rename != nil:
		out.Agent, err = h.rename(ctx, r.Caller, *r.Rename, r.Repeated)
	case r.Release != nil:
		err = h.releaseFromAbroad(r.Caller, *r.Release)
	default:
		err = api.Errorf(api.CodeUsage, "the daemon does not know this request").Hintf("run `baton daemon stop`, then the command again")
	}
	if r.List != nil || r.Spawn != nil {
		out.Warnings = h.warnings()
	}
	return out, explain(err)
}

// awaitExit reports whether the process ended before ctx did. It outlasts a shortage of descriptors.
func (h *Hub) awaitExit(ctx context.Context, id proc.ID) bool {
	for proc.AwaitExit(ctx, id) != nil {
		if !sleep(ctx, time.Second) {
			return false
		}
	}
	return true
}

// Status fills in what the hub knows of the daemon.
func (h *Hub) Status(status *api.DaemonStatus) {
	h.read(func() {
		status.Journal, status.TmuxVersion, status.Waits = h.journal.Path, h.server.Version, h.waits
		for _, a := range h.roster {
			if a.live() && !a.Plain {
				status.Agents++
			}
		}
	})
}
