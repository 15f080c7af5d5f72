package hub

import (
	"strings"
	"time"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/proc"
	"baton/internal/screen"
	"baton/internal/state"
)

// watchScreen learns from the screen what reports do not tell. It never decides that a turn is over.
func (c *courier) watchScreen(r record, wanted, tapped bool) nap {
	dialog := r.State.Dialog
	switch {
	case dialog != nil && r.DialogRead != dialog.ID:
		return c.readDialog(r, tapped)
	case dialog != nil && r.State.DialogSource == state.FromScreen:
		due, rest := c.settled("wall "+dialog.ID, 50*time.Millisecond, time.Second, tapped)
		if v, err := c.lookIf(due); err == nil && v != nil {
			c.reviewWall(c.agent, v)
		}
		return rest
	case dialog != nil && len(dialog.Options) == 0 && (!r.familiar() && tapped || r.familiar() && dialog.Kind == api.Permission):
		return c.readDialog(r, tapped) // its waiters are not kept waiting for a menu, but one may yet be drawn
	case dialog != nil:
	case r.State.Phase == state.Starting, r.State.Phase == state.Unknown && r.State.Turn == 0 && !r.Typed && (wanted || tapped && !r.Plain):
		return c.watchStart(r, wanted, tapped)
	case r.State.Phase == state.Resting && !r.Rest.Known:
		return c.learnRest(r, tapped)
	}
	if tapped && r.Bound && (r.Shell == proc.Inline || r.Shell == proc.Script) {
		// A wrapper such as `sh -c 'agent; bash'` outlives its agent.
		due, rest := c.settled("wrapper", 100*time.Millisecond, time.Second, tapped)
		if leader, found := proc.Leader(r.Process.PID); due && found && leader.Shell() == proc.Interactive {
			_ = c.update(func() { c.exit(c.agent, nil, "it left a shell in its place") })
		}
		return rest
	}
	return nap{}
}

// lookIf returns no view unless one is due.
func (c *courier) lookIf(due bool) (*view, error) {
	if !due {
		return nil, nil
	}
	return c.look(c.ctx, c.agent)
}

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
