package e2e

import (
	"path/filepath"
	"testing"

	"baton/internal/api"
)

func TestATargetIsExactOrAnError(t *testing.T) {
	w := newWorld(t)
	w.write(filepath.Join(w.Home, ".tmux.conf"), "set -g base-index 1\nset -g pane-base-index 1\n")
	own := w.shell()
	caller := w.in(own)
	one, ten := caller.agent("w1"), caller.agent("w10")
	window := w.tmux("display-message", "-p", "-t", ten.pane, "#{window_id}")
	w.tmux("select-window", "-t", one.pane)
	for _, target := range []string{"w10", ten.pane, window, ":3", ":w10", "work:3", "work:3.1", "work:w10.1"} {
		equal(t, target, caller.show(target).Name, "w10")
	}
	equal(t, "self", w.in(one.pane).show("self").Name, "w1")
	equal(t, "a window's only pane", caller.show(":1").Pane, own)

	w.tmux("kill-window", "-t", one.pane)
	w.awaitState("w1", api.Exited)
	for _, target := range []string{":w1", ":2", ":0", "wor:3", "work:3.0", "w", "%99", "@99", ":w1*"} {
		caller.baton("send", target, "hello").exits(1).mentions("hint:")
	}
	caller.baton("send", "w1", "hello").exits(3)
	caller.baton("send", "w", "hello").mentions("w10")
	ten.took()

	// A window stands for its one agent, wherever the focus is.
	w.tmux("split-window", "-t", ten.pane, "cat")
	equal(t, "the window's agent", caller.show(":3").Name, "w10")
	scripted().launch(caller, "second", "--window", "w10")
	caller.baton("send", ":3", "hello").exits(1).mentions("w10 (", "second (")

	w.tmux("new-session", "-d", "-s", "other")
	w.baton("read", ":3").exits(1).mentions("needs a session")
}

func TestAnotherServerIsPickedByNameOrPath(t *testing.T) {
	w, other := newWorld(t), newWorldWith(t, "baton")
	other.agent("far")
	near := w.agent("near")
	w.in(near.pane).baton("-S", other.Tmux.Socket, "ask", "far", "hello").exits(0).prints("re: hello")
	w.baton("ask", "far", "hello").exits(1)
	w.baton("-L", "default", "ask", "near", "hello").exits(0)
}
