package hub

import (
	"context"
	"strconv"
	"strings"
	"syscall"
	"time"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/keys"
	"baton/internal/state"
)

// awaitDialogRead gives the courier time to read the open dialog's options off the screen.
func (h *Hub) awaitDialogRead(ctx context.Context, a *occupant) {
	h.awaitFor(ctx, 2*dialogPatience, a, func() bool { return a.State.Dialog == nil || a.State.Elsewhere || a.DialogRead == a.State.Dialog.ID })
}

// answer types into the open dialog, and returns once that has closed or changed.
func (t typist) answer() error {
	v, how := t.view, t.message.How
	dialog := *v.State.Dialog
	if err := t.checkDialogShown(); err != nil {
		return err
	}
	target := v.target("")
	target.DialogRead = true
	if _, err := delivery.Decide(target, how, t.text != ""); err != nil {
		return err
	}
	if strings.Contains(t.text, "\n") && !v.takesPastes() {
		return api.Errorf(api.CodeRefused, "%s has bracketed paste off, and would take the first line for the answer", v.Name).Hintf("answer in one line")
	}
	open := func(now *view) bool { return now.State.Dialog != nil && now.State.Dialog.ID == dialog.ID }
	if agent.Suspends(dialog) {
		return t.resume(open)
	}
	if form, found := v.form(); found && (t.text != "" || len(how.Choose) > 0) {
		return t.fillIn(form, open)
	}
	pressed := parseKeys(how.Keys)
	if len(how.Choose) > 0 {
		pressed = v.adapter().Choose(v.screen, dialog.Kind, how.Choose[0])
	}
	if err := t.record(); err != nil {
		return err
	}
	if t.text != "" {
		var shown bool
		if v, shown = t.typeAnswer(open); !shown {
			return t.conclude(api.Unconfirmed, "Enter was not pressed: the question does not show the text")
		}
		if how.NoEnter {
			return t.conclude(api.Staged, "")
		}
		if len(pressed) == 0 {
			pressed = []keys.Key{keys.Enter}
		}
	}
	return t.pressAnswer(v, pressed, open)
}

// resume does what `fg` would, for an agent whose pane has no shell. Keys would only wait in its terminal.
func (t typist) resume(open func(*view) bool) error {
	process, alive := t.view.Process.Find()
	if !alive {
		return api.Errorf(api.CodeRefused, "%s has exited", t.view.Name).Hintf("see its last output with `baton read %s`", t.view.Name)
	}
	if err := t.record(); err != nil {
		return err
	}
	_ = syscall.Kill(-process.Group, syscall.SIGCONT) // if it fails, the dialog stays open, and the receipt says so
	return t.awaitAnswered(t.view, open, []keys.Key{keys.Enter})
}

// rideTurn ties the answer to the turn before its last key, as the turn can end at once.
func (t typist) rideTurn() {
	_ = t.update(func() {
		if m, a := t.message, t.agent; a.State.Phase == state.Turning && !a.State.Tentative && m.Stage == delivery.Pressing {
			m.Ride(api.Queued, a.State.Turn)
			t.touchMessage(m)
		}
	})
}

func (t typist) pressAnswer(v *view, pressed []keys.Key, open func(*view) bool) error {
	t.rideTurn()
	if n, _ := t.press(t.agent, v, pressed, open); n < len(pressed) {
		return t.settleAnswer(api.Unconfirmed, "not all keys were pressed, as the dialog closed before the last")
	}
	return t.awaitAnswered(v, open, pressed)
}

// checkDialogShown refuses if a person has answered first, which the reports may not have told yet.
func (t typist) checkDialogShown() error {
	v := t.view
	if !v.familiar() && v.State.DialogSource != state.FromScreen {
		return nil
	}
	_, sum, found := v.dialogSum()
	covered := !v.familiar() || v.box.State == agent.Hidden || v.box.State == agent.Cramped
	// A wall that the adapter cannot read still counts while it hides the box.
	if covered && (sum == v.DialogSum || !found && v.State.Dialog.Kind == api.Wall) {
		return nil
	}
	t.reviewWall(t.agent, v)
	return api.Errorf(api.CodeRefused, "dialog %s is no longer what %s shows", v.State.Dialog.ID, v.Name).Hintf("see what it asks now with `baton show %s`", v.Name)
}

func (t typist) typeAnswer(open func(*view) bool) (*view, bool) {
	v := t.view
	if lead := v.adapter().OpenAnswer(v.screen); len(lead) > 0 {
		if n, _ := t.press(t.agent, v, lead, open); n < len(lead) {
			return v, false
		}
		// Text that arrives before the field has the focus is lost, and nothing is typed until it has.
		now, focused, err := t.awaitView(t.ctx, t.agent, 2*time.Second, func(now *view) bool { return len(now.adapter().OpenAnswer(now.screen)) == 0 })
		if err != nil || !focused || !open(now) || !sleep(t.ctx, now.adapter().Traits().Settle) {
			return v, false
		}
		v = now
	}
	return t.pasteAndSee(v, v.adapter().Protect(t.text, v.Cwd), func(now *view) bool { return open(now) && now.away() == "" })
}

func (t typist) awaitAnswered(before *view, open func(*view) bool, pressed []keys.Key) error {
	const steady = 300 * time.Millisecond
	how := t.message.How
	// Keys that only move a pointer leave the dialog open; anything else is meant to close it.
	moving := len(how.Choose) == 0 && t.text == "" && pressed[len(pressed)-1] != keys.Enter
	last, changedAt := before.pane, time.Time{}
	for deadline := time.Now().Add(confirmWithin); time.Now().Before(deadline); {
		v, changed, err := t.awaitView(t.ctx, t.agent, steady, func(now *view) bool { return !open(now) || now.pane != last })
		if err != nil || !open(v) {
			return t.settleAnswer(api.Delivered, "")
		}
		if changed && changedAt.IsZero() {
			changedAt = time.Now()
		}
		if last = v.pane; changedAt.IsZero() || changed && time.Since(changedAt) < 2*steady {
			continue
		}
		if len(how.Choose) > 0 && len(pressed) == 1 && pressed[0] == keys.Key(strconv.Itoa(how.Choose[0])) && awaitsEnter(before, v, how.Choose[0], string(pressed[0])) {
			pressed = []keys.Key{keys.Enter}
			_ = t.write(v, []byte(keys.Enter))
			changedAt = time.Time{}
			continue
		}
		if v.familiar() || v.State.DialogSource == state.FromScreen {
			t.reviewWall(t.agent, v)
		}
		if now := t.peek(t.agent); now.State.Dialog == nil || now.State.Dialog.ID != before.State.Dialog.ID {
			return t.settleAnswer(api.Delivered, "")
		}
		if moving {
			return t.settleAnswer(api.Sent, "")
		}
	}
	return t.settleAnswer(api.Unconfirmed, "the answer was typed, and the dialog is still open")
}

// awaitsEnter reports whether the program has visibly taken an option's number without acting on it.
func awaitsEnter(before, now *view, option int, digits string) bool {
	typed, _ := now.screen.AroundCursor()
	earlier, _ := before.screen.AroundCursor()
	// In a known agent's dialog, digits that show have gone into a text field.
	if typed == earlier+digits && !now.familiar() {
		return true
	}
	was, _ := before.screen.Menu()
	menu, found := now.screen.Menu()
	return found && menu.Prompt == was.Prompt && menu.Selected == option-1 && was.Selected != menu.Selected
}

func (t typist) settleAnswer(status api.Status, reason string) error {
	return t.update(func() {
		m := t.message
		if m.Stage == delivery.Pressing || m.Stage == delivery.Riding && status != api.Delivered {
			m.GiveUp(status, reason)
			m.Stage = delivery.Closed
		}
		m.Status, m.Input, m.Reason = status, api.InputSent, reason
		t.move(m)
	})
}
