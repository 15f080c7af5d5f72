package proc

import (
	"context"
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// awaitReadable parks in Go's poller, not in a thread, on a descriptor that turns
// readable when the process exits. It closes fd.
func awaitReadable(ctx context.Context, id ID, fd int) error {
	_ = unix.SetNonblock(fd, true) // macOS refuses this for a kqueue, and sets the flag all the same
	file := os.NewFile(uintptr(fd), "exit")
	defer func() { _ = file.Close() }()
	// Checked after opening, so that a reused pid is never watched.
	if now, found := Get(id.PID); found && now.ID != id {
		return nil
	}
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	raw, err := file.SyscallConn()
	var pollErr error
	if err == nil {
		err = raw.Read(func(fd uintptr) bool {
			for {
				var n int
				if n, pollErr = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0); !errors.Is(pollErr, unix.EINTR) {
					return n != 0
				}
			}
		})
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return errors.Join(err, pollErr)
}

func control(conn syscall.Conn, use func(fd int) error) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var useErr error
	err = raw.Control(func(fd uintptr) { useErr = use(int(fd)) })
	return errors.Join(err, useErr)
}
