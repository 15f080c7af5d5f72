package hub

import (
	"context"
	"slices"
	"time"

	"baton/internal/agent"
	"baton/internal/agent/known"
	"baton/internal/api"
	"baton/internal/proc"
	"baton/internal/state"
	"baton/internal/tmux"
)

// report takes a report or hook from the socket. Any that were spooled came before it.
func (h *Hub) report(ctx context.Context, r *api.Report) error {
	h.unspool(ctx)
	if time.Since(r.Time) > api.ReportPatience {
		// Its sender has given up and spooled it, and the spool keeps the order.
		return api.Errorf(api.CodeJournal, "the report came too late")
	}
	return h.takeReport(ctx, r)
}

func (h *Hub) unspool(ctx context.Context) {
	h.reporting.Lock()
	defer h.reporting.Unlock()
	h.Site.Unspool(func(r *api.Report) bool {
		if err := h.takeReport(ctx, r); err != nil && ctx.Err() == nil {
			h.Log.Warn("a spooled report was not taken", "pane", r.Pane, "error", err)
		}
		return ctx.Err() == nil
	})
}

func (h *Hub) watchSpool() {
	changed, err := h.files.Dir(h.ctx, h.Site.Spool())
	if err != nil {
		h.Log.Error("cannot watch the spool", "error", err)
		return
	}
	for {
		select {
		case <-changed:
			h.unspool(h.ctx)
		case <-h.ctx.Done():
			return
		}
	}
}

func (h *Hub) takeReport(ctx context.Context, r *api.Report) error {
	if r.Notice != "" {
		return h.takeNotice(ctx, r)
	}
	observations, err := observationsOf(r)
	if err != nil || len(observations) == 0 {
		return err
	}
	a, err := h.reporter(ctx, r)
	if a == nil {
		return err
	}
	if before := h.peek(a); len(before.Status) > 0 && r.Hook == "" {
		// The program also prints its status, and what it printed first must count first.
		h.catchUpTap(ctx, a)
	}
	return h.update(func() {
		const remembered = 4
		if slices.Contains(a.Reports, r.ID) {
			return
		}
		a.Reports = append(slices.Clone(a.Reports[max(0, len(a.Reports)-remembered+1):]), r.ID)
		for _, o := range observations {
			h.observe(a, o)
		}
		a.undrawn.Store(a.State.Free())
	})
}

func observationsOf(r *api.Report) ([]state.Observation, error) {
	if r.Hook != "" {
		adapter, found := known.ByKind(r.Hook)
		if !found {
			return nil, api.Errorf(api.CodeUsage, "baton has no adapter for %q", r.Hook).Hintf("use `baton report`, which works for any program")
		}
		observations, err := adapter.Hook(r.Event, r.Payload)
		for i := range observations {
			observations[i].Source = state.FromHook
		}
		return observations, err
	}
	o := state.Observation{Source: state.FromReport, Kind: state.Leveled, Level: state.Level(r.State), Reply: r.Reply, Text: r.Detail}
	if r.State == api.Blocked {
		o.Dialog = &api.Dialog{Kind: r.Kind, Detail: r.Detail, Options: r.Options}
		if r.Kind == "" {
			o.Dialog.Kind = api.Wall
		}
		if r.Detail == "" && r.Reply != nil {
			o.Dialog.Detail = *r.Reply
		}
	}
	_, err := api.ParseReport(string(r.State))
	return []state.Observation{o}, err
}

// reporter finds the agent that a report speaks for. It is nil for an agent that runs inside another.
func (h *Hub) reporter(ctx context.Context, r *api.Report) (*occupant, error) {
	if len(r.Lineage) == 0 {
		return nil, api.Errorf(api.CodeUsage, "the report does not say who made it")
	}
	var a *occupant
	var current record
	h.read(func() {
		if a = h.byPane[tmux.PaneID(r.Pane)]; a != nil {
			current = a.record
		}
	})
	bound := a != nil && current.live() && current.Bound && !current.atShell()
	if bound && (r.Lineage[0] == current.Emitter || r.Hook == "" && r.Lineage[0] == current.Process.PID) {
		return a, nil
	}
	lineage := r.Lineage
	if len(lineage) == 1 {
		for _, ancestor := range proc.Lineage(lineage[0]) {
			lineage = append(lineage, ancestor.PID)
		}
		lineage = slices.Compact(lineage)
	}
	if _, shared := h.ancestry(lineage); shared {
		// Its pane is that of whoever started the server. The agent's transcript tells the same, and whose it is.
		return nil, nil
	}
	if bound && r.Hook == "" && slices.Contains(lineage, current.Process.PID) {
		return a, nil
	}
	pane, err := h.tmux.Pane(ctx, tmux.PaneID(r.Pane))
	if err != nil {
		return nil, err
	}
	// A spooled report can outlive the process that made it.
	if _, alive := current.Process.Find(); a != nil && !alive && slices.Contains(lineage, current.Process.PID) {
		return a, nil
	}
	if r.Hook != "" {
		return h.hookOwner(pane, r.Hook, lineage), nil
	}
	if bound && !slices.Contains(lineage, pane.PID) {
		return a, nil // made on its behalf from outside the pane
	}
	if speaker, found := speakerOf(pane.PID, lineage); found {
		return h.bind(pane, speaker, ""), nil
	}
	return nil, nil
}

// speakerOf picks the process that `baton report` speaks for: the outermost one that is more than a shell's wrapping.
func speakerOf(root int, lineage []int) (proc.Process, bool) {
	top := slices.Index(lineage, root)
	if top < 0 {
		return proc.Leader(root)
	}
	var speaker proc.Process
	for _, pid := range slices.Backward(lineage[:top+1]) {
		p, alive := proc.Get(pid)
		if !alive {
			continue
		}
		switch shell := p.Shell(); {
		case shell == proc.Interactive:
			speaker = p
		case shell == proc.Inline:
			if speaker.PID == 0 || speaker.Shell() == proc.Interactive {
				speaker = p
			}
		case p.Group == p.Foreground || p.Foreground <= 0:
			return p, true
		}
	}
	return speaker, speaker.PID != 0
}

// hookOwner binds the pane to the agent that ran a hook, unless that is headless or runs inside another agent.
func (h *Hub) hookOwner(pane tmux.Pane, kind api.Kind, lineage []int) *occupant {
	// Hooks are run through a shell, unless the agent is itself a script.
	first := slices.IndexFunc(lineage, func(pid int) bool {
		argv := proc.Args(pid)
		return argv != nil && (proc.ShellModeOf(argv) != proc.Inline || pid == pane.PID)
	})
	if first < 0 {
		return nil
	}
	owner, _ := proc.Get(lineage[first])
	if _, role := roleOf(owner.PID); role == agent.Headless {
		return nil
	}
	top := slices.Index(lineage, pane.PID)
	if top < first {
		return nil
	}
	for _, pid := range lineage[first+1 : top+1] {
		p, _ := proc.Get(pid)
		switch outer, role := roleOf(pid); {
		case role == agent.Stranger:
		case outer.Traits().Kind == kind && owner.Parent == pid && owner.Group == p.Group:
			owner = p // a launcher that starts the real program
		default:
			return nil
		}
	}
	a := h.bind(pane, owner, kind)
	if a != nil {
		h.read(func() { a.Emitter = lineage[first] })
	}
	return a
}
