package claude

import (
	"time"

	"baton/internal/agent"
	"baton/internal/proc"
)

// Claude Code opens a permission dialog and runs the user's hooks side by side, and a hook can answer it.
const (
	// hookActsWithin is how soon a dialog closes after a hook has answered it. Measured at 20 ms.
	hookActsWithin = 150 * time.Millisecond
	// longestLag is the same for a program that is never idle.
	longestLag = 2 * time.Second
	// longestHook is how long a hook may keep a dialog from counting. A slower one is likely waiting for a person itself.
	longestHook = 30 * time.Second
	// hookLead is how long before the status that it belongs to a hook may start.
	hookLead = time.Second
	// hookCheck is how often a running hook is looked for.
	hookCheck = 20 * time.Millisecond
)

// runsHook reports whether a hook that started around this time or later still runs. Hooks are
// children in a session of their own, and unlike a tool's command they are told the project's folder.
func runsHook(pid int, since time.Time) bool {
	for _, child := range proc.Tree(pid) {
		ownSession := child.Parent == pid && child.Group == child.PID
		if ownSession && child.Age() <= time.Since(since)+hookLead && agent.Getenv(proc.Environ(child.PID), "CLAUDE_PROJECT_DIR") != "" {
			return true
		}
	}
	return false
}

// hookWait decides when no hook is going to answer a dialog.
type hookWait struct {
	// hookAt is when a hook was last seen to run, and workAt when the program itself was.
	hookAt, workAt time.Time
}

// over reports whether the dialog of this status is left to a person.
func (w *hookWait) over(status statusFile) bool {
	opened := status.since()
	if time.Since(opened) > longestHook {
		return true
	}
	if runsHook(status.PID, opened) {
		w.hookAt = time.Now()
	}
	// On a busy machine the program may not have got round to a hook's answer yet.
	if p, _ := proc.Get(status.PID); p.Runnable {
		w.workAt = time.Now()
	}
	sinceHook := min(time.Since(opened), time.Since(w.hookAt))
	return min(sinceHook, time.Since(w.workAt)) >= hookActsWithin || sinceHook >= longestLag
}
