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
		// The limit is for a tmux that does not answer, and the receipt then says queued. The user's hooks get all the time they take.
		receiver := h.peek(a)
		h.awaitFor(ctx, 2*confirmWithin+receiver.slowness(len(r.Text)), a, func() bool { return a.receiptSettled(m) })
		h.await(ctx, a, func() bool { return a.receiptSettled(m) || !a.checks(m) })
		if r.Raw && h.copyOf(m).Status == api.Sent {
			h.noticeDialog(ctx, a)
		}
	}
	return h.receiptOf(m)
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
	first, err := h.sentBefore(r)
	if err != nil {
		return nil, err
	}
	if first != nil {
		return h.repeatOf(ctx, caller, first, r)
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
	if r.Answer {
		h.noticeDialog(ctx, a)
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
	if a.live() && a.tooOld() && !m.How.Force && !m.How.Answer {
		return 0, a.unfollowable()
	}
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
		return 0, api.Errorf(api.CodeRefused, "%s has 1,000 messages queued, which is the limit", a.Name).Hintf("wait with `baton wait %s`, or take some back with `baton cancel ID`", a.Name)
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
