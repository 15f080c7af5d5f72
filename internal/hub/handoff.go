package hub

import (
	"slices"
	"time"

	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/journal"
)

// hold makes the agents that a held message waits for know of it.
func (h *Hub) hold(m *delivery.Message) {
	m.After = slices.DeleteFunc(m.After, func(id journal.AgentID) bool { return h.agents[id] == nil })
	for _, id := range m.After {
		h.agents[id].awaitedBy = append(h.agents[id].awaitedBy, m)
	}
}

// handOff tells of an agent's state to those who asked to be told instead of waiting.
func (h *Hub) handOff(a *occupant) {
	a.awaitedBy = slices.DeleteFunc(a.awaitedBy, func(m *delivery.Message) bool { return m.Stage != delivery.Held })
	if len(a.awaitedBy) > 0 {
		news := a.news()
		finished := !a.hasMore() && (a.State.Ends > 0 || !a.live()) && endsDefaultWait(news.Outcome)
		for _, m := range slices.Clone(a.awaitedBy) {
			if a.State.Dialog != nil {
				h.notify(m, news)
			} else if finished && m.Stage == delivery.Held && slices.Contains(m.After, a.ID) {
				h.release(m, a, news)
			}
		}
	}
	if a.State.Dialog != nil || a.State.Overdue {
		for _, m := range a.ledger.Messages {
			if news, holds := h.messageStanding(a, m, nil); m.How.Notify && holds && m.Stage != delivery.Closed {
				h.notify(m, news)
			}
		}
	}
	h.dropStaleNotices(a)
}

// release notes that one agent has finished, and puts the message in line once all have.
func (h *Hub) release(m *delivery.Message, finished *occupant, news delivery.News) {
	m.After = slices.DeleteFunc(slices.Clone(m.After), func(id journal.AgentID) bool { return id == finished.ID })
	finished.awaitedBy = slices.DeleteFunc(finished.awaitedBy, func(other *delivery.Message) bool { return other == m })
	h.advance(m, news, finished.Hops)
}

func (h *Hub) advance(m *delivery.Message, news delivery.News, hops int) {
	m.News = append(slices.Clone(m.News), news)
	h.touchMessage(m)
	receiver := h.agents[m.Receiver]
	h.cancelNotices(receiver, news.Cause)
	if len(m.After)+len(m.Abroad) == 0 {
		m.Stage, m.Order, m.Ends, m.Hops = delivery.Waiting, h.seq, receiver.State.Ends, max(m.Hops, hops)
		receiver.ledger.Add(m)
		h.review(receiver)
	}
}

// notifySender tells the sender how its message ended, if it asked to know or would otherwise never learn of a loss.
func (h *Hub) notifySender(a *occupant, m *delivery.Message) {
	lost := m.Status == api.Failed || m.Status == api.Expired
	if m.Outcome != "" && (lost || m.How.Notify && m.Status != api.Cancelled && (m.Status != api.Refused || !m.Direct())) {
		h.notify(m, messageNews(a, m, m.Outcome))
	}
}

// notify sends a message's sender a notice, unless it has had this one.
func (h *Hub) notify(about *delivery.Message, news delivery.News) {
	sender := h.agents[about.Sender]
	if sender == nil || !sender.live() || sender.atShell() || about.Told == news.Cause {
		return
	}
	about.Told = news.Cause
	h.touchMessage(about)
	h.sendNotice(sender, news, about.Hops)
}

func (h *Hub) sendNotice(sender *occupant, news delivery.News, hops int) {
	heard := func(m *delivery.Message) bool {
		return m.Unwritten() && slices.ContainsFunc(m.News, func(n delivery.News) bool { return n.Cause == news.Cause })
	}
	if slices.ContainsFunc(sender.ledger.Messages, heard) {
		return
	}
	now := time.Now()
	notice := &delivery.Message{
		Stage: delivery.Waiting, Receiver: sender.ID, Signature: "baton", News: []delivery.News{news}, Hops: hops, Expires: now.Add(api.DefaultTTL),
		Message: api.Message{
			ID: api.NewMessageID(), From: news.Name, To: sender.Name, Status: api.Queued, Input: api.InputNone, Time: now,
			Preview: news.Name + ": " + string(news.Outcome),
		},
	}
	h.enter(sender, notice, "")
	if news.Blocked != nil && news.Blocked.Kind != api.Followup {
		h.dialogNotices = append(h.dialogNotices, notice)
	}
}

// dropStaleNotices takes back the notices of dialogs that have closed.
func (h *Hub) dropStaleNotices(a *occupant) {
	h.dialogNotices = slices.DeleteFunc(h.dialogNotices, func(m *delivery.Message) bool {
		news := m.News[0]
		open := a.State.Dialog != nil && a.State.Dialog.ID == news.Blocked.ID
		if m.Unwritten() && news.Cause == delivery.DialogCause(a.ID, news.Blocked) && !open {
			m.Drop(api.Cancelled, "the dialog closed before this could be delivered")
			h.moved(m)
		}
		return !m.Unwritten()
	})
}

// dropNotices keeps an agent from being woken for what its wait has just told it.
func (h *Hub) dropNotices(w *waiter) {
	if w.caller != nil {
		for _, news := range w.news {
			h.cancelNotices(w.caller, news.Cause)
		}
	}
}

func (h *Hub) cancelNotices(a *occupant, cause delivery.Cause) {
	for _, m := range a.ledger.At(delivery.Waiting) {
		if m.Notice() && m.News[0].Cause == cause {
			m.Drop(api.Cancelled, "its receiver has heard of this another way")
			h.move(m)
		}
	}
}
