package tmux

import (
	"strings"

	"golang.org/x/sys/unix"
)

// signalNumber reads pane_dead_signal, which is a number on Linux and a name such as "kill" on macOS.
func signalNumber(text string) int {
	if n := number(text); n > 0 {
		return n
	}
	return int(unix.SignalNum("SIG" + strings.ToUpper(text)))
}
