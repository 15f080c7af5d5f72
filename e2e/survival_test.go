package e2e

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"baton/internal/api"
	"baton/internal/proc"
)

// killDaemon ends the daemon with kill -9, and with everything also its keeper.
func (w *world) killDaemon(everything bool) {
	w.t.Helper()
	status := w.daemon()
	daemon, _ := proc.Get(status.PID)
	if everything {
		w.signal(status.Keeper, syscall.SIGKILL)
	}
	w.signal(status.PID, syscall.SIGKILL)
	if err := proc.AwaitExit(w.t.Context(), daemon.ID); err != nil {
		w.t.Fatal(err)
	}
}

func TestEverythingCarriesOnAfterTheDaemonIsKilled(t *testing.T) {
	for name, everything := range map[string]bool{"alone": false, "with its keeper": true} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			a, lead := w.agent("w", "-report", "command"), w.agent("lead")
			id, finish := a.hold("[[say first]]")
			asking, waiting := w.start("ask", "w", "second"), w.start("wait", string(id))
			w.in(lead.pane).send("self", "--after", "w", "Go on.")
			w.awaitWaits(2)
			w.killDaemon(everything)
			finish()
			waiting.result().exits(0)
			asking.result().exits(0).prints("re: second")
			contains(t, lead.awaitPrompts(1)[0], "Go on.", "re: second")
			equal(t, "the first reply", w.ok("read", string(id)), "first")
		})
	}
}

func TestReportsMadeWhileTheDaemonIsDownStillCount(t *testing.T) {
	w := newWorld(t)
	printing, reporting := w.agent("printing", "-report", "osc"), w.agent("reporting", "-report", "command")
	cursor := w.cursor()
	_, finishOne := printing.hold("one")
	id, finishTwo := reporting.hold("[[say two]]")
	status := w.daemon()
	w.signal(status.PID, syscall.SIGSTOP)
	finishOne()
	finishTwo()
	w.awaitScreen(printing.pane, "re: one")
	w.awaitScreen(reporting.pane, "● two")
	// The agent is not stalled: it takes a person's prompt, whose turn is reported late too.
	w.typeLine(reporting.pane, "three")
	w.awaitScreen(reporting.pane, "re: three")
	w.signal(status.PID, syscall.SIGKILL)

	w.eventually("all three turns have ended", func() bool {
		return len(decode[api.EventPage](w.baton("events", "--since", cursor, "--type", "turn-end", "--json").exits(0)).Events) == 3
	})
	equal(t, "the state", w.show("printing").State, api.Done)
	equal(t, "the message's reply", w.ok("read", string(id)), "two")
}

func TestWhatCouldNotBeSeenIsAGapAndNoStaleState(t *testing.T) {
	w := newWorld(t)
	a := w.agent("w", "-report", "osc")
	cursor := w.cursor()
	id, finish := a.hold("unseen")
	w.killDaemon(true)
	finish()
	w.awaitScreen(a.pane, "re: unseen")
	w.baton("wait", string(id)).exits(1).prints("gap w")
	equal(t, "the state", w.show("w").State, api.Unknown)
	w.baton("events", "--since", cursor, "--type", "gap").mentions("no daemon was running")

	w.typeLine(a.pane, "seen again")
	w.awaitState("w", api.Done)
	a.ask("hello").exits(0)
}

func TestAStoppedDaemonGivesBackThePipesAndTakesThemAgain(t *testing.T) {
	w := newWorld(t)
	a := w.agent("w", "-report", "osc")
	w.baton("daemon", "stop").exits(0).prints("stopped")
	equal(t, "the pane's pipe", w.tmux("display-message", "-p", "-t", a.pane, "#{pane_pipe}"), "0")
	equal(t, "running", w.daemon().Running, false)
	equal(t, "the notes", len(w.show("w").Notes), 0)
	w.typeLine(a.pane, "[[run make]]")
	w.awaitState("w", api.Blocked)
}

func TestTheDaemonGivesWayToANewerBinary(t *testing.T) {
	w := newWorld(t)
	a := w.agent("w", "-report", "osc")
	id, finish := a.hold("across the upgrade")
	waiting := w.start("wait", string(id))
	w.awaitWaits(1)
	newer := filepath.Join(w.Root, "newer")
	w.sh("cp " + w.Bin + "/baton " + newer).exits(0)
	later := time.Now().Add(time.Hour)
	if err := os.Chtimes(newer, later, later); err != nil {
		t.Fatal(err)
	}
	w.startProgram(newer, "ls").result().exits(0).mentions("working")
	equal(t, "the daemon's binary", w.daemon().Binary, newer)
	finish()
	waiting.result().exits(0).prints("done w")
	equal(t, "the daemon's binary after an older client", w.daemon().Binary, newer)
}

func TestAfterTmuxRestartsOldAgentsAreExitedAndRepliesRemain(t *testing.T) {
	w := newWorld(t)
	a := w.agent("w")
	answered := decode[api.SendResult](a.ask("remember", "--json").exits(0))
	a.hold("busy")
	queued := w.send("w", "never")
	daemon, _ := proc.Get(w.daemon().PID)
	w.tmux("kill-server")
	if err := proc.AwaitExit(t.Context(), daemon.ID); err != nil {
		t.Fatal(err)
	}
	equal(t, "the new server's first pane", w.shell(), a.pane)
	equal(t, "the state", w.show("w").State, api.Exited)
	equal(t, "the queued message", w.message(queued.ID).Status, api.Failed)
	equal(t, "the reply", w.ok("read", string(answered.ID)), "re: remember")
	equal(t, "what the pane's id stands for", w.show(a.pane).State, api.Unknown)
	w.ok("kill", "w")
	equal(t, "the panes", w.tmux("list-panes", "-a", "-F", "#{pane_id}"), a.pane)
}

func TestAFrozenTmuxKillsNobody(t *testing.T) {
	w := newWorld(t)
	a, b := w.agent("a"), w.agent("b")
	id, finish := a.hold("[[say thawed]]")
	server, err := w.Tmux.Info(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	w.signal(server.PID, syscall.SIGSTOP)
	asking := w.start("ask", "b", "hello")
	byWindow := w.start("wait", "baton:0", "--timeout", "1")
	w.baton("wait", "a", "--timeout", "10s").exits(124)
	byWindow.result().exits(1).mentions("tmux does not answer")
	finish()
	w.signal(server.PID, syscall.SIGCONT)
	asking.result().exits(0).prints("re: hello")
	w.baton("wait", string(id)).exits(0)
	b.took("hello")
}

func TestACorruptJournalIsKeptAside(t *testing.T) {
	w := newWorld(t)
	w.agent("old").ask("hello").exits(0)
	journal, cursor := w.daemon().Journal, w.cursor()
	w.ok("daemon", "stop")
	w.write(journal, "this is no database, but it is the user's")
	w.agent("new").ask("hello").exits(0)
	w.baton("events", "--since", cursor).exits(1).mentions("replaced")
	w.sh("cat " + journal + ".corrupt-*").mentions("it is the user's")
}

func TestAJournalThatCannotBeOpenedIsNamed(t *testing.T) {
	w := newWorld(t)
	w.with("XDG_STATE_HOME="+w.write("a file", "")).baton("ls").exits(1).mentions("cannot be opened", "XDG_STATE_HOME")
}

func TestAHookNeverFails(t *testing.T) {
	w := newWorld(t)
	pane := w.agent("w").pane
	for _, caller := range []*world{w, w.in(pane), w.in("%99")} {
		for _, args := range [][]string{{"hook"}, {"hook", "claude"}, {"hook", "nobody", "--nope"}} {
			if r := caller.fed("{not json").baton(args...).exits(0); r.stdout+r.stderr != "" {
				t.Fatalf("%s printed %q", r.line, r.stdout+r.stderr)
			}
		}
	}
	equal(t, "the state", w.show("w").State, api.Idle)
}

func TestAReportThatStartsTheDaemonGetsItsPaneTapped(t *testing.T) {
	w := newWorld(t)
	pane := w.shell()
	w.typeLine(pane, "baton _agent -report command")
	w.eventually("the report has started a daemon, which has the agent", func() bool { return w.daemon().Agents == 1 })
	w.baton("ask", pane, "hello").exits(0).prints("re: hello")
	equal(t, "the notes", len(w.show(pane).Notes), 0)
}
