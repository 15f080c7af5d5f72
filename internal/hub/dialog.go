package hub

import (
	"strings"
	"time"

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
	agrees := told.Kind != api.Permission || showsEnd(shown.Detail, told.Detail)
	if unreadable := told.Kind == api.Wall && v.box.State == agent.Hidden; r.familiar() && patient && !found && !unreadable || !unread && len(shown.Options) == 0 {
		return rest
	}
	// The last dialog can still be on screen, or this one can look just the same.
	stale, young := sum == r.DialogSum, time.Since(r.State.StoryAt) < dialogPatience/4
	if r.familiar() && (young && (stale || !agrees) || patient && stale && !agrees) {
		c.watching = ""
		return nap{until: time.Now()}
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

func showsEnd(shown, text string) bool {
	squeezed := []rune(screen.Squeeze(text[max(0, len(text)-256):]))
	return strings.Contains(screen.Squeeze(shown), string(squeezed[max(0, len(squeezed)-8):]))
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
	dialog, found := v.reader().Dialog(v.screen)
	if !found {
		return dialog, screen.Sum(screen.Squeeze(v.screen.Text())), false
	}
	return dialog, screen.Sum(screen.Squeeze(dialog.Detail)), true
}
