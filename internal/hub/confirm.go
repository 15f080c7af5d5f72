package hub

import (
	"slices"
	"time"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/proc"
	"baton/internal/state"
)

const (
	// confirmWithin is when a written message without a sign becomes unconfirmed.
	confirmWithin = 5 * time.Second
	// giveUpAfter is when it stops holding up the queue.
	giveUpAfter = 30 * time.Second
	// swallowedAfter is how long the text must stay in the box before Enter counts as swallowed.
	swallowedAfter = time.Second
	// commandWithin is how soon a command makes the agent work, if it does.
	commandWithin = 300 * time.Millisecond
	// busyCommandWithin is the same for a program that has not come to a halt since.
	busyCommandWithin = 2 * time.Second
	mostEnters        = 3
)

// slowness is how much longer than usual the agent may take to show that it has a prompt of this size.
func (r *record) slowness(bytes int) time.Duration {
	return r.warmUp() + time.Duration(bytes/1000)*r.adapter().Traits().PerKilobyte
}

// signDue is when an agent that is not slow would have shown a sign of a written message. Work that it began on Enter
// is a sign that more will come, so the time counts from the end of that.
func (r *record) signDue(m *delivery.Message) time.Time {
	switch {
	case r.worksOn(m):
		return time.Now()
	case r.reactedTo(m):
		return r.State.LevelAt
	}
	return m.WrittenAt.Add(r.slowness(m.Mark.Bytes))
}

// reactedTo reports whether the agent, at rest until then, has begun to work since Enter was pressed on the message.
func (r *record) reactedTo(m *delivery.Message) bool {
	return m.Stage == delivery.Submitted && r.State.Expecting && r.State.WorkedAt.After(m.EnteredAt)
}

// worksOn reports whether it still does: a hook of the user's may be running, or a command.
func (r *record) worksOn(m *delivery.Message) bool {
	return r.reactedTo(m) && r.State.Level == state.LevelWorking
}

// computes reports whether the agent's program has work to do at this instant, as it may for long on a busy machine.
func (r *record) computes() bool {
	leader, _ := r.Process.Find()
	return slices.ContainsFunc(proc.Job(leader), func(p proc.Process) bool { return p.Runnable })
}

// checks reports whether the agent has the message, and has yet to say whether it takes it.
func (r *record) checks(m *delivery.Message) bool {
	return r.reactedTo(m) || m.Stage == delivery.Riding && r.State.Provisional
}

// pursue takes the message in the box a step further: to Enter, to its sign, or to being given up on.
func (c *courier) pursue(m *delivery.Message) nap {
	message := c.copyOf(m)
	if !message.InFlight() {
		return nap{}
	}
	if message.Stage == delivery.Pasted && c.pasted != m.ID {
		if pasted, err := c.wasPasted(m); err != nil || !pasted {
			return retrySoon()
		}
		c.pasted = m.ID
	}
	command := message.Command()
	wait := swallowedAfter
	if command {
		wait = commandWithin
	}
	if due := message.EnteredAt.Add(wait); message.Stage == delivery.Submitted && time.Now().Before(due) {
		return nap{until: due}
	}
	v, err := c.look(c.ctx, c.agent)
	if err != nil {
		return retrySoon()
	}
	shown, rest := c.shows(&message, v)
	entered, inBox := message.Stage == delivery.Submitted, v.holdsOwnText()
	if entered && command && inBox && v.box.Bounded && v.box.CursorAtStart() && !v.reactedTo(&message) {
		c.returnCommand(m)
		return nap{}
	}
	if entered && v.State.Running() && !v.State.Expecting && v.box.State == agent.Empty && v.adapter().Traits().HoldsForced {
		c.noteHeld(m)
		return nap{}
	}
	// Text that is there after the agent has reacted was put back, and Enter would submit it twice.
	if shown && !v.reactedTo(&message) && v.away() == "" && maySubmit(&message, &v.State) {
		switch {
		case message.Stage == delivery.Pasted && !message.Nudged && v.adapter().Traits().SpaceFirst:
			c.nudgeBox(m, v)
		case message.Stage == delivery.Pasted || message.Nudged:
			c.submit(m, v)
			return nap{until: time.Now()}
		case message.Enters < mostEnters && v.terminal().Unread == 0:
			c.nudgeBox(m, v)
		}
	}
	unread := v.terminal().Unread > 0
	if command && entered && time.Since(message.EnteredAt) < busyCommandWithin && !v.reactedTo(&message) && v.computes() {
		return nap{until: time.Now().Add(20 * time.Millisecond)}
	}
	_ = c.update(func() { c.loseHope(m, v, command && !shown && !inBox && !unread, unread) })
	for _, due := range []time.Time{v.signDue(&message).Add(confirmWithin), v.signDue(&message).Add(giveUpAfter)} {
		if due.After(time.Now()) {
			rest = rest.or(nap{until: due})
		}
	}
	return rest.or(nap{onOutput: true})
}

// returnCommand ends a command that the agent has put back into its box. A space before it would make it a prompt.
func (c *courier) returnCommand(m *delivery.Message) {
	_ = c.update(func() {
		if m.InFlight() {
			m.Drop(api.Refused, c.agent.Name+" did not take the command")
			m.Detail = "see what it said of that with `baton read " + c.agent.Name + "`"
			c.moved(m)
			c.observe(c.agent, state.Observation{Source: state.FromBaton, Kind: state.Withdrawn})
		}
	})
}

// noteHeld notes that a message has left the box during a turn, for a queue of which the agent keeps no record.
func (c *courier) noteHeld(m *delivery.Message) {
	_ = c.update(func() {
		text := m.Mark.Head
		if m.Headed() {
			text = m.Header()
		}
		if !m.InFlight() {
			return
		}
		c.observe(c.agent, state.Observation{Source: state.FromScreen, Kind: state.Queued, Text: text})
	})
}

// loseHope downgrades a message that has shown no sign, as time passes or as the agent moves on.
func (c *courier) loseHope(m *delivery.Message, v *view, ranAsCommand, unread bool) {
	a := c.agent
	if !m.InFlight() {
		return
	}
	late, entered := time.Since(v.signDue(m)), m.Stage == delivery.Submitted
	reason := "Enter was pressed, and the agent has shown no sign of taking the prompt"
	if !entered {
		reason = "the text was pasted, but Enter was not pressed: the input box does not show it"
		if a.State.Dialog != nil {
			reason = "the text was pasted, but Enter was not pressed: a dialog opened"
		}
	}
	movedOn := !entered && a.State.Free() && v.box.State == agent.Empty && !unread && a.State.StoryAt.After(m.WrittenAt)
	switch {
	case m.Command() && a.reactedTo(m) && a.State.Tentative:
		if m.Status == api.Queued {
			m.Status = api.Sent // a sender that does not wait has its receipt, and the turn is named when it ends
			c.move(m)
		}
		return
	case entered && ranAsCommand:
		m.GiveUp(api.Sent, "")
	case m.Status == api.Unconfirmed && (movedOn || late >= giveUpAfter && a.State.Free()):
		m.GiveUp(api.Unconfirmed, m.Reason)
	case m.Status != api.Unconfirmed && (late >= confirmWithin || !entered && a.State.Dialog != nil):
		m.Status, m.Input, m.Reason = api.Unconfirmed, api.InputSent, reason
		c.move(m)
		return
	default:
		return
	}
	c.moved(m)
	c.observe(a, state.Observation{Source: state.FromBaton, Kind: state.Withdrawn})
}
