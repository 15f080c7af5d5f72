package remote

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"baton/internal/api"
	"baton/internal/delivery"
)

// errLost means that the link ended before the answer.
var errLost = errors.New("the connection was lost")

// greetWithin bounds the login and the start-up files, which ssh's own timeout does not cover.
const greetWithin = 30 * time.Second

// link is one ssh connection, which carries any number of requests at a time.
type link struct {
	// ctx ends with the link.
	ctx    context.Context
	close  context.CancelFunc
	orders chan []byte

	mu    sync.Mutex
	last  uint64
	calls map[uint64]chan api.Frame
}

// dial runs ssh, and returns once the far end has greeted. tasks counts the link until ssh has exited.
// answered is called for every line that comes, also one that comes too late for its caller.
func dial(ctx context.Context, host string, login api.Login, tasks *sync.WaitGroup, answered func()) (*link, fault) {
	l := &link{orders: make(chan []byte), calls: map[uint64]chan api.Frame{}}
	l.ctx, l.close = context.WithCancel(ctx)
	command, err := sshCommand(l.ctx, host, login)
	var said tail
	var in io.Writer
	var out io.ReadCloser
	if err == nil {
		command.Stderr = &said
		in, err = command.StdinPipe()
	}
	if err == nil {
		out, err = command.StdoutPipe()
	}
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		l.close()
		return nil, fault{err: unreachable(host, err.Error()).Hintf("%s", api.AsError(err).Hint), lasting: true}
	}
	context.AfterFunc(l.ctx, func() { _ = out.Close() }) // a child of ssh may hold the other end
	lines := bufio.NewScanner(out)
	lines.Buffer(make([]byte, 16<<10), maxLine)
	slow := time.AfterFunc(greetWithin, l.close)
	far, err := readGreeting(lines)
	if err == nil && far.protocol == protocol {
		slow.Stop()
		tasks.Go(func() { l.write(in) })
		tasks.Go(func() {
			l.read(lines, answered)
			_ = command.Wait() // the next attempt says why, if the cause lasts
		})
		return l, fault{}
	}
	if !errors.Is(err, errLost) {
		l.close()
	}
	_ = command.Wait() // the exit code says it all
	slow.Stop()
	l.close()
	switch {
	case err == nil:
		cause := fmt.Sprintf("its baton, %s, speaks protocol %d, and this one speaks %d", delivery.Preview(far.version), far.protocol, protocol)
		return nil, fault{err: unreachable(host, cause).Hintf(sameVersion), lasting: true}
	case errors.Is(err, errChatter):
		return nil, fault{err: unreachable(host, err.Error()).Hintf("make them quiet in shells that are not interactive"), lasting: true}
	}
	return nil, diagnose(host, command.ProcessState.ExitCode(), said.String())
}

func (l *link) write(in io.Writer) {
	for {
		select {
		case line := <-l.orders:
			if _, err := in.Write(line); err != nil {
				l.close()
			}
		case <-l.ctx.Done():
			return
		}
	}
}

// read never waits for a caller. One that falls behind misses only progress that later progress replaces.
func (l *link) read(lines *bufio.Scanner, answered func()) {
	defer l.close()
	for {
		a, err := readAnswer(lines)
		if err != nil {
			return
		}
		answered()
		l.mu.Lock()
		frames := l.calls[a.ID]
		if a.Progress == nil {
			delete(l.calls, a.ID)
		}
		l.mu.Unlock()
		if frames != nil && (a.Progress == nil || len(frames) < cap(frames)-1) {
			frames <- a.Frame
		}
	}
}

// call makes one attempt at a request.
func (l *link) call(ctx context.Context, request api.Request, progress func(api.Progress)) (api.Response, error) {
	frames := make(chan api.Frame, 16)
	l.mu.Lock()
	l.last++
	id := l.last
	l.calls[id] = frames
	l.mu.Unlock()
	defer l.forget(id)
	line, err := encode(order{ID: id, Request: &request})
	if err != nil {
		return api.Response{}, err
	}
	for orders := l.orders; ; {
		select {
		case orders <- line:
			orders = nil
		case frame := <-frames:
			switch {
			case frame.Progress != nil:
				progress(*frame.Progress)
			case frame.Response != nil && frame.Response.Answers(&request):
				return *frame.Response, nil
			case frame.Error != nil:
				return api.Response{}, frame.Error
			default:
				return api.Response{}, api.Errorf(api.CodeFailure, "its answer does not fit the request").Hintf(sameVersion)
			}
		case <-l.ctx.Done():
			if len(frames) == 0 {
				return api.Response{}, errLost
			}
		case <-ctx.Done():
			return api.Response{}, ctx.Err()
		}
	}
}

// forget cancels a request at the far end, unless it has been answered.
func (l *link) forget(id uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.calls[id] == nil {
		return
	}
	delete(l.calls, id)
	go func() {
		line, _ := encode(order{ID: id}) // a number always encodes
		select {
		case l.orders <- line:
		case <-l.ctx.Done():
		}
	}()
}
