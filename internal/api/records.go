package api

import (
	"crypto/rand"
	"strings"
	"time"
)

// Cursor is an opaque position in the event log.
type Cursor string

// Kind names the program behind an agent, such as "claude".
type Kind string

// MessageID names a message for good.
type MessageID string

const (
	messageIDPrefix = "m-"
	messageIDLength = len(messageIDPrefix) + 10
)

// NewMessageID makes a random id. Clients make them, so that a request can be repeated safely.
func NewMessageID() MessageID {
	return MessageID((messageIDPrefix + strings.ToLower(rand.Text()))[:messageIDLength])
}

// IsMessageID reports whether text has the form of a message id.
func IsMessageID(text string) bool {
	rest, found := strings.CutPrefix(text, messageIDPrefix)
	return found && len(text) == messageIDLength && strings.Trim(rest, "abcdefghijklmnopqrstuvwxyz234567") == ""
}

// Dialog is what a blocked agent asks.
type Dialog struct {
	ID      string    `json:"id"`
	Kind    BlockKind `json:"kind"`
	Detail  string    `json:"detail"`
	Options []string  `json:"options"`
	// Multiple is set if the answer can be several of the options.
	Multiple bool `json:"multiple,omitempty"`
}

// Agent is a program in a pane, or with ls --all any pane.
type Agent struct {
	Name    string    `json:"name"`
	Host    string    `json:"host,omitempty"`
	Pane    string    `json:"pane"`
	Window  string    `json:"window"`
	Kind    Kind      `json:"kind"`
	State   State     `json:"state"`
	Blocked *Dialog   `json:"blocked"`
	Since   time.Time `json:"since"`
	Turn    int       `json:"turn"`
	// Background counts the subagents and shells that will resume the agent.
	Background int    `json:"background"`
	Queued     int    `json:"queued"`
	Cwd        string `json:"cwd"`
	PID        int    `json:"pid"`
	ExitCode   *int   `json:"exitCode"`
	// WaitsOn names the agents that this one is waiting for.
	WaitsOn []string `json:"waitsOn,omitempty"`
	// Notes say what baton cannot see of this agent, and why.
	Notes []string `json:"notes,omitempty"`
}

// Message is the receipt for one message.
type Message struct {
	ID     MessageID `json:"id"`
	From   string    `json:"from"`
	To     string    `json:"to"`
	Status Status    `json:"status"`
	Input  Input     `json:"input"`
	// Cursor lies just before the message, so a wait since it sees all that the message causes.
	Cursor Cursor    `json:"cursor"`
	Time   time.Time `json:"time"`
	// Reason says what a queued message waits for, or why one went no further.
	Reason  string  `json:"reason,omitempty"`
	Preview string  `json:"preview"`
	Outcome Outcome `json:"outcome,omitempty"`
	// Shared marks a reply whose turn also held another prompt.
	Shared bool `json:"shared,omitempty"`
}

// Event is one entry of the log.
type Event struct {
	Cursor  Cursor    `json:"cursor"`
	Time    time.Time `json:"time"`
	Type    EventType `json:"type"`
	Name    string    `json:"name"`
	Host    string    `json:"host,omitempty"`
	Pane    string    `json:"pane"`
	State   State     `json:"state,omitempty"`
	Turn    int       `json:"turn,omitempty"`
	Outcome Outcome   `json:"outcome,omitempty"`
	Blocked *Dialog   `json:"blocked,omitempty"`
	// Message is the message that the event is about, or whose turn it is.
	Message    MessageID `json:"message,omitempty"`
	Status     Status    `json:"status,omitempty"`
	Background int       `json:"background,omitempty"`
	ExitCode   *int      `json:"exitCode,omitempty"`
	Detail     string    `json:"detail,omitempty"`
}

// Result is how a wait ended for one target.
type Result struct {
	Name    string    `json:"name"`
	Pane    string    `json:"pane"`
	Outcome Outcome   `json:"outcome"`
	State   State     `json:"state"`
	Blocked *Dialog   `json:"blocked"`
	Message MessageID `json:"message"`
	// Reply is the turn's whole final message, or null if the agent gave none.
	Reply    *string `json:"reply"`
	Shared   bool    `json:"shared,omitempty"`
	Turn     int     `json:"turn,omitempty"`
	ExitCode *int    `json:"exitCode,omitempty"`
	// Text is the question that comes with the outcome "message".
	Text string `json:"text,omitempty"`
	// Via says how readiness was shown: "state" or "echo".
	Via    string `json:"via,omitempty"`
	Screen string `json:"screen,omitempty"`
	Detail string `json:"detail,omitempty"`
	// Cause identifies what happened, for a wait that asks.
	Cause string `json:"cause,omitempty"`
}

// Process is one process of an agent's tree.
type Process struct {
	PID        int    `json:"pid"`
	Parent     int    `json:"parent"`
	Name       string `json:"name"`
	Foreground bool   `json:"foreground"`
}

// Evidence is one observation behind an agent's state.
type Evidence struct {
	Time   time.Time `json:"time"`
	Source string    `json:"source"`
	What   string    `json:"what"`
}
