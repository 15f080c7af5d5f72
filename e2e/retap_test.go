package e2e

import (
	"strings"
	"testing"
)

func TestAPaneIsTappedAgainAfterTheDaemonWasStopped(t *testing.T) {
	w := newWorld(t)
	a := w.agent("a", "-report", "osc")
	w.ok("daemon", "stop")
	equal(t, "the notes", strings.Join(w.show("a").Notes, "; "), "")
	w.typeLine(a.pane, "[[run make]]")
	w.awaitState("a", "blocked")
}
