// Package proc identifies processes, finds who holds a terminal, and waits for exits.
package proc

import (
	"path/filepath"
	"slices"
	"strings"
)

// ID names one process for good: a pid can be reused, a pid and start time cannot.
type ID struct {
	PID   int    `json:"pid"`
	Start uint64 `json:"start"`
}

// Process is what the kernel says of a process at one instant.
type Process struct {
	ID
	Parent int
	Group  int
	// Foreground is the process group that holds this process's terminal.
	Foreground int
	Stopped    bool
	// Runnable means that its main thread has work to do, as far as the system tells.
	Runnable bool
	Name     string
}

// Find returns the process if it still runs.
func (id ID) Find() (Process, bool) {
	p, found := Get(id.PID)
	return p, found && p.ID == id
}

// Lineage lists a process and its ancestors, innermost first.
func Lineage(pid int) []ID {
	var line []ID
	for pid > 1 && len(line) < 64 {
		p, found := Get(pid)
		if !found {
			break
		}
		line, pid = append(line, p.ID), p.Parent
	}
	return line
}

// PIDs drops the start times.
func PIDs(ids []ID) []int {
	pids := make([]int, len(ids))
	for i, id := range ids {
		pids[i] = id.PID
	}
	return pids
}

// Tree lists a process and its descendants, outermost first.
func Tree(pid int) []Process {
	root, found := Get(pid)
	if !found {
		return nil
	}
	return descend(root, func(Process) bool { return true })
}

// Job lists a job's leader and its descendants in the same process group, outermost first.
func Job(leader Process) []Process {
	return descend(leader, func(p Process) bool { return p.Group == leader.Group })
}

func descend(root Process, include func(Process) bool) []Process {
	tree := []Process{root}
	for i := 0; i < len(tree); i++ {
		for _, child := range children(tree[i].PID) {
			if p, found := Get(child); found && include(p) {
				tree = append(tree, p)
			}
		}
	}
	return tree
}

// Leader returns the leader of the job that holds pid's terminal.
func Leader(pid int) (Process, bool) {
	p, found := Get(pid)
	if !found || p.Foreground == pid {
		return p, found
	}
	if leader, found := Get(p.Foreground); found {
		return leader, true
	}
	// The first command of a pipeline can end before the rest.
	tree := Tree(pid)
	if i := slices.IndexFunc(tree, func(q Process) bool { return q.Group == p.Foreground }); i >= 0 {
		return tree[i], true
	}
	return Process{}, false
}

// ShellMode says whether a process is a shell, and where it takes its commands from.
type ShellMode int

// The ways a process can be a shell.
const (
	NoShell ShellMode = iota
	// Interactive runs whatever is typed at it.
	Interactive
	// Inline runs a -c string.
	Inline
	Script
)

// Shell classifies a process by its command line.
func (p Process) Shell() ShellMode { return ShellModeOf(Args(p.PID)) }

// ShellModeOf classifies a command line.
func ShellModeOf(argv []string) ShellMode {
	if len(argv) > 1 && filepath.Base(argv[0]) == "busybox" {
		argv = argv[1:]
	}
	if len(argv) == 0 {
		return NoShell
	}
	switch strings.TrimPrefix(filepath.Base(argv[0]), "-") {
	case "sh", "bash", "rbash", "dash", "ash", "zsh", "ksh", "mksh", "oksh", "yash", "fish", "csh", "tcsh", "nu", "elvish", "pwsh":
	default:
		return NoShell
	}
	for i := 1; i < len(argv); i++ {
		arg := argv[i]
		switch {
		case slices.Contains([]string{"-o", "+o", "-O", "+O", "-C", "--rcfile", "--init-file", "--init-command"}, arg):
			i++
		case arg == "--command":
			return Inline
		case strings.HasPrefix(arg, "--"), arg == "-", strings.HasPrefix(arg, "+"):
		case !strings.HasPrefix(arg, "-"):
			return Script
		case strings.Contains(arg, "c"):
			return Inline
		case strings.Contains(arg, "s"):
			return Interactive
		case strings.HasSuffix(arg, "o"):
			i++
		}
	}
	return Interactive
}
