package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"baton/internal/api"
	"baton/internal/proc"
)

func TestTheDemoRuns(t *testing.T) {
	newWorld(t).baton("demo").exits(0).mentions("Five, seven, five. Approved.", "Published.")
}

func TestAWorkerHasTheCallersEnvironmentAndNoShell(t *testing.T) {
	w := newWorld(t)
	w.write(filepath.Join(w.Home, ".profile"), "sleep 600")
	w.with("ONLY_IN_SERVER=1", "CLAUDECODE=1").shell()
	w.write("my #{dir}; $(x)/file", "")
	const secret = "a-made-up-secret"
	caller := w.with("LATE=exported later", "API_KEY="+secret, "CLAUDECODE=1", "CODEX_THREAD_ID=t", "CLAUDE_CODE_SESSION_ID=s")
	a := scripted("-suggest", "#(touch ran);").launch(caller, "w", "--cwd", "my #{dir}; $(x)")
	a.ask(`[[exec echo "$LATE|$API_KEY|$ONLY_IN_SERVER$CLAUDECODE$CODEX_THREAD_ID$CLAUDE_CODE_SESSION_ID|$TMUX_PANE|$(pwd)"]][[say $result]]`).
		exits(0).prints("exported later|" + secret + "||" + a.pane + "|" + w.Work + "/my #{dir}; $(x)")

	pid := w.show("w").PID
	equal(t, "the pane's process", w.tmux("display-message", "-p", "-t", a.pane, "#{pane_pid}"), fmt.Sprint(pid))
	equal(t, "its last argument", proc.Args(pid)[5], "#(touch ran);")
	equal(t, "the active window", w.tmux("display-message", "-p", "#{window_index}"), "0")
	if started := w.tmux("list-panes", "-a", "-F", "#{pane_start_command}", ";", "show-environment", "-g"); strings.Contains(started, secret) {
		t.Fatalf("tmux was told the secret: %s", started)
	}
}

func TestAProgramThatExitsAtOnceLeavesItsCodeAndOutput(t *testing.T) {
	w := newWorld(t)
	for i := range 5 { // each is also the server's last pane
		w.baton("spawn", "--name", "w", "--wait", "--", "sh", "-c", fmt.Sprint("echo bad flag ", i, "; exit 3")).exits(7).mentions("code 3", fmt.Sprint("bad flag ", i))
	}
	w.shell()
	w.write("broken", "#!/no/such/interpreter\n")
	w.baton("spawn", "--name", "w", "--wait", "--", "./broken").exits(7).mentions("code 127")

	w.ok("spawn", "--name", "w", "--", "sh", "-c", "echo last words; exit 4")
	waited := decode[api.WaitResult](w.baton("wait", "w", "--until", "gone", "--json").exits(0))
	equal(t, "the exit code", *waited.Results[0].ExitCode, 4)
	w.eventually("its pane is closed", func() bool { return w.tmux("list-panes", "-a", "-F", "x") == "x" })
	equal(t, "its output", w.ok("read", "w"), "last words")
	w.baton("wait", "w").exits(7).prints("exited w")
}

func TestBadInputToSpawnGetsItsCauseAndTheNextStep(t *testing.T) {
	w := newWorld(t)
	twoLines := func(r result, code int, cause string) {
		t.Helper()
		lines := strings.Split(strings.TrimSpace(r.exits(code).mentions(cause).stderr), "\n")
		if len(lines) != 2 || !strings.HasPrefix(lines[1], "hint: ") || r.stdout != "" {
			t.Fatalf("%s printed %q and %q", r.line, r.stdout, r.stderr)
		}
	}
	twoLines(w.with("PATH=/nowhere").baton("spawn", "--", "/bin/cat"), 1, "tmux is not installed")
	old := filepath.Dir(w.write("old/tmux", "#!/bin/sh\necho tmux 3.1c\n"))
	twoLines(w.with("PATH="+old).baton("spawn", "--", "/bin/cat"), 1, "3.1c is too old")
	twoLines(w.baton("spawn", "--", "no-such-agent"), 1, "no-such-agent was not found")
	twoLines(w.baton("spawn", "--cwd", "nowhere", "--", "cat"), 1, "no folder")
	twoLines(w.baton("spawn"), 2, "at least 1")
	twoLines(w.baton("spawn", "--name", "a:b", "--", "cat"), 2, "cannot be an agent's name")
	twoLines(w.baton("ask", "nobody", "hi"), 1, "no agent is named nobody")
	w.agent("w")
	twoLines(w.baton("spawn", "--name", "w", "--", "cat"), 1, "is taken")
	twoLines(w.baton("ask", "w", ""), 2, "empty")
	twoLines(w.baton("wait", "w", "--timeout", "soon"), 2, "not a length of time")
	twoLines(w.baton("wait", "w", "--until", "finished"), 2, "not an outcome")

	type failure struct {
		Error api.Error
		Input api.Input
	}
	failed := decode[failure](w.baton("send", "nobody", "hi", "--json").exits(1))
	equal(t, "the failure", fmt.Sprint(failed.Error.Code, " ", failed.Input, " ", failed.Error.Hint != ""), "not-found none true")
	equal(t, "a usage error's code", decode[failure](w.baton("ls", "--nope", "--json").exits(2)).Error.Code, api.CodeUsage)
}

func TestAnAgentThatRefusesItsWiringStillStarts(t *testing.T) {
	w := newWorld(t)
	w.write(filepath.Join(w.Bin, "codex"), `#!/bin/sh
if [ "$1" != --mine ]; then echo "error: unexpected argument '$1' found"; exit 2; fi
exec baton _agent`)
	w.ok("spawn", "--wait", "--name", "w", "--", "codex", "--mine")
	// The stand-in does not look like Codex, so nothing is typed into it.
	w.baton("ask", "w", "hello").exits(3).mentions("does not recognise the input box")
	w.baton("show", "w").mentions("refused baton's hooks", "--no-daemon")
}

func TestNamesAreNumberedAndNeverPassOn(t *testing.T) {
	w := newWorld(t)
	w.shell()
	equal(t, "the first name", w.ok("spawn", "--", "cat"), "cat-1")
	w.ok("kill", "cat-1")
	w.ok("daemon", "stop")
	equal(t, "the second name", w.ok("spawn", "cat", "-u"), "cat-2")
	w.ok("name", "cat-2", "tabby")
	w.baton("read", "cat-2").exits(1).mentions("tabby")
	equal(t, "the list", strings.Fields(w.ok("ls"))[0], "tabby")
}

func TestKillRefusesWhatIsBusyOrNoAgent(t *testing.T) {
	w := newWorld(t)
	shell := w.shell()
	a, b := w.agent("a"), w.agent("b")
	b.ask("keep this").exits(0)
	a.hold("busy")
	queued := w.send("a", "never")
	w.baton("kill", "b", "a").exits(3).mentions("a is working")
	w.baton("kill", shell).exits(3).mentions("holds no agent")
	equal(t, "the bystander's state", w.show("b").State, api.Done)

	w.ok("spawn", "--name", "stubborn", "--", "sh", "-c", "trap '' HUP; echo up; sleep 600")
	w.eventually("it ignores the hang-up", func() bool { return w.ok("read", "stubborn") == "up" })
	stubborn, _ := proc.Get(w.show("stubborn").PID)
	w.baton("kill", "a", "b", "stubborn", "--force").exits(0)
	equal(t, "the queued message", w.message(queued.ID).Status, api.Failed)
	equal(t, "the list", w.ok("ls"), "")
	equal(t, "the panes", w.tmux("list-panes", "-a", "-F", "#{pane_id}"), shell)
	equal(t, "a killed agent's reply", w.ok("read", "b", "--reply"), "re: keep this")
	w.eventually("the stubborn process is gone", func() bool {
		_, alive := stubborn.Find()
		return !alive
	})
}

func TestWorkersGoWhereTheyAreAsked(t *testing.T) {
	w := newWorld(t)
	own := w.shell()
	caller := w.in(own)
	place := func(name string) string {
		return w.tmux("display-message", "-p", "-t", w.show(name).Pane, "#{session_name} #{window_name} #{window_panes} #{pane_active}")
	}
	caller.ok("spawn", "--name", "far", "--session", "other", "--", "cat")
	for i := range 6 {
		caller.ok("spawn", "--name", fmt.Sprint("p", i), "--window", "pool", "--", "cat")
	}
	caller.ok("spawn", "--name", "near", "--split", "--", "cat")
	equal(t, "far", place("far"), "other far 1 1")
	equal(t, "the last of the pool", place("p5"), "work pool 6 0")
	equal(t, "the window of near", w.show("near").Window, "work:0")
	equal(t, "the focus", w.tmux("display-message", "-p", "-t", "work:", "#{pane_id}"), own)
	w.baton("spawn", "--split", "--", "cat").exits(2).mentions("in none")
}

func TestAWorktreeOutlivesItsWorker(t *testing.T) {
	w := newWorld(t)
	w.shell()
	w.baton("spawn", "--worktree", "fix", "--", "cat").exits(1).mentions("needs a git repository")
	w.sh("git init -q -b main . && git -c user.name=test -c user.email=test@example.invalid commit -q --allow-empty -m start").exits(0)
	a := scripted().launch(w, "w", "--worktree", "fix/login")
	a.ask("[[exec echo work > draft; git branch --show-current]][[say $result]]").exits(0).prints("fix/login")
	dir := w.show("w").Cwd
	w.baton("spawn", "--worktree", "fix/login", "--", "cat").exits(3).mentions("w is at work")
	w.baton("spawn", "--worktree", "main", "--", "cat").exits(3).mentions("checked out")
	w.baton("spawn", "--worktree", "--detach", "--", "cat").exits(2)
	w.ok("kill", "w")
	if _, err := os.Stat(filepath.Join(dir, "draft")); err != nil {
		t.Fatal(err)
	}
	scripted().launch(w, "w", "--worktree", "fix/login").ask("[[exec cat draft]][[say $result]]").exits(0).prints("work")
}

func TestAChainOfSpawnsStopsAtALimit(t *testing.T) {
	w := newWorld(t)
	caller := w
	for range 8 {
		caller = w.in(decode[api.Agent](caller.baton("spawn", "--json", "--", "cat").exits(0)).Pane)
	}
	caller.baton("spawn", "--", "cat").exits(3).mentions("chain of 8")
}
