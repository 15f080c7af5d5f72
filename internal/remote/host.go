package remote

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"baton/internal/api"
)

const (
	// keptWarm is how long a link outlives its last request.
	keptWarm = 10 * time.Minute
	// blip is how long after a link is lost a request still waits for the next.
	blip = 15 * time.Second
	// The pause between two attempts to connect doubles from the first to the longest, until the host answers a request.
	firstPause, longestPause = 20 * time.Millisecond, 15 * time.Second
)

// stamina is how long a request tries to reach its host.
type stamina int

const (
	// once gives up on the first failure to connect, and takes a recent one for its own.
	once stamina = iota
	// pastBlips also tries again while the host was connected a moment ago.
	pastBlips
	// onceBegun is pastBlips until the host has taken the request, and from then on never gives up.
	onceBegun
	forever
)

// host is another machine, with the one link to it that all requests share.
type host struct {
	name   string
	router *Router

	mu   sync.Mutex
	link *link
	// changed is closed when the next attempt to connect ends.
	changed chan struct{}
	dialing bool
	// fault is set from a failed attempt until the next link.
	fault           fault
	pause           time.Duration
	retryAt, lostAt time.Time
	// silent is set from when it kept the other hosts waiting until it next answers.
	silent bool
	users  int
	idle   *time.Timer
}

// call makes a request, and makes it again over a new link if one is lost.
func (h *host) call(ctx context.Context, request api.Request, how stamina, progress func(api.Progress)) (api.Response, error) {
	const mostLosses = 100
	defer h.use()()
	login, attempt := request.Login, api.NewAttempt(withoutLogin(request))
	input := api.InputNone
	for losses, failures := 0, 0; ; {
		l, failed := h.connect(ctx, login, how, how == forever || failures > 0 || losses > 1)
		if ctx.Err() != nil {
			return api.Response{}, ctx.Err()
		}
		if l == nil {
			if how != forever && (how == once || failed.lasting || !h.justLost()) {
				return api.Response{}, unanswered(*failed.err, request, h.name, input)
			}
			if failures++; failures == 1 {
				progress(api.Progress{Unreachable: &api.HostFailure{Host: h.name, Error: failed.err}})
			}
			continue
		}
		began := time.Now()
		response, err := l.call(ctx, attempt.Request(), func(p api.Progress) {
			if losses = 0; how == onceBegun {
				how = forever
			}
			if attempt.Note(p) {
				progress(p)
			}
		})
		if failure, refused := errors.AsType[*api.Error](err); refused {
			return response, explainFrom(*failure, h.name)
		}
		if !errors.Is(err, errLost) {
			return response, err
		}
		if input, failures, losses = api.InputMaybe, 0, losses+1; time.Since(began) > blip {
			losses = 1
		}
		if how != forever && losses == mostLosses {
			failure := unreachable(h.name, "the connection keeps breaking").Hintf("check it with `ssh %s baton ls`", h.name)
			return api.Response{}, unanswered(*failure, request, h.name, input)
		}
	}
}

func withoutLogin(request api.Request) api.Request {
	request.Login, request.Build = api.Login{}, api.Build{}
	return request
}

// unanswered says of a send that failed whether it may have gone out all the same.
func unanswered(failure api.Error, request api.Request, host string, input api.Input) error {
	if request.Send != nil {
		if failure.Input = input; input == api.InputMaybe {
			failure.Hint = "do not send it again yet: once the host is back, `baton messages " + string(api.OnHost(request.Send.ID, host)) + "` says whether it arrived"
		}
	}
	return &failure
}

// connect returns the link, or the fault of one attempt to make it. A caller that has
// tried before waits out the pause, so that many of them are no harder on the host than one.
func (h *host) connect(ctx context.Context, login api.Login, how stamina, again bool) (*link, fault) {
	for tried := false; ctx.Err() == nil; {
		h.mu.Lock()
		l, failed, changed, pause := h.link, h.fault, h.changed, time.Until(h.retryAt)
		if l != nil && l.ctx.Err() != nil {
			l, h.link, h.lostAt = nil, nil, time.Now()
		}
		if l != nil || failed.err != nil && (tried || how == once && pause > 0) {
			h.mu.Unlock()
			return l, failed
		}
		var due <-chan time.Time
		if !h.dialing && again && pause > 0 {
			due = time.After(pause)
		} else if !h.dialing {
			h.dialing = true
			h.router.run(func() { h.dial(login) })
		}
		h.mu.Unlock()
		select {
		case <-changed:
			tried, again = true, true
		case <-due:
		case <-ctx.Done():
		}
	}
	return nil, fault{}
}

func (h *host) dial(login api.Login) {
	r := h.router
	defer r.hold()()
	l, failed := dial(r.ctx, h.name, r.freshest(login), &r.tasks, h.answered)
	h.mu.Lock()
	h.pause = min(max(2*h.pause, firstPause), longestPause)
	h.link, h.fault, h.dialing, h.retryAt = l, failed, false, time.Now().Add(h.pause)
	close(h.changed)
	h.changed = make(chan struct{})
	h.mu.Unlock()
	if l != nil {
		<-l.ctx.Done()
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.link == l {
			h.link, h.lostAt = nil, time.Now()
		}
	}
}

// use keeps the link open until done is called, and for a while after.
func (h *host) use() (done func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.users++
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.users--; h.idle == nil {
			h.idle = time.AfterFunc(keptWarm, h.hangUp)
		}
		h.idle.Reset(keptWarm)
	}
}

func (h *host) hangUp() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.users == 0 && h.link != nil {
		h.link.close()
		h.link = nil
	}
}

func (h *host) justLost() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return time.Since(h.lostAt) < blip
}

func (h *host) answered() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.silent, h.pause, h.retryAt = false, 0, time.Time{}
}

// giveUp notes that the host has not answered in time, and returns that as a failure.
func (h *host) giveUp() *api.Error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.silent = true
	return h.why()
}

// failure is why the host could not be reached when last tried, or nil.
func (h *host) failure() *api.Error {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.why()
}

func (h *host) why() *api.Error {
	if h.silent {
		return cmp.Or(h.fault.err, unreachable(h.name, "it does not answer").Hintf("check it with `ssh %s true`; its agents carry on meanwhile", h.name))
	}
	return h.fault.err
}

// grace is how long other hosts' answers are held back for this one's.
func (h *host) grace() time.Duration {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.silent {
		return 500 * time.Millisecond
	}
	return 5 * time.Second
}
