package e2e

import (
	"regexp"
	"strings"
	"syscall"
	"testing"

	"baton/internal/api"
)

func TestHelpLeadsToTheRightWord(t *testing.T) {
	w := newWorld(t)
	w.baton("--help").exits(0).mentions("Hand work over:", "baton exit-codes", "baton targets")
	w.baton("help", "states").exits(0).mentions("followup")
	w.baton("help", "send").exits(0).mentions("Examples:", "--no-enter")
	w.baton("help", "exitcodes").exits(2).mentions("did you mean `baton help exit-codes`?")
	w.baton("sned").exits(2).mentions("did you mean `baton send`?")
	w.baton("send", "a", "--forse").exits(2).mentions("did you mean --force?")
	w.baton("completion", "csh").exits(2).mentions("bash|zsh|fish")
	w.baton("--version").exits(0).prints(w.ok("version"))

	example := regexp.MustCompile(`(?m)^    .*\n?`).FindAllString(w.ok("help", "configuration"), -1)
	w.writeSettings(strings.Join(example, ""))
	equal(t, "the example has a command", strings.Contains(strings.Join(example, ""), "command ="), true)
	equal(t, "the warning about the example", w.baton("ls").exits(0).stderr, "")
}

func TestTablesAreAlignedAndFitTheTerminal(t *testing.T) {
	w := newWorld(t)
	w.agent("設計").ask("[[run echo " + strings.Repeat("long ", 40) + "]]").exits(5)
	w.agent("tests")
	for value, styled := range map[string]bool{"": true, "1": false} {
		term := w.terminal(80, 24, "NO_COLOR="+value+" baton ls")
		term.shows(`^NAME   STATE .*\n設計   blocked .*permission: .*…\ntests  idle .*\nleft with 0`)
		equal(t, "the use of styles", strings.Contains(term.outer("capture-pane", "-p", "-e"), "\x1b["), styled)
	}
	w.baton("ls").exits(0).mentions("設計\tblocked\t")
}

func TestShellsCompleteLiveNamesAndFlagValues(t *testing.T) {
	t.Parallel()
	for shell, load := range map[string]string{
		"bash --norc":      "source /usr/share/bash-completion/bash_completion; source <(baton completion bash)",
		"zsh -f":           "autoload compinit; compinit -u; source <(baton completion zsh)",
		"fish --no-config": "baton completion fish | source",
	} {
		t.Run(strings.Fields(shell)[0], func(t *testing.T) {
			w := newWorld(t)
			w.agent("reviewer")
			term := w.terminal(120, 40, shell)
			term.press(load+"; echo loaded-$HOME", "Enter")
			term.shows("loaded-/")
			for typed, completed := range map[string]string{"ask rev": "ask reviewer", "wait x --until done,interr": "wait x --until done,interrupted"} {
				// Completion gives up on a slow daemon, and a person then tries again.
				w.eventually(typed+" is completed", func() bool {
					mark := string(api.NewMessageID())
					term.press("C-u", "baton "+typed, "Tab", " "+mark)
					return regexp.MustCompile(completed + " +" + mark).MatchString(strings.ReplaceAll(term.shows(mark), `\,`, ",")) // bash quotes a comma
				})
			}
		})
	}
}

func TestCompletionStartsNothingAndNeverHangs(t *testing.T) {
	w := newWorld(t)
	w.baton("__complete", "send", "").exits(0).prints(":4")
	equal(t, "the files made", w.sh("find "+w.Root+" -name '.baton-*' -o -name journal.db").exits(0).text(), "")

	w.agent("a").hold("work")
	w.agent("b")
	queued := w.send("a", "next")
	offers := func(want string, args ...string) {
		t.Helper()
		w.eventually("completion offers "+want, func() bool { return w.ok(append([]string{"__completeNoDesc"}, args...)...) == want+"\n:4" })
	}
	offers("b", "kill", "a", "")
	offers("a\nb", "send", "a", "--after", "")
	offers(string(queued.ID), "cancel", "")
	offers("close\nkeep", "spawn", "--exit-behavior", "")

	daemon := w.daemon().PID
	if err := syscall.Kill(daemon, syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Kill(daemon, syscall.SIGCONT) }()
	w.baton("__complete", "send", "").exits(0).prints(":4")
}
