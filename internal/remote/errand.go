package remote

import (
	"context"
	"slices"
	"sync"
	"time"

	"baton/internal/api"
	"baton/internal/delivery"
)

// errand is a running errand. All that it does is safe to do again, so a new daemon simply starts it over.
type errand struct {
	stop context.CancelFunc
	done chan struct{}
}

// anonymous makes requests that belong to no agent, and so count as nobody's wait.
func (r *Router) anonymous(login api.Login) *caller { return &caller{Router: r, login: login} }

func (r *Router) startErrand(e delivery.Errand) {
	ctx, stop := context.WithCancel(r.ctx)
	running := &errand{stop: stop, done: make(chan struct{})}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ctx.Err() != nil || r.errands[e.Message] != nil {
		stop()
		return
	}
	r.errands[e.Message] = running
	release := r.hold()
	r.tasks.Go(func() {
		defer release()
		defer close(running.done)
		c := r.anonymous(e.Login)
		var watching sync.WaitGroup
		for _, awaited := range e.After {
			watching.Go(func() { c.watch(ctx, e, awaited) })
		}
		if c.follow(ctx, e); ctx.Err() == nil {
			r.hub.DropErrand(e.Message)
		}
		stop()
		watching.Wait()
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.errands, e.Message)
	})
}

// stopErrand leaves the errand in the journal.
func (r *Router) stopErrand(id api.MessageID) {
	r.mu.Lock()
	running := r.errands[id]
	r.mu.Unlock()
	if running != nil {
		running.stop()
		<-running.done
	}
}

// persist makes a request until it is answered, also past a host whose daemon or journal is out of order.
func (c *caller) persist(ctx context.Context, host string, request api.Request) (api.Response, error) {
	for {
		response, err := c.on(ctx, host, request, forever, nil)
		if !outOfOrder(err) {
			return response, err
		}
		select {
		case <-time.After(longestPause):
		case <-ctx.Done():
			return response, ctx.Err()
		}
	}
}

// outcomes shows each outcome of a wait on one target to take, until that returns false.
// A notice of a dialog is taken back when the next outcome comes.
func (c *caller) outcomes(ctx context.Context, e delivery.Errand, target string, r api.WaitRequest, take func(api.Result) (more bool)) error {
	target, host := api.SplitHost(target)
	r.Targets, r.Causes, r.Timeout = []string{target}, true, new(api.DefaultTTL)
	for {
		// A host that is there answers within the timeout, so this ends only a long partition.
		day, cancel := context.WithTimeout(ctx, api.DefaultTTL+time.Hour)
		response, err := c.persist(day, host, api.Request{Wait: &r})
		if cancel(); err != nil {
			return err
		}
		if r.Resume != nil {
			r.Resume = &api.Resume{Cursor: response.Wait.Cursor, Agents: r.Resume.Agents}
		}
		if len(response.Wait.Results) == 0 {
			if r.Past != nil && r.Past.Outcome == api.OutcomeUnconfirmed {
				return nil
			}
			continue
		}
		result := response.Wait.Results[0]
		if r.Past != nil && inDialog(r.Past.Outcome) && r.Past.Cause != result.Cause {
			c.hub.Forestall(e.Sender, r.Past.Cause)
		}
		if r.Past = (&api.Result{Cause: result.Cause, Outcome: result.Outcome}); !take(result) {
			return nil
		}
	}
}

func inDialog(o api.Outcome) bool { return o == api.OutcomeBlocked || o == api.OutcomeParked }

// goesOn reports whether a message with this outcome may get another.
func goesOn(o api.Outcome) bool {
	return inDialog(o) || o == api.OutcomeBackground || o == api.OutcomeUnconfirmed || o == api.OutcomeUnknown
}

// follow sees the message to its end, and tells its sender what a sender on its own machine would be told.
func (c *caller) follow(ctx context.Context, e delivery.Errand) {
	id, host := api.SplitHost(string(e.Message))
	err := c.outcomes(ctx, e, string(e.Message), api.WaitRequest{}, func(result api.Result) bool {
		// A message that its receiver left unread has its own id for a cause.
		lost := slices.Contains([]api.Outcome{api.OutcomeFailed, api.OutcomeExpired, api.OutcomeRejected}, result.Outcome) ||
			result.Outcome == api.OutcomeExited && result.Cause == id
		if host != here && (lost || e.Notify && result.Outcome != api.OutcomeCancelled) {
			c.hub.Tell(e, result)
		}
		return goesOn(result.Outcome)
	})
	// A message that is not found never went, and its sender has had an error.
	if err != nil && ctx.Err() == nil && api.CodeOf(err) != api.CodeNotFound {
		c.hub.Tell(e, unseen(string(e.Message), err))
	}
}

// watch waits until an agent has finished a turn, failed or exited, and tells the held message.
func (c *caller) watch(ctx context.Context, e delivery.Errand, awaited delivery.Awaited) {
	r := api.WaitRequest{Resume: &awaited.Resume, Until: []api.Outcome{
		api.OutcomeDone, api.OutcomeFollowup, api.OutcomeBlocked, api.OutcomeInterrupted, api.OutcomeError,
		api.OutcomeRejected, api.OutcomeBackground, api.OutcomeExited,
	}}
	var last api.Result
	err := c.outcomes(ctx, e, awaited.Target, r, func(result api.Result) bool {
		if last = result; inDialog(result.Outcome) {
			c.hub.Tell(e, result)
		}
		return inDialog(result.Outcome) || result.Outcome == api.OutcomeIdle && result.Turn == 0
	})
	if ctx.Err() != nil || awaited.Label == "" {
		return
	}
	if err != nil {
		last = unseen(awaited.Target, err)
	}
	id, host := api.SplitHost(string(e.Message))
	if host != here {
		nameResult(&last, c.hostname)
	}
	// If this fails the message expires, and its sender is told.
	_, _ = c.persist(ctx, host, api.Request{Release: &api.ReleaseRequest{ID: api.MessageID(id), Awaited: awaited.Label, Result: last}})
}

func unseen(target string, err error) api.Result {
	return api.Result{Name: target, Outcome: api.OutcomeGap, State: api.Unknown, Cause: target + "/gap", Detail: "baton lost track of it: " + err.Error()}
}
