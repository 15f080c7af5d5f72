package hub

import (
	"context"
	"slices"
	"time"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/keys"
	"baton/internal/proc"
	"baton/internal/screen"
)

// typist types one message that never queues: an answer, keys, or text for a pane that nothing reports for.
type typist struct {
	*Hub
	agent   *occupant
	message *delivery.Message
	text    string
	view    *view
}

// typeNow takes the pen, passes the gate on a fresh look, and types. It returns the message to follow.
func (h *Hub) typeNow(ctx context.Context, a *occupant, m *delivery.Message, text string, action delivery.Action) (*delivery.Message, error) {
	if action == delivery.Answer {
		h.awaitDialogRead(ctx, a)
		r := h.peek(a)
		sleep(ctx, time.Until(r.DialogReadAt.Add(r.adapter().Traits().DialogGap)))
	}
	a.pen.Lock()
	defer a.pen.Unlock()
	v, err := h.look(ctx, a)
	if err != nil {
		return nil, api.Errorf(api.CodeRefused, "%s cannot take input: %v", m.To, err).Hintf("see what became of it with `baton ls`")
	}
	now, err := delivery.Decide(v.target(v.away()), m.How, text != "")
	if err != nil {
		return nil, err
	}
	if now != action || v.pane.InputOff {
		return nil, api.Errorf(api.CodeRefused, "%s is %s, and takes no such input now", v.Name, v.State.State()).Hintf("look with `baton read %s`, then send again", v.Name)
	}
	t := typist{Hub: h, agent: a, message: m, text: text, view: v}
	switch action {
	case delivery.Answer:
		return m, t.answer()
	case delivery.Press:
		return t.pressKeys()
	}
	return m, t.typeBlind()
}

// record stores the message before any of it is typed. From then on it is seen through, whatever becomes of its sender.
func (t typist) record() error {
	err := t.try(func() error {
		if a := t.agent; a.State.Dialogs != t.view.State.Dialogs || a.State.Phase != t.view.State.Phase {
			return api.Errorf(api.CodeRefused, "%s became %s before anything was typed", a.Name, a.State.State()).Hintf("look with `baton show %s`", a.Name)
		}
		t.message.Stage, t.message.Input = delivery.Pressing, api.InputMaybe
		t.enter(t.agent, t.message, t.text)
		return nil
	})
	if api.CodeOf(err) == api.CodeJournal {
		t.read(func() { t.message.Drop(api.Refused, err.Error()) })
	}
	return err
}

// conclude ends a message that no turn will answer.
func (t typist) conclude(status api.Status, reason string) error {
	return t.update(func() {
		if m := t.message; m.Stage == delivery.Pressing {
			m.GiveUp(status, reason)
			m.Stage = delivery.Closed
			t.move(m)
		} else if status != api.Unconfirmed {
			m.Status, m.Input, m.Reason = status, api.InputSent, "" // the agent's exit was its answer
			t.move(m)
		}
	})
}

// pressKeys types keys into an agent's box. Enter on text that baton staged submits that message.
func (t typist) pressKeys() (*delivery.Message, error) {
	v, pressed := t.view, parseKeys(t.message.How.Keys)
	var staged *delivery.Message
	busy := false
	t.read(func() {
		busy = t.agent.ledger.Flight() != nil
		for _, m := range t.agent.ledger.At(delivery.Stray) {
			if m.Status == api.Staged && m.Mark.ShownIn(v.box) {
				staged = m
			}
		}
	})
	if obstacle := v.obstacle(); staged == nil && obstacle != "" && (v.box.HoldsText() || !t.message.How.Force) || busy {
		if busy {
			obstacle = "another message is in its input box"
		}
		return nil, api.Errorf(api.CodeRefused, "%s cannot take keys: %s", v.Name, obstacle).Hintf("look with `baton read %s`", v.Name)
	}
	if staged != nil && slices.Equal(pressed, []keys.Key{keys.Enter}) {
		return staged, t.update(func() {
			staged.Stage, staged.Status, staged.Outcome, staged.WrittenAt = delivery.Pasted, api.Queued, "", time.Now()
			staged.How.NoEnter, staged.How.Keys, staged.How.Force = false, nil, t.message.How.Force
			t.touchMessage(staged)
		})
	}
	if err := t.record(); err != nil {
		return nil, err
	}
	n, _ := t.press(t.agent, v, pressed, func(now *view) bool { return now.State.Dialog == nil || now.State.Dialog.Kind == api.Wall })
	return t.message, t.concludeKeys(n == len(pressed))
}

func (t typist) concludeKeys(all bool) error {
	if !all {
		return t.conclude(api.Unconfirmed, "not all keys were pressed, as what is in the pane changed")
	}
	return t.conclude(api.Sent, "")
}

// pasteAndSee pastes text, and reports whether it then shows at the cursor while may still holds.
func (t typist) pasteAndSee(v *view, text string, may func(*view) bool) (*view, bool) {
	if text == "" {
		return v, may(v)
	}
	anywhere := func(s screen.Screen) agent.Box { return agent.ReadBox(agent.Generic{}, s, agent.Rest{}) }
	mark, paste, writer := delivery.MarkOf(text, anywhere(v.screen)), text, *v
	if v.Pastes == pasteOn || v.adapter().Traits().TakesPastes {
		paste = delivery.Bracket(text)
	} else {
		writer.to.AskBrackets = v.Pastes == pasteUnseen
	}
	if t.write(&writer, []byte(paste)) != nil {
		return v, false
	}
	now, shown, err := t.awaitView(t.ctx, t.agent, confirmWithin, func(now *view) bool { return mark.ShownIn(anywhere(now.screen)) || !may(now) })
	if err == nil && shown && may(now) {
		sleep(t.ctx, now.adapter().Traits().EnterGap)
		return now, true
	}
	if mode := v.terminal(); mode.LineBuffered && !mode.Echoes {
		_ = proc.Terminal(v.pane.TTY).DropUnread() // or it would become part of a password
	}
	return v, false
}
