//go:build agents

package e2e

import (
	"strings"
	"testing"
	"time"

	"baton/internal/api"
	"baton/internal/testbed/agenthome"
)

func TestRealCommandsThatRunATurnAreWaitedFor(t *testing.T) {
	bothWays(t, agenthome.Options{}, func(w *world, start func() *worker) {
		a := start()
		a.ask("one").exits(0)
		compacted := decode[api.SendResult](a.ask("/compact", "--raw", "--json").exits(0))
		equal(w.t, "the outcome", compacted.Outcome, api.OutcomeDone)
		w.baton("read", a.name).mentions("ompacted")
		a.ask("!echo $((6*7))x", "--raw").exits(0).mentions("42x")
		equal(w.t, "the outcome", decode[api.SendResult](a.ask("/init", "--raw", "--json").exits(0)).Outcome, api.OutcomeDone)
		if w.show(a.name).Kind == "codex" {
			a.ask("/review the parser", "--raw").exits(0).prints("re: the parser")
			a.ask("/nosuch", "--raw").exits(3).mentions("did not take the command")
			// Codex runs one turn after another until the goal is met, which the scripted model never says.
			goal := decode[api.SendResult](a.ask("/goal be endless", "--raw", "--json", "--timeout", "1500ms").exits(124))
			w.eventually("the goal is paused", func() bool { return w.baton("interrupt", a.name).code == 0 })
			w.eventually("the message has ended", func() bool { return w.message(goal.ID).Outcome != "" })
		} else {
			a.ask("/code-review", "--raw").exits(0).prints("resumed")
			a.ask("/subtask look [[sleep 500ms]]", "--raw").exits(0).prints("resumed")
		}

		cleared := w.send(a.name, "--raw", "/clear")
		a.ask("two").exits(0).prints("re: two")
		w.ok("kill", a.name)
		equal(w.t, "the outcome of a command with no turn, after the exit", w.message(cleared.ID).Outcome, api.OutcomeSent)
	})
}

func TestRealCodexPlanIsAskedAbout(t *testing.T) {
	w := newWorld(t)
	a := codex(agenthome.Options{}).launch(w, "w")
	propose := func(plan string) api.SendResult {
		asked := decode[api.SendResult](a.ask("[[say <proposed_plan>\n"+plan+"\n</proposed_plan>]]", "--json").exits(5))
		equal(t, "the kind of dialog", asked.Blocked.Kind, api.Plan)
		equal(t, "the plan", asked.Blocked.Detail, plan)
		equal(t, "the state", w.show("w").State, api.Blocked)
		return asked
	}
	w.send("w", "--raw", "/plan")
	declined := propose("Paint it red")
	w.baton("ask", "w", "--choose", "3").exits(0)
	w.baton("read", string(declined.ID)).prints("Paint it red")

	approved := propose("Paint it blue")
	w.baton("ask", "w", "--choose", "1").exits(0).prints("re: Implement the plan.")
	w.baton("read", string(approved.ID)).prints("re: Implement the plan.")

	w.send("w", "--raw", "/plan")
	propose("Paint it green")
	w.baton("ask", "w", "--choose", "2").exits(0).mentions("re: Read the approved plan")
}

// moveToBackground opens Claude Code's agents view, which moves the conversation to a background job.
func (a *worker) moveToBackground() {
	a.t.Helper()
	a.tmux("send-keys", "-t", a.pane, "Left")
	a.awaitScreen(a.pane, "describe a task for a new session")
}

// leaveAgentsView presses a key that opens a session, and again for as long as that is still starting.
func (a *worker) leaveAgentsView(key string) {
	a.t.Helper()
	var pressed time.Time
	a.eventually("a session is open", func() bool {
		screen := a.screen(a.pane)
		if pressed.IsZero() || strings.Contains(screen, "Still starting") && time.Since(pressed) > time.Second {
			a.tmux("send-keys", "-t", a.pane, key)
			pressed = time.Now()
		}
		return !strings.Contains(screen, "describe a task")
	})
}

func TestRealClaudeIsFollowedIntoTheBackground(t *testing.T) {
	w := newWorld(t)
	a := claude(agenthome.Options{}).launch(w, "w")
	a.ask("one").exits(0)
	a.moveToBackground()
	held := w.send("w", "two")
	equal(t, "the status", held.Status, api.Queued)
	a.leaveAgentsView("Escape")
	w.baton("wait", string(held.ID)).exits(0)
	w.baton("read", string(held.ID)).prints("re: two")

	a.ask("[[run touch moved]][[say ran]]").exits(5)
	equal(t, "the state", w.show("w").State, api.Blocked)
	w.baton("ask", "w", "--choose", "1").exits(0).prints("ran")

	a.ask("[[question Which? | red | blue]][[say $result]]").exits(5)
	w.baton("ask", "w", "--choose", "2").exits(0).prints("blue")

	a.ask("[[run baton show self]][[say $result]]").exits(5)
	w.baton("ask", "w", "--choose", "1").exits(0).mentions("w: working")

	// A person starts another session and looks at it. Its box is like this one's.
	a.moveToBackground()
	a.prompt("another task")
	a.leaveAgentsView("Enter")
	w.awaitScreen(a.pane, "● re: another task")
	equal(t, "the status", w.send("w", "three").Status, api.Queued)
	w.baton("wait", "w", "--timeout", "500ms").exits(124)
	equal(t, "the times that the model got it", a.times("three"), 0)
}

// Codex takes an Enter for a newline while it sets up a thread, and again if that comes straight after a typed key.
func TestRealCodexTakesAMessageStraightAfterNew(t *testing.T) {
	w := newWorld(t)
	a := codex(agenthome.Options{}).launch(w, "w")
	a.ask("warm").exits(0)
	for _, text := range []string{"one", "two", "three"} {
		a.enter("/new")
		a.ask(text).exits(0).prints("re: " + text)
	}
}

func TestRealSuspendedClaudeSaysSoAndComesBack(t *testing.T) {
	w := newWorld(t)
	a := claude(agenthome.Options{}).launch(w, "w")
	a.ask("one").exits(0)
	w.tmux("send-keys", "-t", a.pane, "C-z")
	w.awaitScreen(a.pane, "suspended")
	parked := decode[api.SendResult](a.ask("two", "--json", "--timeout", "30s").exits(5))
	w.baton("show", "w").mentions("w: blocked", "suspended", "Bring it back")
	w.ok("send", "w", "--choose", "1")
	w.baton("wait", string(parked.ID)).exits(0)
	w.baton("read", string(parked.ID)).prints("re: two")
}

func TestRealCodexKeepsAForcedMessageThroughALongCommand(t *testing.T) {
	w := newWorld(t)
	a := codex(agenthome.Options{}).launch(w, "w")
	a.ask("warm").exits(0)
	w.send("w", "[[run sleep 7]]")
	w.baton("wait", "w").exits(5)
	w.ok("send", "w", "--choose", "1")
	a.ask("forced", "--force").exits(0).prints("re: forced")
}
