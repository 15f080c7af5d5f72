package daemon

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"time"

	"baton/internal/api"
	"baton/internal/proc"
	"baton/internal/tmux"
)

// A connection carries one request, a line of JSON, and then frames back. Closing it cancels the request.

// maxRequest has room for the largest report, however its text is escaped.
const maxRequest = 7 * api.MaxReportBytes

func (d *daemon) serve(ctx context.Context, conn *net.UnixConn) {
	defer func() { _ = conn.Close() }()
	if uid, _, err := proc.Peer(conn); err != nil || uid != os.Getuid() {
		return
	}
	send := func(frame api.Frame) {
		if line, err := json.Marshal(frame); err == nil {
			_, _ = conn.Write(append(line, '\n')) // a client that has left needs no answer
		}
	}
	_ = conn.SetReadDeadline(time.Now().Add(time.Minute))
	start := make([]byte, 4096)
	n, file, err := readWithFile(conn, start)
	if err != nil {
		return
	}
	request, err := readRequest(start[:n], conn)
	if err == nil && request.Report == nil && request.Tap == nil && request.Daemon == nil && d.givesWay(request.Build) {
		return
	}
	var response api.Response
	if err == nil {
		_ = conn.SetReadDeadline(time.Time{})
		response, err = d.answer(ctx, conn, request, file, func(p api.Progress) { send(api.Frame{Progress: &p}) })
	}
	if file != nil && (err != nil || request.Tap == nil) {
		_ = file.Close()
	}
	switch {
	case ctx.Err() != nil && err != nil, errors.Is(err, io.ErrUnexpectedEOF):
		// No answer: the client repeats the request to the next daemon.
	case err != nil:
		send(api.Frame{Error: api.AsError(err)})
	default:
		send(api.Frame{Response: &response})
	}
	if request.Daemon != nil && request.Daemon.Stop {
		d.end()
	}
}

// readRequest reads a request whose first bytes have been read already.
func readRequest(line []byte, rest io.Reader) (request api.Request, err error) {
	if !bytes.HasSuffix(line, []byte("\n")) {
		more, err := bufio.NewReaderSize(io.LimitReader(rest, maxRequest), 64<<10).ReadBytes('\n')
		if len(more) == maxRequest {
			return request, api.Errorf(api.CodeUsage, "the request is too large").Hintf("send less at a time")
		}
		if err != nil {
			return request, io.ErrUnexpectedEOF
		}
		line = append(line, more...)
	}
	if err := json.Unmarshal(line, &request); err != nil {
		return api.Request{}, api.Errorf(api.CodeUsage, "the request is malformed: %v", err).Hintf("use the baton command to make requests")
	}
	return request, nil
}

func (d *daemon) answer(ctx context.Context, conn *net.UnixConn, request api.Request, file *os.File, progress func(api.Progress)) (api.Response, error) {
	switch {
	case request.Daemon != nil:
		return api.Response{Daemon: d.status()}, nil
	case d.hub == nil:
		return api.Response{}, d.broken
	case request.Tap != nil && file != nil:
		return api.Response{}, d.hub.AcceptTap(tmux.PaneID(request.Tap.Target), file)
	case request.Tap != nil:
		time.Sleep(time.Second) // there was no descriptor to receive it in, and the client will try again
		return api.Response{}, io.ErrUnexpectedEOF
	case request.Report != nil:
		return d.hub.Call(ctx, request, progress)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = conn.Read(make([]byte, 1))
		cancel()
	}()
	return d.router.Call(ctx, request, progress)
}
