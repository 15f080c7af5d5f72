package e2e

import (
	"context"
	"os"
	"strings"
	"syscall"
	"testing"

	"baton/internal/api"
)

func (w *world) option(target string) string {
	w.t.Helper()
	return w.tmux("show-option", "-wqv", "-t", target, "@agent_state")
}

func (w *world) awaitOption(target, value string) {
	w.t.Helper()
	w.eventually("@agent_state of "+target+" is "+value, func() bool { return w.option(target) == value })
}

// attachClient attaches a real client from a pane of a second private server, and returns a way to run tmux there.
func (w *world) attachClient() (outer func(args ...string) string) {
	w.t.Helper()
	outer = func(args ...string) string {
		w.t.Helper()
		return w.tmux(append([]string{"-u", "-L", "outer", "-f", "/dev/null"}, args...)...)
	}
	outer("new-session", "-d", "-x", "120", "-y", "40", "env", "-u", "TMUX", "tmux", "-u", "-S", w.Tmux.Socket, "attach")
	kill := w.Command(context.Background(), "tmux", "-L", "outer", "kill-server")
	w.t.Cleanup(func() { _ = kill.Run() })
	w.eventually("a client is attached", func() bool { return w.tmux("list-clients") != "" })
	return outer
}

func TestOptionFollowsTheAgent(t *testing.T) {
	w := newWorld(t)
	home := w.shell()
	a := w.agent("a")
	equal(t, "the option before the first turn", w.option(a.pane), "")
	_, finish := a.hold("work")
	w.awaitOption(a.pane, "running")
	finish()
	w.awaitOption(a.pane, "done")
	a.ask("[[fail]]").exits(6)
	w.awaitOption(a.pane, "needs-input")
	a.ask("again").exits(0)
	w.awaitOption(a.pane, "done")

	// No command of baton's runs between a move and its check.
	w.tmux("join-pane", "-d", "-s", a.pane, "-t", home)
	w.awaitOption(home, "done")
	w.tmux("break-pane", "-d", "-s", a.pane)
	w.awaitOption(a.pane, "done")
	w.awaitOption(home, "")

	b := w.agent("b")
	w.tmux("join-pane", "-d", "-s", b.pane, "-t", a.pane)
	b.ask("[[run true]]").exits(5)
	w.awaitOption(a.pane, "needs-input")
	w.ok("kill", "b", "--force")
	w.awaitOption(a.pane, "done")

	w.tmux("join-pane", "-d", "-s", a.pane, "-t", home)
	w.awaitOption(home, "done")
	if err := syscall.Kill(w.daemon().PID, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	w.ok("kill", "a")
	w.awaitOption(home, "")
}

func TestDaemonStopLeavesTmuxAsItWas(t *testing.T) {
	w := newWorld(t)
	w.shell()
	w.tmux("set-hook", "-g", "after-set-option", "set-environment -g MINE 1")
	hooks := func() string { return w.tmux("show-hooks", "-g") + w.tmux("show-hooks", "-gw") }
	before := hooks()
	a := w.agent("a")
	a.ask("hi").exits(0)
	w.awaitOption(a.pane, "done")
	w.ok("daemon", "stop")
	equal(t, "the hooks", hooks(), before)
	equal(t, "the window's options", strings.Contains(w.tmux("show-options", "-w", "-t", a.pane)+w.tmux("show-options", "-p", "-t", a.pane), "@"), false)
	w.ok("ls")
	w.awaitOption(a.pane, "done")
}

// writeForeignAgent makes a program that baton knows only by the option, which it writes with this tmux command.
func (w *world) writeForeignAgent(command string) (path string) {
	return w.write("other-agent", `#!/bin/sh
say() { tmux `+command+` @agent_state "$1"; }
say idle
while printf '> ' && read -r line; do
	say running
	echo "$line" >>prompts
	case $line in *hold*) until test -e go; do sleep 0.02; done; esac
	say done
done`)
}

// foreignAgent starts such a program from a shell.
func (w *world) foreignAgent(command string) (pane string) {
	w.t.Helper()
	pane = w.shell()
	w.typeLine(pane, w.writeForeignAgent(command))
	w.awaitScreen(pane, ">")
	return pane
}

func TestForeignWriterIsAnAgent(t *testing.T) {
	w := newWorld(t)
	pane := w.foreignAgent(`set-option -w -t "$TMUX_PANE"`)
	agents := decode[api.AgentList](w.baton("ls", "--json").exits(0)).Agents
	equal(t, "the number of agents", len(agents), 1)
	equal(t, "its state", agents[0].State, api.Idle)
	// A value from before baton came could be any program's. The next write is this one's.
	w.baton("send", pane, "quick").exits(3).mentions("may be left", "--force")
	w.send(pane, "--force", "first")
	w.awaitState(pane, api.Done)
	for range 3 {
		equal(t, "the outcome", w.send(pane, "--wait", "quick").Outcome, api.OutcomeDone)
	}
	prompts, _ := os.ReadFile(w.Work + "/prompts")
	equal(t, "the number of prompts", strings.Count(string(prompts), "quick\n"), 3)

	// A reloaded config erases baton's hook, and the next command puts it back.
	w.tmux("set-hook", "-g", "after-set-option", "set-environment -g MINE 1")
	w.ok("show", pane)
	cursor := w.cursor()
	set := "set-option -w -t " + pane + " @agent_state "
	w.tmux(strings.Fields(strings.Repeat(set+"running ; "+set+"done ; ", 5) + set + "needs-input")...)
	equal(t, "the number of turns", len(decode[api.EventPage](w.baton("events", "--json", "--since", cursor, "--type", "turn-end")).Events), 5)
	w.baton("wait", pane).exits(5)

	w.tmux("send-keys", "-t", pane, "C-d")
	w.awaitState(pane, api.Exited)
	equal(t, "the option that it left", w.option(pane), "needs-input")
	equal(t, "the number of agents", len(decode[api.AgentList](w.baton("ls", "--json")).Agents), 1)
}

func TestForeignWriterThatFiresNoHookEndsAWait(t *testing.T) {
	w := newWorld(t)
	pane := w.foreignAgent(`set-window-option -t "$TMUX_PANE"`)
	w.typeLine(pane, "hold")
	w.awaitOption(pane, "running")
	wait := w.start("wait", pane)
	w.awaitWaits(1)
	w.write("go", "")
	wait.result().exits(0).mentions("done")
}

func TestForeignValueOpensNoShell(t *testing.T) {
	w := newWorld(t)
	pane := w.shell()
	w.ok("ls")
	w.typeLine(pane, `tmux set-option -w @agent_state running`)
	w.awaitState(":0", api.Working)
	wait := w.start("wait", ":0")
	w.awaitWaits(1)
	w.typeLine(pane, `tmux set-option -w @agent_state done`)
	wait.result().exits(0).mentions("done")
	w.baton("send", ":0", "touch typed").exits(3).mentions("shell")

	w.tmux("set-option", "-w", "-t", pane, "@agent_state", "x'; touch typed\n#(touch typed)")
	w.awaitState(pane, api.Exited)
	equal(t, "something ran", w.exists("typed"), false)
}

func TestAValueThatWasLeftBehindOpensNoOtherProgram(t *testing.T) {
	w := newWorld(t)
	pane := w.shell()
	w.typeLine(pane, `tmux set-option -w @agent_state done; tee typed`)
	w.eventually("the next program runs", func() bool { return w.exists("typed") })
	w.baton("wait", pane).exits(0).mentions("done")
	for _, flags := range [][]string{{}, {"--if", "done"}, {"--queue"}, {"--key", "enter"}} {
		w.baton(append([]string{"send", pane, "drop table"}, flags...)...).exits(3).mentions("may be left")
	}
	equal(t, "the text shows", strings.Contains(w.screen(pane), "drop table"), false)
}

func TestAWriterThatItsPaneBeganWithTakesMessagesAtOnce(t *testing.T) {
	w := newWorld(t)
	w.shell()
	pane := w.tmux("new-window", "-d", "-P", "-F", "#{pane_id}", "exec "+w.writeForeignAgent(`set-option -w -t "$TMUX_PANE"`))
	w.awaitScreen(pane, ">")
	equal(t, "the outcome", w.send(pane, "--wait", "quick").Outcome, api.OutcomeDone)
}

func TestForeignWriterIsNeverFought(t *testing.T) {
	w := newWorld(t)
	a, witness := w.agent("a"), w.agent("witness")
	a.ask("one").exits(0)
	w.awaitOption(a.pane, "done")
	w.tmux("set-option", "-w", "-t", a.pane, "@agent_state", "running")
	equal(t, "the agent's own state", w.show("a").State, api.Done)
	w.tmux("set-option", "-w", "-t", a.pane, "@agent_state", "done")
	a.hold("two")
	witness.ask("after it").exits(0)
	w.awaitOption(witness.pane, "done")
	equal(t, "the writer's value", w.option(a.pane), "done")
}

func TestOnlyForeignWritesStartAProcess(t *testing.T) {
	w := newWorld(t)
	a := w.agent("a")
	w.ok("ls")
	// The hook stays as baton wrote it, but for the program that it runs.
	hook := w.tmux("show-options", "-gv", "after-set-option[22866]")
	counter := w.write("counter", "#!/bin/sh\necho >>"+w.Work+"/runs\n")
	w.tmux("set-hook", "-g", "after-set-option[22866]", strings.ReplaceAll(hook, w.daemon().Binary, counter))
	a.ask("hi").exits(0)
	w.awaitOption(a.pane, "done")
	w.tmux("set-option", "-w", "-t", a.pane, "@other", "@agent_state")
	w.tmux("set-option", "-w", "-t", a.pane, "@agent_state", "running")
	runs, _ := os.ReadFile(w.Work + "/runs")
	equal(t, "the number of runs", len(runs), 1)
}

func TestLookingTurnsDoneIdle(t *testing.T) {
	w := newWorld(t)
	home := w.shell()
	a := w.agent("a")
	done := func() {
		t.Helper()
		a.ask("hi").exits(0)
		w.awaitOption(a.pane, "done")
	}
	done()
	w.tmux("select-window", "-t", a.pane)
	equal(t, "the state with nobody attached", w.show("a").State, api.Done)
	w.attachClient()
	w.awaitOption(a.pane, "idle")

	_, finish := a.hold("watched")
	w.awaitOption(a.pane, "running")
	finish()
	w.awaitOption(a.pane, "idle")

	w.tmux("select-window", "-t", home)
	done()
	w.tmux("select-window", "-t", a.pane)
	w.awaitOption(a.pane, "idle")

	w.tmux("join-pane", "-s", home, "-t", a.pane)
	done()
	w.tmux("select-pane", "-t", a.pane)
	w.awaitOption(a.pane, "idle")
	equal(t, "the state", w.show("a").State, api.Idle)
}
