package client

import (
	"context"
	"errors"
	"time"

	"baton/internal/api"
	"baton/internal/proc"
)

// Status describes the daemon, after stopping it if asked. It starts none: with none running it returns ErrDown too.
func (c *Client) Status(ctx context.Context, stop bool) (api.DaemonStatus, error) {
	stopped := api.DaemonStatus{Socket: c.Site.Socket(), TmuxSocket: c.Site.Tmux.Socket}
	response, err := c.Try(ctx, api.Request{Daemon: &api.DaemonRequest{Stop: stop}})
	for errors.Is(err, errLost) && ctx.Err() == nil {
		time.Sleep(time.Millisecond) // it is being restarted, or is leaving
		response, err = c.Try(ctx, api.Request{Daemon: &api.DaemonRequest{Stop: stop}})
	}
	if err != nil {
		return stopped, err
	}
	if !stop {
		return *response.Daemon, nil
	}
	for _, pid := range []int{response.Daemon.PID, response.Daemon.Keeper} {
		if p, running := proc.Get(pid); running && err == nil {
			err = proc.AwaitExit(ctx, p.ID)
		}
	}
	return stopped, err
}
