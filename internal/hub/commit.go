package hub

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/journal"
)

// pending is what has changed in memory and is not yet in the journal.
type pending struct {
	batch         journal.Batch
	dirtyAgents   []*occupant
	dirtyMessages []*delivery.Message
	dirtyMeta     bool
	// ended are the waits to release once their cause is stored.
	ended []*waiter

	// seq is the last event made, stored the last one committed, and pruned the last one gone.
	seq, stored, pruned int64
	lastText            journal.TextID
	retrying, failing   bool
	// written is the amount stored since the last pruning.
	written int
}

// meta is the journal's own document.
type meta struct {
	// Numbers holds the last number given to a name of each kind, so that none is given twice.
	Numbers map[api.Kind]int `json:"numbers"`
	// Lost is when a corrupt journal last took its messages with it.
	Lost time.Time `json:"lost,omitzero"`
	// Errands holds the hand-offs between machines that are under way.
	Errands map[api.MessageID]delivery.Errand `json:"errands,omitempty"`
}

// update makes a change under the lock, commits it, and then tells everyone. If
// the commit fails the change stays in memory, untold, and is stored when it can be.
func (h *Hub) update(change func()) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.ctx.Err(); err != nil {
		return err
	}
	change()
	return h.commit()
}

// try is update for a change that may refuse to be made.
func (h *Hub) try(change func() error) error {
	var refusal error
	err := h.update(func() { refusal = change() })
	if refusal != nil {
		return refusal
	}
	return err
}

func (h *Hub) touch(a *occupant) {
	if !a.dirty {
		a.dirty, h.dirtyAgents = true, append(h.dirtyAgents, a)
	}
}

func (h *Hub) touchMessage(m *delivery.Message) {
	if n := len(h.dirtyMessages); n == 0 || h.dirtyMessages[n-1] != m {
		h.dirtyMessages = append(h.dirtyMessages, m)
	}
	if a := h.agents[m.Receiver]; a != nil {
		h.touch(a)
	}
}

func (h *Hub) storeText(text string) journal.TextID {
	h.lastText++
	h.batch.Texts = append(h.batch.Texts, journal.Text{ID: h.lastText, Body: text})
	h.written += len(text)
	return h.lastText
}

func (h *Hub) commit() error {
	for i := 0; i < len(h.ended); i++ {
		h.dropNotices(h.ended[i])
	}
	for _, a := range h.dirtyAgents {
		for _, stray := range a.ledger.Sweep() {
			h.touchMessage(stray)
		}
	}
	if len(h.dirtyAgents)+len(h.dirtyMessages)+len(h.batch.Events) > 0 || h.dirtyMeta {
		if err := h.store(); err != nil {
			h.retryLater(err)
			return api.Errorf(api.CodeJournal, "the journal %s cannot be written: %v", h.journal.Path, err).
				Hintf("free some disk space; baton then carries on by itself")
		}
	}
	h.tell()
	return nil
}

func (h *Hub) store() error {
	batch, err := h.batch, error(nil)
	encode := func(doc []byte, failure error) []byte {
		err = errors.Join(err, failure)
		return doc
	}
	for _, a := range h.dirtyAgents {
		row := journal.AgentRow{ID: a.ID}
		if h.agents[a.ID] != nil {
			row.Doc = encode(json.Marshal(&a.record))
		}
		batch.Agents = append(batch.Agents, row)
	}
	for _, m := range h.dirtyMessages {
		batch.Messages = append(batch.Messages, journal.MessageRow{
			ID: m.ID, Time: m.Time, Agent: m.Receiver, Key: m.How.Key, Open: m.Stage != delivery.Closed, Doc: encode(json.Marshal(m)),
		})
	}
	if h.dirtyMeta {
		batch.Meta = encode(json.Marshal(h.meta))
	}
	if err != nil {
		return err
	}
	if err = h.journal.Commit(&batch); journal.Corrupt(err) {
		return h.replaceJournal(err)
	}
	return err
}

func (h *Hub) tell() {
	h.failing = false
	for _, w := range h.ended {
		close(w.done)
	}
	for _, m := range h.dirtyMessages {
		if m.Stage == delivery.Closed {
			delete(h.messages, m.ID)
		}
	}
	for _, a := range h.dirtyAgents {
		a.dirty = false
		h.armTimer(a)
		a.changed.fire()
		nudge(a.kick)
		h.showTab(a)
	}
	if h.stored != h.seq {
		h.written += 500 * int(h.seq-h.stored)
		h.stored = h.seq
		h.commits.fire()
		h.raiseAlerts(h.batch.Events)
	}
	if h.written > pruneEvery {
		h.written = 0
		h.spawnTask(h.prune)
	}
	h.batch, h.dirtyAgents, h.dirtyMessages, h.dirtyMeta, h.ended = journal.Batch{}, nil, nil, false, nil
}

func (h *Hub) retryLater(cause error) {
	if h.retrying {
		return
	}
	if h.retrying = true; !h.failing {
		h.failing = true
		h.Log.Error("cannot write the journal", "error", cause)
	}
	h.spawnTask(func() {
		if sleep(h.ctx, 250*time.Millisecond) {
			_ = h.update(func() { h.retrying = false }) // a failure comes back here
		}
	})
}

// replaceJournal moves a corrupt journal aside, and starts another with all that is in memory.
// Queued texts that can still be read are carried over.
func (h *Hub) replaceJournal(cause error) error {
	for _, m := range h.messages {
		if m.Unwritten() && m.Text != 0 && !slices.ContainsFunc(h.batch.Texts, func(t journal.Text) bool { return t.ID == m.Text }) {
			if body, _ := h.journal.Text(m.Text); body != nil {
				h.batch.Texts = append(h.batch.Texts, journal.Text{ID: m.Text, Body: *body})
			}
		}
		h.touchMessage(m)
	}
	_ = h.journal.Close() // it is damaged
	fresh, err := journal.Replace(h.journal.Path)
	if err != nil {
		return errors.Join(cause, err)
	}
	h.Log.Error("the journal was corrupt", "error", cause, "kept", fresh.SetAside)
	h.journal, h.meta.Lost, h.dirtyMeta = fresh, time.Now(), true
	h.storeText("") // so that ids go on from the last one after a restart
	for _, a := range h.roster {
		h.touch(a)
	}
	h.emitGap("the journal was corrupt, and is kept at " + fresh.SetAside)
	return h.store()
}

// fromJournal reads the journal outside the lock, and replaces it if that shows it to be corrupt.
func fromJournal[T any](h *Hub, query func(*journal.Journal) (T, error)) (T, error) {
	h.mu.Lock()
	j := h.journal
	h.mu.Unlock()
	result, err := query(j)
	if journal.Corrupt(err) {
		_ = h.update(func() {
			if h.journal == j && h.replaceJournal(err) == nil {
				h.tell()
			}
		})
	}
	if err != nil {
		return result, api.Errorf(api.CodeJournal, "the journal %s cannot be read: %v", j.Path, err).Hintf("run the command again")
	}
	return result, nil
}

func (h *Hub) text(id journal.TextID) (*string, error) {
	if id == 0 {
		return nil, nil
	}
	return fromJournal(h, func(j *journal.Journal) (*string, error) { return j.Text(id) })
}

// await blocks until a condition on the agent holds. The condition runs under the lock, on committed state.
func (h *Hub) await(ctx context.Context, a *occupant, holds func() bool) bool {
	for {
		changed, met := a.changed.next(), false
		if h.read(func() { met = !a.dirty && holds() }); met {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}

// awaitFor is await with a limit.
func (h *Hub) awaitFor(ctx context.Context, limit time.Duration, a *occupant, holds func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return h.await(ctx, a, holds)
}
