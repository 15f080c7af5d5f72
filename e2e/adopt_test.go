package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"baton/internal/api"
)

// puppet has the name of Claude Code and runs the lines that it is given, for hooks in orders that the real one seldom shows.
type puppet struct {
	*world
	pane  string
	lines int
}

func (w *world) puppet() *puppet {
	w.write("puppet", `hook() { echo "$1" > payload; baton hook claude < payload; }
status() { mkdir -p ~/.claude/sessions; echo "{\"pid\":$$,\"statusUpdatedAt\":$(date +%s)999,$1}" > ~/.claude/sessions/$$.json; }
for ((n = 1; ; n++)); do until [ -e line$n ]; do sleep 0.02; done; . ./line$n; touch ran$n; done`)
	p := &puppet{world: w, pane: w.shell()}
	w.typeLine(p.pane, "(exec -a claude bash puppet)")
	p.run("true")
	w.ok("ls")
	return p
}

func (p *puppet) run(line string) {
	p.t.Helper()
	p.lines++
	p.write("next", line)
	p.sh(fmt.Sprint("mv next line", p.lines)).exits(0)
	p.eventually(line+" has run", func() bool { return p.exists(fmt.Sprint("ran", p.lines)) })
}

func (p *puppet) hook(event, fields string) {
	p.t.Helper()
	p.run(`hook '{"session_id":"s","prompt_id":"p","hook_event_name":"` + event + `",` + fields + `}'`)
}

// stop offers a reply, and comes to rest.
func (p *puppet) stop(reply string) {
	p.t.Helper()
	p.hook("Stop", `"last_assistant_message":"`+reply+`"`)
	p.run(`status '"status":"idle"'`)
}

// state first sends a hook of its own, which makes the daemon take those that it was too slow for.
func (p *puppet) state() api.State {
	p.t.Helper()
	p.in(p.pane).fed("{}").baton("hook", "claude")
	return p.show(p.pane).State
}

func TestLateAndSubagentHooksLeaveTheStateAlone(t *testing.T) {
	w := newWorld(t)
	p := w.puppet()
	p.hook("UserPromptSubmit", `"prompt":"build"`)
	p.hook("PermissionRequest", `"tool_name":"Bash","tool_input":{"command":"make"}`)
	p.run(`status '"status":"waiting","waitingFor":"permission prompt"'`)
	w.awaitState(p.pane, api.Blocked)
	for _, event := range []string{"PostToolUse", "UserPromptSubmit", "SubagentStop", "Stop"} {
		p.hook(event, `"agent_id":"helper","last_assistant_message":"helped"`)
		equal(t, "the state after a subagent's "+event, p.state(), api.Blocked)
	}
	p.stop("built")
	w.awaitState(p.pane, api.Done)
	for _, event := range []string{"PostToolUse", "PreToolUse", "SubagentStop"} {
		p.hook(event, `"tool_name":"Bash"`)
		equal(t, "the state after a late "+event, p.state(), api.Done)
	}
	equal(t, "the reply", w.ok("read", p.pane, "--reply"), "built")
}

func TestAHookTakesAPayloadThatComesSlowlyOrIsNotClosed(t *testing.T) {
	w := newWorld(t)
	p := w.puppet()
	p.run(`baton hook claude < <(echo '{"hook_event_name":"UserPromptSubmit",'; sleep 2.5; echo '"prompt":"hi"}'; sleep 1000)`)
	equal(t, "the state", p.state(), api.Working)
	p.run(`baton hook claude < <(sleep 1000)`)
}

func TestHooksOfAnAgentInsideAnAgentAreNotThePanes(t *testing.T) {
	w := newWorld(t)
	p := w.puppet()
	p.hook("UserPromptSubmit", `"prompt":"delegate"`)
	p.run(`status '"status":"busy"'`)
	w.awaitState(p.pane, api.Working)
	outer := w.show(p.pane)
	w.write("inner", `echo '{"hook_event_name":"StopFailure","prompt_id":"p"}' > said; baton hook claude < said; true`)
	for _, inner := range []string{"exec -a claude bash -p inner", "exec -a codex bash -c 'bash inner; true'"} {
		p.run("(" + inner + ")")
		equal(t, "the state after "+inner, p.state(), api.Working)
	}
	p.stop("outer")
	w.baton("wait", outer.Name).exits(0)
	equal(t, "the reply", w.ok("read", outer.Name, "--reply"), "outer")
}

func TestAnAgentStartedOverASuspendedOneTakesThePane(t *testing.T) {
	w := newWorld(t)
	p := w.puppet()
	old := w.show(p.pane)
	w.tmux("send-keys", "-t", p.pane, "C-z")
	w.awaitScreen(p.pane, "Stopped")
	equal(t, "the agent while it is suspended", w.show(p.pane).Name, old.Name)
	w.typeLine(p.pane, "(exec -a codex cat)")
	w.eventually("the pane is the new agent's", func() bool { return w.show(p.pane).Kind == "codex" })
	equal(t, "the old agent", w.show(old.Name).State, api.Exited)
}

func TestACommandUnderASharedServerIsNotTakenForThePaneThatStartedIt(t *testing.T) {
	w := newWorld(t)
	p := w.puppet()
	p.hook("UserPromptSubmit", `"prompt":"work"`)
	w.awaitState(p.pane, api.Working)
	w.write("app-server", "baton show self > shown 2>&1; echo $? > code; baton report done; true")
	p.run("(exec -a codex bash app-server)")
	w.sh("cat code").prints("1")
	equal(t, "the state after its report", p.state(), api.Working)
}

func TestEveryAgentCarriesOnWhileTheDaemonIsHungOrStopped(t *testing.T) {
	everyAgent(t, func(w *world, r rig) {
		a := r.ready(w, "w")
		a.ask("before").exits(0) // only a message's id tells which of Gemini CLI's transcripts is this one's
		turn := func(text string) {
			w.tmux("set-buffer", "-b", "typed", text)
			w.tmux("paste-buffer", "-p", "-d", "-b", "typed", "-t", a.pane)
			w.awaitScreen(a.pane, text)
			taken := len(a.prompts())
			w.eventually("the prompt is taken", func() bool {
				// Gemini CLI takes an Enter that comes too soon for a line break.
				w.tmux("send-keys", "-t", a.pane, "Enter", ";", "run-shell", "sleep 0.2")
				return len(a.prompts()) > taken
			})
			w.awaitScreen(a.pane, "re: "+text)
		}
		replied := func(text string) {
			w.eventually("the reply is known", func() bool { return strings.TrimSpace(w.baton("read", "w", "--reply").stdout) == "re: "+text })
		}
		daemon := w.daemon().PID
		w.signal(daemon, syscall.SIGSTOP)
		resume := func() { _ = syscall.Kill(daemon, syscall.SIGCONT) }
		defer func() {
			if w.t.Failed() {
				resume()
			}
		}()
		turn("while hung")
		resume()
		replied("while hung")
		w.ok("daemon", "stop")
		turn("while stopped")
		replied("while stopped")
		a.ask("after").exits(0).prints("re: after")
	})
}
