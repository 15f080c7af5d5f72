package daemon

import (
	"net"
	"os"

	"golang.org/x/sys/unix"

	"baton/internal/tmux"
)

// link is the daemon's end of the line to its keeper. If the keeper was killed, the daemon carries on alone.
type link struct {
	control *net.UnixConn
	taps    map[tmux.PaneID]*os.File
}

func inheritLink(panes []string) (*link, error) {
	control, err := unixConn(os.NewFile(controlFD, "control"))
	unix.CloseOnExec(lockFD)
	l := &link{control: control, taps: map[tmux.PaneID]*os.File{}}
	for i, pane := range panes {
		l.taps[tmux.PaneID(pane)] = pollable(firstTapFD + i)
	}
	return l, err
}

func (l *link) tell(verb, argument string, rights []byte) {
	note := make([]byte, noteSize)
	copy(note, verb+" "+argument)
	_, _, _ = l.control.WriteMsgUnix(note, rights, nil)
}

// Inherited returns the taps that the keeper held.
func (l *link) Inherited() map[tmux.PaneID]*os.File { return l.taps }

// Keep gives the keeper a copy of a tap.
func (l *link) Keep(pane tmux.PaneID, tap *os.File) {
	if raw, err := tap.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { l.tell(noteKeep, string(pane), unix.UnixRights(int(fd))) })
	}
}

// Drop makes the keeper close its copy of a tap.
func (l *link) Drop(pane tmux.PaneID) { l.tell(noteDrop, string(pane), nil) }
