package hub

import (
	"slices"

	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/journal"
)

// waiter is one wait. Without Since it goes by how its targets stand; with Since, by their events alone.
type waiter struct {
	api.WaitRequest
	caller *occupant
	goals  []*goal
	// asking marks the wait of the sender itself, which also ends on "unconfirmed".
	asking bool
	// pinned holds the id of each target's agent, so that a wait that is made again follows the same ones.
	pinned []string

	enlisted bool
	news     []delivery.News
	outcome  api.Outcome
	// stood is set if news says how the goals stand, though the wait goes by events.
	stood bool
	// seq is the last event that the result accounts for.
	seq     int64
	done    chan struct{}
	changed chan struct{}
}

// goal is one target of a wait: an agent, or a message with its receiver.
type goal struct {
	wait    *waiter
	agent   *occupant
	message *delivery.Message
	met     bool
	// early is set if it was met before the wait began.
	early bool
	// silent is set if nothing reported for it when the wait began, and the wait could end some other way.
	silent bool
}

func (w *waiter) forExit() bool { return slices.Contains(w.Until, api.OutcomeExited) }

func (w *waiter) first() bool { return w.Any || len(w.goals) == 1 && !w.Part }

// review lets everyone who depends on an agent act on how it stands. The lock must be held.
func (h *Hub) review(a *occupant) {
	h.handOff(a)
	for g := range a.goals {
		nudge(g.wait.changed)
		h.check(g.wait, g)
	}
	if len(a.waits) > 0 {
		h.announce(a.waits[0])
	}
}

// check looks at how some goals stand, and ends the wait if that is enough.
func (h *Hub) check(w *waiter, goals ...*goal) {
	if w.Since != "" {
		h.checkAllFinished(w)
		return
	}
	for _, g := range goals {
		switch news, reached := h.standing(g); {
		case w.outcome != "":
		case w.Past != nil && w.Past.Cause == string(news.Cause) && w.Past.Outcome == news.Outcome:
		case reached && !g.met:
			g.met, g.early, w.news = true, !w.enlisted && g.message == nil, append(w.news, news)
		case !reached && g.early:
			// It had finished before the wait began, and has been given more to do since.
			g.met, g.early = false, false
			w.news = slices.DeleteFunc(w.news, func(n delivery.News) bool { return n.Pane == news.Pane && n.Outcome.Finished() })
		}
	}
	h.conclude(w, h.seq)
}

// hear shows a goal a new event. A wait without Since needs that only for the end of a turn, which leaves no state.
func (h *Hub) hear(g *goal, event *journal.Event) {
	if w := g.wait; w.Since != "" || event.Type == api.EventTurnEnd && g.message == nil && slices.Contains(w.Until, api.OutcomeTurnEnd) {
		h.replay(g, event)
	}
}

func (h *Hub) replay(g *goal, event *journal.Event) {
	w := g.wait
	if news, reached := heard(g, event); reached && w.outcome == "" && (w.Since != "" || !g.met) {
		g.met, w.news = true, append(w.news, news)
		h.conclude(w, event.Seq)
	}
}

func (h *Hub) conclude(w *waiter, seq int64) {
	if w.outcome != "" || len(w.news) == 0 {
		return
	}
	urgent := slices.IndexFunc(w.news, func(n delivery.News) bool { return !w.Calm(n.Outcome) })
	switch {
	case urgent >= 0:
		h.finish(w, w.news[urgent].Outcome, seq)
	case w.first():
		h.finish(w, w.news[0].Outcome, seq)
	case w.Since == "" && !slices.ContainsFunc(w.goals, func(g *goal) bool { return !g.met }):
		h.finish(w, api.CommonOutcome(w.news), seq)
	}
}

// checkAllFinished ends a wait with Since once no event is left to wait for.
func (h *Hub) checkAllFinished(w *waiter) {
	if w.outcome != "" || len(w.goals) == 0 {
		return
	}
	var standings []delivery.News
	for _, g := range w.goals {
		news, reached := h.standing(g)
		over := reached && (news.Outcome == api.OutcomeExited || g.message != nil && g.message.Stage == delivery.Closed)
		finished := reached && w.Calm(news.Outcome) || g.met && slices.Contains(w.Until, api.OutcomeTurnEnd)
		if !over && (w.first() || !finished) {
			return
		}
		standings = append(standings, news)
	}
	if len(w.news) == 0 {
		w.news, w.stood = standings, true
	}
	h.finish(w, api.CommonOutcome(w.news), h.seq)
}

// announce ends a wait with an ask that is queued for its caller, who would otherwise never see it.
func (h *Hub) announce(w *waiter) {
	a := w.caller
	if a == nil || w.outcome != "" || a.State.Free() {
		return
	}
	for _, m := range a.ledger.Messages {
		if m.Stage == delivery.Waiting && m.How.Wait && !m.Announced && !m.Direct() {
			m.Announced = true
			h.touchMessage(m)
			news := delivery.News{Text: m.Text, Result: api.Result{Name: m.From, Outcome: api.OutcomeMessage, Message: m.ID}}
			if sender := h.agents[m.Sender]; sender != nil {
				news.Pane, news.State = string(sender.Pane), sender.State.State()
			} else if news.Name == "" {
				news.Name = "outside"
			}
			w.news = append(w.news, news)
			h.finish(w, api.OutcomeMessage, h.seq)
			return
		}
	}
}

func (h *Hub) enlist(w *waiter) {
	w.enlisted = true
	for _, g := range w.goals {
		if g.agent != nil {
			g.agent.goals[g] = true
			if w.Ready {
				nudge(g.agent.kick)
			}
		}
	}
	if w.caller != nil {
		w.caller.waits = append(w.caller.waits, w)
	}
}

func (h *Hub) delist(w *waiter) {
	for _, g := range w.goals {
		if g.agent != nil {
			delete(g.agent.goals, g)
		}
	}
	if a := w.caller; a != nil {
		a.waits = slices.DeleteFunc(slices.Clone(a.waits), func(other *waiter) bool { return other == w })
	}
}

func (h *Hub) finish(w *waiter, outcome api.Outcome, seq int64) {
	if w.outcome == "" {
		w.outcome, w.seq = outcome, seq
		h.delist(w)
		h.ended = append(h.ended, w)
	}
}
