package hub

import (
	"hash/crc32"
	"slices"
	"time"

	"baton/internal/api"
	"baton/internal/holder"
	"baton/internal/proc"
	"baton/internal/progstatus"
	"baton/internal/said"
	"baton/internal/state"
	"baton/internal/tmux"
)

// absorb applies the signals in one chunk of a pane's output, and returns who printed it.
func (h *Hub) absorb(pane tmux.PaneID, signals []progstatus.Signal, chunk []byte) (a *occupant) {
	var r record
	h.read(func() {
		if a = h.byPane[pane]; a != nil {
			r = a.record
		}
	})
	if a == nil || len(signals) == 0 {
		return a
	}
	if len(signals) == 1 && signals[0].Kind == progstatus.Drew {
		a.undrawn.Store(false)
		return a
	}
	// Every known agent turns bracketed paste on as it starts, which gives one away that a wrapper has started.
	pasteOnSignal := func(s progstatus.Signal) bool { return s.Kind == progstatus.PasteOn }
	if r.Spawn.Token != "" && r.live() && (r.Adapter == "" || r.Spawn.Scripted && !r.Bound) && slices.ContainsFunc(signals, pasteOnSignal) && h.identify(r) {
		r = h.peek(a)
	}
	believed := r.Bound && len(r.Status) > 0
	if slices.ContainsFunc(signals, func(s progstatus.Signal) bool {
		return s.Kind == progstatus.Reported && s.Report.State != progstatus.Clear
	}) {
		a, believed = h.printer(a, r)
	}
	_ = h.update(func() {
		for _, signal := range signals {
			switch signal.Kind {
			case progstatus.Drew:
				a.undrawn.Store(false)
			case progstatus.PasteOn:
				h.setPastes(a, pasteOn)
			case progstatus.PasteOff:
				h.setPastes(a, pasteOff)
			case progstatus.Titled:
				a.passTitle(signal.Title)
			case progstatus.Reported:
				// An agent whose adapter has a better source may print a status that is not this pane's alone.
				if believed && a.adapter().Traits().PrintsStatus && h.takeStatus(a, signal.Report) {
					a.Tap.Length, a.Tap.Sum = len(chunk), crc32.ChecksumIEEE(chunk)
				}
			}
		}
	})
	return a
}

func (h *Hub) setPastes(a *occupant, mode pasteMode) {
	if a.Pastes != mode && a.live() {
		a.Pastes = mode
		h.touch(a)
	}
}

// printer finds out who printed a report. What a shell prints, or a command that it runs for a moment, is only text.
func (h *Hub) printer(a *occupant, r record) (*occupant, bool) {
	if r.live() && r.Bound && !r.atShell() {
		_, alive := r.Process.Find()
		return a, !alive || r.away() == ""
	}
	leader, found := proc.Leader(r.Root.PID)
	if !found {
		return a, r.live() && !r.Plain && !r.atShell() // its last words
	}
	if leader.Shell() == proc.Interactive {
		return a, false
	}
	if root, _ := r.Root.Find(); leader.ID != root.ID {
		const probation = 30 * time.Millisecond
		sleep(h.ctx, probation)
		if still, _ := proc.Leader(r.Root.PID); still.ID != leader.ID {
			return a, false
		}
	}
	pane := tmux.Pane{ID: r.Pane, PID: r.Root.PID, Window: r.Window}
	if now, err := h.tmux.Pane(h.ctx, r.Pane); err == nil {
		pane = now
	}
	kind := api.Kind("")
	if process, adapter, known := holder.Agent(pane.PID); known {
		leader, kind = process, adapter.Traits().Kind
	}
	if bound := h.bind(pane, leader, kind); bound != nil {
		return bound, true
	}
	return a, r.live() && !r.Plain
}

// takeStatus applies one OSC 7501 report, and says whether it changed anything.
func (h *Hub) takeStatus(a *occupant, report progstatus.Report) bool {
	before := said.InRecords(a.Status)
	a.Status = slices.Clone(a.Status).With(report)
	now := said.InRecords(a.Status)
	if app := api.Kind(a.Status.App()); a.Adapter == "" && app != "" {
		a.Kind = app
	}
	// Progress and repeats are frequent, and tell nothing new unless a prompt awaits its turn.
	same := now.Level == before.Level && now.Text == before.Text && slices.Equal(now.Tasks, before.Tasks)
	if same && now.Level == a.State.Level && (report.ID != "" || !a.State.Expecting) {
		return false
	}
	if report.ID != "" && now.Level == before.Level && now.Level != state.LevelBlocked {
		// A child's news must not be taken for the root's word on a new turn.
		now.Kind = state.Counted
	}
	h.observe(a, now)
	a.undrawn.Store(now.Level != state.LevelWorking)
	return true
}
