package remote

import (
	"context"
	"slices"
	"sync"
	"time"

	"baton/internal/api"
	"baton/internal/delivery"
)

// send leaves the message with its receiver's daemon, held there if need be, and runs an errand for the rest.
func (c *caller) send(ctx context.Context, r api.SendRequest, progress func(api.Progress)) (api.Response, error) {
	earlier, repeated := c.errandOf(r)
	host, e, err := c.prepare(ctx, &r, earlier.After)
	// The errand is stored first: should this daemon die, the next finds out whether the message went.
	stored := e.Notify || len(e.After) > 0 || repeated
	if err == nil {
		c.stopErrand(e.Message)
	}
	if err == nil && stored {
		err = c.hub.KeepErrand(e)
	}
	if err != nil {
		failure := api.AsError(err)
		failure.Input = api.InputNone
		return api.Response{}, failure
	}
	result, err := c.hand(ctx, host, r, func(p api.Progress) {
		if p.Receipt != nil && p.Receipt.ID == e.Message && len(e.After) > 0 {
			unheard := e
			unheard.Notify = false // the wait tells the sender
			c.startErrand(unheard)
		}
		progress(p)
	})
	c.stopErrand(e.Message)
	if err == nil && result.Cause != "" {
		c.hub.Forestall(c.agent, result.Cause)
		result.Cause = ""
	}
	var needed bool
	switch {
	case err != nil:
		needed = repeated || stored && api.AsError(err).Input != api.InputNone
	case result.ID != e.Message:
		// It was sent before under the same key, with an errand of its own.
	case result.Outcome == "" || result.Outcome == api.OutcomeTimeout || result.Outcome == api.OutcomeMessage || goesOn(result.Outcome):
		// The sender of a queued message is told if it is lost.
		needed = stored || result.Status == api.Queued && e.Sender != ""
	}
	if needed && (stored || c.hub.KeepErrand(e) == nil) {
		c.startErrand(e)
	} else if stored {
		c.hub.DropErrand(e.Message)
	}
	return api.Response{Send: result}, err
}

// errandOf finds the errand of a send that is made again because the last daemon died.
func (r *Router) errandOf(send api.SendRequest) (delivery.Errand, bool) {
	_, host := api.SplitHost(send.Target)
	return r.hub.Errand(api.OnHost(send.ID, host))
}

// hand makes the send. If that waits on another machine, it also ends on what only
// this one can see: an ask that is queued for the caller, or a timeout during a partition.
func (c *caller) hand(ctx context.Context, host string, r api.SendRequest, progress func(api.Progress)) (*api.SendResult, error) {
	if host == here {
		response, err := c.on(ctx, here, api.Request{Send: &r}, once, progress)
		return response.Send, err
	}
	asking, stop := context.WithCancel(ctx)
	defer stop()
	began, before := time.Now(), c.hub.Cursor()
	receipt := api.Message{ID: api.OnHost(r.ID, host), To: api.OnHost(r.Target, host), Status: api.Unconfirmed, Input: api.InputMaybe}
	keepKey := func(receipt api.Message) {
		if r.Key != "" {
			c.hub.KeepKey(r.Key, receipt)
		}
	}
	var ended *api.WaitResult
	var listening sync.WaitGroup
	listen := sync.OnceFunc(func() {
		wait := api.WaitRequest{Part: true}
		if r.Timeout != nil {
			wait.Timeout = new(max(0, *r.Timeout-time.Since(began)) + lateBy)
		} else if c.agent == "" {
			return
		}
		listening.Go(func() {
			if response, err := c.on(asking, here, api.Request{Wait: &wait}, once, nil); err == nil {
				ended = response.Wait
				stop()
			}
		})
	})
	how := onceBegun
	if r.Accepted {
		how = forever
		listen()
	}
	response, err := c.on(asking, host, api.Request{Send: &r}, how, func(p api.Progress) {
		if p.Receipt != nil {
			p.Receipt.Cursor = before + "," + p.Receipt.Cursor
			receipt = *p.Receipt
			keepKey(receipt)
			listen()
		}
		progress(p)
	})
	stop()
	listening.Wait()
	if err == nil {
		response.Send.Cursor = before + "," + response.Send.Cursor
		keepKey(response.Send.Message)
	}
	if err == nil || ended == nil {
		return response.Send, err
	}
	result := &api.SendResult{Message: receipt}
	resume := api.WaitRequest{Targets: []string{string(receipt.ID)}, Until: r.Until}
	if result.Outcome, result.Hint = ended.Outcome, resume.TimeoutHint(""); len(ended.Results) > 0 {
		result.Asked = &ended.Results[0]
		result.Hint = result.Asked.Hint() + " with " + resume.Command("").String()
	} else {
		result.Detail = c.host(host).giveUp().Message
	}
	return result, nil
}

// prepare makes the request one for the receiver's machine.
func (c *caller) prepare(ctx context.Context, r *api.SendRequest, pinned []delivery.Awaited) (host string, e delivery.Errand, err error) {
	if *r, err = delivery.Normalize(*r); err != nil {
		return "", e, err
	}
	if r.Target, host, err = c.split(r.Target); err != nil {
		return "", e, err
	}
	if !api.IsMessageID(string(r.ID)) {
		r.ID = api.NewMessageID()
	}
	e = delivery.Errand{Message: api.OnHost(r.ID, host), Sender: c.agent, Hops: c.origin.Hops, Login: c.login}
	if r.Causes = host != here; host != here {
		if err := c.hub.CheckKey(r.Key, host); err != nil {
			return "", e, err
		}
		if e.Notify, r.Notify = r.Notify, false; e.Notify && c.agent == "" {
			return "", e, delivery.NobodyToNotify()
		}
	}
	after := r.After
	r.After = nil
	for _, text := range after {
		target, awaitedHost, err := c.split(text)
		if err != nil {
			return "", e, err
		}
		// The receiver's daemon watches its own agents, also while this machine is off.
		if awaitedHost == host {
			if r.After = append(r.After, target); host == here || c.agent == "" {
				continue
			}
		}
		var awaited delivery.Awaited
		if i := slices.IndexFunc(pinned, func(a delivery.Awaited) bool { return a.Given == text }); i >= 0 {
			awaited = pinned[i]
		} else if awaited, err = c.pin(ctx, target, awaitedHost); err != nil {
			return "", e, err
		}
		if slices.ContainsFunc(e.After, func(other delivery.Awaited) bool { return other.Target == awaited.Target }) {
			continue
		}
		if awaited.Given = text; awaitedHost != host {
			awaited.Label = api.OnHost(awaited.Target, c.hostname)
			r.After = append(r.After, awaited.Label)
		}
		e.After = append(e.After, awaited)
	}
	return host, e, nil
}

// pin checks that an agent can be waited for, and notes which it is and how far it has got.
func (c *caller) pin(ctx context.Context, target, host string) (delivery.Awaited, error) {
	shown, err := c.on(ctx, host, api.Request{Show: &api.TargetRequest{Target: target}}, pastBlips, nil)
	if err != nil {
		return delivery.Awaited{}, err
	}
	awaited := delivery.Awaited{Target: shown.Show.Name}
	name, _ := api.SplitHost(awaited.Target)
	look := api.WaitRequest{Targets: []string{name}, Timeout: new(time.Duration)}
	_, err = c.anonymous(c.login).on(ctx, host, api.Request{Wait: &look}, pastBlips, func(p api.Progress) {
		if p.Resume != nil && awaited.Resume.Cursor == "" {
			awaited.Resume = *p.Resume
		}
	})
	return awaited, err
}
