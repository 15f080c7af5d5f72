package hub

import (
	"time"

	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/journal"
	"baton/internal/state"
)

// observe takes one observation through state, messages, events and waits. The lock must be held.
func (h *Hub) observe(a *occupant, o state.Observation) {
	if !a.live() || a.tooOld() && o.Kind != state.Exited {
		return
	}
	if o.Kind == state.Named && a.ledger.Disowns(a.State.Turn, o.Text) {
		o.Kind = state.Mistaken
	}
	o.At = time.Now()
	if o.Session != "" {
		a.Session = o.Session
	}
	a.remember(o)
	a.Option.weigh(o.Source)
	before := a.State.State()
	after, changes := state.Apply(a.State, o)
	seq := h.seq
	for _, change := range changes {
		a.State = change.After
		a.State.Since = after.Since
		h.follow(a, change)
	}
	if a.State = after; h.seq == seq && after.State() != before {
		h.emit(a, journal.Event{Event: api.Event{Type: api.EventState}})
	}
	h.touch(a)
	h.review(a)
}

// see is observe for a caller that does not hold the lock.
func (h *Hub) see(a *occupant, o state.Observation) { _ = h.update(func() { h.observe(a, o) }) }

func (a *occupant) remember(o state.Observation) {
	const most = 12
	if o.Kind == state.Tick {
		return
	}
	what := string(o.Kind)
	if o.Kind == state.Leveled {
		what = string(o.Level)
	}
	a.evidence = append(a.evidence[max(0, len(a.evidence)-most+1):], api.Evidence{Time: o.At, Source: string(o.Source), What: what})
}

func (h *Hub) follow(a *occupant, change state.Change) {
	var reply journal.TextID
	if change.Reply != nil {
		reply = h.storeText(*change.Reply)
	}
	owner := a.ledger.Owner(a.State.Turn)
	moved := a.ledger.Follow(change, reply)
	if owner == nil {
		owner = a.ledger.Owner(a.State.Turn)
	}
	event := journal.Event{Event: api.Event{Outcome: change.Outcome, Detail: change.Detail}}
	if owner != nil {
		event.Message, event.Shared = owner.ID, owner.Shared
	}
	switch change.Kind {
	case state.BecameReady:
		event.Type = api.EventReady
	case state.TurnBegan:
		event.Type = api.EventTurnStart
		// A narrated turn names its message only with its prompt, an instant later.
		if owner == nil && a.ledger.Flight() == nil && !change.Continued && !a.State.Busy() {
			a.Hops = 0 // a person has spoken
		}
	case state.TurnEnded:
		h.endTurn(a, change, reply, moved, &event)
	case state.Replied:
		a.Last.Reply = reply
	case state.Settled, state.Overdue:
		if change.Kind == state.Overdue {
			event.Type = api.EventBackground
		} else if !a.State.Busy() && !a.State.Paused() {
			event.Type = api.EventSettled
		}
		event.Text, event.Message, event.Shared = a.Last.Reply, a.Last.Message, a.Last.Shared
	case state.DialogOpened:
		event.Type = api.EventAwaitingInput
	case state.DialogClosed:
		event.Type = api.EventResumed
	case state.Gone:
		event.Type, event.Text = api.EventExited, a.Screen
	}
	if event.Type != "" {
		h.emit(a, event)
	}
	for _, m := range moved {
		h.moved(m)
	}
}

func (h *Hub) endTurn(a *occupant, change state.Change, reply journal.TextID, moved []*delivery.Message, event *journal.Event) {
	if event.Message == "" && len(moved) > 0 {
		event.Message, event.Shared = moved[0].ID, moved[0].Shared
	}
	a.Last = lastTurn{Turn: a.State.Turn, Reply: reply, Message: event.Message, Shared: event.Shared}
	event.Type, event.Text = api.EventTurnEnd, reply
	if a.State.Busy() {
		event.Outcome = "" // its outcome comes when the background work is over
	}
	if change.Outcome.Finished() {
		a.Leftover = delivery.Mark{}
	}
}

// emit adds an event about an agent, and shows it to the waits on that agent.
func (h *Hub) emit(a *occupant, event journal.Event) {
	h.seq++
	event.Seq, event.Agent, event.Time = h.seq, a.ID, time.Now()
	event.Name, event.Pane, event.State, event.Turn = a.Name, string(a.Pane), a.State.State(), a.State.Turn
	event.Blocked, event.Background, event.ExitCode = a.State.Blocked(), len(a.State.Tasks), a.State.ExitCode
	event.More = event.Outcome != "" && a.hasMore()
	h.batch.Events, a.LastSeq = append(h.batch.Events, event), h.seq
	h.touch(a)
	for g := range a.goals {
		h.hear(g, &event)
	}
}

// emitGap adds an event about no agent in particular.
func (h *Hub) emitGap(detail string) {
	h.seq++
	h.batch.Events = append(h.batch.Events, journal.Event{Seq: h.seq, Event: api.Event{Type: api.EventGap, Time: time.Now(), Detail: detail}})
}

// hasMore reports whether the agent is about to take a prompt, and so is not finished.
func (a *occupant) hasMore() bool {
	return a.live() && a.State.Dialog == nil && (a.State.Tentative || a.ledger.Pending(&a.State))
}

// moved records that a message has changed, and tells whoever asked to know.
func (h *Hub) moved(m *delivery.Message) {
	h.touchMessage(m)
	a := h.agents[m.Receiver]
	if a == nil || m.Status == m.Logged.Status && m.Outcome == m.Logged.Outcome {
		return
	}
	m.Logged = delivery.Logged{Status: m.Status, Outcome: m.Outcome}
	h.emit(a, journal.Event{Text: m.Reply, Shared: m.Shared, Event: api.Event{
		Type: api.EventMessage, Message: m.ID, Status: m.Status, Outcome: m.Outcome, Detail: m.Reason,
	}})
	h.notifySender(a, m)
}

// move is moved for a change that no observation brought about.
func (h *Hub) move(m *delivery.Message) {
	h.moved(m)
	if a := h.agents[m.Receiver]; a != nil {
		h.review(a)
	}
}

// armTimer makes sure that the agent is looked at again when something of its falls due.
func (h *Hub) armTimer(a *occupant) {
	due := earliest(a.State.Deadline(), a.ledger.NextExpiry())
	if hopeless := a.hopelessAt(); hopeless.After(time.Now()) && a.Spawn.Token != "" {
		due = earliest(due, hopeless)
	}
	switch {
	case due.IsZero() && a.timer != nil:
		a.timer.Stop()
	case due.IsZero():
	case a.timer != nil:
		a.timer.Reset(time.Until(due))
	default:
		a.timer = time.AfterFunc(time.Until(due), func() { h.tick(a) })
	}
}

func (h *Hub) tick(a *occupant) {
	_ = h.update(func() {
		for _, m := range a.ledger.Expire(time.Now()) {
			h.moved(m)
		}
		h.observe(a, state.Observation{Source: state.FromBaton, Kind: state.Tick})
	})
}

// hopelessAt is when to stop hoping that a silent program is only slow to start. It is zero for any other.
func (r *record) hopelessAt() time.Time {
	const slowStart = 10 * time.Second
	switch {
	case r.State.Phase != state.Unknown || r.State.Dialog != nil:
		return time.Time{}
	case r.Spawn.Token == "" || r.atShell() || r.tooOld() || r.State.Turn > 0:
		return r.State.Since
	}
	return r.State.Since.Add(slowStart)
}

func (r *record) hopeless() bool {
	at := r.hopelessAt()
	return !at.IsZero() && !at.After(time.Now())
}

func eventGap(detail string) journal.Event {
	return journal.Event{Event: api.Event{Type: api.EventGap, Detail: detail}}
}
