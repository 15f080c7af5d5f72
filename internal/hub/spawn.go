package hub

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/holder"
	"baton/internal/journal"
	"baton/internal/launch"
	"baton/internal/proc"
	"baton/internal/state"
	"baton/internal/tmux"
	"baton/internal/worktree"
)

// Limits that stop agents from starting each other without end.
const (
	maxSpawnDepth = 8
	maxAgents     = 1000
)

// defaultSession is made for workers when the server has no session.
const defaultSession = "baton"

// spawned is what is kept of a spawn. It is zero for an agent that baton did not start.
type spawned struct {
	Token string `json:"token"`
	// Depth counts the agents that started one another down to this one.
	Depth    int  `json:"depth,omitempty"`
	Keep     bool `json:"keep,omitempty"`
	Launched bool `json:"launched,omitempty"`
	Closed   bool `json:"closed,omitempty"`
	// Wraps is set if the command is no known agent, and looks as if it will start one.
	Wraps bool `json:"wraps,omitempty"`
	// Scripted is set if the program is a shell script, which may give the agent another environment.
	Scripted bool `json:"scripted,omitempty"`
	// env holds secrets, and stays in memory.
	env []string
}

func (h *Hub) spawn(ctx context.Context, caller api.Caller, r api.SpawnRequest) (*api.Agent, error) {
	if len(r.Command) == 0 || r.Token == "" {
		return nil, api.Errorf(api.CodeUsage, "there is no command to start").Hintf("give it after --, as in `baton spawn -- claude`")
	}
	if r.Split && (r.Window != "" || r.Session != "") {
		return nil, api.Errorf(api.CodeUsage, "--split opens a pane beside yours, not in another window or session").Hintf("leave out --split, or --window and --session")
	}
	if err := confineSpawn(caller, r); err != nil {
		return nil, err
	}
	defer h.claimKey(r.Token)()
	parent := h.callerAgent(ctx, caller)
	if caller.Origin.Name != "" {
		parent = &occupant{record: record{Name: caller.Origin.Name, Spawn: spawned{Depth: caller.Origin.Depth}}}
	}
	// A spawn that was cut short by the daemon's death goes on from where it got to.
	a, err := h.reserve(&r, parent)
	if err != nil {
		return nil, err
	}
	if a == nil {
		defer h.read(func() { delete(h.reserved, r.Name) })
	} else if before := h.peek(a); before.Spawn.Launched || !before.live() {
		return h.summaryOf(a), nil
	}
	plan, err := h.planLaunch(ctx, r, a)
	if err != nil {
		return nil, err
	}
	// From here on the caller's leaving must not leave a pane half made.
	if a == nil {
		if a, err = h.openFor(caller, r, plan, parent); err != nil {
			return nil, err
		}
	}
	if err := h.tmux.KeepOnExit(h.ctx, h.peek(a).Pane); err != nil {
		return nil, err
	}
	h.ensureTap(a)
	return h.summaryOf(a), h.offer(a, plan)
}

// reserve holds a name for the new agent, or returns the agent that this very request has made before.
func (h *Hub) reserve(r *api.SpawnRequest, parent *occupant) (made *occupant, err error) {
	h.read(func() {
		live := 0
		for _, a := range h.roster {
			if a.Spawn.Token == r.Token {
				made = a
				return
			}
			if a.live() && !a.Plain {
				live++
			}
		}
		switch {
		case live >= maxAgents:
			err = api.Errorf(api.CodeRefused, "%d agents are running, which is the limit", live).Hintf("end some with `baton kill`")
		case parent != nil && parent.Spawn.Depth >= maxSpawnDepth:
			err = api.Errorf(api.CodeRefused, "%s is at the end of a chain of %d agents that started one another, which is the limit", parent.Name, maxSpawnDepth).
				Hintf("do the work yourself, or hand it to an agent that is already running")
		case r.Name == "":
			r.Name = h.numberedName(cmp.Or(launch.Kind(*r), holder.KindOf(r.Command)))
		default:
			err = h.checkNameFree(r.Name)
		}
		if err == nil {
			h.reserved[r.Name] = true
		}
	})
	return made, err
}

// planLaunch checks the request, and works out what the pane will run.
func (h *Hub) planLaunch(ctx context.Context, r api.SpawnRequest, made *occupant) (launch.Plan, error) {
	program, err := launch.Check(r)
	if err == nil && r.Worktree != "" {
		program.Dir, err = h.worktreeFor(ctx, r, program.Env, made)
	}
	if err != nil {
		return launch.Plan{}, err
	}
	return launch.Wire(program, h.Binary, filepath.Join(h.Homes.State, "wiring")), nil
}

func (h *Hub) worktreeFor(ctx context.Context, r api.SpawnRequest, env []string, made *occupant) (string, error) {
	h.opening.Lock()
	defer h.opening.Unlock()
	dir, err := worktree.Ensure(ctx, r.Cwd, r.Worktree, env)
	h.read(func() {
		if i := slices.IndexFunc(h.roster, func(a *occupant) bool { return a != made && a.live() && !a.Plain && a.Cwd == dir }); err == nil && i >= 0 {
			err = api.Errorf(api.CodeRefused, "%s is at work on the branch %s, in %s", h.roster[i].Name, r.Worktree, dir).Hintf("pick another branch, or end that agent first")
		}
	})
	return dir, err
}

func (h *Hub) openFor(caller api.Caller, r api.SpawnRequest, plan launch.Plan, parent *occupant) (a *occupant, err error) {
	h.opening.Lock()
	pane, err := h.openPane(h.ctx, caller, r, tmux.Launch{Argv: h.launcher(r.Token), Dir: plan.Program.Dir, WindowName: cmp.Or(r.Window, r.Name)})
	h.opening.Unlock()
	if err == nil {
		err = h.attach(h.ctx)
	}
	if err != nil {
		return nil, err
	}
	root, _ := proc.Get(pane.PID)
	root.PID = pane.PID
	err = h.update(func() {
		record := h.newRecord(pane, root, state.Starting)
		record.Name, record.Cwd, record.Notes, record.Pastes = r.Name, plan.Program.Dir, plan.Wiring.Notes, pasteOff
		record.Adapter, record.Kind = plan.Adapter, cmp.Or(plan.Adapter, holder.KindOf(r.Command))
		record.Spawn, record.State.Replies = spawned{Token: r.Token, Keep: r.Keep, Depth: 1}, record.adapter().Traits().Replies
		record.Spawn.Wraps, record.Spawn.Scripted = plan.Wraps, plan.Scripted
		record.State.LaunchPrompt = agent.StartsWithPrompt(record.adapter(), plan.Unwired.Args)
		record.setVersion(plan.Version)
		if record.Shell = proc.ShellModeOf(r.Command); record.atShell() {
			record.State.Phase = state.Unknown
		}
		if parent != nil {
			record.Spawn.Depth += parent.Spawn.Depth
		}
		a = h.enrol(record)
		h.start(a)
		h.emit(a, journal.Event{Event: api.Event{Type: api.EventSpawned}})
	})
	if err != nil && h.ctx.Err() == nil {
		_ = h.tmux.KillPane(h.ctx, pane.ID, pane.PID)
	}
	return a, err
}

func (h *Hub) openPane(ctx context.Context, caller api.Caller, r api.SpawnRequest, l tmux.Launch) (tmux.Pane, error) {
	session, own := r.Session, tmux.PaneID(caller.Pane)
	if r.Split {
		if own == "" {
			return tmux.Pane{}, api.Errorf(api.CodeUsage, "--split needs a pane to split, and you are in none of this tmux server").Hintf("use --window NAME to put workers side by side")
		}
		return h.tmux.Split(ctx, own, false, l)
	}
	if session != "" && strings.ContainsAny(session, ":.#") {
		return tmux.Pane{}, api.Errorf(api.CodeUsage, "%q cannot be a session's name", session).Hintf("leave out the characters : . and #")
	}
	if session == "" && own != "" {
		pane, _ := h.tmux.Pane(ctx, own)
		session = pane.Session
	}
	if r.Window != "" {
		panes, _ := h.tmux.Panes(ctx)
		if shared := tmux.Where(panes, func(p tmux.Pane) bool { return p.WindowName == l.Title() && (session == "" || p.Session == session) }); len(shared) > 0 {
			return h.tmux.Split(ctx, shared[len(shared)-1].ID, true, l)
		}
	}
	pane, err := h.tmux.NewWindow(ctx, session, l)
	if errors.Is(err, tmux.ErrNoPane) {
		pane, err = h.tmux.NewSession(ctx, cmp.Or(session, defaultSession), l)
	}
	if !errors.Is(err, tmux.ErrNoServer) {
		return pane, err
	}
	// The server whose last pane has just closed may not have been seen to exit yet.
	_ = h.update(func() {
		h.forgetServer(h.server.id)
		h.server = server{}
	})
	program, env, err := launch.Tmux(ctx, r)
	if err != nil {
		return tmux.Pane{}, err
	}
	return h.tmux.Start(ctx, program, env, cmp.Or(session, defaultSession), l)
}
