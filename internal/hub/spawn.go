package hub

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"baton/internal/agent"
	"baton/internal/agent/known"
	"baton/internal/api"
	"baton/internal/journal"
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
			adapter, _ := known.ByCommand(r.Command)
			r.Name = h.numberedName(cmp.Or(adapter.Traits().Kind, kindOf(r.Command)))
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
func (h *Hub) planLaunch(ctx context.Context, r api.SpawnRequest, made *occupant) (*launch, error) {
	if info, err := os.Stat(r.Cwd); err != nil || !info.IsDir() || !filepath.IsAbs(r.Cwd) {
		return nil, api.Errorf(api.CodeNotFound, "there is no folder %s", r.Cwd).Hintf("create it, or give --cwd one that exists")
	}
	env := withoutMarkers(r.Env)
	path, err := findProgram(r.Command[0], r.Cwd, agent.Getenv(env, "PATH"))
	if err != nil {
		return nil, err
	}
	dir := r.Cwd
	if r.Worktree != "" {
		if dir, err = h.worktreeFor(ctx, r, env, made); err != nil {
			return nil, err
		}
	}
	plan := &launch{program: api.Program{Path: path, Args: r.Command, Env: env, Dir: dir}}
	adapter, role := known.ByCommand(r.Command)
	if role != agent.Interactive {
		return plan, nil
	}
	plan.adapter, plan.unwired = adapter.Traits().Kind, plan.program
	plan.wiring, err = adapter.Wire(agent.Launch{Argv: r.Command, Env: env, Dir: dir, Baton: h.Binary, Assets: filepath.Join(h.Homes.State, "wiring")})
	if err != nil {
		plan.wiring = agent.Wiring{Argv: r.Command, Notes: []string{"it runs without baton's hooks: " + err.Error()}}
	}
	plan.program.Args, plan.program.Env = plan.wiring.Argv, slices.Concat(env, plan.wiring.Env)
	return plan, nil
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

// withoutMarkers drops what would make the new agent think that it runs inside the caller.
func withoutMarkers(env []string) []string {
	markers := []string{agent.WiredVariable}
	for _, adapter := range known.Adapters() {
		markers = append(markers, adapter.Traits().Markers...)
	}
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		return slices.ContainsFunc(markers, func(marker string) bool {
			prefix, anyEnding := strings.CutSuffix(marker, "*")
			return strings.HasPrefix(entry, marker+"=") || anyEnding && strings.HasPrefix(entry, prefix)
		})
	})
}

// findProgram looks a command up as the caller's shell would.
func findProgram(name, cwd, searchPath string) (string, error) {
	dirs := filepath.SplitList(searchPath)
	if strings.Contains(name, "/") {
		dirs = []string{""}
	}
	failure := api.Errorf(api.CodeNotFound, "the command %s was not found (exit code 127)", name).Hintf("install it, or give its full path; an alias or shell function cannot be started")
	for _, dir := range dirs {
		path := filepath.Join(dir, name)
		if !filepath.IsAbs(path) {
			path = filepath.Join(cwd, path)
		}
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			if info.Mode()&0o111 != 0 {
				return path, nil
			}
			failure = api.Errorf(api.CodeNotFound, "%s is not executable (exit code 126)", path).Hintf("run `chmod +x` on it, or start it through its interpreter")
		}
	}
	return "", failure
}

func (h *Hub) openFor(caller api.Caller, r api.SpawnRequest, plan *launch, parent *occupant) (a *occupant, err error) {
	h.opening.Lock()
	pane, err := h.openPane(h.ctx, caller, r, tmux.Launch{Argv: h.launcher(r.Token), Dir: plan.program.Dir, WindowName: cmp.Or(r.Window, r.Name)}, plan.program.Env)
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
		record.Name, record.Cwd, record.Notes, record.Pastes = r.Name, plan.program.Dir, plan.wiring.Notes, pasteOff
		record.Adapter, record.Kind = plan.adapter, cmp.Or(plan.adapter, kindOf(r.Command))
		record.Spawn, record.State.Replies = spawned{Token: r.Token, Keep: r.Keep, Depth: 1}, record.adapter().Traits().Replies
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

func (h *Hub) openPane(ctx context.Context, caller api.Caller, r api.SpawnRequest, l tmux.Launch, env []string) (tmux.Pane, error) {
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
		if shared := panesWhere(panes, func(p tmux.Pane) bool { return p.WindowName == l.Title() && (session == "" || p.Session == session) }); len(shared) > 0 {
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
	program, err := findProgram("tmux", l.Dir, agent.Getenv(env, "PATH"))
	if err != nil {
		return tmux.Pane{}, tmux.ErrNotInstalled
	}
	if _, err := tmux.Version(ctx, program); err != nil {
		return tmux.Pane{}, err
	}
	env = slices.DeleteFunc(withoutMarkers(r.Env), func(entry string) bool {
		return strings.HasPrefix(entry, "TMUX=") || strings.HasPrefix(entry, "TMUX_PANE=")
	})
	return h.tmux.Start(ctx, program, env, cmp.Or(session, defaultSession), l)
}
