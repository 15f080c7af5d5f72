package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/journal"
	"baton/internal/state"
	"baton/internal/tmux"
)

func (h *Hub) send(ctx context.Context, caller api.Caller, r api.SendRequest, progress func(api.Progress)) (*api.SendResult, error) {
	accepting, left, cancel := within(ctx, r.Timeout)
	defer cancel()
	sender := h.callerAgent(accepting, caller)
	m, err := h.accept(accepting, caller, sender, r)
	if err != nil {
		failure := api.AsError(explain(err))
		// A request that is made again cannot vouch for its first attempt unless the journal was read.
		if failure.Input == "" && h.ctx.Err() == nil && !errors.Is(err, context.Canceled) && (r.Age == 0 || failure.Code != api.CodeJournal) {
			failure.Input = api.InputNone
		}
		return nil, failure
	}
	if r.Wait {
		r.Timeout = left()
		return h.followMessage(ctx, sender, m, r, progress)
	}
	var a *occupant
	if h.read(func() { a = h.agents[m.Receiver] }); a != nil {
		// Longer than confirmWithin only if tmux does not answer, and the receipt then says queued.
		receiver := h.peek(a)
		h.awaitFor(ctx, 2*confirmWithin+receiver.slowness(len(r.Text)), a, func() bool { return a.receiptSettled(m) })
	}
	return h.receiptOf(m)
}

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

// accept lets a message through the gate, or finds it if it has been sent before.
func (h *Hub) accept(ctx context.Context, caller api.Caller, sender *occupant, r api.SendRequest) (*delivery.Message, error) {
	r, err := delivery.Normalize(r)
	if err != nil {
		return nil, err
	}
	if !api.IsMessageID(string(r.ID)) {
		r.ID = api.NewMessageID()
	}
	defer h.claimKey(cmp.Or(r.Key, string(r.ID)))()
	if m, err := h.sentBefore(r); err != nil {
		return nil, err
	} else if m != nil {
		return h.messageFor(caller, m.ID)
	}
	a, err := h.resolve(ctx, caller, r.Target)
	if err != nil {
		return nil, err
	}
	h.listen(a)
	m, err := h.draft(ctx, caller, sender, a, r)
	if err != nil {
		return nil, err
	}
	receiver := h.peek(a)
	if err := confineSend(caller, receiver, r); err != nil {
		return nil, err
	}
	away := receiver.away()
	var action delivery.Action
	err = h.try(func() (err error) {
		if action, err = h.admit(a, m, r.Text, away); err != nil || action != delivery.Prompt && action != delivery.Inject {
			return err
		}
		h.enqueue(a, m, r.Text)
		return nil
	})
	switch {
	case api.CodeOf(err) == api.CodeJournal:
		h.refuse(m, err) // or it would be delivered once the journal works again, though its sender was told no
		return nil, err
	case err != nil:
		return nil, err
	case action == delivery.Prompt || action == delivery.Inject:
		return m, nil
	case action == delivery.Blind && caller.AgentsOnly:
		return nil, notAnAgent(r.Target)
	}
	typed, err := h.typeNow(ctx, a, m, r.Text, action)
	if err != nil && typed != nil && h.copyOf(typed).Input != api.InputNone && h.ctx.Err() == nil {
		return typed, nil // it went out, and its receipt follows once the journal can be written
	}
	return typed, err
}

// claimKey makes requests with one key take turns, so that only the first acts. One that is
// repeated over a new connection can overtake the original.
func (h *Hub) claimKey(key string) (release func()) {
	for {
		var taken chan struct{}
		h.read(func() {
			if taken = h.keys[key]; taken == nil {
				h.keys[key] = make(chan struct{})
			}
		})
		if taken == nil {
			return func() {
				h.read(func() {
					close(h.keys[key])
					delete(h.keys, key)
				})
			}
		}
		<-taken
	}
}

func (h *Hub) sentBefore(r api.SendRequest) (*delivery.Message, error) {
	if r.Key != "" {
		doc, err := fromJournal(h, func(j *journal.Journal) ([]byte, error) { return j.MessageByKey(r.Key) })
		if err != nil {
			return nil, err
		}
		var first delivery.Message
		if doc != nil && json.Unmarshal(doc, &first) == nil {
			r.ID = first.ID
		}
	}
	m, err := h.findMessage(r.ID)
	h.read(func() {
		if m == nil && err == nil && r.Age > time.Since(h.meta.Lost) {
			failure := api.Errorf(api.CodeUnconfirmed, "the record of this message was lost with a corrupt journal")
			failure.Input = api.InputMaybe
			err = failure.Hintf("find the agent with `baton ls --all`, and look at it before you send again")
		}
	})
	return m, err
}

// findMessage returns an open message, a copy of a closed one, or nil.
func (h *Hub) findMessage(id api.MessageID) (m *delivery.Message, err error) {
	if h.read(func() { m = h.messages[id] }); m != nil {
		return m, nil
	}
	doc, err := fromJournal(h, func(j *journal.Journal) ([]byte, error) { return j.Message(id) })
	if doc == nil {
		return nil, err
	}
	err = json.Unmarshal(doc, &m)
	return m, err
}

func (h *Hub) needMessage(id api.MessageID) (*delivery.Message, error) {
	m, err := h.findMessage(id)
	if m == nil && err == nil {
		err = api.Errorf(api.CodeNotFound, "there is no message %s", id).Hintf("list the recent ones with `baton messages`")
	}
	return m, err
}

// draft makes the message, with who sent it and whom it waits for.
func (h *Hub) draft(ctx context.Context, caller api.Caller, sender, a *occupant, r api.SendRequest) (*delivery.Message, error) {
	if r.Notify && sender == nil {
		return nil, delivery.NobodyToNotify()
	}
	if sender == a && (len(r.After) == 0 || r.Wait) {
		return nil, api.Errorf(api.CodeRefused, "a message to yourself needs --after, and cannot be waited for").Hintf("use `baton send self --after TARGET TEXT`, then end your turn")
	}
	receiver := h.peek(a)
	m := &delivery.Message{Receiver: receiver.ID, How: r, Signature: "outside tmux", Stage: delivery.Waiting, Expires: time.Now().Add(r.TTL)}
	m.Message = api.Message{ID: r.ID, To: receiver.Name, Status: api.Queued, Input: api.InputNone, Time: time.Now(), Preview: delivery.Preview(r.Text)}
	if m.How.Text, m.How.Timeout = "", nil; r.Text == "" {
		m.Preview = strings.Join(r.Keys, " ")
	}
	pane := tmux.PaneID(caller.Pane)
	if m.From = caller.Pane; sender != nil {
		from := h.peek(sender)
		pane, m.From, m.Sender, m.Hops = from.Pane, from.Name, from.ID, from.Hops+1
	}
	if pane != "" {
		m.Signature = m.From
		if place, err := h.tmux.Pane(ctx, pane); err == nil {
			// A session's name is anyone's text, and the header must stay one inert line.
			m.Signature += " in " + strings.Map(inert, place.Place())
		}
	}
	if caller.Origin.Host != "" {
		signFromAbroad(m, caller.Origin)
	}
	for _, target := range r.After {
		if api.HasHost(target) {
			m.Abroad = append(m.Abroad, target)
			continue
		}
		awaited, err := h.resolve(ctx, caller, target)
		if err != nil {
			return nil, err
		}
		h.listen(awaited)
		if other := h.peek(awaited); other.hopeless() && other.Spawn.Token == "" {
			return nil, neverEnds(other.Name)
		} else if !slices.Contains(m.After, other.ID) {
			m.After = append(m.After, other.ID)
		}
	}
	return m, nil
}

func inert(r rune) rune {
	if r == ':' || r == '-' || api.CheckName(string(r)) == nil {
		return r
	}
	return '_'
}

// admit applies the gate and the limits. The lock must be held.
func (h *Hub) admit(a *occupant, m *delivery.Message, text, away string) (delivery.Action, error) {
	target := a.target(away)
	target.Pending = a.ledger.Pending(&a.State)
	action, err := delivery.Decide(target, m.How, text != "")
	switch flight := a.ledger.Flight(); {
	case err != nil:
		return 0, err
	case m.Hops > delivery.MaxHops:
		return 0, api.Errorf(api.CodeRefused, "this message would be number %d in a chain of agents prompting one another, which is over the limit", m.Hops).
			Hintf("stop and report to your user: a prompt from a person starts the count again")
	case a.ledger.Queued() >= delivery.MaxQueued && !m.Direct():
		return 0, api.Errorf(api.CodeRefused, "%s has 1,000 messages queued, which is the limit", a.Name).Hintf("wait with `baton wait %s`, or take some back with `baton cancel`", a.Name)
	case action == delivery.Blind && m.How.Wait && !slices.Equal(m.How.Until, []api.Outcome{api.OutcomeExited}):
		return 0, neverEnds(a.Name)
	case m.Direct() && action <= delivery.Inject && flight != nil && flight.Status == api.Unconfirmed:
		return 0, api.Errorf(api.CodeRefused, "%s has not yet taken message %s", a.Name, flight.ID).Hintf("look with `baton read %s`; a plain send queues behind it", a.Name)
	}
	if action == delivery.Answer {
		m.How.Answer, m.How.Dialog = true, a.State.Dialog.ID
	} else if action == delivery.Prompt && m.How.Answer && strings.IndexAny(strings.TrimSpace(text), "/!") == 0 {
		m.How.Answer, m.How.If = false, []api.State{api.Blocked} // only a header keeps this text from running
	}
	return action, nil
}

// enter stores a new message. The lock must be held.
func (h *Hub) enter(a *occupant, m *delivery.Message, text string) {
	if text != "" {
		m.Text = h.storeText(text)
	}
	m.Cursor, m.Order, m.Ends = h.journal.Cursor(h.seq), h.seq, a.State.Ends
	h.messages[m.ID] = m
	a.ledger.Add(m)
	h.moved(m)
}

func (h *Hub) enqueue(a *occupant, m *delivery.Message, text string) {
	if len(m.After)+len(m.Abroad) > 0 {
		m.Stage = delivery.Held
	}
	if a.ledger.Head(&a.State) == nil {
		a.obstacle = "" // it was seen for a message that has gone since
	}
	h.enter(a, m, text)
	h.hold(m)
	for _, id := range slices.Clone(m.After) {
		h.review(h.agents[id])
	}
	h.review(a)
}

// followMessage is the wait of a send that waits.
func (h *Hub) followMessage(ctx context.Context, sender *occupant, m *delivery.Message, r api.SendRequest, progress func(api.Progress)) (*api.SendResult, error) {
	w := &waiter{WaitRequest: api.WaitRequest{Timeout: r.Timeout, Until: r.Until, Causes: r.Causes}, caller: sender, asking: true}
	g := &goal{message: m}
	var receipt api.Message
	h.read(func() {
		g.agent, receipt = h.agents[m.Receiver], h.receipt(m)
		// What was typed outside a turn has none to follow, so the agent is followed in its place.
		if typed := m.Stage == delivery.Closed && m.Outcome == api.OutcomeSent; typed && g.agent != nil {
			g.message = nil
			w.Ready = m.How.Answer && g.agent.State.Turn == 0 && g.agent.State.Phase != state.Turning && len(r.Until) == 0
		}
	})
	progress(api.Progress{Receipt: &receipt})
	w.goals = []*goal{g}
	waited, err := h.run(ctx, w, func(api.Progress) {})
	if err != nil {
		return nil, err
	}
	result, err := h.receiptOf(m)
	if err != nil {
		return nil, err
	}
	result.Outcome, result.Hint = waited.Outcome, waited.Hint
	if waited.Outcome == api.OutcomeTimeout {
		result.Hint = "it is still going: `baton wait " + string(m.ID) + "` waits on"
	}
	if len(waited.Results) == 0 {
		return result, nil
	}
	found := waited.Results[len(waited.Results)-1]
	if found.Outcome == api.OutcomeMessage {
		result.Asked, result.Hint = &found, found.Hint()+" with `baton wait "+string(m.ID)+"`"
		return result, nil
	}
	result.Reply, result.State, result.Blocked, result.ExitCode = found.Reply, found.State, found.Blocked, found.ExitCode
	result.Screen, result.Detail, result.Cause = found.Screen, found.Detail, found.Cause
	if found.Reply == nil && found.Outcome.Finished() && g.agent != nil {
		result.Screen, _ = h.screenOf(ctx, g.agent, api.ReadRequest{}) // the outcome stands without it
	}
	return result, nil
}
