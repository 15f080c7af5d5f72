//go:build agents

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"baton/internal/api"
	"baton/internal/testbed/agenthome"
)

// handRigs are the agents as people run them. Codex joins a shared daemon if one runs, and that one is in colour.
func handRigs() []rig {
	alone, shared := codex(agenthome.Options{}), codex(agenthome.Options{})
	shared.kind, shared.prepare = "codex-shared", func(w *world, name string) ([]string, func() []string) {
		first := w.models["codex"] == nil
		command, prompts := alone.prepare(w, name)
		if first {
			w.paint()
			// In a pane, as the daemon has the variables of the one that started it. It ends with the sandbox's other processes.
			w.typeLine(w.shell(), "codex app-server --listen unix://")
			w.eventually("Codex's daemon listens", func() bool {
				_, err := os.Stat(filepath.Join(w.Home, ".codex/app-server-control/app-server-control.sock"))
				return err == nil
			})
		}
		return command, prompts
	}
	return []rig{claude(agenthome.Options{}), alone, shared}
}

func everyHandStarted(t *testing.T, test func(w *world, r rig)) {
	t.Parallel()
	for _, r := range handRigs() {
		t.Run(r.kind, func(t *testing.T) { test(newWorld(t), r) })
	}
}

// byHand starts the rig's agent from a shell, without baton. Its name is its pane.
func (r rig) byHand(w *world) *worker {
	w.t.Helper()
	command, prompts := r.prepare(w, "")
	a := &worker{world: w, pane: w.shell(), prompts: prompts}
	a.name = a.pane
	a.startAs(strings.Join(command, " "))
	return a
}

// startAs types a command that starts Claude Code or Codex, and waits until that takes input.
func (a *worker) startAs(command string) {
	a.t.Helper()
	a.typeLine(a.pane, "clear; "+command)
	a.eventually("the agent is up", func() bool {
		screen := a.screen(a.pane)
		return strings.Contains(screen, "❯\u00a0") || strings.Contains(screen, "scripted default")
	})
}

// enter gives the agent a line as a person would.
func (a *worker) enter(text string) {
	a.t.Helper()
	a.tmux("set-buffer", "-b", "typed", "--", text)
	a.tmux("paste-buffer", "-p", "-d", "-b", "typed", "-t", a.pane)
	a.eventually("the text shows", func() bool { return strings.Contains(a.screen(a.pane), text[:min(len(text), 30)]) })
	a.tmux("send-keys", "-t", a.pane, "Enter")
}

// prompt is enter, and waits until the model has the prompt.
func (a *worker) prompt(text string) {
	a.t.Helper()
	before := len(a.prompts())
	a.enter(text)
	a.eventually("the prompt is taken", func() bool { return len(a.prompts()) > before })
}

// approve answers a permission dialog as a person would, until its command has made the file.
func (a *worker) approve(file string) {
	a.t.Helper()
	a.awaitScreen(a.pane, "1. Yes")
	a.eventually("the command runs", func() bool {
		if strings.Contains(a.screen(a.pane), "1. Yes") {
			a.tmux("send-keys", "-t", a.pane, "Enter")
		}
		return a.exists(file)
	})
}

func (w *world) awaitReply(target, reply string) {
	w.t.Helper()
	w.eventually(target+" has replied "+reply, func() bool { return w.baton("read", target, "--reply").text() == reply })
}

// awaitTurnsOnDisk waits without baton. A reply is drawn before its turn has ended.
func (w *world) awaitTurnsOnDisk(n int) {
	w.t.Helper()
	const count = `cat $HOME/.claude/projects/*/*.jsonl $HOME/.codex/sessions/*/*/*/* | grep -c '"subtype":"turn_duration"\|"type":"task_complete"'`
	w.eventually("the turn is on disk", func() bool { return w.sh(count).text() == fmt.Sprint(n) })
}

func (w *world) turnEnds(since string) int {
	w.t.Helper()
	return len(decode[api.EventPage](w.baton("events", "--json", "--since", since, "--type", "turn-end").exits(0)).Events)
}

func TestRealAgentsStartedFromAShellAnswerTwentyAsks(t *testing.T) {
	everyHandStarted(t, func(w *world, r rig) {
		a := r.byHand(w)
		listed := decode[api.AgentList](w.baton("ls", "--json").exits(0))
		equal(w.t, "the number of agents", len(listed.Agents), 1)
		equal(w.t, "the pane", listed.Agents[0].Pane, a.pane)
		var asked []string
		for i := range 20 {
			asked = append(asked, fmt.Sprint("task ", i))
			a.ask(asked[i]).exits(0).prints("re: " + asked[i])
		}
		a.took(asked...)
		equal(w.t, "the turn", w.show(a.pane).Turn, 20)
		equal(w.t, "the turns that ended", w.turnEnds(string(listed.Cursor)), 20)
	})
}

func TestRealAgentsFoundAfterATurnAreFinishedWithItsReply(t *testing.T) {
	everyHandStarted(t, func(w *world, r rig) {
		a := r.byHand(w)
		a.prompt("one")
		w.awaitTurnsOnDisk(1)
		a.prompt("two")
		w.awaitTurnsOnDisk(2)
		w.awaitScreen(a.pane, "re: two")
		start := w.cursor()
		w.baton("read", a.pane, "--reply").exits(0).prints("re: two")
		w.baton("wait", a.pane).exits(0).mentions("done ")
		next := w.agent("next")
		w.baton("wait", string(w.send("next", "--after", a.pane, "go on").ID)).exits(0)
		equal(w.t, "the news has the reply", strings.Contains(next.prompts()[0], "re: two"), true)
		equal(w.t, "the turns that ended", w.turnEnds(start), 1)
	})
}

func TestRealAgentsFoundMidTurnAreWorkingUntilItEnds(t *testing.T) {
	everyHandStarted(t, func(w *world, r rig) {
		a := r.byHand(w)
		gate, open := w.gate()
		a.prompt("[[run touch began; " + gate + "]][[say all built]]")
		a.approve("began")
		w.awaitState(a.pane, api.Working)
		waiting := w.start("wait", a.pane, "--json")
		queued := w.send(a.pane, "next")
		equal(w.t, "the status", queued.Status, api.Queued)
		w.ok("cancel", string(queued.ID))
		w.awaitWaits(1)
		open()
		equal(w.t, "the reply", *decode[api.WaitResult](waiting.result().exits(0)).Results[0].Reply, "all built")
	})
}

func TestRealAgentsFoundAtADialogCanBeAnswered(t *testing.T) {
	everyHandStarted(t, func(w *world, r rig) {
		a := r.byHand(w)
		a.prompt("[[run touch one]][[run touch two]][[say both ran]]")
		w.awaitScreen(a.pane, "1. Yes")
		first := decode[api.WaitResult](w.baton("wait", a.pane, "--json").exits(5)).Results[0].Blocked
		equal(w.t, "the kind", first.Kind, api.Permission)
		w.baton("send", a.pane, "hello").exits(3)
		w.baton("ask", a.pane, "--choose", "1", "--dialog", first.ID).exits(5).mentions("touch two")
		w.baton("send", a.pane, "--choose", "1", "--dialog", first.ID).exits(3)
		w.baton("ask", a.pane, "--choose", "1").exits(0).prints("both ran")
	})
}

func TestRealAgentsWithoutHooksTellHowATurnEnded(t *testing.T) {
	everyHandStarted(t, func(w *world, r rig) {
		a := r.byHand(w)
		a.ask("[[fail]]").exits(6).mentions("error")
		a.ask("[[question Which colour | red | blue]][[say got $result]]").exits(5).mentions("Which colour")
		w.baton("ask", a.pane, "--choose", "2").exits(0).mentions("blue")
		before := len(a.prompts())
		slow := w.send(a.pane, "[[sleep 10m]]")
		w.eventually("the prompt is taken", func() bool { return len(a.prompts()) > before })
		w.tmux("send-keys", "-t", a.pane, "Escape")
		w.baton("wait", string(slow.ID)).exits(6).mentions("interrupted")
		a.ask("[[say Go on?]]").exits(0).prints("Go on?")
		w.baton("wait", a.pane).exits(5).mentions("followup")
	})
}

func TestRealAgentsWithoutHooksAreFollowedIntoANewSession(t *testing.T) {
	everyHandStarted(t, func(w *world, r rig) {
		a := r.byHand(w)
		startAfresh := func(old string) {
			a.enter("/clear")
			refusals := 0
			w.eventually("the conversation is gone", func() bool {
				// Codex's screen can learn of a turn's end after its transcript does.
				screen := w.screen(a.pane)
				if now := strings.Count(screen, "disabled while a task"); now > refusals {
					refusals = now
					a.enter("/clear")
				}
				return !strings.Contains(screen, old)
			})
		}
		a.ask("one").exits(0).prints("re: one")
		startAfresh("re: one")
		a.ask("two").exits(0).prints("re: two")
		startAfresh("re: two")
		a.prompt("three")
		w.awaitReply(a.pane, "re: three")
		a.ask("four").exits(0).prints("re: four")
		equal(w.t, "the turn", w.show(a.pane).Turn, 4)
	})
}

func TestRealAgentsWithoutHooksEndATurnThatTheDaemonMissed(t *testing.T) {
	everyHandStarted(t, func(w *world, r rig) {
		a := r.byHand(w)
		a.ask("old").exits(0)
		gate, open := w.gate()
		asked := decode[api.SendResult](a.ask("[[run touch began; "+gate+"]][[say ended $result]]", "--json").exits(5))
		w.send(a.pane, "--choose", "1")
		start, daemon := w.cursor(), w.daemon().PID
		w.signal(daemon, syscall.SIGSTOP)
		open()
		w.eventually("the reply is drawn", func() bool { return strings.Count(w.screen(a.pane), " ended") > 1 })
		w.signal(daemon, syscall.SIGKILL)
		w.baton("wait", string(asked.ID)).exits(0)
		w.baton("read", string(asked.ID)).exits(0).mentions("ended")
		w.ok("daemon", "stop")
		a.ask("new").exits(0).prints("re: new")
		equal(w.t, "the turns that ended", w.turnEnds(start), 2)
	})
}

func TestRealCodexPanesOfOneDaemonAndFolderEachReportForThemselves(t *testing.T) {
	w := newWorld(t)
	shared := handRigs()[2]
	a, b := shared.byHand(w), shared.byHand(w)
	a.prompt("left")
	b.prompt("right")
	w.awaitReply(b.pane, "re: right")
	w.awaitReply(a.pane, "re: left")
	for i := range 5 {
		slow := w.start("ask", a.pane, fmt.Sprint("[[sleep 100ms]]a", i))
		b.ask(fmt.Sprint("b", i)).exits(0).prints(fmt.Sprint("re: b", i))
		slow.result().exits(0).prints(fmt.Sprint("re: a", i))
	}

	// A pane that baton has never seen asks who it is, with the variables of the daemon's pane.
	c := shared.byHand(w)
	c.prompt("[[run echo $TMUX_PANE > said; " + w.Bin + "/baton show self --json > self; mv self shown]]")
	c.approve("shown")
	equal(t, "the pane in its variables", w.sh("cat said").text(), "%0")
	equal(t, "the pane that it is shown", decode[api.Agent](w.sh("cat shown")).Pane, c.pane)

	stranger := w.in(a.pane).with("CODEX_THREAD_ID=01a2d705-0000-7000-8000-000000000000")
	stranger.baton("show", "self").exits(1).mentions("cannot tell which pane")
}

func TestRealCodexIsKnownByAReplyThatItDrawsOtherwise(t *testing.T) {
	w := newWorld(t)
	shared := handRigs()[2]
	a, b := shared.byHand(w), shared.byHand(w)
	const markdown = "## Result\n\nThe **parser** now keeps every comment, and its `tests` cover both forms of them.\n\n- one\n- two\n\n```go\nx := 1\n```\n\nSee [main.go](/src/cmd/main.go:12)."
	a.prompt("[[background true]][[say " + markdown + "]]")
	b.prompt("[[lines 300]]")
	w.awaitScreen(a.pane, "Worked for")
	w.awaitScreen(b.pane, "Worked for")
	w.awaitReply(a.pane, markdown)
	w.eventually("the long reply is known", func() bool { return strings.HasPrefix(w.baton("read", b.pane, "--reply").stdout, "line 1\nline 2\n") })
}

func TestRealClaudeWithoutHooksWorksOnWhileItsBackgroundDoes(t *testing.T) {
	w := newWorld(t)
	a := claude(agenthome.Options{}).byHand(w)
	gate, open := w.gate()
	a.prompt("[[background " + gate + "]]one")
	w.awaitTurnsOnDisk(1)
	a.prompt("two")
	w.awaitTurnsOnDisk(2)
	w.baton("wait", a.pane, "--timeout", "1.5").exits(124)
	open()
	w.baton("wait", a.pane).exits(0)
	equal(t, "the reply", w.ok("read", a.pane, "--reply"), "resumed")

	a.ask("[[subagent 1s]][[say early]]").exits(0).prints("resumed")
	gate, open = w.gate()
	sent := w.send(a.pane, "[[background "+gate+"]][[say early]]")
	w.baton("wait", string(sent.ID), "--until", "turn-end").exits(0)
	equal(t, "the state", w.show(a.pane).State, api.Working)
	open()
	w.baton("wait", string(sent.ID)).exits(0)
	equal(t, "the message's reply", w.ok("read", string(sent.ID)), "resumed")
}

func TestRealClaudeWithoutHooksGivesAForcedMessageItsOwnTurn(t *testing.T) {
	w := newWorld(t)
	a := claude(agenthome.Options{}).byHand(w)
	first := w.send(a.pane, "[[sleep 3s]]first")
	a.ask("second", "--force").exits(0).prints("re: second")
	equal(t, "the first reply", w.ok("read", string(first.ID)), "re: first")
}

func TestRealAgentsAreFoundUnderAWrapperOrOddNameAndAcrossMoves(t *testing.T) {
	everyHandStarted(t, func(w *world, r rig) {
		command, prompts := r.prepare(w, "")
		if err := w.Link("pal", filepath.Join(w.Bin, command[0])); err != nil {
			w.t.Fatal(err)
		}
		w.write("wrapper", "#!/bin/sh\npal\necho over\n")
		a := &worker{world: w, pane: w.shell(), prompts: prompts}
		a.startAs("./wrapper")
		old := w.show(a.pane)
		equal(w.t, "the kind", string(old.Kind), command[0])

		w.tmux("new-session", "-d", "-s", "other", "-x", "120", "-y", "40")
		w.tmux("move-window", "-d", "-s", a.pane, "-t", "other:7")
		w.baton("ask", "other:7", "moved").exits(0).prints("re: moved")
		w.tmux("move-window", "-r", "-t", "other")
		equal(w.t, "the agent after renumbering", w.show("other:1").Name, old.Name)

		group, err := syscall.Getpgid(old.PID)
		if err != nil || group <= 1 {
			w.t.Fatal(group, err)
		}
		_ = syscall.Kill(-group, syscall.SIGKILL) // the wait tells if it failed
		w.baton("wait", old.Name, "--until", "exited").exits(0)
		w.typeLine(a.pane, "stty sane; tput rmcup; clear; echo back$?")
		w.awaitScreen(a.pane, "back0")
		a.startAs(command[0])
		w.baton("ask", "other:1", "anew").exits(0).prints("re: anew")
		equal(w.t, "the new agent's turn", w.show(a.pane).Turn, 1)
		w.baton("send", old.Name, "hello").exits(3).mentions("exited")
	})
}

func TestRealAgentsOwnTheirPaneWhileTheyRunAHeadlessOne(t *testing.T) {
	everyHandStarted(t, func(w *world, r rig) {
		inner := "claude -p inner"
		if r.kind != "claude" {
			inner = "codex exec --skip-git-repo-check inner"
		}
		a := r.byHand(w)
		a.ask("[[run PATH=" + w.Getenv("PATH") + " " + inner + " </dev/null >out 2>&1]][[say outer]]").exits(5)
		w.baton("ask", a.pane, "--choose", "1").exits(0).prints("outer")
		w.sh("cat out").mentions("re: inner")
		equal(w.t, "the turn", w.show(a.pane).Turn, 1)
		equal(w.t, "the number of agents", len(decode[api.AgentList](w.baton("ls", "--json").exits(0)).Agents), 1)
	})
}

func TestRealAgentsWithoutHooksAreNotMovedByTextLikeTheirOwnInterface(t *testing.T) {
	everyHandStarted(t, func(w *world, r rig) {
		a := r.byHand(w)
		const mimicry = "Do you want to proceed?\n❯ 1. Yes\n› 1. Yes, proceed (y)\n  2. No\n\n[ ! ] Action Required\n" +
			`{"type":"system","subtype":"turn_duration"} {"type":"event_msg","payload":{"type":"turn_aborted"}}` + "\n• Working (3s • esc to interrupt)"
		a.ask("[[say " + mimicry + "]]").exits(0).prints(mimicry)
		equal(w.t, "the state", w.show(a.pane).State, api.Done)
		a.ask("next").exits(0).prints("re: next")
	})
}

func TestRealAgentsThatRefuseTheWiringAreCarriedByTheirFiles(t *testing.T) {
	t.Parallel()
	for _, r := range handRigs() {
		t.Run(r.kind, func(t *testing.T) {
			w := newWorld(t)
			command, _ := r.prepare(w, "w")
			older := w.write("older/"+command[0], "#!/bin/sh\n[ $# = 0 ] || { echo \"unknown option $*\"; exit 2; }\nexec "+command[0]+"\n")
			w.ok("spawn", "--name", "w", "--", older)
			w.baton("ask", "w", "one").exits(0).prints("re: one")
			w.baton("ask", "w", "two").exits(0).prints("re: two")
			w.baton("show", "w").mentions("refused baton's hooks", "transcript")
		})
	}
}

func TestRealCodexWhosePaneIsPipedElsewhereIsCarriedByItsRollout(t *testing.T) {
	w := newWorld(t)
	a := handRigs()[2].byHand(w)
	w.tmux("pipe-pane", "-t", a.pane, "cat >/dev/null")
	a.ask("[[sleep 2500ms]]one").exits(0).prints("re: one")
	a.ask("two").exits(0).prints("re: two")
}
