package hub

import (
	"context"
	"maps"
	"slices"
	"strings"

	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/journal"
)

// This file is the hub's part in hand-offs between machines. Package remote carries them.

// Identify says who makes a request, for another machine. The id is empty unless an agent does.
func (h *Hub) Identify(ctx context.Context, caller api.Caller) (journal.AgentID, api.Origin) {
	a := h.callerAgent(ctx, caller)
	if a == nil {
		return "", api.Origin{}
	}
	r := h.peek(a)
	return r.ID, api.Origin{Name: r.Name, Hops: r.Hops + 1, Depth: r.Spawn.Depth}
}

// Cursor is the end of the log.
func (h *Hub) Cursor() (cursor api.Cursor) {
	h.read(func() { cursor = h.journal.Cursor(h.stored) })
	return cursor
}

// signFromAbroad names a sender on another machine, in words that keep the header one inert line.
func signFromAbroad(m *delivery.Message, origin api.Origin) {
	host := strings.Map(inertInHost, origin.Host)
	m.From, m.Signature, m.Hops = "outside@"+host, "outside tmux on "+host, origin.Hops
	if origin.Name != "" {
		m.From = strings.Map(inertInHost, origin.Name) + "@" + host
		m.Signature = m.From
	}
}

func inertInHost(r rune) rune {
	if r == '.' {
		return r
	}
	return inert(r)
}

// Errands lists the errands that the journal holds.
func (h *Hub) Errands() (errands []delivery.Errand) {
	h.read(func() { errands = slices.Collect(maps.Values(h.meta.Errands)) })
	return errands
}

// Errand finds a message's errand.
func (h *Hub) Errand(id api.MessageID) (e delivery.Errand, found bool) {
	h.read(func() { e, found = h.meta.Errands[id] })
	return e, found
}

// KeepErrand stores an errand, so that the next daemon takes it up if this one dies.
func (h *Hub) KeepErrand(e delivery.Errand) error {
	return h.try(func() error {
		if _, known := h.meta.Errands[e.Message]; !known && len(h.meta.Errands) >= delivery.MaxQueued {
			return api.Errorf(api.CodeRefused, "1,000 hand-offs between machines are under way, which is the limit").Hintf("wait for some, or take some back with `baton cancel ID`")
		}
		if h.meta.Errands == nil {
			h.meta.Errands = map[api.MessageID]delivery.Errand{}
		}
		h.meta.Errands[e.Message], h.dirtyMeta = e, true
		return nil
	})
}

// DropErrand forgets an errand.
func (h *Hub) DropErrand(id api.MessageID) {
	_ = h.update(func() { // a commit that fails is made later
		if _, known := h.meta.Errands[id]; known {
			delete(h.meta.Errands, id)
			h.dirtyMeta = true
		}
	})
}

// Tell sends an errand's sender a notice, unless it has heard of this or has a message held for it.
func (h *Hub) Tell(e delivery.Errand, result api.Result) {
	_ = h.update(func() {
		a := h.agents[e.Sender]
		if a == nil || !a.live() || a.atShell() || !h.hearOf(a, delivery.Cause(result.Cause)) {
			return
		}
		if over := result.Turn > 0 && result.State != api.Working && (result.Blocked == nil || result.Blocked.Kind == api.Followup); over {
			for _, m := range a.ledger.At(delivery.Held) {
				h.releaseAbroad(m, result.Name, result, false)
			}
		}
		h.sendNotice(a, h.importNews(result), e.Hops)
	})
}

// Forestall keeps an agent from being woken for something: it has heard of it another way, or it is over.
func (h *Hub) Forestall(agent journal.AgentID, cause string) {
	_ = h.update(func() {
		if a := h.agents[agent]; a != nil {
			if len(h.meta.Errands) > 0 {
				h.hearOf(a, delivery.Cause(cause))
			}
			h.cancelNotices(a, delivery.Cause(cause))
		}
	})
}

// hearOf notes that an agent knows of something on another machine, and reports whether that is new.
func (h *Hub) hearOf(a *occupant, cause delivery.Cause) bool {
	const remembered = 128
	if slices.Contains(a.Heard, cause) {
		return false
	}
	a.Heard = append(slices.Clone(a.Heard[max(0, len(a.Heard)-remembered+1):]), cause)
	h.touch(a)
	return true
}

func (h *Hub) importNews(result api.Result) delivery.News {
	news := delivery.News{Result: result, Cause: delivery.Cause(result.Cause)}
	if news.Reply, news.Screen, news.Result.Cause = nil, "", ""; result.Reply != nil {
		news.Text = h.storeText(*result.Reply)
	}
	return news
}

// releaseFromAbroad is safe to repeat, and does nothing for a message that is no longer held.
func (h *Hub) releaseFromAbroad(caller api.Caller, r api.ReleaseRequest) error {
	return h.update(func() {
		if m := h.messages[r.ID]; m != nil {
			h.releaseAbroad(m, r.Awaited, r.Result, caller.Origin.Host != "")
		}
	})
}

func (h *Hub) releaseAbroad(m *delivery.Message, awaited string, result api.Result, oneWay bool) {
	if m.Stage != delivery.Held || !slices.Contains(m.Abroad, awaited) {
		return
	}
	m.Abroad = slices.DeleteFunc(slices.Clone(m.Abroad), func(label string) bool { return label == awaited })
	h.hearOf(h.agents[m.Receiver], delivery.Cause(result.Cause))
	news := h.importNews(result)
	news.OneWay = oneWay
	h.advance(m, news, 0)
}
