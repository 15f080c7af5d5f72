package hub

import (
	"time"

	"baton/internal/delivery"
	"baton/internal/proc"
)

// reader is what has been learned of how a program reads its terminal.
type reader struct {
	terminal proc.Terminal
	// blocks is set once the program was seen waiting in a read. From then on, it is busy whenever it is not.
	blocks bool
	// busySince is when it was first seen not to be ready for a message.
	busySince time.Time
}

func (r *reader) mode() proc.TerminalMode {
	mode, _ := r.terminal.Mode() // a terminal that is gone takes no input either
	r.blocks = r.blocks || mode.Awaited
	return mode
}

// meetReader finds the agent's terminal, and notes how the agent waits for input.
func (c *courier) meetReader() {
	if v, err := c.look(c.ctx, c.agent); err == nil {
		c.reader.terminal = proc.Terminal(v.pane.TTY)
		c.reader.mode()
	}
}

// awaitReader holds a message while earlier input is unread, or read and not yet acted on. That input can start a
// turn or open a question, which the message would then answer. mode must have been read before the view was taken.
func (c *courier) awaitReader(m *delivery.Message, v *view, mode proc.TerminalMode) (rest nap, held bool) {
	const (
		// worthTelling is how long the wait must last before the receipt tells of it. A busy machine makes any program late.
		worthTelling = 3 * time.Second
		// A program that polls for input shows no sign of being ready, and gets a moment to report.
		pollingPatience = 300 * time.Millisecond
		// One that used to wait in a read may have changed its ways.
		blockingPatience = 5 * time.Second
	)
	r, now := &c.reader, time.Now()
	if r.busySince.Before(v.State.StoryAt) {
		r.busySince = now
	}
	waited, known := now.Sub(r.busySince), v.adapter().Traits().KnownScreen
	obstacle := ""
	switch {
	case !v.State.Free():
	case mode.Unread > 0:
		obstacle = "it has not read all that was typed before"
		if !known {
			c.sawDraft(v)
		}
	case known || mode.Awaited:
	case r.blocks && waited < blockingPatience, mode.LineBuffered && waited < pollingPatience:
		obstacle = "it is not reading its input yet"
	default:
		r.blocks = false
	}
	if obstacle == "" {
		r.busySince = time.Time{}
		return nap{}, false
	}
	rest = nap{until: now.Add(min(time.Millisecond+waited/4, time.Second))}
	if waited >= worthTelling {
		rest = rest.or(c.obstructed(m, v, obstacle))
	}
	return rest, true
}
