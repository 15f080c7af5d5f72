package watch

import (
	"context"
	"os"
	"time"
)

// unchangedFor stands in for a close where the system cannot tell who has a file open.
const unchangedFor = time.Second

// Written blocks until the path exists and nobody has it open for writing.
func (w *Watcher) Written(ctx context.Context, path string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changed, err := w.File(ctx, path)
	if err != nil {
		return err
	}
	// A close raises no portable event, so a half-written file is checked again, ever less often.
	var recheck <-chan time.Time
	for pause := time.Millisecond; ; {
		select {
		case <-changed:
		case <-recheck:
		case <-ctx.Done():
			return ctx.Err()
		}
		recheck = nil
		if info, err := os.Stat(path); err == nil {
			if complete(path, info) {
				return nil
			}
			recheck, pause = time.After(pause), min(2*pause, 100*time.Millisecond)
		}
	}
}

func complete(path string, info os.FileInfo) bool {
	age := time.Since(info.ModTime()).Abs()
	if !info.Mode().IsRegular() {
		return true
	}
	// A file is created an instant before it counts as open.
	if info.Size() == 0 && age < 20*time.Millisecond {
		return false
	}
	if writing, known := openForWriting(path); known {
		return !writing
	}
	return age >= unchangedFor
}
