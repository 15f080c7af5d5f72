package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"baton/internal/api"
)

func TestEveryAgentKeepsAPersonsDraft(t *testing.T) {
	everyAgent(t, func(w *world, r rig) {
		a := r.ready(w, "w")
		// Pasted, as Codex takes an Enter that follows fast typing for a line break.
		w.tmux("set-buffer", "half a sentence", ";", "paste-buffer", "-p", "-d", "-t", a.pane)
		w.awaitScreen(a.pane, "half a sentence")
		first := w.send("w", "first")
		if first.Status != api.Queued || !strings.Contains(first.Reason, "draft") {
			w.t.Fatalf("the receipt is %s: %s", first.Status, first.Reason)
		}
		w.baton("send", "w", "--force", "now").exits(3).mentions("draft")
		w.baton("send", "w", "--key", "enter").exits(3).mentions("draft")

		// It keeps waiting, for longer than Gemini CLI takes Enter after a paste for a line break.
		w.baton("wait", string(first.ID), "--timeout", "0.5").exits(124)

		// The person submits it: that turn is theirs, and the message follows by itself.
		w.tmux("send-keys", "-t", a.pane, "Enter")
		w.baton("wait", string(first.ID)).exits(0)
		equal(w.t, "the reply", w.ok("read", string(first.ID)), "re: first")

		w.tmux("send-keys", "-t", a.pane, "-l", "second thoughts")
		w.awaitScreen(a.pane, "second thoughts")
		second := w.send("w", "second")
		w.tmux("send-keys", "-t", a.pane, "C-u")
		w.baton("wait", string(second.ID)).exits(0)
		a.took("half a sentence", "first", "second")
	})
}

func TestEveryAgentIsReachedWithoutDisturbingTheUsersView(t *testing.T) {
	everyAgent(t, func(w *world, r rig) {
		a := r.ready(w, "w")
		beside := w.tmux("split-window", "-t", a.pane, "-P", "-F", "#{pane_id}", "cat")
		w.tmux("set-buffer", "the user's buffer")
		w.tmux("set-option", "-w", "-t", a.pane, "synchronize-panes", "on")
		w.tmux("copy-mode", "-t", a.pane)
		view := func() string {
			return w.tmux("list-panes", "-a", "-F", "#{pane_id} #{pane_active} #{pane_in_mode} #{window_zoomed_flag} #{session_attached}", ";", "list-buffers")
		}
		before := view()
		a.ask("one\ntwo").exits(0).prints("re: one\ntwo")
		equal(w.t, "the view", view(), before)

		w.tmux("resize-pane", "-Z", "-t", beside)
		before = view()
		a.ask("zoomed").exits(0).prints("re: zoomed")
		equal(w.t, "the view", view(), before)
		equal(w.t, "the other pane", strings.TrimSpace(w.screen(beside)), "")
	})
}

func TestEveryAgentInATinyPaneTakesTheMessageOrItIsRefused(t *testing.T) {
	everyAgent(t, func(w *world, r rig) {
		a := r.ready(w, "w")
		before := w.screen(a.pane)
		w.tmux("resize-window", "-t", a.pane, "-x", "20", "-y", "5")
		w.eventually("it has been drawn again", func() bool {
			return !slices.ContainsFunc(strings.Split(w.screen(a.pane), "\n"), func(row string) bool { return len([]rune(row)) > 20 }) && w.screen(a.pane) != before
		})
		const text = "a message that is wider than the pane"
		if asked := a.ask(text); asked.code != 0 && r.crashesWhenTiny && w.baton("wait", "w", "--until", "exited", "--timeout", "10").code == 0 {
			a.took()
		} else if asked.code == 3 {
			asked.mentions("too small")
			a.took()
		} else {
			asked.exits(0).prints("re: " + text)
		}
	})
}

func TestEveryAgentTakesTwentySendersOneTurnEach(t *testing.T) {
	everyAgent(t, func(w *world, r rig) {
		a := r.ready(w, "w")
		var asks []*running
		for i := range 20 {
			asks = append(asks, w.start("ask", "w", fmt.Sprint("sender ", i)))
		}
		for i, asking := range asks {
			asking.result().exits(0).prints(fmt.Sprint("re: sender ", i))
		}
		equal(w.t, "the number of prompts", len(a.prompts()), 20)
	})
}

func TestEveryAgentMarksAForcedMessagesReplyAsShared(t *testing.T) {
	everyAgent(t, func(w *world, r rig) {
		a := r.ready(w, "w")
		w.send("w", "[[sleep 3s]][[say first]]")
		w.eventually("the prompt is taken", func() bool { return len(a.prompts()) == 1 })
		w.baton("send", "w", "--if", "idle", "never").exits(3).mentions("is working")
		queued := w.send("w", "[[say queued]]")
		forced := decode[api.SendResult](a.ask("[[say forced]]", "--force", "--json").exits(0))
		equal(w.t, "the forced message's reply", *forced.Reply, "forced")
		equal(w.t, "shared", forced.Shared, true)
		w.baton("wait", string(queued.ID)).exits(0)
		equal(w.t, "the queued message's reply", w.ok("read", string(queued.ID)), "queued")
	})
}

func TestEveryAgentStagesTextUntilEnterIsSent(t *testing.T) {
	everyAgent(t, func(w *world, r rig) {
		a := r.ready(w, "w")
		staged := w.send("w", "--no-enter", "not yet")
		equal(w.t, "the status", staged.Status, api.Staged)
		queued := w.send("w", "behind it")
		equal(w.t, "the next message's status", queued.Status, api.Queued)
		a.took()
		w.baton("ask", "w", "--key", "enter").exits(0).prints("re: not yet")
		w.baton("wait", "w").exits(0)
		a.took("not yet", "behind it")
	})
}

func TestASuggestionIsNoDraft(t *testing.T) {
	w := newWorld(t)
	a := w.agent("w", "-suggest", "run the tests")
	w.awaitScreen(a.pane, "run the tests")
	a.ask("hello").exits(0).prints("re: hello")
	a.ask("again").exits(0).prints("re: again")
}

func TestAPromptThatEscPutBackIsCleared(t *testing.T) {
	w := newWorld(t)
	a := w.agent("w", "-put-back")
	a.hold("first")
	w.ok("interrupt", "w")
	a.ask("second").exits(0).prints("re: second")
}

func TestASwallowedEnterIsPressedAgain(t *testing.T) {
	w := newWorld(t)
	a := w.agent("w", "-swallow", "1")
	a.ask("hello").exits(0).prints("re: hello")
	a.took("hello")
}

func TestASlowAgentGetsNothingTwiceAndTheReceiptCatchesUp(t *testing.T) {
	w := newWorld(t)
	a := w.agent("w", "-slow", "7s")
	receipt := decode[api.SendResult](w.baton("send", "w", "[[run rm -r]]", "--json").exits(4))
	equal(t, "the status", receipt.Status, api.Unconfirmed)
	next := w.send("w", "next")
	w.baton("wait", string(receipt.ID)).exits(5)
	equal(t, "the status", w.message(receipt.ID).Status, api.Delivered)
	equal(t, "the answers that a second Enter would have given", len(a.answers()), 0)
	w.send("w", "--choose", "1")
	w.baton("wait", string(next.ID)).exits(0)
	a.took("[[run rm -r]]", "next")
}

func TestTwentyForcedSendsArriveOneByOne(t *testing.T) {
	w := newWorld(t)
	a := w.agent("w")
	var senders sync.WaitGroup
	var want []string
	for i := range 20 {
		want = append(want, fmt.Sprint("forced ", i))
		sending := w.start("send", "w", "--force", want[i])
		senders.Go(func() { <-sending.done })
		defer func() { sending.result().exits(0) }()
	}
	senders.Wait()
	w.baton("wait", "w").exits(0)
	equal(t, "the prompts", fmt.Sprint(slices.Sorted(slices.Values(a.bodies()))), fmt.Sprint(slices.Sorted(slices.Values(want))))
}

func TestOnlyOneOfManyConditionalSendsGoesOut(t *testing.T) {
	w := newWorld(t)
	a := w.agent("w")
	var sends []*running
	for range 10 {
		sends = append(sends, w.start("send", "w", "--if", "idle", "[[sleep 10m]]"))
	}
	codes := map[int]int{}
	for _, sending := range sends {
		codes[sending.result().code]++
	}
	equal(t, "the exit codes", fmt.Sprint(codes), "map[0:1 3:9]")
	a.took("[[sleep 10m]]")
}

// lateEcho is a program that reads keys at once, and draws them only once the file "draw" exists.
const lateEcho = `stty raw -echo
printf '> '
baton report idle
cat | while IFS= read -r -N1 key; do
	until test -e draw; do touch has-read; sleep 0.02; done
	case $key in
	$'\r' | $'\n')
		baton report working
		echo "$line" >>prompts
		line=
		printf '\r\n> '
		baton report done --reply ok
		;;
	$'\x7f') line=${line%?} && printf '\b \b' ;;
	*) line+=$key && printf %s "$key" ;;
	esac
done`

func TestADraftThatIsNotYetDrawnIsNeverSubmitted(t *testing.T) {
	w := newWorld(t)
	pane := decode[api.Agent](w.baton("spawn", "--json", "--wait", "--name", "w", "--", "bash", w.write("late", lateEcho)).exits(0)).Pane
	w.tmux("send-keys", "-t", pane, "-l", "MY-DRAFT")
	w.eventually("the draft is read", func() bool { return w.exists("has-read") })
	sending := w.start("send", "w", "--json", "hello")
	w.eventually("the message is pasted", func() bool { return strings.Contains(w.ok("messages", "w", "--json"), `"input":"maybe"`) })
	w.write("draw", "")

	// The paste is taken out again, and waits behind the draft.
	receipt := decode[api.SendResult](sending.result().exits(0))
	equal(t, "the receipt", string(receipt.Status)+": "+receipt.Reason, "queued: waits because a draft is in its input box")
	w.tmux("send-keys", "-t", pane, "Enter")
	w.baton("wait", string(receipt.ID)).exits(0)
	equal(t, "the prompts", w.sh("cat prompts").text(), "MY-DRAFT\n[baton "+string(receipt.ID)+" from outside tmux] hello")
}

func TestALongPasteIsTakenOutOfADraftThatWasDrawnLate(t *testing.T) {
	w := newWorld(t)
	a := w.agent("w", "-lag", "700ms")
	w.tmux("set-buffer", "MY-DRAFT", ";", "paste-buffer", "-p", "-d", "-t", a.pane)
	long := strings.Repeat("long\n", 9) + "end"
	receipt := w.send("w", long)
	equal(t, "the receipt", string(receipt.Status)+": "+receipt.Reason, "queued: waits because a draft is in its input box")
	w.tmux("send-keys", "-t", a.pane, "Enter")
	w.baton("wait", string(receipt.ID)).exits(0)
	a.took("MY-DRAFT", long)
}

// asker is a program that reads lines. It takes a while to report a turn, and "deploy" opens a question.
const asker = `baton report idle
while printf '> ' && read -r line; do
	case $line in deploy) sleep 0.2 ;; esac
	baton report working
	case $line in
	*slow) until test -e go-on; do sleep 0.02; done ;;
	deploy)
		printf 'Really? [Y/n] '
		baton report blocked --kind permission --detail 'Really?'
		read -r answer
		echo "$answer" >>answers
		baton report working
		;;
	esac
	printf 'ok\n> '
	baton report done --reply "${line##* }"
	printf '\r'
done`

func TestAQueuedMessageDoesNotAnswerWhatAnUnreadLineAsks(t *testing.T) {
	w := newWorld(t)
	pane := decode[api.Agent](w.baton("spawn", "--json", "--wait", "--name", "w", "--", "bash", w.write("asker", asker)).exits(0)).Pane
	w.send("w", "slow")
	queued := w.send("w", "yes")
	w.typeLine(pane, "deploy")
	w.write("go-on", "")
	w.eventually("the question is open or answered", func() bool { return w.exists("answers") || w.show("w").State == api.Blocked })
	equal(t, "the message's input", w.message(queued.ID).Input, api.InputNone)

	w.typeLine(pane, "n")
	w.baton("wait", "w", "--until", "done").exits(0)
	w.baton("wait", string(queued.ID)).exits(0)
	equal(t, "the reply", w.ok("read", string(queued.ID)), "yes")
	equal(t, "the answers", w.sh("cat answers").text(), "n")
}
