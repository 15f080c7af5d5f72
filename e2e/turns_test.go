package e2e

import (
	"cmp"
	"fmt"
	"strings"
	"syscall"
	"testing"

	"baton/internal/api"
)

func TestEveryAgentGivesEachAskItsOwnReply(t *testing.T) {
	everyAgent(t, func(w *world, r rig) {
		a := r.launch(w, "w")
		var asked []string
		for i := range 100 {
			asked = append(asked, fmt.Sprint("task ", i))
			a.ask(asked[i]).exits(0).prints("re: " + asked[i])
		}
		a.took(asked...)
		equal(w.t, "the turn", w.show("w").Turn, 100)
		w.baton("wait", "w").exits(0).prints("done w")
	})
}

func TestEveryAgentRepliesWholeAndForItself(t *testing.T) {
	everyAgent(t, func(w *world, r rig) {
		a, b := r.launch(w, "a"), r.launch(w, "b")
		long := w.start("ask", "a", "[[sleep 300ms]][[lines 300]]")
		b.ask("short").exits(0).prints("re: short")
		lines := strings.Split(long.result().exits(0).text(), "\n")
		equal(w.t, "the number of lines", len(lines), 300)
		equal(w.t, "the last line", lines[299], "line 300")
		equal(w.t, "the reply read again", w.ok("read", a.name, "--reply"), strings.Join(lines, "\n"))
		equal(w.t, "the other's reply", w.ok("read", b.name, "--reply"), "re: short")
	})
}

func TestEveryAgentEndsAnAskOnAPermissionPrompt(t *testing.T) {
	everyAgent(t, func(w *world, r rig) {
		a := r.launch(w, "w")
		asked := decode[api.SendResult](a.ask("[[run touch made-by-agent]]", "--json").exits(5))
		equal(w.t, "the outcome", asked.Outcome, api.OutcomeBlocked)
		equal(w.t, "the kind", asked.Blocked.Kind, api.Permission)
		if !strings.Contains(asked.Blocked.Detail, "touch made-by-agent") || len(asked.Blocked.Options) < 2 {
			w.t.Fatalf("the dialog does not say what it asks: %+v", asked.Blocked)
		}
		denied := w.start("wait", string(asked.ID), "--until", "interrupted")
		w.personReads("w")
		w.tmux("send-keys", "-t", a.pane, "Escape")
		denied.result().exits(0).prints("interrupted w")
		w.baton("wait", "w").exits(6).prints("interrupted w")
		a.ask("after").exits(0).prints("re: after")
	})
}

func TestEveryAgentEndsAnAskOnEsc(t *testing.T) {
	everyAgent(t, func(w *world, r rig) {
		a := r.launch(w, "w")
		asking := w.start("ask", "w", "slow [[sleep 10m]]", "--json")
		w.eventually("the prompt is taken", func() bool { return len(a.prompts()) == 1 })
		w.tmux("send-keys", "-t", a.pane, "Escape")
		if r.escAgain != "" {
			w.awaitScreen(a.pane, r.escAgain)
			w.tmux("send-keys", "-t", a.pane, "Escape")
		}
		equal(w.t, "the outcome", decode[api.SendResult](asking.result().exits(6)).Outcome, api.OutcomeInterrupted)
		equal(w.t, "the state", w.show("w").State, api.Idle)
		// Claude Code has put the prompt back into its box by now.
		a.ask("[[say next]]").exits(0).prints("next")
		if last := a.prompts()[1]; strings.Count(last, "[baton ") != 1 {
			w.t.Fatalf("the next message was glued to the last: %q", last)
		}
	})
}

func TestEveryAgentEndsAnAskOnAnAPIError(t *testing.T) {
	everyAgent(t, func(w *world, r rig) {
		a := r.launch(w, "w")
		equal(w.t, "the outcome", decode[api.SendResult](a.ask("[[fail]]", "--json").exits(6)).Outcome, api.OutcomeError)
		equal(w.t, "the state", w.show("w").State, api.Errored)
		a.ask("[[say recovered]]").exits(0).prints("recovered")
	})
}

func TestEveryAgentEndsAnAskOnItsDeath(t *testing.T) {
	everyAgent(t, func(w *world, r rig) {
		a := r.launch(w, "w", "--exit-behavior", "keep")
		asking := w.start("ask", "w", "[[sleep 10m]]", "--json")
		w.eventually("the prompt is taken", func() bool { return len(a.prompts()) == 1 })
		queued := w.send("w", "never")
		w.signal(w.show("w").PID, syscall.SIGKILL)
		asked := decode[api.SendResult](asking.result().exits(7))
		equal(w.t, "the outcome", asked.Outcome, api.OutcomeExited)
		if !strings.HasPrefix(w.daemon().TmuxVersion, "3.2") {
			equal(w.t, "the exit code", *cmp.Or(asked.ExitCode, new(-1)), 137)
		}
		equal(w.t, "the queued message", w.message(queued.ID).Status, api.Failed)
		equal(w.t, "the pane is kept dead", w.tmux("display-message", "-p", "-t", a.pane, "#{pane_dead}"), "1")
		w.baton("send", "w", "hello").exits(3).mentions("has exited")
	})
}

func TestEveryAgentCanBeInterruptedWhichPausesItsQueue(t *testing.T) {
	everyAgent(t, func(w *world, r rig) {
		a := r.ready(w, "w")
		w.send("w", "[[sleep 10m]]")
		w.eventually("the prompt is taken", func() bool { return len(a.prompts()) == 1 })
		old := w.send("w", "[[say old]]")
		equal(w.t, "the status", old.Status, api.Queued)
		w.baton("interrupt", "w").exits(0).prints("idle w")
		w.baton("wait", "w").exits(6).prints("interrupted w")
		if reason := w.message(old.ID).Reason; !strings.Contains(reason, "paused") {
			w.t.Fatalf("the receipt says %q", reason)
		}
		a.ask("[[say new]]").exits(0).prints("new")
		w.baton("wait", string(old.ID)).exits(0)
		equal(w.t, "the old message's reply", w.ok("read", string(old.ID)), "old")
	})
}

func (w *world) signal(pid int, signal syscall.Signal) {
	w.t.Helper()
	if pid <= 1 {
		w.t.Fatalf("%d is no process of this test", pid)
	}
	if err := syscall.Kill(pid, signal); err != nil {
		w.t.Fatal(err)
	}
}
