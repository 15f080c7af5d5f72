package hub

import (
	"encoding/json"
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
