package codex

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"baton/internal/agent"
	"baton/internal/state"
)

// thread is a conversation that some Codex has loaded.
type thread struct {
	agent.Transcript
	// last is its latest turn.
	last agent.Turn
	// foreign is set if no pane can have it.
	foreign bool
}

// follow reports whether the rollout had news, which it also passes to tell.
func (t *thread) follow(tell func([]state.Observation)) (news bool) {
	t.Follow(func(steps []state.Observation) {
		prompt, _ := t.last.Prompt()
		if _, over := t.last.End(); steps[0].Keyed && (over || steps[0].Key != prompt.Key) {
			t.last = nil
		}
		t.last, news = append(t.last, steps...), true
		tell(steps)
	})
	return news
}

func homeDir(env []string) string {
	return cmp.Or(agent.Getenv(env, "CODEX_HOME"), filepath.Join(agent.Getenv(env, "HOME"), ".codex"))
}

// locksDir has a file for each thread that is loaded, by a pane's own Codex or by the shared daemon.
func locksDir(home string) string { return filepath.Join(home, "thread-writer-locks") }

func lockedThreads(home string) (ids []string) {
	entries, _ := os.ReadDir(locksDir(home)) // it is made with the first thread
	for _, entry := range entries {
		if id, found := strings.CutSuffix(entry.Name(), ".lock"); found && len(daysOf(home, id)) > 0 {
			ids = append(ids, id)
		}
	}
	return ids
}

// daysOf lists the folders that a thread's rollout can be in. They go by the local day on which it began,
// and its id, a UUID of version 7, starts with that time.
func daysOf(home, id string) (dirs []string) {
	const digits, widestZone = 12, 14 * time.Hour
	hex := strings.ReplaceAll(id, "-", "")
	millis, err := strconv.ParseInt(hex[:min(len(hex), digits)], 16, 64)
	if err != nil {
		return nil
	}
	for _, zone := range []time.Duration{-widestZone, 0, widestZone} {
		dirs = append(dirs, filepath.Join(home, "sessions", time.UnixMilli(millis).UTC().Add(zone).Format("2006/01/02")))
	}
	return slices.Compact(dirs)
}

// findRollout gives "" for a thread that has had no prompt.
func findRollout(home, id string) string {
	for _, dir := range daysOf(home, id) {
		entries, _ := os.ReadDir(dir) // not every day has a folder
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), id+".jsonl") {
				return filepath.Join(dir, entry.Name())
			}
		}
	}
	return ""
}

// promptLog reads history.jsonl, which names the thread of each prompt that is typed. It stands in for the locks, which older versions lack.
type promptLog struct {
	// since is when the pane's Codex started.
	since time.Time
}

func promptLogPath(home string) string { return filepath.Join(home, "history.jsonl") }

func (l promptLog) Begins(line []byte) bool {
	typed := gjson.GetBytes(line, "ts")
	return typed.Exists() && typed.Int() < l.since.Unix()
}

func (l promptLog) Read(line []byte) []state.Observation {
	id := gjson.GetBytes(line, "session_id").Str
	if id == "" || l.Begins(line) {
		return nil
	}
	return []state.Observation{{Kind: state.Identified, Session: id}}
}
