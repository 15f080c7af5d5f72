// Package delivery holds the rules of sending: what may be typed when, what waits
// in line, and which turn answers which message. It is pure; the hub does the typing.
package delivery

import (
	"strings"
	"time"

	"baton/internal/api"
	"baton/internal/journal"
)

// Stage is where a message is on its way.
type Stage string

// The stages of a message.
const (
	// Held waits for other agents, outside the queue.
	Held    Stage = "held"
	Waiting Stage = "waiting"
	// Pasted is recorded before the paste, and Submitted before Enter, so that neither is repeated after a crash.
	Pasted    Stage = "pasted"
	Submitted Stage = "submitted"
	// Pressing is keys or an answer being typed.
	Pressing Stage = "pressing"
	// Riding is delivered, and waits for its turn to end.
	Riding Stage = "riding"
	// Stray was written and then given up on. The agent may still name it as a prompt.
	Stray  Stage = "stray"
	Closed Stage = "closed"
)

// Message is a message with all that baton tracks of it.
type Message struct {
	api.Message
	Stage    Stage           `json:"stage"`
	Receiver journal.AgentID `json:"receiver"`
	Sender   journal.AgentID `json:"sender,omitempty"`
	// Signature is the sender as the header names it.
	Signature string `json:"signature"`
	// Order is its place in line.
	Order int64          `json:"order"`
	Text  journal.TextID `json:"text,omitempty"`
	// How is the request without its text.
	How     api.SendRequest `json:"how"`
	Expires time.Time       `json:"expires,omitzero"`
	// Hops counts the messages between agents that led to this one.
	Hops int `json:"hops,omitempty"`
	// Ends is the receiver's count of ended turns when the message got in line.
	Ends   int    `json:"ends,omitempty"`
	Logged Logged `json:"logged"`
	// Announced is set once the message has ended one of the receiver's waits.
	Announced bool `json:"announced,omitempty"`

	// Told is the last news of it that its sender was sent.
	Told Cause `json:"told,omitempty"`
	// After lists the agents that a held message still waits for.
	After []journal.AgentID `json:"after,omitempty"`
	// Abroad lists those on other machines, of which the sender's daemon brings word.
	Abroad []string `json:"abroad,omitempty"`
	// News is what the receiver is told of other agents. A message with News and no Text is a notice.
	News []News `json:"news,omitempty"`

	Mark      Mark      `json:"mark,omitzero"`
	WrittenAt time.Time `json:"writtenAt,omitzero"`
	// Enters counts the presses of Enter, the last at EnteredAt. Nudged is set while a space tests whether to press again.
	Enters    int       `json:"enters,omitempty"`
	EnteredAt time.Time `json:"enteredAt,omitzero"`
	Nudged    bool      `json:"nudged,omitempty"`

	Turn int `json:"turn,omitempty"`
	// Joined marks a message that went into a running turn, and may yet get its own.
	Joined bool `json:"joined,omitempty"`
	// AgentQueued is set while it waits in the agent's own queue, where no reply is its own.
	AgentQueued bool `json:"agentQueued,omitempty"`
	// TurnOver is set once its own turn has ended, and Tasks then lists the background work that it waits for.
	TurnOver bool           `json:"turnOver,omitempty"`
	Tasks    []string       `json:"tasks,omitempty"`
	Overdue  bool           `json:"overdue,omitempty"`
	Reply    journal.TextID `json:"replyText,omitempty"`
	Detail   string         `json:"detail,omitempty"`
}

// Logged is what the event log last said of a message.
type Logged struct {
	Status  api.Status  `json:"status"`
	Outcome api.Outcome `json:"outcome,omitempty"`
}

// Direct reports whether the message is to be typed now or refused, never queued.
func (m *Message) Direct() bool { return direct(m.How) }

func direct(r api.SendRequest) bool {
	return r.Force || len(r.If) > 0 || len(r.Keys) > 0 || r.NoEnter || r.Answer
}

// Headed reports whether the message is written with a header.
func (m *Message) Headed() bool { return !m.How.Raw && !m.How.Answer }

// Command reports whether the message is a slash or shell command, which the agent may rewrite or run without a turn.
func (m *Message) Command() bool { return m.How.Raw && strings.IndexAny(m.Preview, "/!") == 0 }

// Unwritten reports whether nothing of the message has gone out, and it still can.
func (m *Message) Unwritten() bool { return m.Stage == Held || m.Stage == Waiting }

// InFlight reports whether the message is in the agent's box, as far as baton knows.
func (m *Message) InFlight() bool { return m.Stage == Pasted || m.Stage == Submitted }

// Drop ends a message of which nothing was written.
func (m *Message) Drop(status api.Status, reason string) {
	m.Stage, m.Status, m.Input, m.Reason, m.Outcome = Closed, status, api.InputNone, reason, api.Outcome(status)
	if status == api.Refused {
		m.Outcome, m.How.Key = api.OutcomeFailed, "" // a refusal does not use up the key
	}
}

// GiveUp stops waiting for a sign of a message that was written.
func (m *Message) GiveUp(status api.Status, reason string) {
	m.Stage, m.Status, m.Input, m.Reason = Stray, status, api.InputSent, reason
	if m.Outcome = api.OutcomeSent; status == api.Unconfirmed {
		m.Outcome = api.OutcomeUnconfirmed
	}
}

// Ride ties the message to a turn.
func (m *Message) Ride(status api.Status, turn int) {
	m.Stage, m.Status, m.Input, m.Reason, m.Outcome, m.Turn = Riding, status, api.InputSent, "", "", turn
}

// Finish ends a message with what came of its turn. A closing question is the agent's state, not the message's.
func (m *Message) Finish(outcome api.Outcome) {
	if m.Stage, m.Outcome, m.Tasks, m.Overdue = Closed, outcome, nil, false; outcome == api.OutcomeFollowup {
		m.Outcome, m.Detail = api.OutcomeDone, ""
	}
}
