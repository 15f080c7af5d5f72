package proc

import (
	"errors"

	"golang.org/x/sys/unix"
)

// Terminal is the path of a pane's terminal device.
type Terminal string

// TerminalMode is how a terminal treats input before its program sees it.
type TerminalMode struct {
	// LineBuffered holds input back until a newline, and drops what exceeds LineLimit.
	LineBuffered bool
	// Echoes means that the kernel shows what is typed, whether or not anything reads it.
	Echoes bool
	Unread int
	// Awaited means that a program is blocked reading the terminal. Only Linux tells.
	Awaited bool
}

func (t Terminal) with(use func(fd int) error) error {
	fd, err := unix.Open(string(t), unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	return use(fd)
}

// Mode reads the terminal's settings and how much input waits in it.
func (t Terminal) Mode() (mode TerminalMode, err error) {
	err = t.with(func(fd int) error {
		settings, err := unix.IoctlGetTermios(fd, getTermios)
		if err != nil {
			return err
		}
		mode.LineBuffered, mode.Echoes = settings.Lflag&unix.ICANON != 0, settings.Lflag&unix.ECHO != 0
		// A read of nothing fails only while another reader holds the terminal's lock.
		_, err = unix.Read(fd, nil)
		mode.Awaited = errors.Is(err, unix.EAGAIN)
		mode.Unread, err = unix.IoctlGetInt(fd, countInput)
		return err
	})
	return mode, err
}

// DropUnread takes back input that no program has read.
func (t Terminal) DropUnread() error { return t.with(flushInput) }

// PrintNothing prints a NUL, which terminals ignore, as if the program had.
func (t Terminal) PrintNothing() error {
	return t.with(func(fd int) error {
		_, err := unix.Write(fd, []byte{0})
		return err
	})
}
