package remote

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"baton/internal/api"
)

// lateBy is how long a host has to say how far it got, once the wait is over.
const lateBy = 2 * time.Second

// leg is one machine's share of a wait.
type leg struct {
	share
	request api.WaitRequest
	// began is where it began, and live how its targets stand.
	began  *api.Resume
	live   []api.Agent
	result *api.WaitResult
	// err is why it has dropped out.
	err error
	// heard is set once it has begun or ended, or is known to be out of reach.
	heard bool
	// named is set once the caller has been told that it is out of reach.
	named bool
}

func (l *leg) running() bool { return l.result == nil && l.err == nil }

// step is what a leg's goroutine reports: progress, or its end.
type step struct {
	leg      *leg
	progress *api.Progress
	reply
}

// span is one wait across machines.
type span struct {
	*caller
	api.WaitRequest
	legs     []*leg
	at       positions
	progress func(api.Progress)
	begun    bool
}

func (c *caller) wait(ctx context.Context, r api.WaitRequest, progress func(api.Progress)) (api.Response, error) {
	s := &span{caller: c, WaitRequest: r, progress: progress}
	err := s.plan()
	if err == nil {
		err = s.race(ctx)
	}
	if err != nil {
		return api.Response{}, err
	}
	if !s.Any {
		s.collect(ctx)
	}
	return api.Response{Wait: s.result()}, nil
}

func (s *span) plan() error {
	shares, err := s.divide(s.Targets)
	if err != nil {
		return err
	}
	resumed := positions{}
	if s.at, err = parseCursor(s.Since); err == nil && s.Resume != nil {
		resumed, err = parseCursor(s.Resume.Cursor)
	}
	for _, part := range shares {
		l := &leg{share: *part, request: s.WaitRequest}
		r := &l.request
		r.Targets, r.Since, r.File, r.Resume, r.Part, r.Causes = l.targets, s.at[l.host], "", nil, len(shares) > 1, true
		if resumed[l.host] != "" && len(s.Resume.Agents) == len(s.Targets) {
			r.Resume = &api.Resume{Cursor: resumed[l.host]}
			for _, place := range l.places {
				r.Resume.Agents = append(r.Resume.Agents, s.Resume.Agents[place])
			}
		}
		s.legs = append(s.legs, l)
	}
	// The file, and an ask that is queued for the caller, end a wait whatever its targets are.
	if s.File != "" || s.agent != "" {
		s.legs = append(s.legs, &leg{request: api.WaitRequest{File: s.File, Part: true, Timeout: s.Timeout}})
	}
	return err
}

// race runs the legs until they decide the wait.
func (s *span) race(ctx context.Context) error {
	racing, stop := context.WithCancel(ctx)
	steps, left := make(chan step), len(s.legs)
	defer func() {
		// What a leg has found by now is kept: it may have been taken off a queue.
		for stop(); left > 0; {
			if last := <-steps; last.progress == nil {
				left, last.leg.result = left-1, last.Wait
			}
		}
	}()
	how, patience := onceBegun, time.Duration(0)
	if s.Resume != nil {
		how = forever
	}
	for _, l := range s.legs {
		if l.host != here {
			patience = max(patience, s.host(l.host).grace())
		}
		go s.runLeg(racing, l, how, steps)
	}
	impatient := time.After(patience)
	var overdue <-chan time.Time
	if s.Timeout != nil {
		overdue = time.After(*s.Timeout + max(lateBy, patience-*s.Timeout))
	}
	for {
		select {
		case next := <-steps:
			if next.progress != nil {
				s.note(next.leg, *next.progress)
			} else {
				left--
				next.leg.result, next.leg.err, next.leg.heard = next.Wait, next.err, true
			}
		case <-impatient:
			s.giveUpOn(func(l *leg) bool { return !l.heard && len(s.legs) > 1 })
		case <-overdue:
			s.giveUpOn((*leg).running)
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
		if over, err := s.over(); over || err != nil {
			return err
		}
	}
}

// runLeg keeps trying a host that is down from the start, for as long as the wait can end without it.
func (s *span) runLeg(ctx context.Context, l *leg, how stamina, steps chan<- step) {
	report := func(p api.Progress) { steps <- step{leg: l, progress: &p} }
	attempt := api.NewAttempt(api.Request{Wait: &l.request})
	response, err := s.on(ctx, l.host, attempt.Request(), how, report)
	if api.CodeOf(err) == api.CodeUnreachable && s.optional() {
		report(api.Progress{Unreachable: &api.HostFailure{Host: l.host, Error: api.AsError(err)}})
		response, err = s.on(ctx, l.host, attempt.Request(), forever, report)
	}
	steps <- step{leg: l, reply: reply{Response: response, err: err}}
}

// optional reports whether the wait can end without any one machine.
func (s *span) optional() bool {
	return s.File != "" || s.Any && slices.ContainsFunc(s.legs, func(l *leg) bool { return len(l.targets) > 0 && l.host != s.legs[0].host })
}

func (s *span) giveUpOn(late func(*leg) bool) {
	for _, l := range s.legs {
		if l.host != here && late(l) {
			s.note(l, api.Progress{Unreachable: &api.HostFailure{Host: l.host, Error: s.host(l.host).giveUp()}})
		}
	}
}

func (s *span) note(l *leg, p api.Progress) {
	switch l.heard = true; {
	case p.Resume != nil:
		l.began, l.named = cmp.Or(l.began, l.request.Resume, p.Resume), false
	case p.Targets != nil:
		l.live, p.Targets = p.Targets, nil
		for _, other := range s.legs {
			p.Targets = append(p.Targets, other.live...)
		}
		s.progress(p)
	case p.Unreachable != nil && !l.named:
		l.named = true
		s.progress(p)
	}
}

// over decides nothing until every machine is heard from, so that the cursor covers them all.
func (s *span) over() (bool, error) {
	var dropped error
	decided, running, answered := false, false, false
	for _, l := range s.legs {
		switch {
		case l.err != nil && (api.CodeOf(l.err) != api.CodeNeverEnds || !s.optional()):
			return false, l.err
		case l.err != nil:
			dropped = l.err
		case l.result == nil:
			running = running || len(l.targets) > 0 || s.File != ""
		default:
			answered, decided = true, decided || s.decides(l)
		}
	}
	if slices.ContainsFunc(s.legs, func(l *leg) bool { return !l.heard }) {
		return false, nil
	}
	finished := !s.Any && !slices.ContainsFunc(s.legs, func(l *leg) bool { return len(l.targets) > 0 && l.result == nil })
	switch {
	case decided, answered && (finished || !running):
		return true, nil
	case !running:
		return false, dropped
	}
	s.announce()
	return false, nil
}

// decides reports whether a leg's result ends the whole wait.
func (s *span) decides(l *leg) bool {
	r := l.result
	return r != nil && !r.Stood && r.Outcome != api.OutcomeTimeout && (s.Any || !l.request.Part || !s.Calm(r.Outcome) || len(l.targets) == 0)
}

// announce tells the client where the wait began, in case this daemon dies.
func (s *span) announce() {
	if s.begun {
		return
	}
	s.begun = true
	at, agents := positions{}, make([]string, len(s.Targets))
	for _, l := range s.legs {
		if began := cmp.Or(l.began, l.request.Resume); began != nil && len(l.targets) > 0 {
			at[l.host] = began.Cursor
			for i, id := range began.Agents[:min(len(began.Agents), len(l.places))] {
				agents[l.places[i]] = id
			}
		}
	}
	s.progress(api.Progress{Resume: &api.Resume{Cursor: at.cursor(), Agents: agents}})
}

// collect asks the machines that were cut short which of their targets have finished.
func (s *span) collect(ctx context.Context) {
	soon, cancel := context.WithTimeout(ctx, lateBy)
	defer cancel()
	legs := map[string]*leg{}
	var hosts []string
	for _, l := range s.legs {
		if l.running() && l.began != nil && len(l.targets) > 1 && (l.host == here || s.host(l.host).failure() == nil) {
			l.request.Resume, l.request.Timeout = l.began, new(time.Duration)
			legs[l.host], hosts = l, append(hosts, l.host)
		}
	}
	for _, part := range s.gather(soon, hosts, func(host string) api.Request { return api.Request{Wait: &legs[host].request} }) {
		legs[part.host].result = part.Wait
	}
}

func (s *span) result() *api.WaitResult {
	merged := &api.WaitResult{Outcome: api.OutcomeTimeout, Results: []api.Result{}}
	var stood []api.Result
	finished := true
	for _, l := range s.legs {
		s.place(l, merged)
		switch r := l.result; {
		case r == nil || r.Outcome == api.OutcomeTimeout:
			if finished = finished && (len(l.targets) == 0 || l.err != nil); r != nil {
				merged.Results = append(merged.Results, r.Results...)
			}
		case r.Stood:
			stood = append(stood, r.Results...)
		default:
			if merged.Results = append(merged.Results, r.Results...); s.decides(l) && (merged.Outcome == api.OutcomeTimeout || s.Calm(merged.Outcome) && !s.Calm(r.Outcome)) {
				merged.Outcome = r.Outcome
			}
		}
	}
	if merged.Outcome == api.OutcomeTimeout && finished && len(merged.Results)+len(stood) > 0 {
		if len(merged.Results) == 0 {
			merged.Results = stood
		}
		merged.Outcome = api.CommonOutcome(merged.Results)
	}
	if merged.Cursor = s.at.cursor(); merged.Outcome == api.OutcomeTimeout {
		merged.Hint = s.TimeoutHint(merged.Cursor)
	}
	for i, r := range slices.Backward(merged.Results) {
		if s.agent != "" && r.Cause != "" {
			s.hub.Forestall(s.agent, r.Cause)
		}
		if merged.Results[i].Cause = ""; r.Outcome == merged.Outcome {
			merged.Via, merged.Screen, merged.Hint = r.Via, r.Screen, r.Hint()
		}
	}
	return merged
}

// place moves the cursor past what a leg has reported, and no further.
func (s *span) place(l *leg, merged *api.WaitResult) {
	if len(l.targets) == 0 {
		return
	}
	// A machine that the given cursor did not cover went by how things stand.
	unplaced := s.Since != "" && l.request.Since == ""
	switch {
	case l.result != nil:
		s.at[l.host], merged.Gap = l.result.Cursor, merged.Gap || l.result.Gap || unplaced
		return
	case l.request.Since == "" && l.began != nil:
		s.at[l.host], merged.Gap = l.began.Cursor, merged.Gap || unplaced
	}
	if l.host != here {
		if failure := s.host(l.host).failure(); failure != nil {
			merged.Unreachable = append(merged.Unreachable, api.HostFailure{Host: l.host, Error: failure})
		}
	}
}

func cancelled(err error) bool { return errors.Is(err, context.Canceled) }
