package hub

import (
	"strings"
	"time"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/state"
)

const (
	// confirmWithin is when a written message without a sign becomes unconfirmed.
	confirmWithin = 5 * time.Second
	// giveUpAfter is when it stops holding up the queue.
	giveUpAfter = 30 * time.Second
	// swallowedAfter is how long the text must stay in the box before Enter counts as swallowed.
	swallowedAfter = time.Second
	mostEnters     = 3
)

// slowness is how much longer than usual the agent may take to show that it has a prompt of this size.
func (r *record) slowness(bytes int) time.Duration {
	return r.warmUp() + time.Duration(bytes/1000)*r.adapter().Traits().PerKilobyte
}

// signDue is when an agent that is not slow would have shown a sign of a written message.
func (r *record) signDue(m *delivery.Message) time.Time {
	return m.WrittenAt.Add(r.slowness(m.Mark.Bytes))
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
	command := message.How.Raw && strings.IndexAny(message.Preview, "/!") == 0
	wait := swallowedAfter
	if command {
		wait = 300 * time.Millisecond
	}
	if due := message.EnteredAt.Add(wait); message.Stage == delivery.Submitted && time.Now().Before(due) {
		return nap{until: due}
	}
	v, err := c.look(c.ctx, c.agent)
	if err != nil {
		return retrySoon()
	}
	shown, rest := c.shows(&message, v)
	if shown && v.away() == "" && maySubmit(&message, &v.State) {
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
	_ = c.update(func() { c.loseHope(m, v, command && !shown && !unread, unread) })
	for _, due := range []time.Time{v.signDue(&message).Add(confirmWithin), v.signDue(&message).Add(giveUpAfter)} {
		if due.After(time.Now()) {
			rest = rest.or(nap{until: due})
		}
	}
	return rest.or(nap{onOutput: true})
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
