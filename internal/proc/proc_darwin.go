package proc

import (
	"context"
	"encoding/binary"
	"errors"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// LineLimit is the longest line that a line-buffered terminal keeps.
const LineLimit = 1023

const (
	getTermios   = unix.TIOCGETA
	countInput   = 0x4004667f // FIONREAD
	stateStopped = 4
	stateZombie  = 5
)

// Get describes a running process. A zombie does not count.
func Get(pid int) (Process, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || int(info.Proc.P_pid) != pid || info.Proc.P_stat == stateZombie {
		return Process{}, false
	}
	return Process{
		ID:         ID{PID: pid, Start: uint64(info.Proc.P_starttime.Nano())},
		Parent:     int(info.Eproc.Ppid),
		Group:      int(info.Eproc.Pgid),
		Foreground: int(info.Eproc.Tpgid),
		Stopped:    info.Proc.P_stat == stateStopped,
		Name:       unix.ByteSliceToString(info.Proc.P_comm[:]),
	}, true
}

// Age is how long ago the process started.
func (id ID) Age() time.Duration { return time.Since(time.Unix(0, int64(id.Start))) }

// startup reads the block that holds argc, the executable, padding, the arguments and the environment.
func startup(pid int) (executable string, args, env []string) {
	block, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(block) < 4 {
		return "", nil, nil
	}
	executable, rest, _ := strings.Cut(string(block[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	argc := min(int(binary.NativeEndian.Uint32(block)), len(words))
	env = words[argc:]
	if end := slices.Index(env, ""); end >= 0 {
		env = env[:end]
	}
	return executable, words[:argc], env
}

// Args is the process's command line.
func Args(pid int) []string {
	_, args, _ := startup(pid)
	return args
}

// Environ is the environment that the process started with.
func Environ(pid int) []string {
	_, _, env := startup(pid)
	return env
}

// Executable is the file that the process runs, or "" if it cannot be read.
func Executable(pid int) string {
	executable, _, _ := startup(pid)
	return executable
}

// Cwd is the directory that the process started in: the current one needs cgo here.
func Cwd(pid int) string {
	for _, entry := range Environ(pid) {
		if dir, found := strings.CutPrefix(entry, "PWD="); found {
			return dir
		}
	}
	return ""
}

func children(pid int) []int {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	var pids []int
	for _, info := range all {
		if int(info.Eproc.Ppid) == pid {
			pids = append(pids, int(info.Proc.P_pid))
		}
	}
	return pids
}

// SpareDescriptors cannot be known for another process on macOS.
func SpareDescriptors(int) (int, bool) { return 0, false }

// AwaitExit blocks until the process is gone.
func AwaitExit(ctx context.Context, id ID) error {
	queue, err := unix.Kqueue()
	if err != nil {
		return os.NewSyscallError("kqueue", err)
	}
	unix.CloseOnExec(queue)
	exit := unix.Kevent_t{Ident: uint64(id.PID), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD, Fflags: unix.NOTE_EXIT}
	if _, err := unix.Kevent(queue, []unix.Kevent_t{exit}, nil, nil); err != nil {
		_ = unix.Close(queue)
		if errors.Is(err, unix.ESRCH) {
			return nil
		}
		return os.NewSyscallError("kevent", err)
	}
	return awaitReadable(ctx, id, queue)
}

// Peer returns who is at the other end of a Unix socket.
func Peer(conn *net.UnixConn) (uid, pid int, err error) {
	err = control(conn, func(fd int) error {
		cred, err := unix.GetsockoptXucred(fd, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
		if err != nil {
			return err
		}
		uid = int(cred.Uid)
		pid, _ = unix.GetsockoptInt(fd, unix.SOL_LOCAL, unix.LOCAL_PEERPID)
		return nil
	})
	return uid, pid, err
}

func flushInput(fd int) error { return unix.IoctlSetPointerInt(fd, unix.TIOCFLUSH, 1) }
