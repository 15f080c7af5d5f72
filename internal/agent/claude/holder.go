package claude

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"baton/internal/agent"
	"baton/internal/proc"
	"baton/internal/watch"
)

// holder follows the status file of the process that holds a pane's conversation. That is the pane's own at first.
// The agents view and /background move the conversation to a background job, which the pane then only shows.
type holder struct {
	dir     string
	process proc.ID
	files   *watch.Watcher

	// own is the pane's own status file, at ownPath once that is found.
	own     statusFile
	ownPath string
	// attached is the job that the pane was started to show.
	attached string
	// status is the holder's file as last read. It is zero while there is no holder.
	status statusFile

	// changed signals a write to the file or folder named in watching.
	changed  <-chan struct{}
	watching string
	unwatch  context.CancelFunc
}

func newHolder(subject agent.Subject) *holder {
	h := &holder{dir: filepath.Join(configDir(subject.Env), "sessions"), process: subject.Process, files: subject.Files, unwatch: func() {}}
	if arguments, _ := agent.Arguments(proc.Args(subject.Process.PID), "claude"); len(arguments) > 1 && arguments[0] == "attach" {
		h.attached = arguments[1]
	}
	return h
}

func (h *holder) job() string { return cmp.Or(h.own.MovedTo, h.attached) }

// elsewhere reports whether the pane shows the list of jobs, or another job.
func (h *holder) elsewhere() bool {
	return h.job() != "" && (h.status.Status == "" || h.status.Unwatched)
}

// reload reads the holder's status, and watches whatever will tell of the next.
func (h *holder) reload(ctx context.Context) error {
	if h.ownPath == "" {
		h.ownPath = h.findOwn()
	}
	if h.ownPath != "" {
		h.own.reload(h.ownPath)
	}
	if h.job() == "" {
		h.status = h.own
		return h.watch(ctx, cmp.Or(h.ownPath, h.dir))
	}
	h.status = h.findJob()
	return h.watch(ctx, h.dir)
}

func (h *holder) pathOf(pid int) string { return filepath.Join(h.dir, strconv.Itoa(pid)+".json") }

// findOwn also looks under the pane's process, which may be a launcher.
func (h *holder) findOwn() string {
	leader, _ := h.process.Find()
	for _, p := range proc.Job(leader) {
		if _, err := os.Stat(h.pathOf(p.PID)); err == nil {
			return h.pathOf(p.PID)
		}
	}
	return ""
}

func (h *holder) findJob() statusFile {
	entries, _ := os.ReadDir(h.dir) // a folder that is gone holds no job
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".json") {
			continue
		}
		var file statusFile
		path := filepath.Join(h.dir, entry.Name())
		if path == h.pathOf(h.status.PID) && h.status.Job != "" {
			file = h.status // for the case that it is half written
		}
		file.reload(path)
		if _, alive := proc.Get(file.PID); alive && file.Job != "" && strings.HasPrefix(h.job(), file.Job) {
			return file
		}
	}
	return statusFile{}
}

func (h *holder) watch(ctx context.Context, path string) (err error) {
	if path == h.watching {
		return nil
	}
	h.unwatch()
	ctx, h.unwatch = context.WithCancel(ctx)
	h.watching = path
	if path == h.dir {
		h.changed, err = h.files.Dir(ctx, path)
	} else {
		h.changed, err = h.files.File(ctx, path)
	}
	return err
}
