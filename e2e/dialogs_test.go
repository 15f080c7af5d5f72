package e2e

import (
	"slices"
	"strings"
	"testing"

	"baton/internal/api"
)

func TestEveryAgentTakesAnAnswerToItsPermissionPromptOnlyAsOne(t *testing.T) {
	everyAgent(t, func(w *world, r rig) {
		a := r.launch(w, "w")
		asked := decode[api.SendResult](a.ask("[[run touch one]][[run touch two]][[say both ran]]", "--json").exits(5))
		for _, refused := range [][]string{{"no"}, {"no", "--force"}, {"no", "--answer"}, {"--key", "enter"}, {"--choose", "9"}, {"--choose", "1", "--dialog", "d99"}} {
			w.baton(append([]string{"send", "w"}, refused...)...).exits(3)
		}
		later := w.send("w", "--queue", "[[say later]]")
		equal(w.t, "the dialog", w.show("w").Blocked.ID, asked.Blocked.ID)

		second := decode[api.SendResult](w.baton("send", "w", "--answer", "--key", "Enter", "--wait", "--json").exits(5))
		if second.Status != api.Delivered || !strings.Contains(second.Blocked.Detail, "touch two") {
			w.t.Fatalf("the answer is %s, and the next dialog %+v", second.Status, second.Blocked)
		}
		w.baton("send", "w", "--choose", "1", "--dialog", asked.Blocked.ID).exits(3).mentions("no longer")
		w.baton("ask", "w", "--choose", "1", "--dialog", second.Blocked.ID).exits(0).prints("both ran")
		equal(w.t, "the first message's reply", w.ok("read", string(asked.ID)), "both ran")
		w.baton("wait", string(later.ID)).exits(0)
		equal(w.t, "the queued message's reply", w.ok("read", string(later.ID)), "later")
	})
}

func TestEveryAgentIsReadInAPersonsTerminal(t *testing.T) {
	everyAgent(t, func(w *world, r rig) {
		w.paint()
		w.tmux("resize-window", "-t", w.shell(), "-x", "80", "-y", "24", ";", "set-option", "default-size", "80x24")
		a := r.ready(w, "w")
		equal(w.t, "the pane's size", w.tmux("display-message", "-p", "-t", a.pane, "#{pane_width}x#{pane_height}"), "80x24")
		a.ask("[[run touch made]][[question Which colour | red | blue]][[say got $result.]]").exits(5).mentions("touch made", "2. ")
		w.baton("ask", "w", "--choose", "1").exits(5).mentions("Which colour", "2. blue")
		a.ask("green", "--answer").exits(0).mentions("green")
		a.ask(strings.Repeat("a line\n\n", 20) + "[[say long]]").exits(0).prints("long")
		w.tmux("send-keys", "-t", a.pane, "-l", "half a sentence")
		w.awaitScreen(a.pane, "half a sentence")
		w.baton("send", "w", "--force", "now").exits(3).mentions("draft")
	})
}

func TestEveryAgentTakesTextOrAChoiceForAQuestion(t *testing.T) {
	everyAgent(t, func(w *world, r rig) {
		a := r.launch(w, "w")
		asked := decode[api.SendResult](a.ask("[[question Which colour | red | blue]][[say got $result.]]", "--json").exits(5))
		if b := asked.Blocked; b.Kind != api.Question || !strings.Contains(b.Detail, "Which colour") || !slices.Equal(b.Options[:min(2, len(b.Options))], []string{"red", "blue"}) {
			w.t.Fatalf("the dialog does not say what it asks: %+v", b)
		}
		a.ask("1 part green", "--answer").exits(0).mentions("1 part green")
		a.ask("[[question Which size | big | small]][[say got $result.]]").exits(5).mentions("2. small")
		w.baton("ask", "w", "--choose", "2").exits(0).mentions("small")
	})
}

func TestEveryAgentRefusesAnAnswerThatAPersonGaveFirst(t *testing.T) {
	everyAgent(t, func(w *world, r rig) {
		a := r.launch(w, "w")
		first := decode[api.SendResult](a.ask("[[run touch one]][[run touch two]]", "--json").exits(5))
		w.personReads("w")
		approve := "1"
		if r.unnumbered {
			approve = "Enter"
		}
		w.tmux("send-keys", "-t", a.pane, approve)
		w.eventually("the next dialog is up", func() bool {
			blocked := w.show("w").Blocked
			return blocked != nil && strings.Contains(blocked.Detail, "touch two")
		})
		w.baton("send", "w", "--choose", "1", "--dialog", first.Blocked.ID).exits(3)
		w.baton("wait", "w").exits(5).mentions("touch two")
		equal(w.t, "the second command ran", w.exists("two"), false)
	})
}

func TestEveryAgentCountsAClosingQuestionAsFinished(t *testing.T) {
	everyAgent(t, func(w *world, r rig) {
		a := r.launch(w, "w")
		a.ask("[[say Shall I go on?]]").exits(0).prints("Shall I go on?")
		w.baton("wait", "w").exits(5).prints("followup w")
		equal(w.t, "the kind", w.show("w").Blocked.Kind, api.Followup)
		w.baton("wait", "w", "--until", "done", "--timeout", "0.1").exits(124)
		a.ask("yes [[say And then?]]", "--answer").exits(0).prints("And then?")
		equal(w.t, "the answer, which has no header", strings.TrimSpace(a.prompts()[1]), "yes [[say And then?]]")
		a.ask("/clear [[say Anything else?]]", "--answer").exits(0).prints("Anything else?")
		a.ask("[[say Really?]]", "--if", "done").exits(0).prints("Really?")
		w.baton("kill", "w").exits(0)
	})
}

func TestADialogThatOpensBetweenPasteAndEnterIsNotAnswered(t *testing.T) {
	w := newWorld(t)
	a := w.agent("w", "-ambush")
	receipt := decode[api.SendResult](w.baton("send", "w", "hello", "--json").exits(4))
	equal(t, "the status", receipt.Status, api.Unconfirmed)
	equal(t, "the input", receipt.Input, api.InputSent)
	w.baton("wait", "w").exits(5).mentions("ambush")
	equal(t, "the answers", len(a.answers()), 0)

	// The text is still in the box once the dialog is gone, so the receipt catches up.
	w.send("w", "--choose", "2")
	w.baton("wait", string(receipt.ID)).exits(0)
	equal(t, "the status", w.message(receipt.ID).Status, api.Delivered)
	a.took("hello")
}

func TestKeysMoveThroughADialog(t *testing.T) {
	w := newWorld(t)
	a := w.agent("w")
	a.ask("[[question Pick | a | b | c]][[say $result]]").exits(5)
	equal(t, "the status of a key that leaves it open", w.send("w", "--answer", "--key", "Down").Status, api.Sent)
	w.baton("ask", "w", "--if", "needs-input", "--key", "DOWN", "--key", "C-m").exits(0).prints("c")
	w.baton("send", "w", "--answer", "--key", "enter").exits(3).mentions("no dialog open")
	w.baton("send", "w", "--key", "enterr").exits(2).mentions("not a key")
}

// personReads shows that a dialog stays open, for longer than Claude Code ignores keys on a new one.
func (w *world) personReads(name string) {
	w.t.Helper()
	w.baton("wait", name, "--until", "done", "--timeout", "0.5").exits(124)
}

func TestOptionsThatAreDrawnAfterTheReportAreStillRead(t *testing.T) {
	w := newWorld(t)
	gate, draw := w.gate()
	w.ok("spawn", "--name", "w", "--", w.write("late.sh", "baton report blocked --kind question --detail Which; "+gate+"; printf '> 1. red\\n  2. blue\\n'; read answer"))
	w.baton("wait", "w", "--until", "blocked").exits(0)
	draw()
	w.eventually("the options are known", func() bool { return slices.Equal(w.show("w").Blocked.Options, []string{"red", "blue"}) })
}

func TestADialogWithoutAMenuHasNoOptions(t *testing.T) {
	w := newWorld(t)
	const conversation = `> 1. Fix the build\n  2. Push it\nI have fixed the build.\nName of the branch: `
	w.ok("spawn", "--name", "w", "--", w.write("ask.sh", "printf '"+conversation+"'; baton report blocked --kind question --detail Which; read answer; echo $answer > answer; read more"))
	asked := w.waitJSON(0, "w", "--until", "blocked").Results[0].Blocked
	equal(t, "the options", strings.Join(asked.Options, ", "), "")
	w.baton("send", "w", "--choose", "1").exits(3).mentions("no options")
	equal(t, "whether it was answered", w.exists("answer"), false)
}
