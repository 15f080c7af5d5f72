package hub

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/journal"
	"baton/internal/proc"
	"baton/internal/state"
)

func (h *Hub) wait(ctx context.Context, caller api.Caller, r api.WaitRequest, progress func(api.Progress)) (*api.WaitResult, error) {
	switch {
	case len(r.Targets) == 0 && r.File == "" && !r.Part:
		return nil, api.Errorf(api.CodeUsage, "there is nothing to wait for").Hintf("name an agent or a message id, or give --file PATH")
	case r.Ready && (r.Since != "" || len(r.Until) > 0):
		return nil, api.Errorf(api.CodeUsage, "--ready waits for start-up, not for outcomes").Hintf("leave out --since and --until, or leave out --ready")
	case r.File != "" && !filepath.IsAbs(r.File):
		return nil, api.Errorf(api.CodeUsage, "%s is not a full path", r.File).Hintf("give the file's path from the root")
	}
	finding, left, cancel := within(ctx, r.Timeout)
	defer cancel()
	w := &waiter{WaitRequest: r, caller: h.callerAgent(finding, caller)}
	seen := make(map[goal]bool, len(r.Targets))
	for i, target := range r.Targets {
		g, err := h.goalFor(finding, caller, target, w, i)
		if err != nil {
			return nil, err
		}
		if !seen[g] {
			seen[g], w.goals = true, append(w.goals, &g)
		}
	}
	w.Timeout = left()
	result, err := h.run(ctx, w, progress)
	if err == nil && result.Outcome == api.OutcomeTimeout {
		result.Hint = w.TimeoutHint(result.Cursor)
	}
	return result, err
}

// within bounds what comes before a wait by its timeout, as a frozen tmux would hold that up for ever.
// Even a timeout of zero leaves time to find the target. left is what remains for the wait itself.
func within(ctx context.Context, timeout *time.Duration) (_ context.Context, left func() *time.Duration, _ context.CancelFunc) {
	if timeout == nil {
		return ctx, func() *time.Duration { return nil }, func() {}
	}
	began := time.Now()
	ctx, cancel := context.WithTimeout(ctx, max(*timeout, 10*time.Second))
	return ctx, func() *time.Duration { return new(max(0, *timeout-time.Since(began))) }, cancel
}

func (h *Hub) goalFor(ctx context.Context, caller api.Caller, target string, w *waiter, index int) (g goal, err error) {
	if api.IsMessageID(target) && !w.Ready {
		if g.message, err = h.messageFor(caller, api.MessageID(target)); err == nil {
			h.read(func() { g.agent = h.agents[g.message.Receiver] })
		}
		return g, err
	}
	if w.Resume != nil && index < len(w.Resume.Agents) {
		h.read(func() { g.agent = h.agents[journal.AgentID(w.Resume.Agents[index])] })
	}
	if g.agent == nil {
		if g.agent, err = h.resolve(ctx, caller, target); err != nil {
			return g, err
		}
	}
	if !w.forExit() {
		h.listen(g.agent)
	}
	r := h.peek(g.agent)
	if r.tooOld() && r.live() && !w.forExit() {
		return g, r.unfollowable()
	}
	w.pinned = append(w.pinned, make([]string, index+1-len(w.pinned))...)
	if w.pinned[index] = string(r.ID); w.Ready {
		err = checkProbeable(r)
	}
	return g, err
}

// checkProbeable refuses to test a pane for readiness where a probe could do harm.
func checkProbeable(r record) error {
	if r.State.Phase != state.Unknown || r.State.Dialog != nil {
		return nil
	}
	if leader, _ := proc.Leader(r.Root.PID); leader.Shell() == proc.Interactive || r.atShell() && leader.ID == r.Root {
		return api.Errorf(api.CodeRefused, "%s is at a shell prompt, which is never ready for a message", r.Name).
			Hintf("start the agent with `baton spawn -- COMMAND`; `baton send %s --force TEXT` types into the shell", r.Name)
	}
	if r.Typed || r.State.Turn > 0 {
		return api.Errorf(api.CodeRefused, "%s has been sent input before, and nothing reports for it, so a probe could disturb it", r.Name).Hintf("look with `baton read %s`", r.Name)
	}
	return nil
}

// run sees a wait through.
func (h *Hub) run(ctx context.Context, w *waiter, progress func(api.Progress)) (*api.WaitResult, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	w.done, w.changed = make(chan struct{}), make(chan struct{}, 1)
	for _, g := range w.goals {
		g.wait = w
	}
	var timeout <-chan time.Time
	if w.Timeout != nil {
		timeout = time.After(*w.Timeout)
	}
	h.read(func() { h.waits++ })
	defer h.read(func() {
		h.waits--
		h.delist(w)
	})
	resume, gap, err := h.catchUp(ctx, w)
	if err != nil {
		return nil, err
	}
	var written chan error
	if w.File != "" {
		written = make(chan error, 1)
		go func() { written <- h.files.Written(ctx, w.File) }()
	}
	if resume != nil {
		progress(api.Progress{Resume: resume})
	}
	changed := w.changed
	if nudge(changed); !w.Live {
		changed = nil
	}
	for {
		select {
		case <-w.done:
			return h.result(ctx, w, gap)
		case <-changed:
			progress(api.Progress{Targets: h.targetsOf(w)})
		case <-timeout:
			if h.update(func() { h.finish(w, api.OutcomeTimeout, h.seq) }) != nil {
				// Nothing can be told while the journal cannot be written, so the cursor stays where it was.
				return &api.WaitResult{Outcome: api.OutcomeTimeout, Results: []api.Result{}, Cursor: cmp.Or(w.Since, cmp.Or(resume, &api.Resume{}).Cursor)}, nil
			}
		case err := <-written:
			if err != nil {
				return nil, err
			}
			_ = h.update(func() {
				if w.outcome == "" {
					w.news = append(w.news, delivery.News{Result: api.Result{Name: w.File, Outcome: api.OutcomeFile}})
					h.finish(w, api.OutcomeFile, h.seq)
				}
			})
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// catchUp shows the wait the events that it has missed, and then enlists it. resume is nil if it is already over.
func (h *Hub) catchUp(ctx context.Context, w *waiter) (resume *api.Resume, gap bool, err error) {
	var from int64
	h.read(func() {
		if from = h.seq; w.Since != "" {
			from, err = h.journal.Seq(w.Since, h.seq)
			gap = from < h.pruned
		} else if w.Resume != nil && !w.Ready {
			if seq, lost := h.journal.Seq(w.Resume.Cursor, h.seq); lost == nil {
				from = seq
			}
		}
	})
	replaying := w.Since != "" || w.Resume != nil
	for err == nil && resume == nil {
		query := journal.Query{After: from, Limit: 16, Types: w.eventTypes()}
		committed := h.commits.next()
		var refusal error
		_ = h.update(func() {
			for _, g := range w.goals {
				if replaying && g.agent != nil && g.agent.LastSeq > from {
					query.Agents, query.Through = append(query.Agents, g.agent.ID), h.stored
				}
			}
			if len(query.Agents) == 0 {
				resume, refusal = &api.Resume{Cursor: h.journal.Cursor(h.seq), Agents: w.pinned}, h.activate(w)
			}
		})
		if err = cmp.Or(refusal, h.ctx.Err()); resume != nil || err != nil {
			break
		}
		if query.Through <= from {
			select {
			case <-committed: // the journal was behind
			case <-ctx.Done():
				return nil, gap, ctx.Err()
			}
			continue
		}
		var over bool
		if from, over, err = h.replayPage(w, query); over {
			return nil, gap, nil
		}
	}
	return resume, gap, err
}

func (w *waiter) eventTypes() []api.EventType {
	types := []api.EventType{api.EventTurnEnd, api.EventAwaitingInput, api.EventBackground, api.EventSettled, api.EventExited}
	if slices.Contains(w.Until, api.OutcomeWorking) {
		types = append(types, api.EventTurnStart)
	}
	if slices.ContainsFunc(w.goals, func(g *goal) bool { return g.message != nil }) {
		types = append(types, api.EventMessage)
	}
	return types
}

func (h *Hub) replayPage(w *waiter, query journal.Query) (through int64, over bool, err error) {
	events, err := fromJournal(h, func(j *journal.Journal) ([]journal.Event, error) { return j.Events(query) })
	if through = query.Through; len(events) == query.Limit {
		through = events[len(events)-1].Seq
	}
	_ = h.update(func() {
		for i := range events {
			for _, g := range w.goals {
				if g.agent != nil && g.agent.ID == events[i].Agent {
					h.replay(g, &events[i])
				}
			}
		}
		over = w.outcome != ""
	})
	return through, over, err
}

// activate makes a wait live, unless it is over at once or could never be. The lock must be held.
func (h *Hub) activate(w *waiter) error {
	for _, g := range w.goals {
		// Not counted as an outcome: a pane that is unknown from the start is an error, below.
		g.silent = g.message == nil && g.agent.State.Phase == state.Unknown && g.agent.State.Last != api.OutcomeGap
	}
	if !slices.ContainsFunc(w.goals, func(g *goal) bool { return g.agent == w.caller && g.message == nil && !w.Any }) || w.caller == nil {
		h.check(w, w.goals...)
	}
	if h.announce(w); w.outcome != "" {
		return nil
	}
	if err := h.checkCanEnd(w); err != nil {
		return err
	}
	h.enlist(w)
	return nil
}

func (h *Hub) targetsOf(w *waiter) []api.Agent {
	var targets []api.Agent
	h.read(func() {
		for _, g := range w.goals {
			if g.agent != nil {
				targets = append(targets, g.agent.summary())
			}
		}
	})
	return targets
}

// result adds to an ended wait the texts that it refers to.
func (h *Hub) result(ctx context.Context, w *waiter, gap bool) (*api.WaitResult, error) {
	const shownLines = 40
	result := &api.WaitResult{Outcome: w.outcome, Results: make([]api.Result, 0, len(w.news)), Gap: gap, Stood: w.stood && w.Part}
	h.read(func() { result.Cursor = h.journal.Cursor(w.seq) })
	decided := false
	for _, news := range w.news {
		text, err := h.text(news.Text)
		if err != nil {
			return nil, err
		}
		switch {
		case news.Outcome == api.OutcomeBlocked || news.Outcome == api.OutcomeParked:
			if a := h.completeDialog(ctx, &news); a != nil && isWall(news.Blocked) {
				news.Screen, _ = h.screenOf(ctx, a, api.ReadRequest{}) // the outcome stands without it
			}
		case text == nil:
		case news.Outcome == api.OutcomeExited:
			news.Screen = lastLines(*text, shownLines)
		case news.Outcome == api.OutcomeMessage:
			news.Result.Text = *text
		default:
			news.Reply = text
		}
		if w.Causes {
			news.Result.Cause = string(news.Cause)
		}
		if result.Results = append(result.Results, news.Result); news.Outcome == w.outcome && !decided {
			decided, result.Via, result.Screen, result.Hint = true, news.Via, news.Screen, news.Hint()
		}
	}
	return result, nil
}

// completeDialog adds what the screen has shown of a dialog since it was reported. It returns the agent, if the dialog is still open.
func (h *Hub) completeDialog(ctx context.Context, news *delivery.News) (a *occupant) {
	id, _, _ := strings.Cut(string(news.Cause), "/")
	if h.read(func() { a = h.agents[journal.AgentID(id)] }); a == nil {
		return nil
	}
	h.awaitDialogRead(ctx, a)
	if dialog := h.peek(a).State.Dialog; dialog != nil && dialog.ID == news.Blocked.ID {
		news.Blocked = dialog
		return a
	}
	return nil
}
