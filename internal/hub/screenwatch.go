package hub

import (
	"strconv"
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
	case dialog != nil && !r.familiar() && len(dialog.Options) == 0 && tapped:
		return c.readDialog(r, tapped) // its waiters were not kept waiting for a menu, but one may yet be drawn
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

// learnRest notes how the agent looks when it first takes input. Until then nothing is typed.
func (c *courier) learnRest(r record, tapped bool) nap {
	const unfamiliarAfter = 2 * time.Second
	settle := r.adapter().Traits().Settle
	if r.State.Turn > 0 || r.Spawn.Token == "" {
		settle = min(settle, 10*time.Millisecond) // its start-up is long over
	}
	deadline := r.State.Since.Add(unfamiliarAfter + r.warmUp())
	patient := time.Now().Before(deadline)
	due, rest := c.settled("rest", settle, max(3*settle, 100*time.Millisecond), tapped)
	v, err := c.lookIf(due || !patient)
	if err != nil {
		return retrySoon()
	}
	if v == nil {
		return rest.or(nap{until: deadline})
	}
	learned := agent.LearnRest(v.screen)
	hidden := r.familiar() && v.box.State == agent.Hidden
	if dialog, sum, found := v.dialogSum(); hidden && found {
		c.openFromScreen(c.agent, v, dialog, sum)
		return nap{}
	}
	if hidden && patient {
		return rest.or(nap{until: deadline})
	}
	_ = c.update(func() {
		c.agent.Rest, c.agent.Unfamiliar = learned, hidden && learned.Prompt != "" && learned.CursorShown
		c.touch(c.agent)
		c.review(c.agent)
	})
	return nap{}
}

// watchStart follows a program that has not reported: it may be booting, at a wall, or one that never will.
func (c *courier) watchStart(r record, wanted, tapped bool) nap {
	purpose := "start " + strconv.Itoa(r.State.Dialogs) + strconv.FormatBool(wanted) + string(r.State.Phase)
	due, rest := c.settled(purpose, 300*time.Millisecond, 2*time.Second, tapped)
	if r.State.Phase == state.Starting {
		silentAt := c.silentAt(r)
		if !silentAt.After(time.Now()) {
			c.see(c.agent, state.Observation{Source: state.FromScreen, Kind: state.Silent})
		}
		rest = rest.or(nap{until: silentAt})
	}
	v, err := c.lookIf(due)
	if err != nil || v == nil {
		return rest
	}
	if leader, found := proc.Leader(r.Root.PID); !found || leader.Shell() == proc.Interactive {
		return rest
	}
	const bootsWithin = 2 * time.Minute
	if dialog, sum, found := v.dialogSum(); found && !r.Echoes && (wanted || time.Since(r.Born) < bootsWithin) {
		c.openFromScreen(c.agent, v, dialog, sum)
	} else if wanted && !r.Echoes && (r.Adapter == "" || r.State.Phase == state.Unknown) && !c.probe(v) {
		// A program can begin to read without printing anything.
		c.watching = ""
		return nap{until: time.Now()}
	}
	return rest
}

// silentAt is when a program that does not report stops counting as starting.
func (c *courier) silentAt(r record) time.Time {
	quiet := time.Second
	count, last := c.agent.output.fired()
	if count == 0 {
		quiet = 3 * time.Second
	}
	if r.Adapter != "" {
		quiet = 10 * time.Second
	}
	if last.Before(r.State.Since) {
		last = r.State.Since
	}
	return earliest(last.Add(quiet), r.State.Since.Add(30*time.Second)).Add(r.warmUp())
}

// warmUp is the extra time that an agent gets until its first turn. One that was found silent may never report, and gets none.
func (r *record) warmUp() time.Duration {
	if r.State.Turn > 0 || r.Spawn.Token == "" && r.State.Phase != state.Resting {
		return 0
	}
	return r.adapter().Traits().WarmUp
}

// probeText is no shortcut in any known dialog: it has no digit, letter or space.
const probeText = "~_~"

// probe finds out whether a program takes input, by whether it echoes a paste. It
// reports false if the program is not reading yet, so that nothing can be told.
func (c *courier) probe(v *view) bool {
	terminal, mode := proc.Terminal(v.pane.TTY), v.terminal()
	var ready bool
	if mode.LineBuffered || mode.Echoes {
		// The terminal would echo for the program, so only a program that waits in a read counts.
		if !mode.Awaited {
			return false
		}
		before, _ := v.screen.AroundCursor()
		ready = mode.Echoes && !strings.HasSuffix(strings.TrimSpace(before), "?")
	} else {
		text, seen := probeText, strings.Count(v.screen.Text(), probeText)
		if v.Pastes == pasteOn {
			text = delivery.Bracket(text)
		}
		if mode.Unread > 0 || c.write(v, []byte(text)) != nil {
			return false
		}
		echoed := func(now *view) bool { return strings.Count(now.screen.Text(), probeText) > seen }
		var err error
		if _, ready, err = c.awaitView(c.ctx, c.agent, 700*time.Millisecond, echoed); err != nil {
			return false
		}
		if !ready && v.terminal().Unread > 0 {
			_ = terminal.DropUnread()
			return false
		}
		_, _ = c.press(c.agent, v, []keys.Key{keys.Backspace, keys.Backspace, keys.Backspace}, func(*view) bool { return true })
		if v, _, err = c.awaitView(c.ctx, c.agent, time.Second, func(now *view) bool { return !echoed(now) }); err != nil {
			return false
		}
	}
	if v.Bound {
		return true // it has reported meanwhile
	}
	if !ready {
		_, sum, _ := v.dialogSum()
		c.openFromScreen(c.agent, v, agent.WallOf(lastLines(v.screen.Text(), 12), nil), sum)
		return true
	}
	_ = c.update(func() {
		c.agent.Echoes = true
		c.observe(c.agent, state.Observation{Source: state.FromScreen, Kind: state.Silent})
	})
	return true
}

// awaitsReadiness reports whether anyone needs to know if the program takes input.
func (a *occupant) awaitsReadiness() bool {
	for g := range a.goals {
		if g.wait.Ready {
			return true
		}
	}
	return a.State.Turn == 0 && a.ledger.Head(&a.State) != nil
}
