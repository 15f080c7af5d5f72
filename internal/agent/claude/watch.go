package claude

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"baton/internal/agent"
	"baton/internal/state"
)

const (
	// flushedWithin is how far the transcript can trail the status file. Measured at 220 ms.
	flushedWithin = time.Second
	// statusWithin is how far the status file can trail a turn's end. Measured at 35 ms.
	statusWithin = 200 * time.Millisecond
)

// watcher follows the status file, and the transcript that it names.
type watcher struct {
	agent.Subject
	ctx context.Context
	*holder
	// told is the status as last observed, and busyAt when the agent last began to work.
	told   statusFile
	busyAt time.Time
	hooks  hookWait
	// held is set while a dialog is kept back for the user's hooks.
	held bool

	transcript agent.Transcript
	dialect    dialect
	// grown signals writes to the transcript.
	grown    <-chan struct{}
	unfollow context.CancelFunc
}

// Watch follows the status file and the transcript.
func (Adapter) Watch(ctx context.Context, subject agent.Subject) error {
	w := &watcher{Subject: subject, ctx: ctx, holder: newHolder(subject), unfollow: func() {}}
	known := subject.Known()
	w.Tell(known.Bookmark, state.Observation{Source: state.FromTranscript, Kind: state.Recalled})
	if err := w.reload(ctx); err != nil {
		return err
	}
	if known.Bookmark.Path != "" {
		if err := w.open(known.Bookmark); err != nil {
			return err
		}
		w.transcript.Resume()
	}
	quiet := time.NewTimer(flushedWithin)
	defer quiet.Stop()
	for settled := false; ctx.Err() == nil; {
		if err := w.catchUp(settled); err != nil {
			return err
		}
		w.CaughtUp()
		if !settled || w.settle() {
			quiet.Reset(flushedWithin)
		}
		settled = w.sleep(quiet.C)
	}
	return nil
}

// sleep lasts until there is something to read, and reports whether the files have been quiet instead.
func (w *watcher) sleep(quiet <-chan time.Time) bool {
	var check <-chan time.Time
	if w.held {
		check = time.After(hookCheck)
	}
	select {
	case <-w.changed:
	case <-w.grown:
	case <-check:
	case <-w.ctx.Done():
	case <-quiet:
		return true
	}
	return false
}

func (w *watcher) catchUp(settled bool) error {
	if err := w.reload(w.ctx); err != nil {
		return err
	}
	w.tellPlace()
	// Work begins before its records, and a rest or a dialog comes after them.
	if w.status.Status == busy && w.transcript.Path != "" {
		w.tellStatus()
	} else if w.status.rests() && w.told.rests() && !w.told.same(w.status) {
		w.busyAt = w.status.since() // it has worked between two readings
	}
	w.transcript.Follow(func(steps []state.Observation) {
		if known := w.Known().State; steps[0].Kind == state.Finished && known.Offer == nil && !slices.Contains(known.EndedKeys, steps[0].Key) {
			w.awaitRest(steps[0])
			steps[0] = w.withTasks(steps[0], known.Tasks)
		}
		w.Tell(w.transcript.Bookmark, steps...)
	})
	if w.switched(settled) {
		if err := w.attach(agent.Bookmark{Session: w.status.Session, Path: w.locate()}); err != nil {
			return err
		}
	}
	w.tellStatus()
	return nil
}

// switched reports whether it is time to look for another transcript.
func (w *watcher) switched(settled bool) bool {
	if w.status.Session == "" || w.status.Status == "" {
		return false
	}
	if _, err := os.Stat(w.transcript.Path); err != nil {
		return true
	}
	// A /clear that waited for a turn is in the status before that turn's end is in its transcript.
	known := w.Known().State
	flushing := !w.dialect.turn.at.IsZero() && known.Running() && known.Key == w.dialect.key
	return w.status.Session != w.transcript.Session && (!flushing || settled)
}

func (w *watcher) tellPlace() {
	o := state.Observation{Source: state.FromStatusFile, Kind: state.Returned}
	if w.elsewhere() {
		o.Kind = state.Left
	}
	if w.elsewhere() != w.Known().State.Elsewhere {
		w.Observe(o)
	}
}

func (w *watcher) tellStatus() {
	status := w.status
	w.held = status.asks() && !w.told.same(status) && !w.hooks.over(status)
	if w.held {
		status.Status, status.WaitingFor = busy, ""
	}
	o, valid := status.observation()
	if !valid || w.told.same(status) {
		return
	}
	if status.asks() && w.told.Status != busy {
		// A dialog is part of a turn, though the work before it went unseen.
		w.Observe(state.Observation{Source: o.Source, Kind: o.Kind, Level: state.LevelWorking})
	}
	w.told = status
	if status.Status == busy {
		w.busyAt = status.since()
	}
	w.Observe(o)
}

// ranTurn reports whether a command made the agent busy. One that is typed during a turn does not, nor does a picker.
func (w *watcher) ranTurn(typed, ended time.Time) bool {
	known := w.Known().State
	if known.Running() {
		return known.Provisional && known.Key == w.dialect.key
	}
	return !w.busyAt.Before(typed) && !w.busyAt.After(ended)
}

// locate finds the session's transcript, or else where it will be once there is a prompt.
func (w *watcher) locate() string {
	projects, name := filepath.Join(configDir(w.Env), "projects"), filepath.Base(w.status.Session)+".jsonl"
	if found, _ := fs.Glob(os.DirFS(projects), "*/"+name); len(found) > 0 {
		return filepath.Join(projects, found[0])
	}
	return filepath.Join(projects, strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, w.status.Cwd), name)
}

func (w *watcher) open(at agent.Bookmark) (err error) {
	w.unfollow()
	ctx, cancel := context.WithCancel(w.ctx)
	told := w.dialect.latest
	w.unfollow, w.dialect = cancel, dialect{ranTurn: w.ranTurn}
	if w.status.Job != "" && w.attached == "" {
		// A job's process may have been kept ready since before the move.
		w.dialect.since = time.UnixMilli(max(w.status.Started, told.UnixMilli()+1))
	}
	w.transcript = agent.Transcript{Bookmark: at, Dialect: &w.dialect}
	w.grown, err = w.Files.File(ctx, at.Path)
	return err
}

// attach turns to another transcript, and tells its last turn in one step, so that nobody sees half of it.
func (w *watcher) attach(at agent.Bookmark) error {
	if at.Path == w.transcript.Path {
		return nil
	}
	if err := w.open(at); err != nil {
		return err
	}
	known := w.Known()
	turn := w.lastTurn(known)
	w.Tell(w.transcript.Bookmark, known.Retell(turn)...)
	return nil
}

// lastTurn completes the transcript's last turn with what only the status file shows.
func (w *watcher) lastTurn(known agent.Knowledge) agent.Turn {
	turn := w.transcript.LastTurn()
	// A conversation that is resumed may have been left in the middle of a turn.
	history := len(turn) > 0 && turn[0].At.Before(known.State.StoryAt.Add(-flushedWithin)) && !known.State.Running()
	stopped := w.status.rests() && (history || time.Since(w.status.since()) > flushedWithin)
	if _, over := turn.End(); !over && len(turn) > 0 && stopped {
		// Esc before the first token leaves no record.
		end := state.Observation{At: turn[0].At, Stamp: turn[0].At, Source: state.FromTranscript, Kind: state.Interrupted}
		if w.dialect.turn.final {
			end = w.dialect.finish()
		}
		turn = append(turn, end)
	}
	for i, step := range turn {
		if step.Kind == state.Finished {
			tasks := turn[:i].Tasks()
			if w.status.Status == idle && time.Since(step.At) > flushedWithin {
				tasks, step.Tasks = nil, nil
			}
			turn[i] = w.withTasks(step, tasks)
		}
	}
	return turn
}

// awaitRest gives the status file a moment to say whether the turn has left a shell running.
func (w *watcher) awaitRest(end state.Observation) {
	patience := time.After(time.Until(end.At.Add(statusWithin)))
	for w.status.Status == busy && len(end.Tasks) == 0 {
		select {
		case <-w.changed:
			_ = w.reload(w.ctx) // a failure to watch comes again with the next reading
		case <-patience:
			return
		}
	}
}

// Work that began before baton looked has no known id.
func someShell() state.Task    { return state.Task{ID: "shell", OpenEnded: true} }
func someSubagent() state.Task { return state.Task{ID: "subagent"} }

func isShell(t state.Task) bool    { return t.OpenEnded }
func isSubagent(t state.Task) bool { return !t.OpenEnded }

// withTasks makes a turn's end list all that runs on, as the Stop hook would.
func (w *watcher) withTasks(end state.Observation, known []state.Task) state.Observation {
	tasks := slices.DeleteFunc(slices.Clone(known), func(t state.Task) bool {
		return t == someSubagent() || t == someShell() && w.status.Status == idle
	})
	if !slices.ContainsFunc(tasks, isSubagent) {
		tasks = append(tasks, end.Tasks...)
	}
	if w.status.Status == shell && !slices.ContainsFunc(tasks, isShell) {
		tasks = append(tasks, someShell())
	}
	end.Tasks, end.ListsTasks = tasks, true
	return end
}

// settle takes the status file's word for what the transcript, which has had its time, left unsaid.
// It reports whether there is more to wait for.
func (w *watcher) settle() (again bool) {
	known := w.Known()
	if known.State.Provisional && w.status.Status == busy {
		if runsHook(w.status.PID, known.State.StoryAt) {
			return true
		}
		if _, err := os.Stat(w.transcript.Path); err != nil {
			// A setting keeps it from writing a transcript, and its hooks have let the prompt through.
			w.Observe(state.Observation{Source: state.FromStatusFile, Kind: state.Continued})
		}
	}
	if !w.status.rests() {
		return false
	}
	tasks := known.State.Tasks
	if w.dialect.turn.final {
		w.Tell(w.transcript.Bookmark, w.withTasks(w.dialect.finish(), tasks))
	}
	gone := slices.DeleteFunc(slices.Clone(tasks), func(t state.Task) bool { return isShell(t) && w.status.Status == shell })
	if len(gone) > 0 {
		w.Tell(w.transcript.Bookmark, state.Observation{Source: state.FromTranscript, Kind: state.TaskEnded, Tasks: gone})
	}
	return false
}
