package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"baton/internal/api"
	"baton/internal/progstatus"
)

// underShell starts a scripted agent from a shell's prompt, and returns it under the name that the shell was spawned with.
func (w *world) underShell(shell string, flags ...string) *worker {
	w.t.Helper()
	command, prompts := scripted(flags...).prepare(w, "w")
	pane := decode[api.Agent](w.with("PS1=$ ").baton(append([]string{"spawn", "--json", "--name", "w", "--"}, strings.Fields(shell)...)...).exits(0)).Pane
	w.awaitScreen(pane, "$")
	w.typeLine(pane, strings.Join(command, " "))
	w.awaitState("w", api.Idle)
	return &worker{world: w, name: "w", pane: pane, prompts: prompts}
}

func TestNothingIsWrittenToTheShellThatAnAgentLeaves(t *testing.T) {
	w := newWorld(t)
	a := w.underShell("bash --norc")
	a.ask("hello").exits(0).prints("re: hello")
	pid := w.show("w").PID

	w.tmux("send-keys", "-t", a.pane, "C-z")
	w.awaitScreen(a.pane, "Stopped")
	for _, flags := range [][]string{{}, {"--force"}} {
		w.baton(append([]string{"send", "w", "touch ran"}, flags...)...).exits(3).mentions("suspended")
	}
	w.signal(pid, syscall.SIGKILL)
	w.baton("wait", "w", "--until", "exited").exits(0)
	for _, target := range []string{"w", a.pane} {
		w.baton("send", target, "touch ran", "--force").exits(3).mentions("has exited")
	}
	if screen := w.screen(a.pane); strings.Contains(screen, "touch ran") {
		t.Fatalf("the shell got text:\n%s", screen)
	}
}

func TestAWrapperThatFallsThroughToAShellCountsAsExited(t *testing.T) {
	for _, rest := range []string{"exec bash --norc", "bash --norc; true"} {
		t.Run(rest, func(t *testing.T) {
			w := newWorld(t)
			w.ok("spawn", "--name", "w", "--", "sh", "-c", "baton _agent -report osc; "+rest)
			w.baton("ask", "w", "[[exit 1]]").exits(7)
			w.baton("send", "w", "touch ran").exits(3)
		})
	}
}

func TestAShellRunsNothingOfAPasteThatItsAgentLeftUnread(t *testing.T) {
	for _, shell := range []string{"bash --norc", "sh"} {
		t.Run(shell, func(t *testing.T) {
			w := newWorld(t)
			a := w.underShell(shell, "-die-on-input")
			receipt := decode[api.SendResult](w.baton("send", "w", "touch one\ntouch two\ntouch three", "--json").exits(4))
			equal(t, "the status", receipt.Status, api.Failed)
			// The shell has dealt with the paste once it has run a line typed after it.
			w.eventually("the shell takes commands again", func() bool {
				w.tmux("send-keys", "-t", a.pane, "C-c")
				w.typeLine(a.pane, "touch mine")
				return w.exists("mine")
			})
			equal(t, "a line of the message ran", w.exists("one") || w.exists("two") || w.exists("three"), false)
		})
	}
}

func TestAReportThatAShellPrintsOpensNothing(t *testing.T) {
	w := newWorld(t)
	w.write("report", progstatus.Report{State: progstatus.Idle}.Sequence())
	pane := decode[api.Agent](w.baton("spawn", "--json", "--name", "w", "--", "bash", "--norc").exits(0)).Pane
	w.typeLine(pane, `cat report; printf '\033]7501;state=done\007'; echo printed$?`)
	w.awaitScreen(pane, "printed0")
	w.baton("send", "w", "touch ran").exits(3)
	equal(t, "the state", w.show("w").State, api.Unknown)

	// A shell may report for its commands, and can be waited for. It still takes no message.
	w.typeLine(pane, "baton report working; baton report done --reply built")
	w.awaitState("w", api.Done)
	equal(t, "the reply", w.ok("read", "w", "--reply"), "built")
	w.baton("send", "w", "touch ran").exits(3).mentions("shell prompt")
	equal(t, "the message ran", w.exists("ran"), false)
}

func TestTmuxSurvivesWritesThatRaceAnExit(t *testing.T) {
	w := newWorld(t)
	w.shell()
	server := w.tmux("display-message", "-p", "#{pid}")
	for i := range 15 {
		name := fmt.Sprint("w", i)
		scripted().launch(w, name, "--wait", "--exit-behavior", "keep")
		pid := w.show(name).PID
		var sends []*running
		for range 3 {
			sends = append(sends, w.start("send", name, "--force", "hello"))
		}
		if i%3 > 0 {
			<-sends[i%3-1].done
		}
		w.signal(pid, syscall.SIGKILL)
		for _, sending := range sends {
			sending.result()
		}
		w.baton("wait", name, "--until", "exited").exits(0)
	}
	equal(t, "the tmux server", w.tmux("display-message", "-p", "#{pid}"), server)
	w.eventually("no buffer is left", func() bool { return w.tmux("list-buffers") == "" })
}

func TestAProgramThatReportsNothingTakesOnlyForcedText(t *testing.T) {
	w := newWorld(t)
	w.ok("spawn", "--name", "calc", "--exit-behavior", "keep", "--", "sh", "-c", `echo up; while read n; do [ $n = 0 ] && exit 9; echo "= $((n * 2))"; done`)
	w.awaitState("calc", api.Unknown)
	w.baton("send", "calc", "21").exits(3).mentions("--force")
	w.baton("wait", "calc").exits(1).mentions("would never end")
	w.baton("ask", "calc", "21", "--force").exits(1).mentions("would never end")
	equal(t, "the status", w.send("calc", "--force", "21\n50").Status, api.Sent)
	w.eventually("it has answered both lines", func() bool {
		screen := w.ok("read", "calc")
		return strings.Contains(screen, "= 42") && strings.Contains(screen, "= 100")
	})
	w.baton("wait", "--ready", "calc").exits(3).mentions("sent input before")
	w.fed(strings.Repeat("1", 5000)).baton("send", "calc", "--force", "-").exits(3).mentions("by lines")
	w.send("calc", "--force", "0")
	equal(t, "the exit code", *decode[api.WaitResult](w.baton("wait", "calc", "--until", "exited", "--json").exits(0)).Results[0].ExitCode, 9)
	equal(t, "the last line", w.ok("read", "calc", "--lines", "1"), "0")
}

func TestNoEchoMeansNoEnter(t *testing.T) {
	w := newWorld(t)
	pane := w.shell()
	w.typeLine(pane, `stty -echo; echo hidden$?; read secret; touch "got $secret"`)
	w.awaitScreen(pane, "hidden0")
	receipt := decode[api.SendResult](w.baton("send", pane, "--force", "oops", "--json").exits(4))
	equal(t, "the input", receipt.Input, api.InputSent)
	w.typeLine(pane, "real")
	w.eventually("it has read the person's line alone", func() bool { return w.exists("got real") })
}

func TestAShellTakesAForcedCommandButNotOnADraft(t *testing.T) {
	w := newWorld(t)
	pane := w.shell()
	w.baton("send", pane, "touch ran").exits(3)
	w.baton("wait", "--ready", pane).exits(3).mentions("shell prompt")
	w.send(pane, "--force", "touch one\ntouch two")
	w.eventually("both commands ran", func() bool { return w.exists("one") && w.exists("two") })
	w.tmux("send-keys", "-t", pane, "-l", "rm -r ")
	w.awaitScreen(pane, "$ rm -r")
	w.baton("send", pane, "--force", "one").exits(3).mentions("draft")
	equal(t, "the pane's pipe", w.tmux("display-message", "-p", "-t", pane, "#{pane_pipe}"), "0")
	equal(t, "the list", w.ok("ls"), "")
	w.baton("ls", "--all").mentions(pane, "unknown", "bash")
}

func TestAScriptThatReadsLinesIsAnAgentToo(t *testing.T) {
	w := newWorld(t)
	w.write("agent.sh", `baton report idle
while IFS= read -r line; do baton report working; echo "${line#*] }" | tr a-z A-Z | baton report done --reply -; done`)
	w.ok("spawn", "--name", "w", "--", "./agent.sh")
	w.baton("ask", "w", "one").exits(0).prints("ONE")
	w.baton("ask", "w", "two\nlines").exits(3).mentions("bracketed paste")
	w.baton("ask", "w", "three").exits(0).prints("THREE")
}

func TestAnAgentThatGivesNoReplyIsShownByItsScreen(t *testing.T) {
	w := newWorld(t)
	a := w.agent("w", "-report", "osc")
	a.ask("hello").exits(0).mentions("re: hello", "this is its screen")
	if reply := decode[api.SendResult](a.ask("again", "--json").exits(0)).Reply; reply != nil {
		t.Fatalf("the reply is %q", *reply)
	}
}

func TestTheUsersPipeIsLeftAlone(t *testing.T) {
	w := newWorld(t)
	a := w.agent("w", "-report", "command")
	w.tmux("pipe-pane", "-t", a.pane, "cat > "+w.Work+"/piped")
	w.eventually("baton says what is lost", func() bool { return len(w.show("w").Notes) > 0 })
	a.ask("one").exits(0).prints("re: one")
	w.ok("daemon", "stop")
	a.ask("two").exits(0).prints("re: two")
	w.eventually("the user's pipe has both", func() bool { return w.sh("grep -c 're: ' piped").text() == "2" })
}
