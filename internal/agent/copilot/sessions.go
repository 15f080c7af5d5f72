package copilot

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"baton/internal/proc"
)

// session is one that a process has open, as Copilot CLI lists it.
type session struct {
	id string
	// working holds through hooks, autopilot and background work. It was set at refreshed.
	working   bool
	refreshed time.Time
	opened    time.Time
}

func (w *watcher) sessionList() string { return filepath.Join(w.home, "open-sessions-state.json") }

func (w *watcher) sessionDir(id string) string {
	return filepath.Join(w.home, "session-state", filepath.Base(id))
}

func (w *watcher) eventLog(id string) string { return filepath.Join(w.sessionDir(id), "events.jsonl") }

// sessions lists the process's own, in the order in which it opened them. Under a launcher, the lock is its child's.
func (w *watcher) sessions() (own []session) {
	process, _ := w.Process.Find()
	job := proc.Job(process)
	listed, _ := os.ReadFile(w.sessionList()) // it is made with the first session
	for id, entry := range gjson.ParseBytes(listed).Map() {
		for _, p := range job {
			if lock, err := os.Stat(filepath.Join(w.sessionDir(id), "inuse."+strconv.Itoa(p.PID)+".lock")); err == nil {
				own = append(own, session{id: id, working: entry.Get("working").Bool(), refreshed: entry.Get("refreshedAt").Time(), opened: lock.ModTime()})
			}
		}
	}
	slices.SortFunc(own, func(a, b session) int { return a.opened.Compare(b.opened) })
	return own
}
