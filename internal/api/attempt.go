package api

import "time"

// Attempt keeps a request fit to be made again after its connection is lost: a
// wait carries on where it began, and a timeout does not start over.
type Attempt struct {
	request  Request
	began    time.Time
	resume   *Resume
	received bool
	made     bool
}

// NewAttempt starts the clock on a request.
func NewAttempt(request Request) *Attempt { return &Attempt{request: request, began: time.Now()} }

// Request is the request as it should be made now.
func (a *Attempt) Request() Request {
	request := a.request
	request.Repeated = request.Repeated || a.made
	if request.Wait != nil {
		wait := *request.Wait
		if wait.Timeout = a.left(wait.Timeout); a.resume != nil {
			wait.Resume = a.resume
		}
		request.Wait = &wait
	}
	if request.Send != nil {
		send := *request.Send
		if send.Timeout = a.left(send.Timeout); a.made {
			send.Age += time.Since(a.began)
		}
		send.Accepted = send.Accepted || a.received
		request.Send = &send
	}
	a.made = true
	return request
}

func (a *Attempt) left(timeout *time.Duration) *time.Duration {
	if timeout == nil {
		return nil
	}
	return new(max(0, *timeout-time.Since(a.began)))
}

// Note takes in progress, and reports whether it is news to the caller.
func (a *Attempt) Note(p Progress) bool {
	repeated := p.Receipt != nil && a.received
	if a.received = a.received || p.Receipt != nil; a.resume == nil {
		a.resume = p.Resume
	}
	return !repeated
}
