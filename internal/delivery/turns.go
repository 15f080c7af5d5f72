package delivery

import (
	"slices"
	"strings"

	"baton/internal/api"
	"baton/internal/journal"
	"baton/internal/state"
)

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
	switch {
	case change.Kind == state.Gone:
		m.abandon()
		return true
	case m.AgentQueued:
		return m.followAgentQueue(change)
	case m.Stage == Riding:
		return m.followTurn(change, reply)
	case !m.takenIn(change):
		return false
	}
	status := api.Delivered
	if change.Seen {
		status = api.Sent
	} else if change.After.Provisional && !change.Joined {
		status = api.Queued
	}
	m.Ride(status, change.After.Turn)
	m.Joined, m.Shared, m.AgentQueued = change.Joined, change.Joined, change.Queued
	if change.Kind == state.PromptRejected {
		m.reject(change.Detail)
	}
	return true
}

// takenIn reports whether a change shows that the agent has taken this message from its box.
func (m *Message) takenIn(change state.Change) bool {
	written := m.InFlight() || m.Stage == Stray
	switch change.Kind {
	case state.TurnBegan:
		// Order is all there is to go by for a program that names no prompts, and for a command that becomes another text.
		return change.Expected && m.Stage == Submitted && (change.After.Narrator == "" || m.Command())
	case state.PromptTaken:
		// A program that reports its prompt may leave the header out.
		bare := change.Reported && m.Stage == Submitted && Preview(change.Prompt) == m.Preview
		return bare || written && m.heardIn(change.Prompt)
	case state.PromptRejected:
		return written && m.heardIn(change.Prompt) || change.Expected && change.Prompt == "" && m.Stage == Submitted
	}
	return false
}

// followAgentQueue waits for the agent to name the message once more, as it takes it from its queue.
func (m *Message) followAgentQueue(change state.Change) bool {
	switch {
	case change.Kind == state.PromptTaken && !change.Queued && m.heardIn(change.Prompt):
		m.Ride(api.Delivered, change.After.Turn)
		m.AgentQueued, m.Joined = false, change.Joined
	case change.Kind == state.PromptRejected && m.heardIn(change.Prompt):
		m.reject(change.Detail)
	case change.Kind == state.QueueEmptied:
		m.Detail = "it was taken out of the agent's own queue before its turn"
		m.Finish(api.OutcomeInterrupted)
	default:
		return false
	}
	return true
}

func (m *Message) reject(reason string) {
	m.Status, m.Reason, m.Detail = api.Failed, reason, reason
	m.Finish(api.OutcomeRejected)
}

// NamedIn reports whether a text holds the message's header.
func (m *Message) NamedIn(text string) bool { return strings.Contains(text, headerStart+string(m.ID)) }

func (m *Message) heardIn(prompt string) bool {
	if m.Headed() {
		return m.NamedIn(prompt)
	}
	// Without an id, only the text just submitted can be told from a person typing the same.
	recent := m.Stage == Submitted || m.Status == api.Staged || m.AgentQueued
	return recent && m.Mark.heardIn(prompt)
}

func (m *Message) abandon() {
	switch {
	case m.Stage == Stray && m.Status == api.Sent:
		m.Stage = Closed // it had its outcome
		return
	case m.Unwritten():
		m.Drop(api.Failed, "the agent exited before it could be delivered")
	case m.Stage == Pasted:
		m.Status, m.Reason = api.Failed, "the agent exited before Enter was pressed"
	case m.Stage == Submitted, (m.Stage == Pressing || m.Stage == Riding && !m.How.Answer) && m.Status == api.Queued:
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
		if own && !m.Shared && (change.Joined || m.Headed() && !m.NamedIn(change.Prompt)) {
			m.Shared = true
			return true
		}
	case state.PromptAccepted:
		if own && m.Status == api.Queued && !m.Joined {
			m.Status = api.Delivered
			return true
		}
	case state.PromptRejected:
		if own && m.Status == api.Queued && !m.How.Answer {
			m.reject(change.Detail)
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
	if m.Status == api.Queued && change.Provisional {
		m.Status, m.Reason = api.Unconfirmed, "the turn was stopped before the agent's hooks had let the prompt through"
	} else if m.Status == api.Queued {
		m.Status = api.Delivered // an answer rides before it is known to have closed its dialog
	}
	m.Tasks = append(slices.DeleteFunc(slices.Clone(m.Tasks), func(task string) bool { return !after.Runs(task) }), change.NewTasks...)
	m.Reply, m.Detail, m.Turn, m.TurnOver, m.Overdue = reply, change.Detail, after.Turn, true, false
	if m.Joined = m.Joined && after.Joined > 0; !change.Outcome.Finished() {
		m.Tasks = nil
	}
	if !m.Joined && len(m.Tasks) == 0 {
		m.Finish(change.Outcome)
	}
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
