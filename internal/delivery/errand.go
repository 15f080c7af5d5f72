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
	// Given is how the sender wrote it, Target its name for the sender, and Label its name for the message's own daemon.
	Given  string `json:"given"`
	Target string `json:"target"`
	Label  string `json:"label"`
	// Resume holds which agent that was, and how far its log had got, when the message was sent.
	Resume api.Resume `json:"resume"`
}

// NobodyToNotify refuses --notify from a caller that is no agent.
func NobodyToNotify() error {
	return api.Errorf(api.CodeUsage, "--notify sends the outcome to the calling agent, and this is not called from one").Hintf("use `baton ask`, or `baton wait` with the message's id")
}
