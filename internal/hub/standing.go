package hub

import (
	"cmp"
	"slices"

	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/journal"
	"baton/internal/state"
)

// This file says what a wait would end on: by how things stand, or by an event.

func endsDefaultWait(o api.Outcome) bool {
	return o != api.OutcomeWorking && o != api.Outcome(api.Starting) && o != api.OutcomeUnknown && o != ""
}

// ends reports whether an outcome ends a wait with this --until. An exit always does, and so does not knowing.
func ends(o api.Outcome, until []api.Outcome) bool {
	if len(until) == 0 {
		return endsDefaultWait(o)
	}
	return o.Named(until) || o == api.OutcomeExited || o == api.OutcomeGap
}

// news is how the agent stands.
func (a *occupant) news() delivery.News {
	news := delivery.News{Result: api.Result{
		Name: a.Name, Pane: string(a.Pane), Outcome: a.State.Outcome(), State: a.State.State(), Blocked: a.State.Blocked(),
		Turn: a.State.Turn, ExitCode: a.State.ExitCode,
	}}
	switch {
	case !a.live():
		news.Cause, news.Text = delivery.ExitCause(a.ID), a.Screen
	case a.State.Dialog != nil:
		news.Cause = delivery.DialogCause(a.ID, a.State.Dialog)
		if owner := a.ledger.Owner(a.State.Turn); owner != nil {
			news.Message = owner.ID
		}
	case a.State.Phase == state.Unknown && a.State.Last == api.OutcomeGap:
		news.Outcome = api.OutcomeGap
		fallthrough
	case a.State.Phase == state.Resting:
		news.Cause, news.Text, news.Message, news.Shared = delivery.TurnCause(a.ID, a.Last.Turn), a.Last.Reply, a.Last.Message, a.Last.Shared
		if news.Blocked == nil {
			news.Detail = a.State.Detail
		}
	}
	return news
}

// messageNews is how a message stands. a is nil if its receiver has been forgotten.
func messageNews(a *occupant, m *delivery.Message, outcome api.Outcome) delivery.News {
	news := delivery.News{Cause: delivery.Cause(m.ID), Text: m.Reply, Result: api.Result{
		Name: m.To, State: api.Exited, Outcome: outcome, Message: m.ID, Shared: m.Shared, Turn: m.Turn, Detail: cmp.Or(m.Reason, m.Detail),
	}}
	if m.TurnOver {
		news.Cause = delivery.TurnCause(m.Receiver, m.Turn)
	}
	if a == nil {
		return news
	}
	news.Name, news.Pane, news.State = a.Name, string(a.Pane), a.State.State()
	switch outcome {
	case api.OutcomeBlocked, api.OutcomeParked:
		news.Blocked, news.Cause, news.Text = a.State.Dialog, delivery.DialogCause(a.ID, a.State.Dialog), 0
	case api.OutcomeExited:
		if news.ExitCode, news.Text = a.State.ExitCode, a.Screen; m.Status != api.Failed {
			news.Cause = delivery.ExitCause(a.ID)
		}
	}
	return news
}

func isWall(dialog *api.Dialog) bool { return dialog.Kind == api.Wall || dialog.Kind == api.Auth }

func (h *Hub) messageStanding(a *occupant, m *delivery.Message, until []api.Outcome) (delivery.News, bool) {
	var outcome api.Outcome
	switch {
	case m.TurnOver && slices.Contains(until, api.OutcomeTurnEnd):
		outcome = api.OutcomeTurnEnd
	case m.Outcome != "":
		return messageNews(a, m, m.Outcome), true
	case m.Stage == delivery.Held:
	case a.State.Dialog != nil && m.Unwritten() && isWall(a.State.Dialog):
		outcome = api.OutcomeParked
	case a.State.Dialog != nil:
		outcome = api.OutcomeBlocked
	case m.Overdue:
		outcome = api.OutcomeBackground
	case m.Stage == delivery.Riding:
		outcome = api.OutcomeWorking
	case a.hopeless():
		return messageNews(a, m, api.OutcomeUnknown), true
	}
	if !ends(outcome, until) {
		return delivery.News{}, false
	}
	return messageNews(a, m, outcome), true
}

func (a *occupant) readiness() (delivery.News, bool) {
	news := a.news()
	switch {
	case !a.live():
	case a.State.Dialog != nil:
		if isWall(a.State.Dialog) {
			news.Outcome = api.OutcomeParked
		}
	case a.State.Phase == state.Turning, a.State.Phase == state.Resting && a.Rest.Known:
		news = delivery.News{Result: api.Result{Name: news.Name, Pane: news.Pane, State: news.State, Outcome: api.OutcomeReady, Via: "state"}}
	case a.Echoes && a.State.Phase == state.Unknown:
		news.Outcome, news.Via = api.OutcomeReady, "echo"
	default:
		return news, false
	}
	return news, true
}

// standing reports whether the goal is reached as things stand.
func (h *Hub) standing(g *goal) (delivery.News, bool) {
	w, a := g.wait, g.agent
	switch {
	case g.message != nil:
		if w.asking && g.message.Status == api.Unconfirmed && g.message.Outcome == "" {
			return messageNews(a, g.message, api.OutcomeUnconfirmed), true
		}
		return h.messageStanding(a, g.message, w.Until)
	case w.Ready:
		return a.readiness()
	}
	news := a.news()
	if news.Outcome == api.OutcomeUnknown || news.Outcome == api.OutcomeGap && g.silent {
		return news, a.hopeless() && !g.silent && !w.forExit()
	}
	if a.hasMore() && a.State.Phase == state.Resting {
		return news, false
	}
	return news, ends(news.Outcome, w.Until)
}

// heard reports whether an event reaches the goal.
func heard(g *goal, event *journal.Event) (delivery.News, bool) {
	w := g.wait
	news := delivery.News{Text: event.Text, Cause: delivery.TurnCause(event.Agent, event.Turn), Result: api.Result{
		Name: event.Name, Pane: event.Pane, Outcome: event.Outcome, State: event.State, Blocked: event.Blocked, Message: event.Message,
		Shared: event.Shared, Turn: event.Turn, ExitCode: event.ExitCode, Detail: event.Detail,
	}}
	if g.message != nil {
		if event.Type == api.EventMessage {
			return messageNews(g.agent, g.message, event.Outcome), event.Message == g.message.ID && event.Outcome != ""
		}
		if event.Message != g.message.ID || event.Type != api.EventAwaitingInput && event.Type != api.EventBackground {
			return news, false
		}
	}
	switch event.Type {
	case api.EventMessage:
		return news, false
	case api.EventAwaitingInput:
		news.Cause = delivery.DialogCause(event.Agent, event.Blocked)
	case api.EventExited:
		news.Cause = delivery.ExitCause(event.Agent)
	case api.EventTurnStart:
		news.Outcome = api.OutcomeWorking
	case api.EventTurnEnd:
		if slices.Contains(w.Until, api.OutcomeTurnEnd) {
			news.Outcome = api.OutcomeTurnEnd
			return news, true
		}
	}
	return news, ends(news.Outcome, w.Until) && (w.Since != "" || !event.More)
}
