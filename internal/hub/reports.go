package hub

import (
	"context"
	"slices"
	"time"

	"baton/internal/api"
	"baton/internal/holder"
	"baton/internal/proc"
	"baton/internal/said"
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
	observations, err := said.InReport(r)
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
		lineage = slices.Compact(slices.Concat(lineage, proc.PIDs(proc.Lineage(lineage[0]))))
	}
	if _, shared := holder.Ancestry(h.serverID().PID, lineage); shared {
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
		return h.bindHookOwner(pane, r.Hook, lineage), nil
	}
	if bound && !slices.Contains(lineage, pane.PID) {
		return a, nil // made on its behalf from outside the pane
	}
	if speaker, found := holder.Speaker(pane.PID, lineage); found {
		return h.bind(pane, speaker, ""), nil
	}
	return nil, nil
}

func (h *Hub) bindHookOwner(pane tmux.Pane, kind api.Kind, lineage []int) *occupant {
	owner, emitter, found := holder.HookOwner(pane.PID, kind, lineage)
	if !found {
		return nil
	}
	a := h.bind(pane, owner, kind)
	if a != nil {
		h.read(func() { a.Emitter = emitter })
	}
	return a
}
