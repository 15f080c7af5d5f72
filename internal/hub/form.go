package hub

import (
	"context"
	"reflect"
	"time"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/keys"
)

// mostFormSteps ends an answer that goes round in circles, as it would if an arrow were bound to something else.
const mostFormSteps = 500

// form is the dialog on screen, if the adapter knows its parts.
func (v *view) form() (agent.Form, bool) {
	if reader, reads := v.adapter().(agent.FormReader); reads {
		return reader.Form(v.screen)
	}
	return nil, false
}

// awaitRedraw waits until the screen shows another form than this, or the dialog is gone. A spinner beside it does not count.
func (h *Hub) awaitRedraw(ctx context.Context, a *occupant, before agent.Form) (*view, bool) {
	// A frame that is half drawn can read as no form, or as one with a row missing.
	const still = 15 * time.Millisecond
	differs := func(form agent.Form) func(*view) bool {
		return func(now *view) bool {
			shown, found := now.form()
			drawn := found || now.box.State != agent.Hidden || now.State.Dialog == nil
			return drawn && !reflect.DeepEqual(shown, form)
		}
	}
	for deadline := time.Now().Add(confirmWithin); time.Now().Before(deadline); {
		v, changed, err := h.awaitView(ctx, a, time.Until(deadline), differs(before))
		if err != nil || !changed {
			break
		}
		shown, _ := v.form()
		if _, changed, err = h.awaitView(ctx, a, still, differs(shown)); err != nil || !changed {
			return v, err == nil
		}
	}
	return nil, false
}

// fillIn answers the open part of a form.
func (t typist) fillIn(form agent.Form, open func(*view) bool) error {
	v, how := t.view, t.message.How
	answer := agent.Answer{Options: how.Choose, Text: t.text}
	step, err := form.Next(answer)
	if err != nil {
		return api.Errorf(api.CodeRefused, "the dialog in %s cannot take this answer: %v", v.Name, err).Hintf("%s", v.State.Dialog.Hint(v.Name))
	}
	if err := t.record(); err != nil {
		return err
	}
	part := form.Part()
	samePart := func(now *view) bool {
		shown, found := now.form()
		return found && shown.Part() == part && open(now) && now.away() == ""
	}
	for steps := 0; !step.Last; steps++ {
		var taken bool
		if v, taken = t.takeStep(v, form, step, samePart); !taken || steps == mostFormSteps {
			return t.abandonForm()
		}
		answer.Pasted = answer.Pasted || step.Paste
		if answer.Pasted && how.NoEnter {
			t.reviewWall(t.agent, v)
			return t.conclude(api.Staged, "")
		}
		if answer.Pasted && len(how.Keys) > 0 {
			return t.pressAnswer(v, parseKeys(how.Keys), open)
		}
		form, _ = v.form()
		if step, err = form.Next(answer); err != nil {
			return t.abandonForm()
		}
	}
	if how.NoEnter {
		return t.conclude(api.Unconfirmed, "the option was not picked, as nothing was to be submitted")
	}
	t.rideTurn()
	if t.write(v, step.Key.Bytes(v.pane.AppCursorKeys)) != nil {
		return t.settleAnswer(api.Unconfirmed, "the last key could not be pressed")
	}
	if form.Asks().Kind == api.Question {
		t.finishForm(form)
	}
	return t.awaitAnswered(v, open, []keys.Key{step.Key})
}

// takeStep takes a step short of the last, and reports whether the same part shows it.
func (t typist) takeStep(v *view, form agent.Form, step agent.Step, samePart func(*view) bool) (*view, bool) {
	if step.Paste {
		return t.pasteInto(v, step, samePart)
	}
	if t.write(v, step.Key.Bytes(v.pane.AppCursorKeys)) != nil {
		return v, false
	}
	now, redrawn := t.awaitRedraw(t.ctx, t.agent, form)
	return now, redrawn && samePart(now)
}

func (t typist) pasteInto(v *view, step agent.Step, samePart func(*view) bool) (*view, bool) {
	text := t.text
	if !step.Verbatim {
		text = v.adapter().Protect(text, v.Cwd)
	}
	// Text that arrives just as the field gets the focus is lost.
	if v != t.view && !sleep(t.ctx, v.adapter().Traits().Settle) {
		return nil, false
	}
	v, same, _ := t.awaitView(t.ctx, t.agent, time.Second, samePart)
	if !same {
		return nil, false
	}
	sameOrHalfDrawn := func(now *view) bool {
		_, found := now.form()
		return samePart(now) || !found && now.box.State == agent.Hidden && now.State.Dialogs == v.State.Dialogs
	}
	if _, shown := t.pasteAndSee(v, text, sameOrHalfDrawn); !shown {
		return nil, false
	}
	v, same, _ = t.awaitView(t.ctx, t.agent, time.Second, samePart)
	return v, same
}

func (t typist) abandonForm() error {
	if v, err := t.look(t.ctx, t.agent); err == nil {
		t.reviewWall(t.agent, v)
	}
	return t.conclude(api.Unconfirmed, "the answer was not submitted, as the dialog did not take a key as expected")
}

// finishForm takes the steps after an answer that decide nothing: it shows the next field's choices, or submits the filled form.
func (t typist) finishForm(form agent.Form) {
	const mostSteps = 4
	for range mostSteps {
		v, redrawn := t.awaitRedraw(t.ctx, t.agent, form)
		if !redrawn {
			return
		}
		var step agent.Step
		var pressed bool
		if form, step, pressed = t.pressPending(t.agent, v, true); !pressed {
			return
		}
		if step.Last {
			t.awaitRedraw(t.ctx, t.agent, form)
			return
		}
	}
}

// pressPending takes a form's pending step once the form takes keys, and returns the form that it was pressed on.
func (h *Hub) pressPending(a *occupant, v *view, maySubmit bool) (agent.Form, agent.Step, bool) {
	form, found := v.form()
	if !found {
		return nil, agent.Step{}, false
	}
	step, pending := form.Pending()
	if !pending || step.Last && !maySubmit || !sleep(h.ctx, v.adapter().Traits().DialogGap) {
		return form, step, false
	}
	now, unchanged, _ := h.awaitView(h.ctx, a, time.Second, func(now *view) bool {
		shown, found := now.form()
		if !found || shown.Part() != form.Part() {
			return false
		}
		again, pending := shown.Pending()
		return pending && again == step
	})
	if !unchanged || now.away() != "" {
		return form, step, false
	}
	form, _ = now.form()
	return form, step, h.write(now, step.Key.Bytes(now.pane.AppCursorKeys)) == nil
}

// showChoices opens a list that a form starts with, so that its options can be told. It leaves
// the turns of a person alone, who may be at the keys.
func (h *Hub) showChoices(a *occupant, v *view) *view {
	ours := false
	h.read(func() { ours = a.ledger.Owner(a.State.Turn) != nil })
	if !ours {
		return v
	}
	if form, _, pressed := h.pressPending(a, v, false); pressed {
		if now, redrawn := h.awaitRedraw(h.ctx, a, form); redrawn {
			return now
		}
	}
	return v
}
