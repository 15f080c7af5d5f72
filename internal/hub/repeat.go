package hub

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/journal"
)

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

// messageByKey returns the message that was sent under a key, as it was last stored, or nil.
func (h *Hub) messageByKey(key string) (first *delivery.Message, err error) {
	if key == "" {
		return nil, nil
	}
	doc, err := fromJournal(h, func(j *journal.Journal) ([]byte, error) { return j.MessageByKey(key) })
	if doc == nil {
		return nil, err
	}
	err = json.Unmarshal(doc, &first)
	return first, err
}

func (h *Hub) sentBefore(r api.SendRequest) (*delivery.Message, error) {
	first, err := h.messageByKey(r.Key)
	if err != nil {
		return nil, err
	}
	if first != nil {
		r.ID = first.ID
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

// repeatOf returns the first message under a key, if the request is that one again.
func (h *Hub) repeatOf(ctx context.Context, caller api.Caller, first *delivery.Message, r api.SendRequest) (*delivery.Message, error) {
	m, err := h.messageFor(caller, first.ID)
	if err != nil || m.ID == r.ID {
		return m, err
	}
	used := h.copyOf(m)
	if !h.sameTarget(ctx, caller, &used, r.Target) {
		return nil, keyConflict(r.Key, used.Message, "another target")
	}
	same, err := h.sameInput(&used, r)
	if err != nil {
		return nil, err
	}
	if !same {
		return nil, keyConflict(r.Key, used.Message, "another text")
	}
	return m, nil
}

// sameTarget goes by the agent, however it is spelled. A retry that comes after the agent's end or renaming goes by the spelling.
func (h *Hub) sameTarget(ctx context.Context, caller api.Caller, first *delivery.Message, target string) bool {
	spelledAlike := target == first.How.Target || target == first.To
	if spelledAlike && api.CheckName(target) == nil {
		return true
	}
	a, err := h.resolve(ctx, caller, target)
	if err != nil {
		return spelledAlike
	}
	return h.peek(a).ID == first.Receiver
}

func (h *Hub) sameInput(first *delivery.Message, r api.SendRequest) (bool, error) {
	how := first.How
	if !slices.Equal(how.Choose, r.Choose) || r.Dialog != "" && r.Dialog != how.Dialog {
		return false, nil
	}
	if !slices.Equal(parseKeys(how.Keys), parseKeys(r.Keys)) {
		return false, nil
	}
	if first.Text == 0 {
		return r.Text == "", nil
	}
	text, err := h.text(first.Text)
	if text == nil { // it was pruned a little before its message
		return first.Preview == delivery.Preview(r.Text), err
	}
	return *text == r.Text, nil
}

func keyConflict(key string, first api.Message, difference string) error {
	return api.Errorf(api.CodeConflict, "the key %q was first used for %s: message %s to %s, %q", key, difference, first.ID, first.To, first.Preview).
		Hintf("give a new request a new --id; `baton wait %s` follows the first", first.ID)
}

// CheckKey refuses a key for a message to a host if it was used on another machine. The host checks its own messages.
func (h *Hub) CheckKey(key, host string) error {
	first, err := h.messageByKey(key)
	if first == nil || err != nil {
		return err
	}
	if _, firstHost := api.SplitHost(string(first.ID)); firstHost != host {
		return keyConflict(key, first.Message, "another target")
	}
	return nil
}

// KeepKey notes that a key was used for a message that another machine holds. The note has no receiver, and is never listed.
func (h *Hub) KeepKey(key string, receipt api.Message) {
	receipt.Time = time.Now()
	note := &delivery.Message{Message: receipt, Stage: delivery.Closed, How: api.SendRequest{Key: key}}
	_ = h.update(func() { h.touchMessage(note) }) // a commit that fails is made later
}
