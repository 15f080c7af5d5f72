package hub

import (
	"context"
	"strings"
	"time"
	"unicode"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/screen"
	"baton/internal/state"
)

// dialogPatience is how long after its report a dialog may take to be drawn. Codex holds one back for a second after any input.
const dialogPatience = 2500 * time.Millisecond

// readDialog completes a reported dialog with its options, and notes how it looks.
func (c *courier) readDialog(r record, tapped bool) nap {
	told := *r.State.Dialog
	deadline := r.State.StoryAt.Add(dialogPatience)
	patient, unread := time.Now().Before(deadline), r.DialogRead != told.ID
	due, rest := c.settled("dialog "+told.ID, 10*time.Millisecond, 100*time.Millisecond, tapped)
	if unread {
		rest = rest.or(nap{until: deadline})
	}
	v, err := c.lookIf(due || unread && !patient)
	if err != nil {
		return retrySoon()
	}
	if v == nil {
		return rest
	}
	shown, sum, found := v.dialogSum()
	// With several requests pending, the one that a hook told of need not be the one on screen.
	agrees := told.Kind != api.Permission || showsEnd(shown.Detail, told.Detail, 8)
	if unreadable := told.Kind == api.Wall && v.box.State == agent.Hidden; r.familiar() && patient && !found && !unreadable || !unread && len(shown.Options) == 0 {
		return rest
	}
	// The last dialog can still be on screen, or this one can look just the same.
	stale, young := sum == r.DialogSum, time.Since(r.State.StoryAt) < dialogPatience/4
	if r.familiar() && (young && (stale || !agrees) || patient && stale && !agrees) {
		c.watching = ""
		return nap{until: time.Now()}
	}
	if _, isForm := v.form(); isForm {
		v = c.showChoices(c.agent, v)
		if shown, sum, found = v.dialogSum(); found {
			told = withForm(told, shown)
			agrees = true
		}
	}
	if found && len(told.Options) == 0 {
		told.Options = append([]string{}, shown.Options...)
	}
	if told.Detail == "" || r.familiar() && found && !agrees {
		if told.Detail = shown.Detail; !found {
			told.Detail = lastLines(v.screen.Text(), 12)
		}
	}
	if found && shown.Kind != api.Wall && (told.Kind == api.Wall || r.familiar() && shown.Kind == api.Plan) {
		told.Kind = shown.Kind
	}
	_ = c.update(func() {
		c.agent.DialogRead, c.agent.DialogReadAt, c.agent.DialogSum = told.ID, time.Now(), sum
		c.observe(c.agent, state.Observation{Source: state.FromScreen, Kind: state.Described, Dialog: &told})
	})
	return nap{}
}

// withForm goes by the screen, as that is what an answer reaches. A report's text stays if it is of the same request: it is whole, and not wrapped.
func withForm(told, shown api.Dialog) api.Dialog {
	const comparedLetters = 200
	shown.ID, shown.Options = told.ID, append([]string{}, shown.Options...)
	if isWall(&shown) && !isWall(&told) {
		shown.Kind = told.Kind // the adapter does not know its wording
	}
	subject := told.Detail
	if told.Kind == api.Permission {
		_, subject, _ = strings.Cut(subject, ": ") // after the tool's name
	}
	same := told.Kind == shown.Kind && lettersOf(subject) != "" && showsEnd(shown.Detail, subject, comparedLetters)
	// A server's form has one message for all its fields.
	whole := told.Kind != api.Question || strings.HasSuffix(lettersOf(shown.Detail), lettersOf(subject))
	if same && whole || told.Kind == api.Plan && shown.Kind == api.Plan && told.Detail != "" {
		shown.Detail = told.Detail
	}
	return shown
}

// showsEnd reports whether the last letters of a text are on screen.
func showsEnd(shown, text string, letters int) bool {
	end := []rune(lettersOf(text[max(0, len(text)-1024):]))
	return strings.Contains(lettersOf(shown), string(end[max(0, len(end)-letters):]))
}

// lettersOf drops what agents draw in ways of their own: quotes, brackets and the like.
func lettersOf(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, screen.Squeeze(text))
}

// noticeDialog looks for a dialog that the agent does not report, as Codex does not a slash command's picker.
// It reports whether one is open.
func (h *Hub) noticeDialog(ctx context.Context, a *occupant) bool {
	if r := h.peek(a); !r.familiar() || r.State.Dialog != nil || r.State.Phase != state.Resting && r.State.Phase != state.Turning {
		return r.State.Dialog != nil
	}
	if v, err := h.look(ctx, a); err == nil && v.State.Dialog == nil && v.box.State == agent.Hidden {
		if dialog, sum, found := v.dialogSum(); found {
			h.openFromScreen(a, v, dialog, sum)
		}
	}
	return h.peek(a).State.Dialog != nil
}

// openFromScreen records a dialog that only the screen shows, unless reports have moved on since the look.
func (h *Hub) openFromScreen(a *occupant, v *view, dialog api.Dialog, sum uint32) {
	_ = h.update(func() {
		if a.State.Dialogs == v.State.Dialogs && a.State.Phase == v.State.Phase && a.live() {
			h.observe(a, state.Observation{Source: state.FromScreen, Kind: state.Asked, Dialog: &dialog})
			a.DialogRead, a.DialogReadAt, a.DialogSum = a.State.Dialog.ID, time.Now(), sum
		}
	})
}

// reviewWall notices that the dialog on screen is gone, or is another one.
func (h *Hub) reviewWall(a *occupant, v *view) {
	switch dialog, sum, found := v.dialogSum(); {
	case v.State.Dialog == nil || sum == v.DialogSum:
	case found && (v.familiar() || v.box.State != agent.Empty || !v.Rest.Known):
		h.openFromScreen(a, v, dialog, sum)
	case !v.familiar() || v.box.State != agent.Hidden:
		_ = h.update(func() {
			if a.State.Dialogs == v.State.Dialogs {
				h.observe(a, state.Observation{Source: state.FromScreen, Kind: state.Answered})
			}
		})
	}
}

// dialogSum stands for what a dialog asks, wherever its pointer is.
func (v *view) dialogSum() (api.Dialog, uint32, bool) {
	dialog, found := v.adapter().Dialog(v.screen)
	if !found {
		return dialog, screen.Sum(screen.Squeeze(v.screen.Text())), false
	}
	return dialog, screen.Sum(screen.Squeeze(dialog.Detail)), true
}
