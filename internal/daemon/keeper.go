// Package daemon runs the hub as a process: it starts, serves the socket, restarts and leaves.
//
// Two processes share the work. The keeper holds the lock, the listening socket
// and a copy of every tap, and does nothing but start the daemon again when it
// dies. So clients wait in the socket's backlog, and panes' output waits in the taps.
package daemon

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"baton/internal/site"
	"baton/internal/tmux"
)

// ServeCommand is the hidden command by which the keeper runs the daemon.
const ServeCommand = "_serve"

// The descriptors that the daemon inherits, followed by one for each tap named in its arguments.
const (
	listenerFD = 3 + iota
	controlFD
	lockFD
	firstTapFD
)

// A note from the daemon to its keeper is a verb and an argument, padded to a fixed size.
// A keeper outlives upgrades, so this format cannot change.
const (
	noteSize    = 1024
	noteKeep    = "keep"
	noteDrop    = "drop"
	noteUpgrade = "upgrade"
	noteLeave   = "leave"
)

type keeper struct {
	site           site.Site
	homes          site.Homes
	binary         string
	lock, listener *os.File
	taps           map[tmux.PaneID]*os.File
	leaving        bool
}

// Keep runs the site's daemon until that leaves. It returns at once if the site has one.
func Keep(at site.Site, proposed site.Homes) error {
	_, _ = syscall.Setsid() // fails only for a process that already leads a group
	if err := errors.Join(os.Chdir("/"), at.Prepare()); err != nil {
		return err
	}
	k := keeper{site: at, taps: map[tmux.PaneID]*os.File{}}
	var err error
	if k.lock, err = os.OpenFile(at.Lock(), os.O_CREATE|os.O_RDWR, 0o600); err != nil {
		return err
	}
	defer func() { _ = k.lock.Close() }()
	if unix.Flock(int(k.lock.Fd()), unix.LOCK_EX|unix.LOCK_NB) != nil {
		return nil
	}
	if k.binary, err = os.Executable(); err != nil {
		return err
	}
	if k.listener, err = listen(at.Socket()); err != nil {
		return err
	}
	defer func() { _ = errors.Join(os.Remove(at.Socket()), k.listener.Close()) }()
	if k.homes, err = at.Settle(proposed); err != nil {
		k.homes = proposed // the daemon then fails on the same cause, and can tell the client
	}
	return k.restartUntilDone()
}

func listen(path string) (*os.File, error) {
	_ = os.Remove(path) // left by a daemon that was killed
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	defer func() { _ = listener.Close() }()
	return listener.File()
}

func (k *keeper) restartUntilDone() error {
	const mostCrashes = 10
	for crashes := 0; ; {
		began := time.Now()
		err := k.runDaemon()
		if k.leaving {
			return nil
		}
		// A daemon that is killed comes back at once, however often. One that fails by itself is given time.
		exit, ran := errors.AsType[*exec.ExitError](err)
		if err == nil || ran && exit.ExitCode() < 0 || time.Since(began) > 5*time.Second {
			crashes = 0
			continue
		}
		if crashes++; crashes == mostCrashes {
			return fmt.Errorf("the daemon keeps failing: %w", err)
		}
		time.Sleep(time.Duration(crashes) * 20 * time.Millisecond)
	}
}

func (k *keeper) runDaemon() error {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return err
	}
	unix.CloseOnExec(pair[0])
	unix.CloseOnExec(pair[1])
	theirs := os.NewFile(uintptr(pair[1]), "control")
	control, err := unixConn(os.NewFile(uintptr(pair[0]), "control"))
	if err != nil {
		return errors.Join(err, theirs.Close())
	}
	defer func() { _ = control.Close() }()
	daemon := exec.Command(k.binary, ServeCommand, k.site.Tmux.Socket, k.homes.State, k.homes.Config)
	daemon.Stderr, daemon.ExtraFiles = os.Stderr, []*os.File{k.listener, theirs, k.lock}
	for pane, tap := range k.taps {
		daemon.Args, daemon.ExtraFiles = append(daemon.Args, string(pane)), append(daemon.ExtraFiles, tap)
	}
	if err := errors.Join(daemon.Start(), theirs.Close()); err != nil {
		return err
	}
	for k.takeNote(control) {
	}
	return daemon.Wait()
}

func unixConn(file *os.File) (*net.UnixConn, error) {
	defer func() { _ = file.Close() }()
	conn, err := net.FileConn(file)
	if unixConn, is := conn.(*net.UnixConn); is {
		return unixConn, nil
	}
	return nil, errors.Join(err, errors.New("not a Unix socket"))
}

// takeNote reports false once the daemon is gone and all its notes are read.
func (k *keeper) takeNote(control *net.UnixConn) bool {
	note := make([]byte, noteSize)
	n, file, err := readWithFile(control, note)
	if err == nil {
		_, err = io.ReadFull(control, note[n:])
	}
	if err != nil {
		return false
	}
	verb, argument, _ := strings.Cut(string(bytes.TrimRight(note, "\x00")), " ")
	switch pane := tmux.PaneID(argument); verb {
	case noteKeep, noteDrop:
		if before := k.taps[pane]; before != nil {
			_ = before.Close()
		}
		if delete(k.taps, pane); file != nil {
			k.taps[pane] = file
		}
	case noteUpgrade:
		k.binary = argument
	case noteLeave:
		k.leaving = true
	}
	return true
}

// readWithFile reads bytes, and the file that came with them if one did.
func readWithFile(conn *net.UnixConn, buffer []byte) (int, *os.File, error) {
	control := make([]byte, unix.CmsgSpace(4))
	n, controlLength, _, _, err := conn.ReadMsgUnix(buffer, control)
	if err != nil {
		return 0, nil, err
	}
	messages, _ := unix.ParseSocketControlMessage(control[:controlLength])
	for _, message := range messages {
		if fds, _ := unix.ParseUnixRights(&message); len(fds) > 0 {
			return n, pollable(fds[0]), nil
		}
	}
	return n, nil, nil
}

func pollable(fd int) *os.File {
	unix.CloseOnExec(fd)
	_ = unix.SetNonblock(fd, true) // fails only for a descriptor that is not open
	return os.NewFile(uintptr(fd), "inherited")
}
