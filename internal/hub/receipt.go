package hub

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/state"
)

// receiptSettled reports whether a message has gone as far as it will without something else happening first.
func (a *occupant) receiptSettled(m *delivery.Message) bool {
	switch {
	case m.Status != api.Queued || m.Stage == delivery.Held || m.Stage == delivery.Closed:
		return true
	case m.Stage != delivery.Waiting || m.Direct():
		return false
	}
	return a.ledger.Next(&a.State) != m || a.obstacle != ""
}

// receiptOf turns a refusal into the error that it is.
func (h *Hub) receiptOf(m *delivery.Message) (*api.SendResult, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if m.Status == api.Refused {
		return nil, &api.Error{Code: api.CodeRefused, Message: m.Reason, Hint: m.Detail, Input: api.InputNone}
	}
	result := &api.SendResult{Message: h.receipt(m)}
	if m.Outcome == api.OutcomeRejected {
		result.Detail = cmp.Or(m.Detail, m.Reason)
		result.Hint = api.Result{Name: m.To, Outcome: m.Outcome}.Hint()
		return result, nil
	}
	if result.Outcome = ""; m.Status == api.Unconfirmed || m.Input == api.InputNone && m.Stage == delivery.Closed {
		result.Hint = api.Result{Name: m.To, Message: m.ID, Outcome: api.Outcome(m.Status)}.Hint()
	}
	return result, nil
}

// receipt is a message as users see it. The lock must be held.
func (h *Hub) receipt(m *delivery.Message) api.Message {
	receipt := m.Message
	switch a := h.agents[m.Receiver]; {
	case m.Stage == delivery.Held:
		var awaited []*occupant
		for _, id := range m.After {
			awaited = append(awaited, h.agents[id])
		}
		receipt.Reason = "waits for " + strings.Trim(listNames(awaited)+", "+strings.Join(m.Abroad, ", "), ", ") + " to finish"
	case m.Stage == delivery.Waiting && a != nil:
		receipt.Reason = a.ledger.WaitsFor(m, &a.State, a.obstacle)
	}
	return receipt
}

// followMessage is the wait of a send that waits.
func (h *Hub) followMessage(ctx context.Context, sender *occupant, m *delivery.Message, r api.SendRequest, progress func(api.Progress)) (*api.SendResult, error) {
	wait := api.WaitRequest{Targets: []string{string(m.ID)}, Timeout: r.Timeout, Until: r.Until, Causes: r.Causes}
	g := goal{message: m}
	var receipt api.Message
	h.read(func() {
		g.agent, receipt = h.agents[m.Receiver], h.receipt(m)
		// What was typed outside a turn has none to follow, so the agent is followed in its place.
		if typed := m.Stage == delivery.Closed && m.Outcome == api.OutcomeSent; typed && g.agent != nil {
			g.message, wait.Targets = nil, []string{receipt.To}
			wait.Ready = m.How.Answer && g.agent.State.Turn == 0 && g.agent.State.Phase != state.Turning && len(r.Until) == 0
		}
	})
	progress(api.Progress{Receipt: &receipt})
	_, left, cancel := within(ctx, r.Timeout)
	defer cancel()
	follow := func(g goal) (*api.WaitResult, error) {
		wait.Timeout = left()
		return h.run(ctx, &waiter{WaitRequest: wait, caller: sender, asking: true, goals: []*goal{&g}}, func(api.Progress) {})
	}
	waited, err := follow(g)
	// A command that began no turn may have opened a dialog.
	if err == nil && waited.Outcome == api.OutcomeSent && g.agent != nil && h.noticeDialog(ctx, g.agent) {
		g.message, wait.Targets = nil, []string{receipt.To}
		waited, err = follow(g)
	}
	if err != nil {
		return nil, err
	}
	result, err := h.receiptOf(m)
	if err != nil {
		return nil, err
	}
	result.Outcome, result.Hint = waited.Outcome, waited.Hint
	if waited.Outcome == api.OutcomeTimeout {
		result.Hint = wait.TimeoutHint(waited.Cursor)
	}
	if len(waited.Results) == 0 {
		return result, nil
	}
	found := waited.Results[len(waited.Results)-1]
	if found.Outcome == api.OutcomeMessage {
		result.Asked, result.Hint = &found, found.Hint()+" with "+wait.Command(waited.Cursor).String()
		return result, nil
	}
	if g.message == nil && !h.owedTo(m, g.agent, found) {
		result.Outcome, result.State = api.OutcomeSent, found.State
		result.Hint = api.Result{Name: found.Name, Outcome: api.OutcomeSent}.Hint()
		return result, nil
	}
	result.Reply, result.State, result.Blocked, result.ExitCode = found.Reply, found.State, found.Blocked, found.ExitCode
	result.Screen, result.Detail, result.Cause = found.Screen, found.Detail, found.Cause
	if found.Reply == nil && found.Outcome.Finished() && g.agent != nil {
		result.Screen, _ = h.screenOf(ctx, g.agent, api.ReadRequest{}) // the outcome stands without it
	}
	return result, nil
}

// owedTo reports whether a result can be owed to keys that were typed outside a turn.
// The end of an earlier turn is not, nor that of another message's.
func (h *Hub) owedTo(m *delivery.Message, a *occupant, found api.Result) bool {
	endsOfTurns := []api.Outcome{api.OutcomeDone, api.OutcomeIdle, api.OutcomeFollowup, api.OutcomeInterrupted, api.OutcomeError, api.OutcomeRejected}
	if !slices.Contains(endsOfTurns, found.Outcome) {
		return true
	}
	return h.peek(a).State.Ends > h.copyOf(m).Ends && (found.Message == "" || found.Message == m.ID)
}
