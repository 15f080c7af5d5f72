package mcp

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"baton/internal/api"
)

// A long poll ends well inside the minute after which many clients give up on a call.
const (
	shortestPollMs = 1000
	defaultPollMs  = 45_000
	longestPollMs  = 49_000
	// daemonPatience is how long after a poll's end the daemon's answer may still come.
	daemonPatience = 8 * time.Second
	progressEvery  = 2 * time.Second
)

func pollTimeout(milliseconds int) time.Duration {
	return time.Duration(cmp.Or(milliseconds, defaultPollMs)) * time.Millisecond
}

// errLate means that the daemon let a poll's time pass.
var errLate = errors.New("the daemon did not answer in time")

// poll makes a request that blocks for up to timeout, and tells a client that asked for progress what it waits for.
func (c *call) poll(ctx context.Context, request api.Request, timeout time.Duration, what string) (api.Response, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout+daemonPatience, errLate)
	var teller sync.WaitGroup
	defer teller.Wait() // no progress may follow the result
	defer cancel()
	begun := make(chan struct{})
	if token := c.request.Params.GetProgressToken(); token != nil {
		teller.Go(func() { c.tell(ctx, begun, sdk.ProgressNotificationParams{ProgressToken: token, Message: what}) })
	}
	begin := sync.OnceFunc(func() { close(begun) })
	response, err := c.do(ctx, request, func(api.Progress) { begin() })
	if err != nil && errors.Is(context.Cause(ctx), errLate) {
		err = errLate
	}
	return response, err
}

// tell sends progress from when the daemon has taken the request until ctx ends.
func (c *call) tell(ctx context.Context, begun <-chan struct{}, news sdk.ProgressNotificationParams) {
	select {
	case <-begun:
	case <-ctx.Done():
	}
	for ctx.Err() == nil {
		news.Progress++
		_ = c.request.Session.NotifyProgress(ctx, new(news)) // the result fails too if the client is gone
		select {
		case <-time.After(progressEvery):
		case <-ctx.Done():
		}
	}
}
