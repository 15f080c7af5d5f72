package hub

import (
	"context"
	"errors"
	"strings"
	"syscall"
	"time"

	"baton/internal/delivery"
	"baton/internal/proc"
	"baton/internal/state"
	"baton/internal/tmux"
)

// watchProcess follows the occupant's process, and the files that its adapter knows of. The lock must be held.
func (h *Hub) watchProcess(a *occupant) {
	a.unwatch()
	ctx, cancel := context.WithCancel(a.ctx)
	a.unwatch = cancel
	process, launched := a.Process, a.Spawn.Token == "" || a.Spawn.Launched
	h.spawnTask(func() {
		if h.awaitExit(ctx, process) {
			h.died(a, process)
		}
	})
	if a.recalling = false; a.Adapter != "" && launched && !a.tooOld() {
		h.watchFiles(ctx, a)
	}
}

// keptLines is how much of a pane's history is kept when its agent exits.
const keptLines = 500

func (h *Hub) died(a *occupant, process proc.ID) {
	r := h.peek(a)
	if process != r.Root {
		// A wrapper follows its program at once, and then the pane has the exit code.
		brief, cancel := context.WithTimeout(h.ctx, 50*time.Millisecond)
		_ = proc.AwaitExit(brief, r.Root)
		cancel()
	}
	last := h.lastLook(r)
	var flight *delivery.Message
	if h.read(func() { flight = a.ledger.Flight() }); flight != nil {
		_, _ = h.wasPasted(flight) // if tmux is gone too, the receipt stays at "maybe"
	}
	h.drainTap(a)
	h.unspool(h.ctx)
	output := lastOutput(last.Text)
	if last.ExitCode != nil && *last.ExitCode != 0 && h.relaunch(a, output) {
		return
	}
	_ = h.update(func() {
		if a.Process == process && a.live() {
			a.Screen = h.storeText(output)
			h.exit(a, last.ExitCode, "")
		}
	})
}

// lastLook reads a pane whose agent has exited, after tmux has collected the exit code if there is one to come.
func (h *Hub) lastLook(r record) tmux.Snapshot {
	_, rootRuns := r.Root.Find()
	for pause := 250 * time.Microsecond; ; pause *= 2 {
		// tmux 3.2 has no code to give for a death by signal.
		reaped := errors.Is(syscall.Kill(r.Root.PID, 0), syscall.ESRCH)
		snapshot, err := h.tmux.Look(h.ctx, r.Pane, tmux.Capture{History: keptLines, Joined: true})
		if err != nil || snapshot.PID != r.Root.PID {
			return tmux.Snapshot{}
		}
		if rootRuns || (reaped || snapshot.ExitCode != nil) && snapshot.Dead || pause > time.Second || !sleep(h.ctx, pause) {
			return snapshot
		}
		if pause == 8*time.Millisecond {
			_ = h.tmux.Reap(h.ctx)
		}
	}
}

// lastOutput is a pane's text without the line that tmux adds to a dead one.
func lastOutput(text string) string {
	text = trimScreen(text)
	if at := strings.LastIndexByte(text, '\n') + 1; strings.HasPrefix(text[at:], "Pane is dead") {
		text = trimScreen(text[:at])
	}
	return text
}

// exit ends an occupant. The lock must be held.
func (h *Hub) exit(a *occupant, code *int, cause string) {
	if !a.live() {
		return
	}
	h.observe(a, state.Observation{Source: state.FromProcess, Kind: state.Exited, ExitCode: code, Text: cause})
	a.end()
	a.Status, a.Reports, a.Spawn.env = nil, nil, nil
	delete(h.launches, a.Spawn.Token)
	for _, w := range a.waits {
		w.caller = nil
	}
	h.closeWhenDead(a)
	h.forgetOldest()
}

// closeWhenDead closes a spawned pane that was kept only so that its exit could be read.
func (h *Hub) closeWhenDead(a *occupant) {
	if a.Spawn.Token == "" || a.Spawn.Keep || a.Spawn.Closed || a.Server != h.server.id {
		return
	}
	pane, root := a.Pane, a.Root
	h.spawnTask(func() {
		if !h.awaitExit(h.ctx, root) {
			return
		}
		// An agent that was started in the pane later needs its own last look.
		var last *occupant
		if h.read(func() { last = h.byPane[pane] }); last != nil && last != a {
			h.awaitFor(h.ctx, 3*time.Second, last, func() bool { return !last.live() || last.Root != root })
		}
		if h.tmux.KillPane(h.ctx, pane, root.PID) == nil {
			_ = h.update(func() {
				a.Spawn.Closed = true
				h.touch(a)
			})
		}
	})
}
