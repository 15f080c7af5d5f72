// Package watch tells when files change, through one kernel watcher for the whole process.
package watch

import (
	"context"
	"os"
	"path/filepath"
	"sync"

	"github.com/fsnotify/fsnotify"
)

// Watcher serves any number of subscriptions. Its zero value is ready, and costs nothing until used.
type Watcher struct {
	mu     sync.Mutex
	kernel *fsnotify.Watcher
	// byDir holds the subscriptions that each watched directory serves.
	byDir map[string]map[*subscription]bool
}

type subscription struct {
	// path is a file, or with a final separator every entry of a directory.
	path string
	// dir is the deepest existing directory on the way to path, and next the name in it that leads on.
	dir, next string
	changed   chan struct{}
}

// File signals after each change to a path, which need not exist yet, and once
// at the start. Signals that come faster than they are taken merge into one.
func (w *Watcher) File(ctx context.Context, path string) (<-chan struct{}, error) {
	return w.subscribe(ctx, filepath.Clean(path))
}

// Dir is like File for all the entries of a directory.
func (w *Watcher) Dir(ctx context.Context, dir string) (<-chan struct{}, error) {
	return w.subscribe(ctx, filepath.Clean(dir)+string(filepath.Separator))
}

func (w *Watcher) subscribe(ctx context.Context, path string) (<-chan struct{}, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.kernel == nil {
		kernel, err := fsnotify.NewWatcher()
		if err != nil {
			return nil, err
		}
		w.kernel, w.byDir = kernel, map[string]map[*subscription]bool{}
		go w.run(kernel)
	}
	s := &subscription{path: path, changed: make(chan struct{}, 1)}
	if err := w.place(s); err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.leave(s)
	})
	return s.changed, nil
}

// place watches the deepest directory that exists, and signals, as the path may have appeared meanwhile.
func (w *Watcher) place(s *subscription) error {
	for {
		dir, next := deepest(s.path)
		if dir == s.dir {
			break
		}
		w.leave(s)
		if w.byDir[dir] == nil {
			if err := w.kernel.Add(dir); os.IsNotExist(err) {
				continue
			} else if err != nil {
				return err
			}
			w.byDir[dir] = map[*subscription]bool{}
		}
		s.dir, s.next, w.byDir[dir][s] = dir, next, true
	}
	select {
	case s.changed <- struct{}{}:
	default:
	}
	return nil
}

// deepest resolves links, because the kernel has one watch for all the names of a directory.
func deepest(path string) (dir, next string) {
	for dir, next = filepath.Split(path); ; dir, next = filepath.Split(filepath.Clean(dir)) {
		if real, err := filepath.EvalSymlinks(dir); err == nil {
			return real, next
		}
	}
}

func (w *Watcher) leave(s *subscription) {
	if users := w.byDir[s.dir]; users[s] {
		if delete(users, s); len(users) == 0 {
			delete(w.byDir, s.dir)
			_ = w.kernel.Remove(s.dir) // a deleted directory's watch is already gone
		}
	}
	s.dir = ""
}

func (w *Watcher) run(kernel *fsnotify.Watcher) {
	for {
		select {
		case event, open := <-kernel.Events:
			if !open {
				return
			}
			w.dispatch(event)
		case _, open := <-kernel.Errors:
			if !open {
				return
			}
			w.dispatch(fsnotify.Event{}) // events were dropped: anything may have changed
		}
	}
}

func (w *Watcher) dispatch(event fsnotify.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var due []*subscription
	for s := range w.byDir[filepath.Dir(event.Name)] {
		if s.next == "" || s.next == filepath.Base(event.Name) {
			due = append(due, s)
		}
	}
	if event.Name == "" || event.Has(fsnotify.Remove|fsnotify.Rename) {
		for dir, users := range w.byDir {
			if event.Name != "" && dir != event.Name {
				continue
			}
			for s := range users {
				due = append(due, s)
				w.leave(s)
			}
		}
	}
	for _, s := range due {
		_ = w.place(s) // only a limit on watches fails here, and the next subscriber reports that
	}
}

// Close ends every subscription's signals.
func (w *Watcher) Close() error {
	w.mu.Lock()
	kernel := w.kernel
	w.mu.Unlock()
	if kernel == nil {
		return nil
	}
	return kernel.Close()
}
