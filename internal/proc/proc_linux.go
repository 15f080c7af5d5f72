package proc

import (
	"bytes"
	"context"
	"errors"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// LineLimit is the longest line that a line-buffered terminal keeps.
const LineLimit = 4095

const (
	getTermios = unix.TCGETS
	countInput = unix.TIOCINQ
)

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// Get describes a running process. A zombie does not count.
func Get(pid int) (Process, bool) {
	stat, err := os.ReadFile(procPath(pid, "stat"))
	open, end := bytes.IndexByte(stat, '('), bytes.LastIndexByte(stat, ')')
	if err != nil || open < 0 || end < open {
		return Process{}, false
	}
	f := strings.Fields(string(stat[end+1:]))
	if len(f) < 20 || f[0] == "Z" || f[0] == "X" {
		return Process{}, false
	}
	p := Process{ID: ID{PID: pid}, Stopped: f[0] == "T", Runnable: f[0] == "R", Name: string(stat[open+1 : end])}
	p.Parent, _ = strconv.Atoi(f[1])
	p.Group, _ = strconv.Atoi(f[2])
	p.Foreground, _ = strconv.Atoi(f[5])
	p.Start, _ = strconv.ParseUint(f[19], 10, 64)
	return p, true
}

// Age is how long ago the process started.
func (id ID) Age() time.Duration {
	const tick = 10 * time.Millisecond // USER_HZ is 100 on every architecture that Go supports
	var uptime unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime) // this clock is always there
	return time.Duration(uptime.Nano()) - time.Duration(id.Start)*tick
}

func nulSeparated(pid int, name string) []string {
	data, err := os.ReadFile(procPath(pid, name))
	if err != nil || len(data) == 0 {
		return nil
	}
	return strings.Split(strings.TrimRight(string(data), "\x00"), "\x00")
}

// Args is the process's command line.
func Args(pid int) []string { return nulSeparated(pid, "cmdline") }

// Environ is the environment that the process started with.
func Environ(pid int) []string { return nulSeparated(pid, "environ") }

// Cwd is the process's directory, or "" if it cannot be read.
func Cwd(pid int) string {
	dir, _ := os.Readlink(procPath(pid, "cwd"))
	return dir
}

// Executable is the file that the process runs, or "" if it cannot be read.
func Executable(pid int) string {
	path, _ := os.Readlink(procPath(pid, "exe"))
	return strings.TrimSuffix(path, " (deleted)")
}

func children(pid int) []int {
	var pids []int
	threads, _ := os.ReadDir(procPath(pid, "task"))
	for _, thread := range threads {
		list, _ := os.ReadFile(procPath(pid, "task/"+thread.Name()+"/children"))
		for field := range strings.FieldsSeq(string(list)) {
			if child, err := strconv.Atoi(field); err == nil {
				pids = append(pids, child)
			}
		}
	}
	return pids
}

// SpareDescriptors is how many more files the process may open, if that can be known.
func SpareDescriptors(pid int) (int, bool) {
	var limit unix.Rlimit
	open, err := os.ReadDir(procPath(pid, "fd"))
	if err != nil || unix.Prlimit(pid, unix.RLIMIT_NOFILE, nil, &limit) != nil {
		return 0, false
	}
	return int(min(limit.Cur, 1<<30)) - len(open), true
}

// AwaitExit blocks until the process is gone.
func AwaitExit(ctx context.Context, id ID) error {
	fd, err := unix.PidfdOpen(id.PID, 0)
	if errors.Is(err, unix.ESRCH) {
		return nil
	}
	if err != nil {
		return os.NewSyscallError("pidfd_open", err)
	}
	return awaitReadable(ctx, id, fd)
}

// Peer returns who is at the other end of a Unix socket.
func Peer(conn *net.UnixConn) (uid, pid int, err error) {
	err = control(conn, func(fd int) error {
		cred, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
		if err == nil {
			uid, pid = int(cred.Uid), int(cred.Pid)
		}
		return err
	})
	return uid, pid, err
}

func flushInput(fd int) error { return unix.IoctlSetInt(fd, unix.TCFLSH, unix.TCIFLUSH) }
