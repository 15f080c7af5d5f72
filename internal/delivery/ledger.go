package delivery

import (
	"slices"
	"strings"
	"time"

	"baton/internal/api"
	"baton/internal/state"
)

// Limits on what agents can make each other do.
const (
	MaxQueued = 1000
	MaxHops   = 256
	maxStrays = 16
)

// Ledger is one agent's open messages, in the order in which they got in line.
type Ledger struct {
	Messages []*Message
	// answered are the messages that the last turn closed, for a reply that comes late.
	answered []*Message
}

// Add puts a message at the end of the line.
func (l *Ledger) Add(m *Message) {
	l.Messages = append(slices.DeleteFunc(l.Messages, func(other *Message) bool { return other == m }), m)
}

// Sweep forgets the closed messages, after closing the oldest strays, which it returns.
func (l *Ledger) Sweep() []*Message {
	strays := l.At(Stray)
	strays = strays[:max(0, len(strays)-maxStrays)]
	for _, m := range strays {
		m.Stage = Closed
	}
	l.Messages = slices.DeleteFunc(l.Messages, func(m *Message) bool { return m.Stage == Closed })
	return strays
}

// At lists the messages at any of these stages.
func (l *Ledger) At(stages ...Stage) []*Message {
	var found []*Message
	for _, m := range l.Messages {
		if slices.Contains(stages, m.Stage) {
			found = append(found, m)
		}
	}
	return found
}

func (l *Ledger) first(match func(*Message) bool) *Message {
	if i := slices.IndexFunc(l.Messages, match); i >= 0 {
		return l.Messages[i]
	}
	return nil
}

// Queued counts the messages that have yet to be written.
func (l *Ledger) Queued() int {
	n := 0
	for _, m := range l.Messages {
		if m.Unwritten() {
			n++
		}
	}
	return n
}

// Flight is the one message that is in the box, if any.
func (l *Ledger) Flight() *Message { return l.first((*Message).InFlight) }

// Head is the message that goes next, once the agent can take it.
func (l *Ledger) Head(a *state.Agent) *Message {
	if m := l.first(func(m *Message) bool { return m.Stage == Waiting && m.Direct() }); m != nil {
		return m
	}
	// A pause holds back only what was in line before it.
	paused := a.Paused() && a.Phase != state.Turning
	return l.first(func(m *Message) bool { return m.Stage == Waiting && (!paused || m.Ends == a.Ends) })
}

// Next is the message to write now, if any.
func (l *Ledger) Next(a *state.Agent) *Message {
	m := l.Head(a)
	// Whether a forced message gets its own turn is known in a moment, and nothing else would tell.
	undecided := a.Narrator == "" && (a.Tentative || !a.Closing.IsZero())
	if m == nil || l.Flight() != nil || undecided || a.Elsewhere || !m.Direct() && !a.Free() {
		return nil
	}
	return m
}

// Pending reports whether the agent is about to take a message, and so is not finished.
func (l *Ledger) Pending(a *state.Agent) bool {
	return l.Flight() != nil || l.Head(a) != nil
}

// NextExpiry is when the first unwritten message expires, or zero.
func (l *Ledger) NextExpiry() time.Time {
	var soonest time.Time
	for _, m := range l.Messages {
		if m.Unwritten() && (soonest.IsZero() || m.Expires.Before(soonest)) {
			soonest = m.Expires
		}
	}
	return soonest
}

// Expire drops the messages whose time is up, and returns them.
func (l *Ledger) Expire(now time.Time) []*Message {
	var expired []*Message
	for _, m := range l.Messages {
		if m.Unwritten() && !m.Expires.After(now) {
			m.Drop(api.Expired, "its time ran out before it could be delivered")
			expired = append(expired, m)
		}
	}
	return expired
}

// Owner is the message that began the turn, if one did.
func (l *Ledger) Owner(turn int) *Message {
	return l.first(func(m *Message) bool { return m.Stage == Riding && m.Turn == turn && !m.Joined })
}

// Disowns reports whether a turn's prompt shows that it is not that of the message which it was taken for.
func (l *Ledger) Disowns(turn int, prompt string) bool {
	owner := l.Owner(turn)
	return owner != nil && owner.Headed() && !owner.NamedIn(prompt)
}

// Carries reports whether a prompt names a message that was written, and whose turn is not over.
func (l *Ledger) Carries(prompt string) bool {
	return l.first(func(m *Message) bool {
		return (m.InFlight() || m.Stage == Stray || m.Stage == Riding && !m.TurnOver) && m.NamedIn(prompt)
	}) != nil
}

// WaitsFor says what a message that is not written waits for. obstacle is what the screen last showed in the way.
func (l *Ledger) WaitsFor(m *Message, a *state.Agent, obstacle string) string {
	head := l.Head(a)
	switch {
	case a.Dialog != nil:
		return "waits for an answer to the open " + string(a.Dialog.Kind) + " dialog"
	case a.Phase == state.Starting:
		return "waits for the agent to start"
	case a.Phase == state.Unknown:
		return "waits for the agent to report its state"
	case a.Elsewhere:
		return "waits because its pane shows something other than its conversation"
	case a.Paused() && a.Phase == state.Resting && m.Ends != a.Ends:
		return "the queue is paused, as the last turn was " + strings.Replace(string(a.Last), "error", "an error", 1) + ": a new send goes first and resumes it"
	case obstacle != "" && a.Phase == state.Resting:
		return obstacle
	case head != m || l.Flight() != nil:
		return "waits for the messages ahead of it"
	case a.Phase == state.Turning:
		return "waits for the running turn to end"
	}
	return ""
}
