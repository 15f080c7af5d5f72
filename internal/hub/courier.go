package hub

import (
	"time"

	"baton/internal/api"
	"baton/internal/delivery"
)

// nap says when the courier has to act again, short of a change to its agent.
type nap struct {
	until    time.Time
	onOutput bool
}

func (n nap) or(other nap) nap {
	return nap{until: earliest(n.until, other.until), onOutput: n.onOutput || other.onOutput}
}

// retrySoon is the nap after tmux has failed to answer. If the pane is gone, the courier ends before it is over.
func retrySoon() nap { return nap{until: time.Now().Add(200 * time.Millisecond)} }

// courier does for one agent all that needs its screen. Each step is short, so that an answer can get the pen.
type courier struct {
	*Hub
	agent *occupant
	// watching is what the screen is being watched for, since when, and the count of output at the last look for it.
	watching string
	since    time.Time
	examined int
	// draftTurn is the turn after which a draft was last in the box, plus one, and draftGone when it was first seen gone.
	draftTurn int
	draftGone time.Time
	// pasted is the last message known to have been pasted.
	pasted api.MessageID
	// backspaces is how many delete that paste, if known. retracted is when the last one that was taken out had been written.
	backspaces int
	stuck      stuckPaste
	retracted  time.Time
	// earlierLeftover is the mark that the last paste replaced.
	earlierLeftover delivery.Mark
	// knownDraft stands for text that looked like a hint, and proved to be none.
	knownDraft uint32
	reader     reader
	// stamp is how the box looked when the paste was last checked, and stampAt since when.
	stamp   uint32
	stampAt time.Time
}

func (h *Hub) tend(a *occupant) {
	c := &courier{Hub: h, agent: a}
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	for idle := 0; ; idle++ {
		output := a.output.next()
		a.pen.Lock()
		rest, tapped := c.step()
		a.pen.Unlock()
		if !rest.onOutput {
			output = nil
		} else if !tapped {
			// Without a tap, a change of the screen can only be found by looking.
			rest = rest.or(nap{until: time.Now().Add(time.Millisecond << min(idle, 10))})
		}
		if timer.Stop(); !rest.until.IsZero() {
			timer.Reset(time.Until(rest.until))
		}
		select {
		case <-a.kick:
			idle = 0
		case <-output:
			if idle > 16 {
				sleep(a.ctx, 20*time.Millisecond)
			}
		case <-timer.C:
		case <-a.ctx.Done():
			return
		}
	}
}

func (c *courier) step() (rest nap, tapped bool) {
	a := c.agent
	var r record
	var flight, next *delivery.Message
	wanted, blind := false, false
	c.read(func() {
		select {
		case <-a.kick:
		default:
		}
		r, tapped, blind = a.record, c.taps[a.Pane] != nil, a.dirty || c.awaitsTap(a)
		flight, next, wanted = a.ledger.Flight(), a.ledger.Next(&a.State), a.awaitsReadiness()
	})
	if blind || !r.live() || r.tooOld() || r.Spawn.Token != "" && !r.Spawn.Launched {
		return nap{}, tapped
	}
	rest = c.watchScreen(r, wanted, tapped)
	if c.reader.terminal == "" && (next != nil || r.Rest.Known && !r.adapter().Traits().KnownScreen) {
		c.meetReader()
	}
	if flight != nil && c.stuck.id == flight.ID && !time.Now().Before(c.stuck.due) {
		c.stuck = stuckPaste{}
		c.retract(flight)
		return nap{until: time.Now()}, tapped
	}
	if flight != nil {
		return rest.or(c.pursue(flight)), tapped
	}
	rest = rest.or(c.notePutBack(r))
	if next != nil && (r.Rest.Known || !r.State.Free()) {
		rest = rest.or(c.begin(next))
	}
	return rest, tapped
}

// settled reports, once per burst of output, that the screen has been still for a while or
// has kept changing for too long. Watching for something new counts as a burst.
func (c *courier) settled(purpose string, still, longest time.Duration, tapped bool) (bool, nap) {
	now := time.Now()
	if c.watching != purpose {
		c.watching, c.since, c.examined = purpose, now, -1
	}
	if !tapped {
		_, _ = c.look(c.ctx, c.agent) // this counts as output if the screen differs
	}
	count, last := c.agent.output.fired()
	if count == c.examined {
		c.since = time.Time{}
		return false, nap{onOutput: true}
	}
	if c.since.IsZero() {
		c.since = now
	}
	if c.examined < 0 && last.Before(c.since) {
		last = c.since
	}
	if due := earliest(last.Add(still), c.since.Add(longest)); due.After(now) {
		return false, nap{until: due}
	}
	c.examined, c.since = count, time.Time{}
	return true, nap{onOutput: true}
}
