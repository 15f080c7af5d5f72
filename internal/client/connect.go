package client

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"syscall"
	"time"

	"baton/internal/api"
	"baton/internal/proc"
	"baton/internal/tmux"
)

// KeeperCommand is the hidden command that runs and restarts the daemon.
const KeeperCommand = "_keep"

func (c *Client) dial() (*net.UnixConn, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: c.Site.Socket()})
	switch {
	case errors.Is(err, syscall.ENOENT), errors.Is(err, syscall.ECONNREFUSED), errors.Is(err, syscall.EAGAIN):
		return nil, ErrDown
	case errors.Is(err, os.ErrPermission), errors.Is(err, syscall.EAFNOSUPPORT):
		return nil, denied(c.Site.Socket())
	case err != nil:
		return nil, err
	}
	// Requests hold messages and environments, so they go to no other user's listener.
	if uid, _, err := proc.Peer(conn); err == nil && uid != os.Getuid() {
		_ = conn.Close()
		return nil, api.Errorf(api.CodeDenied, "%s belongs to another user", c.Site.Socket()).Hintf("run baton as the user who owns the tmux server")
	}
	return conn, nil
}

func denied(socket string) error {
	return api.Errorf(api.CodeDenied, "access to the socket %s was denied, as it is inside a sandbox", socket).
		Hintf("use baton's MCP tools, which run outside the sandbox: agent_start, agent_prompt, session_monitor (the server is `baton mcp`)")
}

func (c *Client) connect(ctx context.Context) (*net.UnixConn, error) {
	const patience, restartEvery = 20 * time.Second, 250 * time.Millisecond
	began := time.Now()
	var started time.Time
	for pause := 250 * time.Microsecond; ; pause = min(pause*5/4, 20*time.Millisecond) {
		conn, err := c.dial()
		if !errors.Is(err, ErrDown) {
			return conn, err
		}
		if time.Since(began) > patience {
			return nil, api.Errorf(api.CodeDaemon, "the daemon did not start").Hintf("its log is %s", c.Site.Log())
		}
		// Starting again covers a daemon that still held the lock as it left.
		if time.Since(started) > restartEvery {
			if err := c.Start(ctx); err != nil {
				return nil, err
			}
			started = time.Now()
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Start starts a daemon and does not wait for it. It is started by the tmux server where
// one runs, which puts it outside the process tree and sandbox of the calling agent.
func (c *Client) Start(ctx context.Context) error {
	if err := c.Site.Prepare(); errors.Is(err, syscall.EROFS) {
		return denied(c.Site.Socket())
	} else if err != nil {
		return err
	}
	line := tmux.ShellLine(c.Build.Path, KeeperCommand, c.Site.Tmux.Socket, c.Homes.State, c.Homes.Config) +
		" </dev/null >>" + tmux.Quote(c.Site.Log()) + " 2>&1 &"
	err := c.Site.Tmux.RunDetached(ctx, line)
	if errors.Is(err, os.ErrPermission) {
		return denied(c.Site.Tmux.Socket)
	}
	if err == nil || ctx.Err() != nil {
		return err
	}
	shell := exec.Command("/bin/sh", "-c", line)
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return shell.Run()
}
