package hub

import (
	"strconv"
	"strings"
	"time"

	"baton/internal/agent"
	"baton/internal/delivery"
	"baton/internal/keys"
	"baton/internal/proc"
	"baton/internal/state"
)

// learnRest notes how the agent looks when it first takes input. Until then nothing is typed.
func (c *courier) learnRest(r record, tapped bool) nap {
	const drawnWithin = 2 * time.Second
	settle := r.adapter().Traits().Settle
	if r.State.Turn > 0 || r.Spawn.Token == "" {
		settle = min(settle, 10*time.Millisecond) // its start-up is long over
	}
	deadline := r.State.Since.Add(drawnWithin + r.warmUp())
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
	learned.BoxSeen = !hidden
	if hidden && patient {
		return rest.or(nap{until: deadline})
	}
	_ = c.update(func() {
		c.agent.Rest = learned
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
	if r.Adapter == "" && c.identify(r) {
		return nap{} // this look was not the adapter's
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

// longestStart is how long a program may take to report before it counts as one that does not.
const longestStart = 30 * time.Second

// silentAt is when a program that does not report stops counting as starting.
func (c *courier) silentAt(r record) time.Time {
	quiet := time.Second
	count, last := c.agent.output.fired()
	if count == 0 {
		quiet = 3 * time.Second
	}
	if r.Adapter != "" {
		quiet = 10 * time.Second
	} else if r.Spawn.Wraps {
		quiet = longestStart
	}
	if last.Before(r.State.Since) {
		last = r.State.Since
	}
	return earliest(last.Add(quiet), r.State.Since.Add(longestStart)).Add(r.warmUp())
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
