// Package holder finds out, from the processes alone, which program holds a pane and whom a report speaks for.
package holder

import (
	"path/filepath"
	"slices"

	"baton/internal/agent"
	"baton/internal/agent/known"
	"baton/internal/api"
	"baton/internal/proc"
)

// Agent finds the outermost known agent in the job that holds a pane's terminal.
func Agent(root int) (proc.Process, agent.Adapter, bool) {
	leader, found := proc.Leader(root)
	if !found || leader.Shell() == proc.Interactive {
		return proc.Process{}, nil, false
	}
	for _, p := range proc.Job(leader) {
		if adapter, role := roleOf(p.PID); role == agent.Interactive {
			return p, adapter, true
		}
	}
	return proc.Process{}, nil, false
}

// roleOf knows a process by its command line, or under an odd name by the file that it runs.
func roleOf(pid int) (agent.Adapter, agent.Role) {
	argv := proc.Args(pid)
	adapter, role := known.ByCommand(argv)
	if role == agent.Stranger && len(argv) > 0 {
		argv[0] = proc.Executable(pid)
		return known.ByCommand(argv)
	}
	return adapter, role
}

// KindOf names a program that no adapter knows after its command.
func KindOf(argv []string) api.Kind {
	if len(argv) == 0 {
		return "agent"
	}
	if name := filepath.Base(argv[0]); api.CheckName(name) == nil {
		return api.Kind(name)
	}
	return "agent"
}

// MayBeAgent rules out the programs that act on what is typed as a shell does. The option names no process, so
// it may be left from an earlier one, or be written by the very tmux command that holds the terminal.
func MayBeAgent(p proc.Process) bool {
	return p.Shell() != proc.Interactive && !slices.Contains([]string{
		"tmux", "tmux: client", "screen", "ssh", "mosh-client", "su", "sudo", "docker", "podman", "kubectl",
		"vi", "vim", "vim.basic", "nvim", "emacs", "nano", "hx", "less", "man", "git", "sleep",
	}, p.Name)
}

// Speaker picks the process that `baton report` speaks for: the outermost one that is more than a shell's wrapping.
func Speaker(root int, lineage []int) (proc.Process, bool) {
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

// HookOwner finds the agent that ran a hook, and the very process that did. There is none if that is headless or runs inside another agent.
func HookOwner(root int, kind api.Kind, lineage []int) (owner proc.Process, emitter int, found bool) {
	// Hooks are run through a shell, unless the agent is itself a script.
	first := slices.IndexFunc(lineage, func(pid int) bool {
		argv := proc.Args(pid)
		return argv != nil && (proc.ShellModeOf(argv) != proc.Inline || pid == root)
	})
	top := slices.Index(lineage, root)
	if first < 0 || top < first {
		return owner, 0, false
	}
	owner, _ = proc.Get(lineage[first])
	if _, role := roleOf(owner.PID); role == agent.Headless {
		return owner, 0, false
	}
	for _, pid := range lineage[first+1 : top+1] {
		p, _ := proc.Get(pid)
		switch outer, role := roleOf(pid); {
		case role == agent.Stranger:
		case outer.Traits().Kind == kind && owner.Parent == pid && owner.Group == p.Group:
			owner = p // a launcher that starts the real program
		default:
			return owner, 0, false
		}
	}
	return owner, lineage[first], true
}

// Ancestry says which a process runs under first: this tmux server, or a server that agents share.
func Ancestry(tmuxServer int, lineage []int) (inPane, shared bool) {
	for _, pid := range lineage {
		if pid == tmuxServer {
			return true, false
		}
		if _, role := roleOf(pid); role == agent.Shared {
			return false, true
		}
	}
	return false, false
}
