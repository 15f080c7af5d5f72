package hub

import (
	"slices"
	"strings"
	"time"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/keys"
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

// shows reports whether the box holds the paste, and has for as long as the agent needs.
func (c *courier) shows(m *delivery.Message, v *view) (bool, nap) {
	if stamp := v.box.Stamp(); stamp != c.stamp || c.stampAt.Before(m.WrittenAt) {
		c.stamp, c.stampAt = stamp, time.Now()
	}
	gap := v.adapter().Traits().EnterGap
	if !m.Mark.ShownIn(v.box) {
		if !m.Mark.StartsIn(v.box) {
			return false, nap{}
		}
		gap = max(gap, 150*time.Millisecond) // the rest of it may yet be drawn
	}
	if due := c.stampAt.Add(gap); time.Now().Before(due) {
		return false, nap{until: due}
	}
	return true, nap{}
}

// submit presses Enter, or the keys that stand in for it.
func (c *courier) submit(m *delivery.Message, v *view) {
	a := c.agent
	pressed, allowed := []keys.Key{keys.Enter}, false
	err := c.update(func() {
		if allowed = m.InFlight() && maySubmit(m, &a.State) && a.State.Dialogs == v.State.Dialogs; !allowed {
			return
		}
		if m.Enters == 0 && (len(m.How.Keys) > 0 || m.How.NoEnter) {
			pressed = parseKeys(m.How.Keys)
		}
		m.Mark, m.Input, m.Nudged = m.Mark.Seen(v.box), api.InputSent, false
		a.Leftover = m.Mark
		if !slices.Contains(pressed, keys.Enter) {
			a.Leftover, m.Stage = delivery.Mark{}, delivery.Pressing // staged text stays, like a draft
			c.touchMessage(m)
			return
		}
		if m.Enters == 0 {
			a.Hops = m.Hops // the agent can send before its turn is reported
			c.observe(a, state.Observation{Source: state.FromBaton, Kind: state.Submitted})
		}
		m.Stage, m.EnteredAt, m.Enters = delivery.Submitted, time.Now(), m.Enters+1
		c.touchMessage(m)
	})
	if !allowed {
		return
	}
	if err == nil {
		// If this fails, the text stays in the box and Enter is pressed again, or the agent is gone.
		_, _ = c.press(a, v, pressed, func(now *view) bool { return now.State.Dialog == nil })
	}
	joined := v.State.Phase == state.Turning && v.State.Narrator == ""
	if slices.Contains(pressed, keys.Enter) && !joined {
		return
	}
	_ = c.update(func() {
		switch {
		case m.Stage == delivery.Pressing:
			m.GiveUp(api.Staged, "")
		case m.Stage == delivery.Submitted && !a.State.Expecting:
			a.ledger.Join(m, v.State.Turn, &a.State, a.Last.Reply)
			for _, rider := range a.ledger.At(delivery.Riding) {
				c.touchMessage(rider)
			}
		}
		c.move(m)
	})
}

// nudgeBox types a space after an Enter that seems swallowed, or before one that may be. Only a program that
// shows the space is still editing the text; one that is merely slow must not get a second Enter.
func (c *courier) nudgeBox(m *delivery.Message, v *view) {
	nudged := false
	err := c.update(func() {
		if nudged = m.InFlight() && maySubmit(m, &c.agent.State); nudged {
			m.Nudged, m.Mark.Before = true, v.box.Stamp()
			c.touchMessage(m)
		}
	})
	if nudged && err == nil {
		_ = c.write(v, []byte(" "))
	}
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
