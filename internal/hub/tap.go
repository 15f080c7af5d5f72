package hub

import (
	"context"
	"errors"
	"hash/crc32"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"baton/internal/proc"
	"baton/internal/progstatus"
	"baton/internal/state"
	"baton/internal/tmux"
)

// TapCommand is the hidden command that tmux pipes a pane to. It hands the pipe to the daemon and exits.
const TapCommand = "_tap"

// TapStore keeps taps open while the daemon is restarted, so that no output is lost.
type TapStore interface {
	// Inherited returns the taps of the daemon before this one.
	Inherited() map[tmux.PaneID]*os.File
	Keep(pane tmux.PaneID, tap *os.File)
	Drop(pane tmux.PaneID)
}

type tapStatus string

const (
	tapHeld tapStatus = "held"
	// tapReleased means that a daemon which was stopped gave the pipe back.
	tapReleased tapStatus = "released"
	// tapDenied means that the pane's one pipe is the user's. baton does not try again.
	tapDenied tapStatus = "denied"
)

type tapRecord struct {
	Status tapStatus `json:"status,omitempty"`
	// Length and Sum describe the last chunk that held a report. A chunk is taken off the
	// tap only after its commit, so the next daemon may find it there still.
	Length int    `json:"length,omitempty"`
	Sum    uint32 `json:"sum,omitempty"`
}

// tap is a pane's raw output.
type tap struct {
	pane tmux.PaneID
	file *os.File
	raw  syscall.RawConn
	// mu orders the chunks, which the tap's own goroutine and those who catch up with it both read.
	mu      sync.Mutex
	scanner progstatus.Scanner
}

const chunkSize = 64 << 10

// ensureTap pipes the pane to the daemon, unless it has a pipe or tmux is short of descriptors.
// It is seen through even if the request that needed it is cancelled.
func (h *Hub) ensureTap(a *occupant) {
	if !h.askForTap(a) {
		return
	}
	if h.restored.Load() {
		h.awaitTap(a)
		return
	}
	// The tap comes as a request, and none is accepted before the hub is restored.
	h.read(func() { h.spawnTask(func() { h.awaitTap(a) }) })
}

// awaitsTap reports whether a tap is on its way. Nothing is typed until it is there. The lock must be held.
func (h *Hub) awaitsTap(a *occupant) bool { return a.Tap.Status == tapHeld && h.taps[a.Pane] == nil }

func (h *Hub) awaitTap(a *occupant) {
	if !h.awaitFor(h.ctx, launchPatience, a, func() bool { return h.taps[a.Pane] != nil || !a.live() }) {
		h.denyTap(a, "the pane's output is piped elsewhere")
	}
}

// askForTap reports whether a new tap is on its way.
func (h *Hub) askForTap(a *occupant) bool {
	const headroom = 64
	var pane tmux.PaneID
	var serverPID int
	needed := false
	_ = h.update(func() {
		pane, serverPID = a.Pane, h.server.PID
		if h.taps[pane] != nil && a.Tap.Status != tapHeld {
			a.Tap.Status = tapHeld
			h.touch(a)
		}
		if needed = a.Tap.Status == ""; needed {
			a.Tap.Status = tapHeld
			h.touch(a)
		}
	})
	if !needed {
		return false
	}
	if spare, known := proc.SpareDescriptors(serverPID); known && spare < headroom {
		h.denyTap(a, "tmux is near its limit of open files (raise `ulimit -n` before starting it)")
		return false
	}
	piped, err := h.tmux.Pipe(h.ctx, pane, h.Binary, TapCommand, h.tmux.Socket, string(pane))
	if err != nil || !piped {
		h.denyTap(a, "the pane's output is piped elsewhere")
	}
	return err == nil && piped
}

func (h *Hub) denyTap(a *occupant, cause string) {
	_ = h.update(func() {
		if a.Tap.Status = tapDenied; a.live() && a.adapter().Traits().PrintsStatus {
			a.note(cause + ", so baton cannot see its OSC 7501 reports; hooks and `baton report` still count")
		}
		if len(a.Status) > 0 {
			h.missed(a, cause)
		}
		h.touch(a)
	})
}

// missed admits that reports which the agent printed may be lost.
func (h *Hub) missed(a *occupant, cause string) {
	if a.live() {
		h.emit(a, eventGap(cause))
		h.observe(a, state.Observation{Source: state.FromBaton, Kind: state.Missed})
	}
}

// AcceptTap takes over a pane's pipe.
func (h *Hub) AcceptTap(pane tmux.PaneID, file *os.File) error {
	t, err := newTap(pane, file)
	if err != nil {
		return err
	}
	// The tap is kept even if the journal cannot be written just now.
	_ = h.update(func() {
		h.Taps.Keep(pane, file)
		if before := h.taps[pane]; before != nil {
			h.spawnTask(func() { _ = before.file.Close() })
		}
		h.taps[pane] = t
		h.spawnTask(func() { h.readTap(t) })
		if a := h.byPane[pane]; a != nil {
			a.Tap.Status = tapHeld
			h.touch(a)
		}
	})
	return h.ctx.Err()
}

func newTap(pane tmux.PaneID, file *os.File) (*tap, error) {
	raw, err := file.SyscallConn()
	return &tap{pane: pane, file: file, raw: raw}, err
}

func (h *Hub) readTap(t *tap) {
	defer context.AfterFunc(h.ctx, func() { _ = t.file.Close() })()
	err := t.raw.Read(func(fd uintptr) bool {
		for {
			if more, open := h.takeChunk(t, int(fd)); !more {
				return !open
			}
		}
	})
	if err != nil {
		return
	}
	var a *occupant
	h.read(func() {
		if h.taps[t.pane] == t {
			delete(h.taps, t.pane)
			h.Taps.Drop(t.pane)
			a = h.byPane[t.pane]
		}
	})
	_ = t.file.Close()
	if a == nil {
		return
	}
	// The end of a tap is no exit: the user may have piped the pane elsewhere.
	switch _, err := h.tmux.Pane(h.ctx, t.pane); {
	case errors.Is(err, tmux.ErrNoPane):
		_ = h.update(func() { h.exit(a, nil, "its pane was closed") })
	case err == nil:
		h.denyTap(a, "the pane's output is piped elsewhere")
	}
}

// takeChunk handles what waits on the tap, and says whether more may wait and whether the tap is still open.
func (h *Hub) takeChunk(t *tap, fd int) (more, open bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	buffer, pooled := h.chunks.Get().(*[chunkSize]byte)
	if !pooled {
		buffer = new([chunkSize]byte)
	}
	defer h.chunks.Put(buffer)
	n, _, err := unix.Recvfrom(fd, buffer[:], unix.MSG_PEEK)
	if err != nil || n == 0 {
		interrupted := errors.Is(err, unix.EINTR)
		return interrupted, interrupted || errors.Is(err, unix.EAGAIN)
	}
	chunk := buffer[:n]
	a := h.absorb(t.pane, t.scanner.Scan(chunk), chunk)
	if h.ctx.Err() != nil {
		return false, true // the chunk is the next daemon's
	}
	_, _ = unix.Read(fd, chunk) // these very bytes were just seen there
	if a != nil {
		a.output.fire()
	}
	return true, true
}

// drainTap handles all that tmux has passed on so far.
func (h *Hub) drainTap(a *occupant) {
	var t *tap
	if h.read(func() { t = h.taps[a.Pane] }); t == nil {
		return
	}
	_ = t.raw.Control(func(fd uintptr) {
		// Bounded, as a pane that floods is never drained.
		for range 8 {
			if more, _ := h.takeChunk(t, int(fd)); !more {
				return
			}
		}
	})
}

// catchUpTap handles all that the program has printed so far, if tmux answers promptly.
func (h *Hub) catchUpTap(ctx context.Context, a *occupant) {
	ctx, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
	defer cancel()
	_ = h.tmux.Sync(ctx)
	h.drainTap(a)
}

// resumeTap takes over an inherited tap, skipping a chunk that the last daemon stored but did not take off.
func (h *Hub) resumeTap(a *occupant, pane tmux.PaneID, file *os.File) {
	t, err := newTap(pane, file)
	if err != nil {
		return
	}
	h.read(func() { h.taps[pane] = t })
	if a == nil {
		return
	}
	last := h.peek(a).Tap
	_ = t.raw.Control(func(fd uintptr) {
		chunk := make([]byte, last.Length)
		if n, _, _ := unix.Recvfrom(int(fd), chunk, unix.MSG_PEEK); n > 0 && n == last.Length && crc32.ChecksumIEEE(chunk) == last.Sum {
			_, _ = unix.Read(int(fd), chunk)
			_ = h.update(func() {
				h.emit(a, eventGap("output that repeats the last reports was counted once, as the daemon died just then"))
			})
		}
	})
	h.drainTap(a)
}

// retap replaces a tap that died with the last daemon. tmux notices that only when it next
// writes to it, and a pipe that is still there after that is the user's.
func (h *Hub) retap(a *occupant) {
	r := h.peek(a)
	if r.Tap.Status == tapHeld {
		if snapshot, err := h.tmux.Look(h.ctx, r.Pane, tmux.Capture{}); err == nil && snapshot.Piped {
			_ = proc.Terminal(snapshot.TTY).PrintNothing()
			for range 2 {
				_ = h.tmux.Sync(h.ctx)
			}
		}
	}
	_ = h.update(func() {
		if a.Tap, a.Pastes = (tapRecord{}), pasteUnseen; len(a.Status) > 0 {
			h.missed(a, "no daemon was running to read its reports")
		}
	})
	h.ensureTap(a)
}

// releaseTaps gives the panes their pipes back.
func (h *Hub) releaseTaps() {
	var taps []*tap
	_ = h.update(func() {
		for pane, t := range h.taps {
			taps = append(taps, t)
			delete(h.taps, pane)
			if a := h.byPane[pane]; a != nil {
				a.Tap = tapRecord{Status: tapReleased}
				h.touch(a)
			}
		}
	})
	ctx, cancel := context.WithTimeout(h.ctx, 2*time.Second)
	defer cancel()
	for _, t := range taps {
		_ = h.tmux.ClosePipe(ctx, t.pane) // tmux closes it by itself otherwise
	}
}
