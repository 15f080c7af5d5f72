package e2e

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"baton/internal/api"
)

// terminal is a person's terminal: a pane of a second tmux server, which shows what a program in it has drawn.
type terminal struct {
	*world
	socket string
}

// terminal runs a shell line in a terminal outside the world's own tmux server.
func (w *world) terminal(width, height int, line string) terminal {
	w.t.Helper()
	term := terminal{w, w.Root + "/terminal-" + string(api.NewMessageID())}
	term.outer("new-session", "-d", "-x", fmt.Sprint(width), "-y", fmt.Sprint(height), "unset TMUX TMUX_PANE; "+line+"; echo left with $?; exec cat")
	w.t.Cleanup(func() { _ = w.Command(context.Background(), "tmux", "-S", term.socket, "kill-server").Run() })
	return term
}

func (t terminal) outer(args ...string) string {
	t.t.Helper()
	return t.tmux(append([]string{"-S", t.socket}, args...)...)
}

func (t terminal) press(keys ...string) { t.outer(append([]string{"send-keys"}, keys...)...) }

// shows waits until the screen matches every pattern, and returns it.
func (t terminal) shows(patterns ...string) (screen string) {
	t.t.Helper()
	defer func() {
		if t.t.Failed() {
			t.t.Logf("the terminal shows:\n%s", screen)
		}
	}()
	t.eventually(fmt.Sprintf("the terminal shows %q", patterns), func() bool {
		screen = t.outer("capture-pane", "-p")
		return !slices.ContainsFunc(patterns, func(pattern string) bool { return !regexp.MustCompile("(?m)" + pattern).MatchString(screen) })
	})
	return screen
}

func TestTopShowsWhoNeedsAPersonFirst(t *testing.T) {
	w := newWorld(t)
	top := w.terminal(80, 24, "baton top")
	top.shows("There are no agents")
	w.agent("resting")
	w.agent("finished").ask("[[say All tests pass.]]").exits(0)
	w.agent("busy").hold("work")
	w.send("busy", "next")
	w.send(w.agent("lead").name, "[[exec baton wait busy]]")
	w.agent("asking").ask("[[run git push]]").exits(5)
	top.shows(`1 blocked  1 done  2 working  1 idle`,
		`asking +blocked +\d+\w +.*█  permission: Run: git push\n. finished +done .*\n. busy +working +\d+\w +1 .*▄\n. lead +working .*waits on busy\n. resting +idle .*▁$`,
		`q quit$`)

	w.send("resting", "--after", "lead", "later")
	top.shows(`resting +idle +\d+\w +1 .*waits on lead`)

	top.press("g")
	top.shows(`^❯ asking`, `── asking · screen`, `^  2\. No`)
	top.press("j", "Tab")
	top.shows(`── finished · last reply.*\nAll tests pass\.$`)
	top.press("/", "WORK", "Space", "lead", "Enter")
	top.shows(`DETAIL\n❯ lead .*\n──`)
	top.press("Escape")
	top.shows(`^  asking`, `^❯ lead`)
	top.press("?")
	top.shows("jump to the agent's pane", "█ blocked")
	top.press("q", "q")
	top.shows("left with 0")
}

func TestTopSendsInterruptsAndKills(t *testing.T) {
	w := newWorld(t)
	a := w.agent("a")
	top := w.terminal(80, 24, "baton top")
	top.shows(`❯ a +idle`)
	top.press("s", "héllo wrong", "C-w", "[[sleep 1h]]", "Enter")
	top.shows(`delivered m-\w+ a`, `❯ a +working`)
	top.press("s")
	top.shows("send to a:")
	top.outer("set-buffer", "two\nlines", ";", "paste-buffer", "-p")
	top.shows("send to a: two↵lines")
	top.press("Enter")
	top.shows(`queued m-\w+ a`)
	top.press("x")
	top.shows(`a is working\. Kill it anyway`)
	top.press("n", "i")
	top.shows(`interrupted a`, `❯ a +idle`)
	a.ask("resume").exits(0)
	w.ok("wait", "a")
	a.took("héllo [[sleep 1h]]", "resume", "two\nlines")

	// An agent that began a turn after the question was put is not killed.
	top.shows(`❯ a +done`)
	top.press("x")
	top.shows(`Kill a\?`)
	a.hold("work")
	top.press("y")
	top.shows(`^a is working`, `❯ a +working`)
	top.press("x", "y")
	top.shows("killed a", "There are no agents")
}

func TestTopAnswersOnlyTheDialogThatWasSeen(t *testing.T) {
	w := newWorld(t)
	a := w.agent("a")
	a.ask("[[run ls]] [[run rm -rf build]] [[question Which colour? | red | blue]]").exits(5)
	top := w.terminal(80, 24, "baton top")
	top.shows(`^  2\. No`)
	top.press("s", "not now", "Enter")
	top.shows("a is blocked on a permission dialog")
	top.press("s")
	top.shows("send to a: not now")
	top.press("C-c", "a")
	top.shows(`answer a \(1-2\):`, "permission: Run: ls")
	w.baton("send", "a", "--choose", "1", "--wait").exits(5)
	top.press("1", "Enter")
	top.shows("is no longer the open one", `^permission: Run: rm -rf build\n  1\. Yes`)
	equal(t, "the answers", fmt.Sprint(a.answers()), "[Yes]")
	top.press("a", "1", "Enter")
	top.shows(`^question: Which colour\?\n  1\. red`)
	top.press("a", "green", "Enter")
	top.shows(`❯ a +done`)
	equal(t, "the answers", fmt.Sprint(a.answers()), "[Yes Yes green]")
}

func TestTopJumps(t *testing.T) {
	t.Parallel()
	prepare := func(t *testing.T) (*world, *worker) {
		w := newWorld(t)
		w.shell()
		return w, scripted().launch(w, "far", "--wait", "--session", "elsewhere")
	}
	arrives := func(a *worker) {
		a.t.Helper()
		a.eventually("the terminal shows the agent's pane", func() bool { return a.tmux("list-clients", "-F", "#{pane_id}") == a.pane })
	}
	t.Run("from a popup which closes", func(t *testing.T) {
		w, a := prepare(t)
		w.tmux("source-file", w.write("tmux.conf", examples(t, "docs/dashboard.md", "tmux")[0]))
		term := w.terminal(80, 24, "tmux attach -t work")
		term.shows(`\[work\]`)
		term.press("C-b", "a")
		term.shows(`❯ far +idle`, "enter jump")
		term.press("Enter")
		arrives(a)
		w.eventually("the popup has closed", func() bool { return !strings.Contains(term.shows(), "enter jump") })
	})
	t.Run("from a pane where it stays", func(t *testing.T) {
		w, a := prepare(t)
		term := w.terminal(80, 24, "tmux attach -t work")
		term.shows(`\[work\]`)
		term.press("baton top", "Enter")
		term.shows(`❯ far +idle`)
		term.press("Enter")
		arrives(a)
		term.press("C-b", "L")
		term.shows(`❯ far +idle`)
	})
	t.Run("from outside tmux by attaching", func(t *testing.T) {
		w, a := prepare(t)
		term := w.terminal(80, 24, "baton top")
		term.shows(`❯ far +idle`)
		term.press("Enter")
		arrives(a)
		w.tmux("detach-client", "-s", "elsewhere")
		term.shows(`❯ far +idle`)
	})
}

func TestTopHonoursNoColor(t *testing.T) {
	t.Parallel()
	colour := regexp.MustCompile(`\x1b\[([\d;]*;)?(3[0-8]|4[0-8]|9\d)[;m]`)
	for value, coloured := range map[string]bool{"": true, "yes": false} {
		t.Run("set to "+value, func(t *testing.T) {
			w := newWorld(t)
			w.agent("a").ask("[[run ls]]").exits(5)
			top := w.terminal(80, 24, "NO_COLOR="+value+" baton top")
			top.shows(`❯ a +blocked .*█`)
			equal(t, "the use of colour", colour.MatchString(top.outer("capture-pane", "-p", "-e")), coloured)
		})
	}
}

func TestAgentsTextCannotSteerTheTerminal(t *testing.T) {
	w := newWorld(t)
	const hostile = "one\x1b]2;owned\x07\x1b[2J\x1b[41m\u009b2J\u202e\x1bPq\rtwo"
	a := w.agent("a", "-report", "command")
	w.write("hostile", hostile)
	a.hold("work")
	top := w.terminal(80, 24, "baton top")
	top.shows(`❯ a +working`)
	top.outer("pipe-pane", "cat > "+w.Work+"/drawn")
	piped := w.start("top")
	w.in(a.pane).ok("report", "done", "--reply", hostile+" replied")
	top.press("Tab")
	top.shows("two replied")
	w.in(a.pane).ok("report", "blocked", "--kind", "question", "--detail", hostile+" asked", "--option", hostile+" offered")
	top.shows(`two asked`, `1\. one.*two offered`)
	w.eventually("the pipe has the dialog", func() bool { return strings.Contains(piped.stdout.String(), "asked") })
	w.eventually("all that was drawn is on file", func() bool { return strings.Contains(w.sh("cat drawn").stdout, "offered") })
	for name, out := range map[string]string{"top": w.sh("cat drawn").stdout, "piped top": piped.stdout.String(), "ls": w.ok("ls")} {
		for _, sequence := range []string{"owned", "\x1b[41m", "\u009b", "\u202e", "\x1bP"} {
			if strings.Contains(out, sequence) {
				t.Errorf("%s passed on %q", name, sequence)
			}
		}
	}
}

func TestTopInAPipePrintsEachChange(t *testing.T) {
	w := newWorld(t)
	a := w.agent("a")
	text, objects := w.start("top"), w.start("top", "--json")
	lines := func(r *running) []string { return slices.Collect(strings.Lines(r.stdout.String())) }
	w.eventually("both have begun", func() bool { return len(lines(text)) == 1 && len(lines(objects)) == 1 })
	a.ask("[[run make]]").exits(5)
	if err := syscall.Kill(w.daemon().PID, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	w.ok("send", "a", "--choose", "1", "--wait")
	// tmux can lose what a program prints in the instant before it exits, so the turn is seen first.
	gate, open := a.gate()
	last := w.send("a", "[[exec "+gate+"]][[exit 3]]")
	open()
	w.baton("wait", string(last.ID)).exits(7)
	want := []string{"idle\t", "working\t", "blocked\tpermission: Run: make", "working\t", "done\t", "working\t", "exited\tcode 3"}
	w.eventually("both have told of the exit", func() bool {
		return strings.Contains(text.stdout.String(), "exited") && strings.Contains(objects.stdout.String(), "exited")
	})
	var got []string
	for _, line := range lines(text) {
		_, change, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\ta\t")
		got = append(got, change)
	}
	equal(t, "the changes", fmt.Sprintf("%q", got), fmt.Sprintf("%q", want))
	equal(t, "the third object's state", decode[api.Agent](result{t: t, stdout: lines(objects)[2]}).State, api.Blocked)
}

func TestTopWithFiveHundredAgents(t *testing.T) {
	w := newLoadedWorld(t)
	w.write("agent", "#!/bin/sh\nprintf '\\033]7501;state=idle\\033\\\\screen of %s' $1; exec sleep 3600\n")
	c, err := w.Client()
	if err != nil {
		t.Fatal(err)
	}
	for i := range 499 {
		name := fmt.Sprintf("w%03d", i)
		spawn := api.SpawnRequest{Token: name, Name: name, Command: []string{"./agent", name}, Env: w.Env, Cwd: w.Work}
		if _, err := c.Call(t.Context(), api.Request{Spawn: &spawn}, nil); err != nil {
			t.Fatal(err)
		}
	}
	top := w.terminal(80, 24, "baton top")
	top.shows(`/499  499 idle`)
	top.press("G")
	top.shows(`499/499`, `^❯ w498`, `^screen of w498`)
	w.agent("last").ask("[[run ls]]").exits(5)
	top.shows(`500/500  1 blocked  499 idle`, `^❯ w498`)
	top.press("g")
	top.shows(`1/500`, `^❯ last +blocked`)
	top.press("/", "w25", "Enter", "G")
	top.shows(`10/10`, `^screen of w259`)
}

func TestEveryAgentIsAskedAndAnsweredFromTop(t *testing.T) {
	everyAgent(t, func(w *world, r rig) {
		r.ready(w, "a")
		top := w.terminal(80, 24, "baton top")
		top.shows(`❯ a +idle`)
		top.press("s", "[[run touch made]] [[say It is made.]]", "Enter")
		top.shows(`❯ a +blocked`, `1\. (Yes|Allow once)`)
		top.press("a", "1", "Enter", "Tab")
		top.shows(`❯ a +done`, `^It is made\.$`)
	})
}
