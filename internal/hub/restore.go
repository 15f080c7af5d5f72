package hub

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/journal"
	"baton/internal/proc"
	"baton/internal/state"
	"baton/internal/tmux"
)

func (h *Hub) restore() error {
	if err := h.attach(h.ctx); err != nil && !errors.Is(err, tmux.ErrNoServer) {
		return explain(err)
	}
	path := h.Site.Journal(h.Homes)
	if err := h.load(path); err != nil {
		return api.Errorf(api.CodeJournal, "the journal %s cannot be opened: %v", path, err).
			Hintf("make sure that its directory is writable and the disk has room, or set XDG_STATE_HOME to another place")
	}
	// What the agents said while no daemon ran comes first, then what became of them.
	inherited := h.Taps.Inherited()
	for pane, file := range inherited {
		h.resumeTap(h.occupantOfTap(pane), pane, file)
	}
	untapped := map[*occupant]bool{}
	h.read(func() {
		for pane, a := range h.byPane {
			untapped[a] = (a.Tap.Status == tapHeld || a.Tap.Status == tapReleased) && inherited[pane] == nil
		}
	})
	h.unspool(h.ctx)
	var roster []*occupant
	h.read(func() { roster = slices.Clone(h.roster) })
	for _, a := range roster {
		if r := h.peek(a); r.live() && r.Server == h.serverID() {
			h.recoverWrites(a)
			if untapped[a] {
				h.retap(a)
			}
		}
	}
	_ = h.update(func() {
		for _, t := range h.taps {
			if inherited[t.pane] == t.file {
				h.spawnTask(func() { h.readTap(t) })
			}
		}
		for _, a := range roster {
			h.resume(a)
		}
		if h.journal.SetAside != "" {
			h.meta.Lost, h.dirtyMeta = time.Now(), true
			h.emitGap("the journal was corrupt, and is kept at " + h.journal.SetAside)
		}
		h.spawnTask(h.watchSpool)
		h.spawnTask(h.pruneDaily)
		h.spawnTask(h.keepTabs)
		h.spawnTask(h.chaseSilentWriters)
	})
	return nil
}

func (h *Hub) resume(a *occupant) {
	switch {
	case !a.live():
		a.end()
		h.closeWhenDead(a)
	case a.Server != h.server.id:
		h.exit(a, nil, "its tmux server is gone")
	default:
		h.start(a)
		h.review(a)
	}
}

func (h *Hub) load(path string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	j, err := journal.Open(path)
	if err != nil {
		return err
	}
	contents, err := j.Load()
	var records []record
	var messages []*delivery.Message
	if err == nil {
		records, messages, err = h.decode(contents)
	}
	if _, garbled := errors.AsType[*json.SyntaxError](err); garbled || journal.Corrupt(err) {
		_ = j.Close()
		contents, records, messages = journal.Contents{}, nil, nil
		j, err = journal.Replace(path)
	}
	if err != nil {
		return err
	}
	h.journal, h.seq, h.stored, h.pruned, h.lastText = j, contents.LastSeq, contents.LastSeq, contents.Pruned, contents.LastText
	for _, r := range records {
		h.enrol(r)
	}
	slices.SortFunc(messages, func(a, b *delivery.Message) int { return cmp.Compare(a.Order, b.Order) })
	for _, m := range messages {
		if a := h.agents[m.Receiver]; a != nil {
			a.ledger.Messages, h.messages[m.ID] = append(a.ledger.Messages, m), m
			h.hold(m)
		}
	}
	return nil
}

func (h *Hub) decode(contents journal.Contents) (records []record, messages []*delivery.Message, err error) {
	if contents.Meta != nil {
		err = json.Unmarshal(contents.Meta, &h.meta)
	}
	records = make([]record, len(contents.Agents))
	for i, doc := range contents.Agents {
		err = cmp.Or(err, json.Unmarshal(doc, &records[i]))
		if records[i].adapter().Traits().Recalls {
			records[i].State.HandOverToTranscript()
		}
	}
	messages = make([]*delivery.Message, len(contents.OpenMessages))
	for i, doc := range contents.OpenMessages {
		err = cmp.Or(err, json.Unmarshal(doc, &messages[i]))
	}
	return records, messages, err
}

// recoverWrites tidies up after what the last daemon was typing. A paste is left to the courier.
func (h *Hub) recoverWrites(a *occupant) {
	var next *delivery.Message
	_ = h.update(func() {
		for _, m := range a.ledger.Messages {
			if m.Stage == delivery.Pressing || m.Stage == delivery.Riding && m.Status == api.Queued && m.How.Answer {
				m.GiveUp(api.Unconfirmed, "the daemon was restarted while it typed")
				m.Input = api.InputMaybe
				h.moved(m)
			}
		}
		next = a.ledger.Next(&a.State)
	})
	if next != nil {
		_, _ = h.tmux.Discard(h.ctx, bufferOf(next.ID)) // it is overwritten otherwise
	}
}

// occupantOfTap is who an inherited tap's pane holds. If the journal was lost, the pane's next report tells.
func (h *Hub) occupantOfTap(id tmux.PaneID) (a *occupant) {
	if h.read(func() { a = h.byPane[id] }); a != nil {
		return a
	}
	if pane, err := h.tmux.Pane(h.ctx, id); err == nil {
		if root, alive := proc.Get(pane.PID); alive {
			h.read(func() {
				r := h.newRecord(pane, root, state.Unknown)
				r.Plain, r.Tap.Status = true, tapHeld
				a = h.enrol(r)
			})
		}
	}
	return a
}
