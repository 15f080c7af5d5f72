// Package launch works out what a new pane is to run: the program, its environment and its wiring.
package launch

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"baton/internal/agent"
	"baton/internal/agent/known"
	"baton/internal/api"
	"baton/internal/tmux"
)

// Plan is what a pane is to run.
type Plan struct {
	Program api.Program
	Adapter api.Kind
	Version agent.Version
	Wiring  agent.Wiring
	// Unwired is the command as the user gave it, for a version of the agent that rejects the wiring.
	Unwired api.Program
	// Scripted is set if the program is a shell script, and Wraps if it is no known agent and looks as if it will start one.
	Scripted, Wraps bool
}

// Check finds the program that a request names, in the folder and environment that it gives.
func Check(r api.SpawnRequest) (api.Program, error) {
	if info, err := os.Stat(r.Cwd); err != nil || !info.IsDir() || !filepath.IsAbs(r.Cwd) {
		return api.Program{}, api.Errorf(api.CodeNotFound, "there is no folder %s", r.Cwd).Hintf("create it, or give --cwd one that exists")
	}
	env := withoutMarkers(r.Env)
	path, err := findProgram(r.Command[0], r.Cwd, agent.Getenv(env, "PATH"))
	return api.Program{Path: path, Args: r.Command, Env: env, Dir: r.Cwd}, err
}

// Kind is the kind of the known agent that a command starts, if it does.
func Kind(r api.SpawnRequest) api.Kind {
	program := withoutEnv(api.Program{Args: r.Command, Env: r.Env, Dir: r.Cwd})
	adapter, _ := known.ByCommand(program.Args)
	return adapter.Traits().Kind
}

// Wire makes a known agent report to the baton at this path. Files that it needs for that go under assets.
func Wire(program api.Program, baton, assets string) Plan {
	program = withoutEnv(program)
	script, scripted := shellScript(program)
	adapter, role := known.ByCommand(program.Args)
	if role != agent.Interactive {
		wraps := role == agent.Stranger && (namesAgent(strings.Join(program.Args, " ")) || scripted && namesAgent(script))
		return Plan{Program: program, Wraps: wraps}
	}
	var version agent.Version
	if adapter.Traits().Versions.Oldest != "" {
		version = agent.VersionOf(agent.ProgramOf(program.Path, program.Args, program.Dir), program.Env)
	}
	if adapter.Traits().Versions.Refuses(version) {
		return Plan{Program: program, Adapter: adapter.Traits().Kind, Version: version, Unwired: program}
	}
	wiring, err := adapter.Wire(agent.Launch{Argv: program.Args, Env: program.Env, Version: version, Dir: program.Dir, Baton: baton, Assets: assets})
	if err != nil {
		wiring = agent.Wiring{Argv: program.Args, Notes: []string{"it runs without baton's hooks: " + err.Error()}}
	}
	plan := Plan{Program: program, Adapter: adapter.Traits().Kind, Version: version, Wiring: wiring, Unwired: program, Scripted: scripted}
	plan.Program.Args, plan.Program.Env = wiring.Argv, slices.Concat(program.Env, wiring.Env)
	return plan
}

// Complaint finds the line of an agent's last output in which it rejects the wiring.
func (p Plan) Complaint(output string) (string, bool) {
	for line := range strings.Lines(output) {
		if slices.ContainsFunc(p.Wiring.Words, func(word string) bool { return strings.Contains(line, word) }) {
			return line, true
		}
	}
	return "", false
}

// Tmux finds the tmux to start a server with, and that server's environment.
func Tmux(ctx context.Context, r api.SpawnRequest) (program string, env []string, err error) {
	if program, err = findProgram("tmux", r.Cwd, agent.Getenv(r.Env, "PATH")); err != nil {
		return "", nil, tmux.ErrNotInstalled
	}
	_, err = tmux.Version(ctx, program)
	return program, slices.DeleteFunc(withoutMarkers(r.Env), func(entry string) bool {
		return strings.HasPrefix(entry, "TMUX=") || strings.HasPrefix(entry, "TMUX_PANE=")
	}), err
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
