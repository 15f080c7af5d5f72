package hub

import (
	"time"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/state"
	"baton/internal/tmux"
)

func bufferOf(id api.MessageID) tmux.Buffer { return tmux.Buffer("baton-" + id) }

// copyOf is a message that is safe to read outside the lock.
func (h *Hub) copyOf(m *delivery.Message) delivery.Message {
	h.mu.Lock()
	defer h.mu.Unlock()
	return *m
}

// begin pastes the next message, if the box is empty and nothing else stands in the way.
func (c *courier) begin(m *delivery.Message) nap {
	a := c.agent
	mode := c.reader.mode()
	v, err := c.look(c.ctx, a)
	if err != nil {
		return retrySoon()
	}
	// An interrupt can put the prompt back into the box a moment after it is reported.
	settle := v.adapter().Traits().Settle
	if v.Leftover.Shown != 0 {
		settle = max(settle, 200*time.Millisecond)
	}
	if still := v.State.StoryAt.Add(settle); v.State.Paused() && v.State.Free() && time.Now().Before(still) {
		return nap{until: still}
	}
	if v.box.HoldsText() && mode.Unread == 0 && v.away() == "" && !v.pane.InputOff {
		if v, err = c.emptyBox(v); err != nil {
			return retrySoon()
		}
	}
	if obstacle := v.obstacle(); obstacle != "" {
		return c.obstructed(m, v, obstacle)
	}
	if rest, held := c.awaitReader(m, v, mode); held {
		return rest
	}
	if due := c.afterDraft(v); time.Now().Before(due) {
		return nap{until: due}
	}
	message := c.copyOf(m)
	text, paste, err := c.compose(&message, v)
	if err != nil {
		if api.AsError(err).Code == api.CodeJournal {
			return retrySoon()
		}
		c.refuse(m, err)
		return nap{}
	}
	if c.tmux.Load(c.ctx, bufferOf(m.ID), paste) != nil {
		return retrySoon()
	}
	marked := false
	err = c.update(func() { marked = c.mark(m, v, text) })
	if !marked {
		_, _ = c.tmux.Discard(c.ctx, bufferOf(m.ID)) // the next attempt overwrites it otherwise
	} else if err == nil && c.tmux.Paste(c.ctx, bufferOf(m.ID), v.to) == nil {
		c.pasted, c.backspaces = m.ID, delivery.Backspaces(text)
	} else {
		sleep(a.ctx, 100*time.Millisecond) // the likeliest cause is an exit that is about to be seen
	}
	return nap{}
}

// emptyBox clears what is baton's own, and looks into what may be only a hint. It leaves a draft alone.
func (c *courier) emptyBox(v *view) (_ *view, err error) {
	if v.State.Free() && v.holdsOwnText() {
		if v, err = c.clearBox(v); err != nil {
			return nil, err
		}
	}
	if v.box.State == agent.Filled && v.box.Text == "" && v.box.Vim == agent.VimNormal {
		// The box holds nothing, and ignores a paste in this mode.
		if err := c.leaveNormalMode(v); err != nil {
			return nil, err
		}
		v, _, err = c.awaitEdit(v, confirmWithin)
		return v, err
	}
	if v.box.State == agent.Unsure {
		return c.testHint(v)
	}
	return v, nil
}

// sawDraft notes that a person is giving the agent input of their own.
func (c *courier) sawDraft(v *view) { c.draftTurn, c.draftGone = v.State.Turn+1, time.Time{} }

// afterDraft is when a draft that has left the box counts as cleared, not submitted. An agent may tell of
// the person's turn late, and the message would then join that turn or be given its reply.
func (c *courier) afterDraft(v *view) time.Time {
	if c.draftTurn != v.State.Turn+1 {
		return time.Time{}
	}
	if c.draftGone.IsZero() {
		c.draftGone = time.Now()
	}
	return c.draftGone.Add(time.Second + v.warmUp())
}

// wasPasted settles a paste that failed, or that another daemon began. Pasting deletes the
// buffer, so one that is still there was never written, and its message gets back in line.
func (h *Hub) wasPasted(m *delivery.Message) (bool, error) {
	unwritten, err := h.tmux.Discard(h.ctx, bufferOf(m.ID))
	if unwritten {
		_ = h.update(func() {
			if m.Stage == delivery.Pasted {
				m.Stage, m.Status, m.Input, m.Reason = delivery.Waiting, api.Queued, api.InputNone, ""
				h.move(m)
			}
		})
	}
	return !unwritten, err
}

// obstacle says what keeps a message out of the box, if anything.
func (v *view) obstacle() string {
	switch away := v.away(); {
	case away != "":
		return away
	case v.pane.InputOff:
		return "input to its pane is switched off (`tmux select-pane -e`)"
	case v.box.State == agent.Cramped:
		return "its pane is too small to show the input box"
	case v.box.State == agent.Restarting:
		return "it is restarting"
	case v.box.State == agent.Hidden:
		return "its input box is not on screen"
	case v.box.State == agent.Foreign:
		return "its pane shows " + v.box.View + ", not its conversation's input box"
	case v.box.HoldsText():
		return "a draft is in its input box"
	}
	return ""
}

// obstructed holds a message, or refuses one that cannot wait.
func (c *courier) obstructed(m *delivery.Message, v *view, obstacle string) nap {
	const redraw = 150 * time.Millisecond
	a, message := c.agent, c.copyOf(m)
	// A report can come before the program has drawn its box again.
	if drawn := v.State.StoryAt.Add(redraw); time.Now().Before(drawn) {
		return nap{until: drawn, onOutput: true}
	}
	if v.box.HoldsText() {
		c.sawDraft(v)
	}
	if dialog, sum, found := v.dialogSum(); found && v.box.State == agent.Hidden && v.State.Dialog == nil {
		c.openFromScreen(a, v, dialog, sum)
		return nap{}
	}
	if err := v.unrecognised(); err != nil {
		c.refuse(m, err)
		return nap{}
	}
	if message.Direct() || v.box.State == agent.Cramped && message.Ends == v.State.Ends && message.Sender != message.Receiver && !message.Notice() {
		c.refuse(m, api.Errorf(api.CodeRefused, "%s cannot take input: %s", v.Name, obstacle).
			Hintf("look with `baton read %s`; send again once its input box shows and is empty", v.Name))
		return nap{}
	}
	_ = c.update(func() {
		if reason := "waits because " + obstacle; a.obstacle != reason {
			a.obstacle = reason
			c.touch(a)
		}
	})
	if v.box.State == agent.Empty {
		return nap{until: time.Now().Add(time.Second), onOutput: true} // what is in the way draws nothing when it ends
	}
	return nap{onOutput: true}
}

// refuse ends a message that turned out to be undeliverable.
func (h *Hub) refuse(m *delivery.Message, cause error) {
	_ = h.update(func() { h.refuseLocked(m, cause) })
}

func (h *Hub) refuseLocked(m *delivery.Message, cause error) {
	if m.Unwritten() {
		failure := api.AsError(cause)
		m.Drop(api.Refused, failure.Message)
		m.Detail = failure.Hint
		h.move(m)
	}
}

// mark passes the gate once more, and records the message as written before it is.
func (c *courier) mark(m *delivery.Message, v *view, text string) bool {
	a := c.agent
	if m.Stage != delivery.Waiting || a.ledger.Next(&a.State) != m || a.State.Ends != v.State.Ends {
		nudge(a.kick)
		return false
	}
	if m.Direct() {
		action, err := delivery.Decide(a.target(""), m.How, true)
		if err == nil && action != delivery.Prompt && action != delivery.Inject {
			err = api.Errorf(api.CodeRefused, "%s became %s before the message could be written", a.Name, a.State.State()).Hintf("look with `baton show %s`", a.Name)
		}
		if err != nil {
			c.refuseLocked(m, err)
			return false
		}
	}
	m.Stage, m.Input, m.WrittenAt, m.Mark = delivery.Pasted, api.InputMaybe, time.Now(), delivery.MarkOf(text, v.box)
	c.earlierLeftover = a.Leftover
	a.Leftover, a.PutBack, a.obstacle = m.Mark, 0, ""
	c.touchMessage(m)
	return true
}

// maySubmit reports whether Enter on a message would submit it and do nothing else.
func maySubmit(m *delivery.Message, a *state.Agent) bool {
	intoTurn := m.How.Force || len(m.How.If) > 0
	return a.Free() || intoTurn && a.Phase == state.Turning && a.Dialog == nil
}
