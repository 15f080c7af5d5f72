package hub

import (
	"slices"
	"strings"
	"time"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/keys"
	"baton/internal/screen"
)

// bytesPerWrite keeps keys from being taken for a paste: Claude Code ignores a write of 64 or more.
const bytesPerWrite = 30

// repeat types a chord up to n times in one write, and returns how many times it did.
func (h *Hub) repeat(v *view, chord keys.Chord, n int) (int, error) {
	var once []byte
	for _, key := range chord {
		once = append(once, key.Bytes(v.pane.AppCursorKeys)...)
	}
	n = max(1, min(n, bytesPerWrite/len(once)))
	return n, h.write(v, slices.Repeat(once, n))
}

// awaitEdit waits until the box differs from the one in a view.
func (c *courier) awaitEdit(v *view, limit time.Duration) (*view, bool, error) {
	return c.awaitView(c.ctx, c.agent, limit, func(now *view) bool { return now.box.Stamp() != v.box.Stamp() })
}

// holdsOwnText reports whether all that the box holds is a prompt of baton's.
func (v *view) holdsOwnText() bool {
	return v.box.HoldsText() && (v.Leftover.LeftIn(v.box) || v.PutBack == v.box.Sum())
}

// notePutBack looks, just after a prompt of baton's got no answer, whether the agent has put it back
// into the box. Later on, it could not be told from a person's paste.
func (c *courier) notePutBack(r record) nap {
	const within = 2 * time.Second
	deadline := r.State.StoryAt.Add(within)
	if r.Leftover.Shown == 0 || !r.State.Free() || time.Now().After(deadline) {
		return nap{}
	}
	v, err := c.look(c.ctx, c.agent)
	if err == nil && v.box.HoldsText() && v.PutBack != v.box.Sum() && v.Leftover.PutBackIn(v.box) {
		_ = c.update(func() {
			c.agent.PutBack = v.box.Sum()
			c.touch(c.agent)
		})
	}
	return nap{until: deadline, onOutput: true} // it may be drawn in steps
}

// leaveNormalMode lets the keys that delete text work in a box that edits as vim does.
func (c *courier) leaveNormalMode(v *view) error {
	if v.box.Vim != agent.VimNormal {
		return nil
	}
	insert := v.keymap().Insert
	if len(insert) == 0 {
		return nil
	}
	_, err := c.repeat(v, insert, 1)
	return err
}

// clearBox deletes what baton itself left in the box. What it has no time for stays marked as baton's.
func (c *courier) clearBox(v *view) (*view, error) {
	const longest = 5 * time.Second
	if err := c.leaveNormalMode(v); err != nil {
		return nil, err
	}
	keymap := v.keymap()
	eraseLines := slices.Concat(keymap.EraseAhead, keymap.Erase)
	// A box that was taller than the screen can be out of sight while it shrinks. Ctrl-U does no harm elsewhere.
	unfinished := func(now *view) bool {
		return now.box.HoldsText() || now.box.State == agent.Hidden && now.adapter().Traits().KnownScreen && keymap.Erase[0] == keys.CtrlU && now.away() == ""
	}
	progress := true
	for start := time.Now(); progress && unfinished(v) && v.State.Free() && time.Since(start) < longest; {
		var err error
		v, progress, err = c.eraseSome(v, eraseLines, 300*time.Millisecond)
		progress = progress || err == nil && v.box.State == agent.Hidden
		if err == nil && !progress {
			// The program may not know that key, or show the next lines just as it did the last.
			v, progress, err = c.eraseSome(v, keys.Chord{keys.Backspace}, confirmWithin)
		}
		if err != nil {
			return nil, err
		}
	}
	return v, c.update(func() {
		c.agent.Leftover, c.agent.PutBack = delivery.Mark{}, 0
		if progress && v.box.HoldsText() {
			c.agent.PutBack = v.box.Sum()
		}
		c.touch(c.agent)
	})
}

func (c *courier) eraseSome(v *view, chord keys.Chord, patience time.Duration) (now *view, changed bool, err error) {
	if _, err := c.repeat(v, chord, bytesPerWrite); err != nil {
		return nil, false, err
	}
	return c.awaitEdit(v, patience)
}

// testHint tells a hint from a draft that looks the same: a space takes a hint's place, and only shifts a draft.
func (c *courier) testHint(v *view) (*view, error) {
	if v.box.Sum() == c.knownDraft {
		return v, nil
	}
	c.knownDraft = v.box.Sum()
	if err := c.write(v, []byte(delivery.Bracket(" "))); err != nil {
		return nil, err
	}
	spaced, changed, err := c.awaitEdit(v, giveUpAfter)
	if err != nil {
		return nil, err
	}
	wasHint := spaced.box.State == agent.Empty
	if !changed || !wasHint && spaced.box.Sum() != v.box.Sum() {
		return spaced, nil // a person is typing
	}
	if _, err := c.repeat(v, v.keymap().Erase, 1); err != nil {
		return nil, err
	}
	now, _, err := c.awaitEdit(spaced, confirmWithin)
	if err == nil && wasHint {
		c.knownDraft = 0
		if now.box.State == agent.Unsure {
			now.box.State = agent.Empty
		}
	}
	return now, err
}

// stuckPaste is a paste that the box shows in a way that rules out Enter.
type stuckPaste struct {
	id api.MessageID
	// due is when the box has been still for long enough to take the paste out.
	due time.Time
}

// noteStuck plans to take a paste out of the box, if that can be done without harm to what a person typed.
func (c *courier) noteStuck(m *delivery.Message, v *view) nap {
	const personPauses, agentDraws = 300 * time.Millisecond, 2 * time.Second
	draft, afterDraft := m.Mark.FollowsDraftIn(v.box)
	switch {
	case m.Stage != delivery.Pasted || c.retracted.Equal(m.WrittenAt) || !v.State.Free():
		return nap{}
	case afterDraft && (draft.Collapsed || c.backspaces > 0) && !m.Mark.RewrittenIn(v.box):
		c.stuck = stuckPaste{m.ID, c.stampAt.Add(personPauses)}
	case m.Mark.RewrittenIn(v.box) && c.stampAt.Sub(m.WrittenAt) < agentDraws:
		c.stuck = stuckPaste{m.ID, c.stampAt.Add(agentDraws + v.slowness(m.Mark.Bytes))}
	}
	return nap{until: c.stuck.due}
}

// retract takes a stuck paste out of the box. Its message gets back in line behind a draft, and is refused otherwise.
func (c *courier) retract(m *delivery.Message) {
	message := c.copyOf(m)
	v, err := c.look(c.ctx, c.agent)
	if err != nil || v.box.Stamp() != c.stamp || message.Stage != delivery.Pasted {
		return
	}
	c.retracted = message.WrittenAt
	if !v.State.Free() || v.away() != "" || v.terminal().Unread > 0 {
		return
	}
	if !message.Mark.RewrittenIn(v.box) {
		if draft, found := message.Mark.FollowsDraftIn(v.box); found && c.eraseAfter(draft, v) {
			c.unpaste(m, nil)
		}
		return
	}
	if now, err := c.clearBox(v); err == nil && !now.box.HoldsText() {
		c.unpaste(m, api.Errorf(api.CodeRefused, "%s changed the text in its input box, so baton took it out again and submitted nothing", v.Name).
			Hintf("write the text to a file, and send the file's path"))
	}
}

// eraseAfter deletes the paste that follows a draft, with no more keys than it has characters.
func (c *courier) eraseAfter(draft delivery.Draft, v *view) (erased bool) {
	left := c.backspaces
	if draft.Collapsed {
		left = 1
	}
	if c.leaveNormalMode(v) != nil {
		return false
	}
	onlyDraft := func(now *view) bool { return strings.HasSuffix(screen.Squeeze(now.box.Text), draft.Text) }
	for left > 0 {
		// The last key goes alone, as an agent that trims the paste's final space needs one fewer.
		n, err := c.repeat(v, keys.Chord{keys.Backspace}, left-1)
		if err != nil {
			return false
		}
		left -= n
		now, changed, err := c.awaitEdit(v, confirmWithin)
		if err == nil && left <= 1 {
			now, erased, err = c.awaitView(c.ctx, c.agent, 300*time.Millisecond, onlyDraft)
		}
		if err != nil || erased || !changed || !now.box.Shown() || !now.State.Free() {
			return erased
		}
		v = now
	}
	_, erased, _ = c.awaitView(c.ctx, c.agent, confirmWithin, onlyDraft)
	return erased
}

// unpaste records that nothing of a message is left in the box. It waits again, unless there is a refusal.
func (c *courier) unpaste(m *delivery.Message, refusal error) {
	_ = c.update(func() {
		if m.Stage != delivery.Pasted {
			return
		}
		c.agent.Leftover = c.earlierLeftover // what looked like a draft may be a prompt that was put back late
		m.Stage, m.Status, m.Input, m.Reason = delivery.Waiting, api.Queued, api.InputNone, ""
		if refusal != nil {
			c.refuseLocked(m, refusal)
		} else {
			c.move(m)
		}
		c.touch(c.agent)
	})
}
