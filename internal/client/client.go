// Package client makes requests of the daemon. It starts the daemon if there is
// none, and repeats a request whose daemon died, so callers never see either.
package client

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"syscall"
	"time"

	"baton/internal/api"
	"baton/internal/site"
	"baton/internal/tmux"
)

// Client reaches the daemon of one tmux server. It is safe for concurrent use.
type Client struct {
	Site   site.Site
	Homes  site.Homes
	Caller api.Caller
	Build  api.Build
	Login  api.Login
}

// New makes a client for a caller with this environment.
func New(server tmux.Server, getenv func(string) string) (*Client, error) {
	build, err := site.OwnBuild()
	c := &Client{Site: site.For(server), Homes: site.UserHomes(getenv), Build: build}
	c.Caller = api.Caller{PID: os.Getpid(), Session: sessionOf(getenv)}
	c.Login = api.Login{Path: getenv("PATH"), AgentSocket: getenv("SSH_AUTH_SOCK")}
	if server.Holds(getenv) {
		c.Caller.Pane = getenv("TMUX_PANE")
	}
	return c, err
}

// errLost means that the connection ended before the answer.
var errLost = errors.New("the daemon went away")

// ErrDown means that no daemon listens.
var ErrDown = errors.New("the daemon is not running")

// Call makes a request, as the client's own caller unless the request names one.
func (c *Client) Call(ctx context.Context, request api.Request, progress func(api.Progress)) (api.Response, error) {
	response, err := c.call(ctx, request, nil, progress)
	// A caller on another machine has a client of its own, which does this.
	if err == nil && request.Caller.Origin.Host == "" {
		c.explainTimeout(ctx, request, response)
	}
	return response, err
}

// HandOver makes a request that gives the daemon an open file.
func (c *Client) HandOver(ctx context.Context, request api.Request, file *os.File) error {
	_, err := c.call(ctx, request, syscall.UnixRights(int(file.Fd())), nil)
	return err
}

func (c *Client) call(ctx context.Context, request api.Request, rights []byte, progress func(api.Progress)) (api.Response, error) {
	const mostLosses = 20
	attempt := api.NewAttempt(request)
	for losses, reached := 0, false; ; {
		conn, err := c.connect(ctx)
		if err != nil {
			return api.Response{}, unanswered(err, request, reached)
		}
		began := time.Now()
		response, err := c.exchange(ctx, conn, attempt.Request(), rights, func(p api.Progress) {
			if losses = 0; attempt.Note(p) && progress != nil {
				progress(p)
			}
		})
		if reached && request.Send != nil && api.CodeOf(err) == api.CodeUnreachable {
			api.AsError(err).Input = api.InputMaybe // the daemon that died may have reached the host
		}
		if !errors.Is(err, errLost) {
			return response, unanswered(err, request, true)
		}
		if losses++; time.Since(began) > time.Second {
			losses = 0
		}
		if reached = true; losses == mostLosses {
			err = api.Errorf(api.CodeDaemon, "the daemon keeps dying on this request").Hintf("its log is %s", c.Site.Log())
			return api.Response{}, unanswered(err, request, true)
		}
	}
}

// unanswered says of a failed send whether it may have gone out all the same.
func unanswered(err error, request api.Request, reached bool) error {
	if err == nil || request.Send == nil || errors.Is(err, context.Canceled) {
		return err
	}
	failure := api.AsError(err)
	if failure.Input == "" {
		if failure.Input = api.InputNone; reached {
			failure.Input = api.InputMaybe
		}
	}
	return failure
}

// Try makes one attempt at a request, and starts no daemon.
func (c *Client) Try(ctx context.Context, request api.Request) (api.Response, error) {
	conn, err := c.dial()
	if err != nil {
		return api.Response{}, err
	}
	return c.exchange(ctx, conn, request, nil, func(api.Progress) {})
}

func (c *Client) exchange(ctx context.Context, conn *net.UnixConn, request api.Request, rights []byte, progress func(api.Progress)) (api.Response, error) {
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Unix(1, 0)) })()
	if request.Build = c.Build; request.Caller == (api.Caller{}) {
		request.Caller = c.Caller
	}
	if request.NamesHost() {
		request.Login = c.Login
	}
	line, err := json.Marshal(request)
	if err != nil {
		return api.Response{}, err
	}
	line = append(line, '\n')
	if rights != nil {
		_, _, err = conn.WriteMsgUnix(line, rights, nil)
	} else {
		_, err = conn.Write(line)
	}
	// encoding/json takes 0.3 ms to learn a frame's types, which it can do while the daemon works.
	_ = json.Unmarshal([]byte("{}"), new(api.Frame))
	for reader := bufio.NewReaderSize(conn, 64<<10); err == nil; {
		if line, err = reader.ReadBytes('\n'); err != nil {
			break
		}
		var frame api.Frame
		switch err := json.Unmarshal(line, &frame); {
		case err != nil:
			return api.Response{}, err
		case frame.Error != nil:
			return api.Response{}, frame.Error
		case frame.Response != nil:
			return *frame.Response, nil
		case frame.Progress != nil:
			progress(*frame.Progress)
		}
	}
	switch {
	case ctx.Err() != nil:
		return api.Response{}, ctx.Err()
	case errors.Is(err, io.EOF), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE), errors.Is(err, syscall.ENOTCONN):
		return api.Response{}, errLost
	}
	return api.Response{}, err
}

// sessionOf is the conversation whose command this is, for the agents that can run commands outside their pane.
func sessionOf(getenv func(string) string) string {
	if getenv("CLAUDE_JOB_DIR") != "" {
		return getenv("CLAUDE_CODE_SESSION_ID")
	}
	return cmp.Or(getenv("CODEX_THREAD_ID"), getenv("OPENCODE_SESSION_ID"))
}
