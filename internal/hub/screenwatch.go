package hub

import (
	"time"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/proc"
	"baton/internal/state"
)

// watchScreen learns from the screen what reports do not tell. It never decides that a turn is over.
func (c *courier) watchScreen(r record, wanted, tapped bool) nap {
	dialog := r.State.Dialog
	switch {
	case r.State.Elsewhere:
		return nap{}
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
	case r.State.Running() && r.State.Level == state.LevelNone && (r.State.Request != nil || r.State.Narrator == state.FromTranscript && r.adapter().Traits().PrintsStatus):
		return c.watchForDialog(tapped, func(api.Dialog) bool { return true })
	case r.Spawn.Token != "" && r.Rest.Known && r.familiar() && tapped && r.Pastes == pasteOff:
		return c.watchForDialog(tapped, agent.Suspends)
	case r.State.Running() && r.Version.Before(r.adapter().Traits().ReportsFormsSince):
		return c.watchForDialog(tapped, func(dialog api.Dialog) bool { return dialog.Kind == api.Question })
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

// watchForDialog looks out for the dialogs that nothing will report.
func (c *courier) watchForDialog(tapped bool, unreported func(api.Dialog) bool) nap {
	due, rest := c.settled("unreported", 100*time.Millisecond, time.Second, tapped)
	if v, err := c.lookIf(due); err == nil && v != nil && v.box.State == agent.Hidden {
		if dialog, sum, found := v.dialogSum(); found && unreported(dialog) {
			c.openFromScreen(c.agent, v, dialog, sum)
		}
	}
	return rest
}

// lookIf returns no view unless one is due.
func (c *courier) lookIf(due bool) (*view, error) {
	if !due {
		return nil, nil
	}
	return c.look(c.ctx, c.agent)
}
