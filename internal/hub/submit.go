package hub

import (
	"slices"
	"time"

	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/keys"
	"baton/internal/state"
)

// shows reports whether the box holds the paste, and has for as long as the agent needs.
func (c *courier) shows(m *delivery.Message, v *view) (bool, nap) {
	if stamp := v.box.Stamp(); stamp != c.stamp || c.stampAt.Before(m.WrittenAt) {
		c.stamp, c.stampAt = stamp, time.Now()
	}
	c.stuck = stuckPaste{}
	if m.Stage == delivery.Submitted && m.Mark.ReturnedTo(v.box) && !m.Nudged {
		return false, nap{}
	}
	gap := v.adapter().Traits().EnterGap
	if !m.Mark.ShownIn(v.box) {
		if !m.Mark.StartsIn(v.box) {
			return false, c.noteStuck(m, v)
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
	pressed, allowed, attempt := []keys.Key{keys.Enter}, false, 0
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
		attempt = m.Enters
		m.Stage, m.EnteredAt, m.Enters = delivery.Submitted, time.Now(), m.Enters+1
		c.touchMessage(m)
	})
	if !allowed {
		return
	}
	if err == nil {
		// If this fails, the text stays in the box and Enter is pressed again, or the agent is gone.
		_, _ = c.press(a, v, v.withSubmitKey(pressed, attempt), func(now *view) bool { return now.State.Dialog == nil })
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
		space := " "
		if traits := v.adapter().Traits(); traits.TakesPastes && !traits.SpaceFirst {
			space = delivery.Bracket(space) // Codex takes an Enter straight after a typed key for a pasted newline
		}
		_ = c.write(v, []byte(space))
	}
}
