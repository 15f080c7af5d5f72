package hub

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/keys"
	"baton/internal/proc"
	"baton/internal/screen"
	"baton/internal/state"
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
	if obstacle := v.obstacle(); staged == nil && obstacle != "" && (v.box.State == agent.Filled || !t.message.How.Force) || busy {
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

// typeBlind types into a pane that nothing reports for. Its only evidence is the echo.
func (t typist) typeBlind() error {
	v, how := t.view, t.message.How
	leader, _ := proc.Leader(v.Root.PID)
	same := func(*view) bool {
		now, _ := proc.Leader(v.Root.PID)
		return now.ID == leader.ID
	}
	pieces, err := t.blindPieces()
	if err != nil {
		return err
	}
	if err := t.record(); err != nil {
		return err
	}
	_ = t.update(func() { t.agent.Typed = true })
	for _, piece := range pieces {
		var echoed bool
		if v, echoed = t.pasteAndSee(v, piece.text, same); !echoed {
			return t.conclude(api.Unconfirmed, "the text was pasted, but Enter was not pressed: the pane did not echo it")
		}
		if piece.entered && t.write(v, []byte(keys.Enter)) != nil {
			return t.concludeKeys(false)
		}
	}
	pressed := parseKeys(how.Keys)
	if len(pressed) == 0 && !how.NoEnter {
		pressed = []keys.Key{keys.Enter}
	}
	n, _ := t.press(t.agent, v, pressed, same)
	if how.NoEnter {
		return t.conclude(api.Staged, "")
	}
	return t.concludeKeys(n == len(pressed))
}

type piece struct {
	text    string
	entered bool
}

// blindPieces cuts the text so that no newline can act as Enter before an echo has been seen.
func (t typist) blindPieces() ([]piece, error) {
	v := t.view
	if t.text == "" {
		return nil, nil
	}
	if before, _ := v.screen.AroundCursor(); agent.TypedOn(before) && !t.message.How.Raw {
		return nil, api.Errorf(api.CodeRefused, "%s has a draft after its prompt", v.Name).Hintf("look with `baton read %s`; --raw types after it all the same", v.Name)
	}
	lines, byLine := strings.Split(t.text, "\n"), v.terminal().LineBuffered
	if byLine && slices.ContainsFunc(lines, func(line string) bool { return len(line) >= proc.LineLimit }) {
		return nil, tooLongForLine(v)
	}
	switch {
	case len(lines) == 1 || v.Pastes == pasteOn:
		return []piece{{text: t.text}}, nil
	case t.message.How.NoEnter && (byLine || v.Pastes == pasteOff), v.Pastes == pasteUnseen && v.pane.InMode && !byLine:
		return nil, api.Errorf(api.CodeRefused, "%s might take each line's end for Enter", v.Name).Hintf("send one line at a time")
	case !byLine && v.Pastes == pasteUnseen:
		return []piece{{text: lines[0]}, {text: t.text[len(lines[0]):]}}, nil
	}
	pieces := make([]piece, len(lines))
	for i, line := range lines {
		pieces[i] = piece{text: line, entered: i < len(lines)-1}
	}
	return pieces, nil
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

func (h *Hub) interrupt(ctx context.Context, caller api.Caller, target string) (*api.Agent, error) {
	a, err := h.resolve(ctx, caller, target)
	if err != nil {
		return nil, err
	}
	// A message that was just written is about to become the turn to interrupt.
	h.awaitFor(ctx, time.Second, a, func() bool { return a.ledger.Flight() == nil })
	a.pen.Lock()
	defer a.pen.Unlock()
	v, err := h.look(ctx, a)
	if err != nil {
		v = &view{record: h.peek(a)}
	}
	gate := v.target(v.away())
	gate.Agent.Dialog = nil
	if _, refusal := delivery.Decide(gate, api.SendRequest{}, true); refusal != nil || err != nil {
		return nil, cmp.Or(refusal, err)
	}
	asking := v.State.Dialog != nil && v.State.Dialog.Kind != api.Wall && v.State.Dialog.Kind != api.Auth
	if v.State.Phase != state.Turning && !asking {
		return h.summaryOf(a), nil // at rest the key would open a menu, or quit
	}
	if err := h.write(v, []byte(v.adapter().Traits().Interrupt)); err != nil {
		return nil, err
	}
	stopped := func() bool { return a.State.Ends != v.State.Ends || a.State.Free() || !a.live() }
	if !h.awaitFor(ctx, confirmWithin, a, stopped) {
		return nil, api.Errorf(api.CodeUnconfirmed, "%s has not stopped its turn", v.Name).
			Hintf("look with `baton read %[1]s`; `baton send %[1]s --force --key ctrl-c` tries another key", v.Name)
	}
	return h.summaryOf(a), nil
}
