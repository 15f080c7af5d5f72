package e2e

import (
	"fmt"
	"strings"
	"testing"

	"baton/internal/api"
)

// awaitPrompts returns the agent's prompts once it has this many and is finished.
func (a *worker) awaitPrompts(n int) []string {
	a.t.Helper()
	a.eventually(fmt.Sprint(a.name, " has ", n, " prompts"), func() bool { return len(a.prompts()) >= n })
	a.baton("wait", a.name, "--until", "done,followup").exits(0)
	prompts := a.prompts()
	equal(a.t, "the number of prompts", len(prompts), n)
	return prompts
}

func contains(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Fatalf("%.2000q does not hold %q", text, phrase)
		}
	}
}

func TestAfterWakesItsReceiverWithEveryReply(t *testing.T) {
	w := newWorld(t)
	lead, short, long := w.agent("lead"), w.agent("short"), w.agent("long")
	me := w.in(lead.pane)
	me.baton("send", "self", "hello").exits(3).mentions("--after")
	_, finishShort := short.hold("[[say has ``` in it]]")
	id, finishLong := long.hold("[[lines 2000]]")
	held := me.send("self", "--after", "short", "--after", "baton:2", "Carry on.")
	contains(t, held.Reason, "short, long")
	lead.ask("not held up").exits(0)
	finishShort()
	w.baton("wait", "short").exits(0)
	contains(t, w.message(held.ID).Reason, "waits for long")
	finishLong()
	contains(t, lead.awaitPrompts(2)[1], "Carry on.", "short: done", "not your user's", "````\nhas ``` in it\n````", "long: done", "baton read "+string(id))

	// One that has finished already counts at once.
	me.send("self", "--after", "short", "Again.")
	contains(t, lead.awaitPrompts(3)[2], "Again.")
}

func TestTheSenderOfAHeldMessageHearsOfABlockAndAnExit(t *testing.T) {
	w := newWorld(t)
	lead, a := w.agent("lead"), w.agent("w")
	w.in(lead.pane).send("self", "--after", "w", "Then this.")
	a.ask("[[run deploy]][[exit 3]]").exits(5)
	contains(t, lead.awaitPrompts(1)[0], "w: blocked", "Run: deploy", "1. Yes", "--choose")
	w.baton("send", "w", "--choose", "1").exits(0)
	contains(t, lead.awaitPrompts(2)[1], "Then this.", "w: exited with code 3")

	w.agent("idle")
	w.in(lead.pane).send("self", "--after", "idle", "--ttl", "50ms", "Never.")
	contains(t, lead.awaitPrompts(3)[2], "expired")
}

func TestNotifySendsBackWhatBecameOfAMessage(t *testing.T) {
	w := newWorld(t)
	lead := w.agent("lead")
	w.agent("w")
	me := w.in(lead.pane)
	w.baton("send", "w", "--notify", "hello").exits(2).mentions("not called from one")
	sent := me.send("w", "--notify", "[[run x]][[say all done]]")
	contains(t, lead.awaitPrompts(1)[0], "w: blocked", string(sent.ID))
	w.send("w", "--choose", "1")
	contains(t, lead.awaitPrompts(2)[1], "w: done", string(sent.ID), "all done")
	me.send("w", "--notify", "[[exit 9]]")
	contains(t, lead.awaitPrompts(3)[2], "w: exited with code 9")
}

func TestOneHandOffWakesOnce(t *testing.T) {
	w := newWorld(t)
	lead := w.agent("lead")
	w.agent("w")
	for _, script := range []string{
		"baton ask w --notify hello",
		"baton send w --notify hello; baton wait w",
		"c=$(baton events | cut -d' ' -f2); baton send w --notify hello; baton wait w --since $c",
	} {
		lead.ask("[[exec " + script + "]]").exits(0)
	}
	lead.ask("[[exec baton send w --notify hello; baton send self --after w Next.]]").exits(0)
	contains(t, lead.awaitPrompts(5)[4], "Next.", "re: hello")
}

func TestAWorkerCanAskItsWaitingSupervisor(t *testing.T) {
	w := newWorld(t)
	lead := w.agent("lead")
	w.agent("w")
	lead.hold("supervising")
	me := w.in(lead.pane)
	task := me.send("w", "[[exec baton ask lead 'Which port' 2>/dev/null]][[say using $result]]")
	asked := decode[api.WaitResult](me.baton("wait", "w", "--json").exits(5)).Results[0]
	equal(t, "the question", fmt.Sprint(asked.Outcome, " ", asked.Name, " ", asked.Text), "message w Which port")
	w.awaitWaits(1)
	me.baton("wait", "w").exits(1).mentions("lead -> w -> lead", "baton reply "+string(asked.Message))
	me.baton("reply", string(asked.Message), "8080").exits(0)
	equal(t, "the worker's reply", *decode[api.WaitResult](me.baton("wait", string(task.ID), "--json").exits(0)).Results[0].Reply, "using 8080")
	equal(t, "the supervisor's queue", w.show("lead").Queued, 0)
	me.baton("reply", string(asked.Message), "again").exits(3)
}

func TestAWaitThatClosesACycleIsRefused(t *testing.T) {
	w := newWorld(t)
	a, b, c, free := w.agent("a"), w.agent("b"), w.agent("c"), w.agent("free")
	w.in(a.pane).baton("wait", "self").exits(1).mentions("itself")
	for _, worker := range []*worker{a, b, c} {
		worker.hold("busy")
	}
	_, finish := free.hold("busy")
	w.in(a.pane).start("wait", "b")
	w.in(b.pane).start("wait", "c")
	w.awaitWaits(2)
	w.eventually("both waits are enlisted", func() bool { return len(w.show("a").WaitsOn)+len(w.show("b").WaitsOn) == 2 })
	w.in(c.pane).baton("wait", "free", "a").exits(1).mentions("c -> a -> b -> c")
	w.in(c.pane).baton("wait", "--any", "a", "b").exits(1).mentions("cycle")
	either := w.in(c.pane).start("wait", "--any", "free", "a")
	finish()
	either.result().exits(0).mentions("done free")
}

func TestAgentsThatForwardForEverAreStopped(t *testing.T) {
	w := newLoadedWorld(t)
	for name, next := range map[string]string{"a": "b", "b": "c", "c": "a"} {
		w.agent(name, "-every-prompt", "[[exec baton send "+next+" onward 2>>refusals]]")
	}
	w.send("a", "go")
	w.eventually("a send is refused", func() bool { return strings.Contains(w.sh("cat refusals").stdout, "chain of agents") })
	w.baton("wait", "a", "b", "c").exits(0)
	equal(t, "the number of turns", w.show("a").Turn+w.show("b").Turn+w.show("c").Turn, 257)
}
