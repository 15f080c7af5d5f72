package delivery

import (
	"slices"
	"strings"
	"time"

	"baton/internal/api"
	"baton/internal/journal"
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
	if m == nil || l.Flight() != nil || undecided || !m.Direct() && !a.Free() {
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

// Follow moves the messages along with a change of the agent, and returns those
// that it changed. reply is where the change's reply is stored.
func (l *Ledger) Follow(change state.Change, reply journal.TextID) []*Message {
	var changed []*Message
	if change.Kind == state.TurnEnded {
		l.answered = nil
	}
	if change.Kind == state.Replied {
		for _, m := range l.answered {
			m.Reply = reply
		}
		return l.answered
	}
	for _, m := range l.Messages {
		if m.Stage != Closed && m.follow(change, reply) {
			changed = append(changed, m)
			if change.Kind == state.TurnEnded {
				l.answered = append(l.answered, m)
			}
		}
	}
	return changed
}

func (m *Message) follow(change state.Change, reply journal.TextID) bool {
	if change.Kind == state.Gone {
		m.abandon()
		return true
	}
	if m.Stage == Riding {
		return m.followTurn(change, reply)
	}
	switch {
	case change.Kind == state.TurnBegan && change.Expected && m.Stage == Submitted:
	case change.Kind == state.PromptTaken && (m.InFlight() || m.Stage == Stray) && m.heardIn(change.Prompt):
		m.Joined, m.Shared = change.Joined, change.Joined
	default:
		return false
	}
	m.Ride(api.Delivered, change.After.Turn)
	return true
}

// NamedIn reports whether a text holds the message's header.
func (m *Message) NamedIn(text string) bool { return strings.Contains(text, headerStart+string(m.ID)) }

func (m *Message) heardIn(prompt string) bool {
	if m.Headed() {
		return m.NamedIn(prompt)
	}
	// Without an id, only the text just submitted can be told from a person typing the same.
	return (m.Stage == Submitted || m.Status == api.Staged) && m.Mark.heardIn(prompt)
}

func (m *Message) abandon() {
	switch {
	case m.Unwritten():
		m.Drop(api.Failed, "the agent exited before it could be delivered")
	case m.Stage == Pasted:
		m.Status, m.Reason = api.Failed, "the agent exited before Enter was pressed"
	case m.Stage == Submitted, m.Stage == Pressing && m.Status == api.Queued:
		m.Status, m.Reason = api.Unconfirmed, "the agent exited without a sign that it took the message"
	}
	m.Finish(api.OutcomeExited)
}

func (m *Message) followTurn(change state.Change, reply journal.TextID) bool {
	after := &change.After
	own := m.Turn == after.Turn && !m.TurnOver
	switch change.Kind {
	case state.TurnBegan:
		if m.Joined && m.TurnOver && change.Continued {
			m.Turn, m.TurnOver = after.Turn, false
			return true
		}
	case state.PromptTaken:
		if own && !m.Shared && (change.Joined || m.Headed() && !m.heardIn(change.Prompt)) {
			m.Shared = true
			return true
		}
	case state.Displaced:
		if own && m.Headed() {
			m.Joined, m.Shared = true, true
			return true
		}
	case state.TurnEnded:
		resumed := m.TurnOver && change.Resumed && slices.ContainsFunc(m.Tasks, func(task string) bool { return !after.Runs(task) })
		if own || resumed {
			m.endTurn(change, reply)
			return true
		}
	case state.Calmed, state.Settled:
		if m.TurnOver && (m.Joined == (change.Kind == state.Calmed)) && !slices.ContainsFunc(m.Tasks, after.Runs) {
			m.Finish(settledOutcome(m, after))
			return true
		}
		if m.Joined && m.TurnOver && change.Kind == state.Calmed {
			m.Joined = false // from here on it waits for its tasks like any other
			return true
		}
	case state.Overdue:
		m.Overdue = m.TurnOver
		return m.Overdue
	}
	return false
}

func settledOutcome(m *Message, after *state.Agent) api.Outcome {
	if m.Turn == after.Turn {
		return after.Last
	}
	return api.OutcomeDone
}

func (m *Message) endTurn(change state.Change, reply journal.TextID) {
	after := &change.After
	if m.Status == api.Queued {
		m.Status = api.Delivered // an answer rides before it is known to have closed its dialog
	}
	m.Tasks = append(slices.DeleteFunc(slices.Clone(m.Tasks), func(task string) bool { return !after.Runs(task) }), change.NewTasks...)
	m.Reply, m.Detail, m.Turn, m.TurnOver, m.Overdue = reply, change.Detail, after.Turn, true, false
	if m.Joined = m.Joined && after.Tentative; !change.Outcome.Finished() {
		m.Tasks = nil
	}
	if !m.Joined && len(m.Tasks) == 0 {
		m.Finish(change.Outcome)
	}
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

// Join ties a message to the turn that it was forced into, for an agent that will never name it.
// The turn may be over by now, with lastReply.
func (l *Ledger) Join(m *Message, turn int, a *state.Agent, lastReply journal.TextID) {
	if owner := l.Owner(turn); owner != nil {
		owner.Shared = true
	}
	m.Ride(api.Sent, a.Turn)
	m.Joined, m.Shared = true, true
	if a.Phase != state.Turning || a.Tentative {
		if m.TurnOver, m.Reply = true, lastReply; !a.Tentative {
			m.Finish(a.Last)
		}
	}
}
