package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"baton/internal/api"
)

func TestTheQueueIsInOrderAndCanBeCancelledOrExpire(t *testing.T) {
	w := newWorld(t)
	a := w.agent("w")
	_, finish := a.hold("busy")
	w.baton("send", "w", "one").exits(0).mentions("queued", "running turn")
	cancelled := w.start("ask", "w", "cancelled")
	w.eventually("the ask has printed its id", func() bool { return strings.Contains(cancelled.stderr.String(), "\n") })
	w.baton("ask", "w", "expired", "--ttl", "50ms").exits(1).mentions("expired")
	w.baton("ask", "w", "two", "--timeout", "0.05").exits(124).mentions("baton wait m-")
	w.baton("cancel", strings.Fields(cancelled.stderr.String())[1]).exits(0).mentions("cancelled")
	cancelled.result().exits(1).mentions("cancelled")
	equal(t, "the queue's length", w.show("w").Queued, 2)

	waiting := w.start("wait", "w", "--json")
	finish()
	equal(t, "the reply that the wait ends on", *decode[api.WaitResult](waiting.result().exits(0)).Results[0].Reply, "re: two")
	equal(t, "the prompts after the first", fmt.Sprint(a.bodies()[1:]), "[one two]")
	var statuses []api.Status
	for _, m := range decode[api.MessageList](w.baton("messages", "w", "--json").exits(0)).Messages {
		statuses = append(statuses, m.Status)
		w.baton("cancel", string(m.ID)).exits(3).mentions("too late")
	}
	equal(t, "the receipts", fmt.Sprint(statuses), "[delivered delivered cancelled expired delivered]")
}

func TestTheSameKeySendsOnce(t *testing.T) {
	w := newWorld(t)
	a := w.agent("w")
	w.baton("send", "w", "refused", "--id", "job", "--if", "blocked").exits(3)
	var asks []*running
	for range 5 {
		asks = append(asks, w.start("ask", "w", "once [[sleep 100ms]]", "--id", "job"))
	}
	for _, asking := range asks {
		asking.result().exits(0).prints("re: once")
	}
	w.ok("daemon", "stop")
	a.ask("once [[sleep 100ms]]\r\n", "--id", "job").exits(0).prints("re: once")
	w.baton("ask", a.pane, "once [[sleep 100ms]]", "--id", "job").exits(0).prints("re: once")
	w.ok("kill", "w")
	a.ask("once [[sleep 100ms]]", "--id", "job").exits(0).prints("re: once")
	a.took("once [[sleep 100ms]]")
}

func TestAKeyNamesOneRequest(t *testing.T) {
	w := newWorld(t)
	a, b := w.agent("a"), w.agent("b")
	// The texts differ only past what a receipt's preview holds.
	long := strings.Repeat("word ", 40)
	first := decode[api.SendResult](a.ask(long+"one", "--id", "k", "--json").exits(0))
	w.ok("daemon", "stop")
	b.ask(long+"one", "--id", "k").exits(3).mentions("another target", string(first.ID)+" to a")
	refused := a.ask(long+"two", "--id", "k", "--json").exits(3)
	w.has(gjson.Parse(refused.stdout), "error.code", "conflict", "status", "refused", "input", "none")
	w.runHint(refused.mentions("another text"), "wait").exits(0).prints("done a")
	w.tools().fails("agent_prompt", args{"sessionId": "b", "prompt": "two", "id": "k"}, `"conflict"`, string(first.ID), "session_monitor")

	a.ask("[[question Which | red | blue]]").exits(5)
	w.ok("ask", "a", "--choose", "1", "--id", "answer")
	w.ok("ask", "a", "--choose", "1", "--id", "answer")
	w.baton("ask", "a", "--choose", "2", "--id", "answer").exits(3).mentions("first used")
	a.took(long+"one", "[[question Which | red | blue]]")
	b.took()
}

func TestAKeyNamesOneRequestOnEveryMachine(t *testing.T) {
	w := newWorld(t)
	near, far := w.agent("a"), w.machines("vm")[0].worker("a")
	near.ask("one", "--id", "near").exits(0)
	far.ask("two", "--id", "far").exits(0)
	w.ok("daemon", "stop")
	far.ask("one", "--id", "near").exits(3).mentions("another target")
	near.ask("two", "--id", "far").exits(3).mentions("another target", "to a@vm")
	w.runHint(far.ask("three", "--id", "far").exits(3).mentions("another text"), "wait").exits(0).prints("done a@vm")
	far.ask("two", "--id", "far").exits(0).prints("re: two")
	near.took("one")
	far.took("two")
	equal(t, "the number of receipts here", len(decode[api.MessageList](w.baton("messages", "--json").exits(0)).Messages), 1)
}

func TestAQueueHoldsAThousandMessages(t *testing.T) {
	w := newLoadedWorld(t)
	w.agent("w").hold("busy")
	service := w.service()
	for i := range 1000 {
		if _, err := service.Call(t.Context(), api.Request{Send: &api.SendRequest{Target: "w", Text: fmt.Sprint(i)}}, nil); err != nil {
			t.Fatal(err)
		}
	}
	w.baton("send", "w", "one more").exits(3).mentions("1,000 messages")
}

func TestAMessageQueuedAsTheTurnEndsIsDelivered(t *testing.T) {
	w := newWorld(t)
	a := w.agent("w")
	for i := range 30 {
		w.send("w", fmt.Sprintf("[[sleep %dms]]", i))
		a.ask(fmt.Sprint(i)).exits(0).prints(fmt.Sprint("re: ", i))
	}
}

func TestAMessageFailsWhenItsTargetRestartsAndTheSenderIsTold(t *testing.T) {
	w := newWorld(t)
	lead, a := w.agent("lead"), w.agent("w")
	a.hold("busy")
	queued := w.in(lead.pane).send("w", "for the old one")
	w.signal(w.show("w").PID, syscall.SIGKILL)
	w.baton("wait", string(queued.ID)).exits(7)
	w.agent("w").ask("for the new one").exits(0)
	equal(t, "the prompts after the first", fmt.Sprint(a.bodies()[1:]), "[for the new one]")
	equal(t, "the status", w.message(queued.ID).Status, api.Failed)
	w.eventually("the sender is told", func() bool { return len(lead.prompts()) == 1 })
	if notice := lead.prompts()[0]; !strings.Contains(notice, string(queued.ID)) || !strings.Contains(notice, "before it could be delivered") {
		t.Fatalf("the notice is %q", notice)
	}
}

// service reaches the world's daemon from inside the test, for loads that need no process per request.
func (w *world) service() api.Service {
	w.t.Helper()
	c, err := w.Client()
	if err != nil {
		w.t.Fatal(err)
	}
	return c
}
