package e2e

import (
	"strings"
	"testing"

	"baton/internal/api"
)

// wokenBy requires that the agent takes exactly one prompt with each of these phrases, and no other.
func (a *worker) wokenBy(phrases ...string) {
	a.t.Helper()
	a.eventually(a.name+" is woken", func() bool { return len(a.prompts()) >= len(phrases) })
	a.ask("behind all else").exits(0)
	prompts := a.prompts()
	equal(a.t, "the number of prompts in "+strings.Join(prompts, "|"), len(prompts), len(phrases)+1)
	for i, phrase := range phrases {
		if !strings.Contains(prompts[i], phrase) {
			a.t.Fatalf("prompt %q lacks %q", prompts[i], phrase)
		}
	}
}

func TestRemoteHandOffAcrossThreeHosts(t *testing.T) {
	w := newWorld(t)
	hosts := w.machines("a", "b", "c")
	first, second, last := hosts[0].worker("w"), hosts[1].worker("w"), hosts[2].worker("w")
	lead := w.agent("lead")
	_, finish := first.hold("[[say from a]]")
	receipt := w.in(lead.pane).send("w@c", "--after", "w@a", "--after", "w@b", "--notify", "[[say from c]]")
	equal(t, "the reason", receipt.Reason, "waits for w@a, w@b to finish")

	w.killDaemon(false)
	finish()
	w.eventually("only b is awaited, which has never worked", func() bool { return w.message(receipt.ID).Reason == "waits for w@b to finish" })
	w.killDaemon(false)
	second.ask("[[say from b]]").exits(0)
	lead.wokenBy("w@c: done (message " + string(receipt.ID) + ")")
	for _, phrase := range []string{"from lead@" + hostname(t) + "]", "w@a: done", "from a", "w@b: done", "from b"} {
		equal(t, "the presence of "+phrase, strings.Contains(last.prompts()[0], phrase), true)
	}
	equal(t, "the forwarded reply", strings.Contains(lead.prompts()[0], "from c"), true)
	w.killDaemon(false)
	last.wokenBy("from c")
	lead.wokenBy("w@c: done", "behind all else")
}

func TestRemoteWakesSelfAfterAPartition(t *testing.T) {
	w := newWorld(t)
	vm := w.machines("vm")[0]
	far, lead := vm.worker("w"), w.agent("lead")
	_, finish := far.hold("[[say first]]")
	w.in(lead.pane).send("self", "--after", "w@vm", "carry on")
	vm.SetDown(true)
	finish()
	// By the time that the host is back, the agent is at work again.
	vm.ok("wait", "w")
	(&worker{world: vm.world, name: "w"}).hold("second")
	w.killDaemon(false)
	vm.SetDown(false)
	w.eventually("the host is reached", func() bool { return w.baton("ls", "--host", "vm").code == 0 })
	lead.wokenBy("w@vm: done")
}

func TestRemoteHeldForALocalAgent(t *testing.T) {
	w := newWorld(t)
	far, near := w.machines("vm")[0].worker("w"), w.agent("near")
	ask := w.start("ask", "w@vm", "--after", "near", "[[say later]]")
	w.eventually("the ask is held", func() bool { return strings.Contains(ask.stderr.String(), "waits for near@") })
	w.killDaemon(false)
	long := near.ask("[[lines 1000]]").exits(0).text()
	ask.result().exits(0).prints("later")
	far.wokenBy("near@" + hostname(t) + ": done")
	equal(t, "the presence of a long reply that it could not fetch", len(long) > 4000 && strings.Contains(far.prompts()[0], long), true)
	w.baton("send", "w@vm", "--after", "nobody@vm", "x").exits(1).mentions("no agent is named nobody")
	w.baton("send", "near", "--after", "nobody@vm", "x").exits(1).mentions("no agent is named nobody")
	w.baton("send", "w@vm", "--notify", "x").exits(2)
}

func TestRemoteHandOffWithNoLocalTmux(t *testing.T) {
	w := newWorld(t)
	hosts := w.machines("a", "b")
	first, second := hosts[0].worker("w"), hosts[1].worker("w")
	receipt := w.send("w@b", "--after", "w@a", "next")
	w.killDaemon(false)
	// Nothing but the hand-off keeps the daemon, which the turn outlasts otherwise.
	hosts[0].ok("ask", "w", "[[sleep 1500ms]]")
	w.eventually("b is woken", func() bool { return len(second.prompts()) == 1 })
	equal(t, "the status", w.waitJSON(0, string(receipt.ID)).Outcome, api.OutcomeDone)
	first.took("[[sleep 1500ms]]")
}

func TestRemoteNotices(t *testing.T) {
	w := newWorld(t)
	vm := w.machines("vm")[0]
	far, lead := vm.worker("w"), w.agent("lead")
	inside := w.in(lead.pane)

	// What a wait has told is not told again.
	_, finish := lead.hold("supervise")
	inside.ok("wait", string(inside.send("w@vm", "--notify", "one").ID))
	finish()

	inside.send("w@vm", "--notify", "[[run true]]")
	w.eventually("the dialog is told", func() bool { return len(lead.prompts()) == 2 })
	w.ok("send", "w@vm", "--answer", "--choose", "1")
	w.eventually("the end is told", func() bool { return len(lead.prompts()) == 3 })

	// A loss is told unasked.
	far.hold("busy")
	inside.send("w@vm", "never read")
	vm.ok("kill", "w", "--force")
	lead.wokenBy("supervise", "baton send w@vm --answer", "w@vm: done", "w@vm: exited")
}

func TestRemoteNewsThatComesTwoWaysWakesOnce(t *testing.T) {
	w := newWorld(t)
	far, lead := w.machines("vm")[0].worker("w"), w.agent("lead")
	inside := w.in(lead.pane)
	var want []string
	// The two come side by side, so it takes several rounds to see each order.
	for range 30 {
		gate, open := far.gate()
		inside.send("w@vm", "--notify", "[[exec "+gate+"]][[say built]]")
		inside.send("self", "--after", "w@vm", "carry on")
		open()
		want = append(want, "carry on")
		w.eventually("it is woken", func() bool { return len(lead.prompts()) >= len(want) })
		w.ok("wait", "lead")
	}

	// The ask itself tells of the dialog, so only the end is news.
	inside.baton("ask", "w@vm", "--notify", "[[run true]]").exits(5)
	lead.ask("meanwhile").exits(0)
	w.ok("send", "w@vm", "--choose", "1")
	lead.wokenBy(append(want, "meanwhile", "w@vm: done")...)
}

func TestRemoteWaitHearsALocalQuestion(t *testing.T) {
	w := newWorld(t)
	far, lead := w.machines("vm")[0].worker("w"), w.agent("lead")
	far.hold("busy")
	lead.hold("supervise")
	for _, waiting := range [][]string{{"wait", "w@vm"}, {"ask", "w@vm", "queued"}} {
		question := w.start("ask", "lead", "which one?")
		w.in(lead.pane).baton(waiting...).exits(5).mentions("which one?")
		queue := w.show("lead").Queue
		w.ok("reply", string(queue[len(queue)-1].ID), "that one")
		question.result().exits(0).prints("that one")
	}
}
