package watch

import (
	"errors"

	"golang.org/x/sys/unix"
)

// openForWriting asks for a read lease, which the kernel refuses while any process may write.
func openForWriting(path string) (writing, known bool) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false, false
	}
	defer func() { _ = unix.Close(fd) }()
	_, err = unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_RDLCK)
	writing = errors.Is(err, unix.EAGAIN)
	return writing, writing || err == nil
}
