package sandbox

import (
	"strconv"
	"strings"
	"testing"

	"baton/internal/proc"
)

// withDaemon makes a sandbox in which a process has left its parent.
func withDaemon(t *testing.T) (*Sandbox, int) {
	t.Helper()
	s, err := New("false", "tmux")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	out, err := s.Command(t.Context(), "/bin/sh", "-c", `sh -c 'echo $$; exec >&- 2>&-; while :; do sleep 1; done' &`).Output()
	if err != nil {
		t.Fatal(err)
	}
	pid, err := strconv.Atoi(strings.TrimSpace(string(out)))
	if err != nil {
		t.Fatal(err)
	}
	return s, pid
}

func TestCloseEndsItsOwnDaemonsAndNoOthers(t *testing.T) {
	s, own := withDaemon(t)
	_, other := withDaemon(t)
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	if _, running := proc.Get(own); running {
		t.Error("the sandbox's daemon still runs")
	}
	if _, running := proc.Get(other); !running {
		t.Error("another sandbox's daemon was ended")
	}
}
