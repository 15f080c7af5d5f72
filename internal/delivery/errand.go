package delivery

import (
	"baton/internal/api"
	"baton/internal/journal"
)

// Errand is what the sender's daemon still has to do for a message that involves another machine.
type Errand struct {
	// Message is the id as the sender knows it, with its host.
	Message api.MessageID   `json:"message"`
	Sender  journal.AgentID `json:"sender,omitempty"`
	Hops    int             `json:"hops,omitempty"`
	Notify  bool            `json:"notify,omitempty"`
	After   []Awaited       `json:"after,omitempty"`
	Login   api.Login       `json:"login"`
}

// Awaited is an agent that a held message waits for.
type Awaited struct {
	// Target names it for the sender, and Label for the message's own daemon.
	Target string `json:"target"`
	Label  string `json:"label"`
	// Resume holds which agent that was, and how far its log had got, when the message was sent.
	Resume api.Resume `json:"resume"`
}
