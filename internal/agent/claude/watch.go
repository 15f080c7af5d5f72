package claude

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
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

// watcher follows the status file and, unless hooks tell the turns, the transcript that it names.
type watcher struct {
	agent.Subject
	ctx        context.Context
	statusPath string
	// statusChanged and grown signal writes to the two files.
	statusChanged, grown <-chan struct{}
	// status is the file as last read, and told as last observed.
	status, told statusFile

	transcript agent.Transcript
	dialect    dialect
	unfollow   context.CancelFunc
}

// Watch follows the status file and the transcript.
func (Adapter) Watch(ctx context.Context, subject agent.Subject) (err error) {
	w := &watcher{Subject: subject, ctx: ctx, unfollow: func() {}}
	w.statusPath = filepath.Join(configDir(subject.Env), "sessions", strconv.Itoa(subject.Process.PID)+".json")
	if w.statusChanged, err = subject.Files.File(ctx, w.statusPath); err != nil {
		return err
	}
	if known := subject.Known(); known.Bookmark.Path != "" && !known.Hooked() {
		if err := w.open(known.Bookmark); err != nil {
			return err
		}
		w.transcript.Resume()
	}
	quiet := time.NewTimer(flushedWithin)
	defer quiet.Stop()
	for {
		if err := w.catchUp(); err != nil {
			return err
		}
		w.CaughtUp()
		for changed := false; !changed; {
			select {
			case <-w.statusChanged:
				changed = true
			case <-w.grown:
				changed = true
			case <-quiet.C:
				w.settle()
			case <-ctx.Done():
				return nil
			}
		}
		quiet.Reset(flushedWithin)
	}
}

func (w *watcher) catchUp() error {
	w.status.reload(w.statusPath)
	if w.Known().Hooked() {
		w.unfollow()
		w.tellStatus()
		return nil
	}
	w.transcript.Follow(func(steps []state.Observation) {
		if steps[0].Kind == state.Finished {
			w.awaitRest(steps[0])
			steps[0] = w.withTasks(steps[0], w.Known().State.Tasks)
		}
		w.Tell(w.transcript.Bookmark, steps...)
	})
	if session := w.status.Session; session != "" && w.status.Status != "" {
		if _, err := os.Stat(w.transcript.Path); err != nil || session != w.transcript.Session {
			if err := w.attach(agent.Bookmark{Session: session, Path: w.locate()}); err != nil {
				return err
			}
		}
	}
	// A dialog belongs to a turn, and the prompt of that may be yet to come.
	if !w.status.asks() || w.Known().State.Phase != state.Resting {
		w.tellStatus()
	}
	return nil
}

func (w *watcher) tellStatus() {
	o, valid := w.status.observation()
	before := w.told
	if w.told = w.status; !valid || before.same(w.status) {
		return
	}
	if before.Status == waiting && !w.Known().Hooked() {
		// The status between two dialogs is brief, and may have been overwritten already.
		w.Tell(w.transcript.Bookmark, state.Observation{Source: state.FromTranscript, Kind: state.Answered})
	}
	w.Observe(o)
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
	w.unfollow, w.dialect = cancel, dialect{}
	w.transcript = agent.Transcript{Bookmark: at, Dialect: &w.dialect}
	w.grown, err = w.Files.File(ctx, at.Path)
	return err
}

// attach turns to another transcript, and tells how things stand in one step, so that nobody sees half of it.
func (w *watcher) attach(at agent.Bookmark) error {
	if at.Path == w.transcript.Path {
		return nil
	}
	if err := w.open(at); err != nil {
		return err
	}
	turn := w.lastTurn()
	known := w.Known()
	var steps []state.Observation
	if level, valid := w.status.observation(); valid && known.State.Narrator == "" {
		// Until something narrates, a status is believed at once.
		_, over := turn.End()
		delegated := over && slices.ContainsFunc(turn.Tasks(), isSubagent)
		if !delegated && (w.status.Status == busy || w.status.asks()) {
			steps = append(steps, state.Observation{Source: state.FromStatusFile, Kind: state.Leveled, Level: state.LevelWorking})
		}
		if w.status.Status != busy {
			steps, w.told = append(steps, level), w.status
		}
	}
	steps = append(steps, state.Observation{Source: state.FromTranscript, Kind: state.Recalled})
	w.Tell(w.transcript.Bookmark, append(steps, known.Retell(turn)...)...)
	return nil
}

// lastTurn completes the transcript's last turn with what only the status file shows.
func (w *watcher) lastTurn() agent.Turn {
	turn := w.transcript.LastTurn()
	if _, over := turn.End(); !over && len(turn) > 0 && w.status.rests() && time.Since(time.UnixMilli(w.status.Since)) > flushedWithin {
		// Esc before the first token leaves no record.
		end := state.Observation{At: turn[0].At, Source: state.FromTranscript, Kind: state.Interrupted}
		if w.dialect.final {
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
		case <-w.statusChanged:
			w.status.reload(w.statusPath)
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
func (w *watcher) settle() {
	w.tellStatus()
	known := w.Known()
	if known.Hooked() || !w.status.rests() {
		return
	}
	tasks := known.State.Tasks
	if w.dialect.final {
		w.Tell(w.transcript.Bookmark, w.withTasks(w.dialect.finish(), tasks))
	}
	gone := slices.DeleteFunc(slices.Clone(tasks), func(t state.Task) bool { return isShell(t) && w.status.Status == shell })
	if len(gone) > 0 {
		w.Tell(w.transcript.Bookmark, state.Observation{Source: state.FromTranscript, Kind: state.TaskEnded, Tasks: gone})
	}
}
