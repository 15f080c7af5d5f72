//go:build agents

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"baton/internal/testbed/agenthome"
)

// takesTurns goes through what any agent does, for those that have no place in the suite of every agent.
func (a *worker) takesTurns() {
	a.t.Helper()
	var asks []*running
	for i := range 10 {
		asks = append(asks, a.start("ask", a.name, fmt.Sprint("task ", i)))
	}
	for i, asking := range asks {
		asking.result().exits(0).prints(fmt.Sprint("re: task ", i))
	}
	for _, text := range []string{"!touch ran", "/clear", `x\`, "see @nothing", "one\n\ntwo", strings.Repeat("a line\n", 40) + "end"} {
		a.ask(text).exits(0).mentions("re: " + text[:min(len(text), 20)])
		equal(a.t, "the prompt", a.bodies()[len(a.bodies())-1], text)
	}
	a.ask("[[fail]]").exits(6).mentions("error")
	taken := len(a.prompts())
	slow := a.send(a.name, "[[sleep 10m]]")
	a.eventually("the prompt is taken", func() bool { return len(a.prompts()) > taken })
	a.ok("interrupt", a.name)
	a.baton("wait", string(slow.ID)).exits(6).mentions("interrupted")

	// The draft is typed during a turn.
	last := a.send(a.name, "[[sleep 2s]]last")
	a.tmux("send-keys", "-t", a.pane, "-l", "half a sentence")
	a.awaitScreen(a.pane, "half a sentence")
	a.baton("wait", string(last.ID)).exits(0)
	equal(a.t, "the reply", a.ok("read", string(last.ID)), "re: last")
	a.baton("send", a.name, "--force", "now").exits(3).mentions("draft")
}

func TestRealPiTakesTurns(t *testing.T) {
	w := newWorld(t)
	node := filepath.Join(os.Getenv("BATON_TEST_AGENTS"), "node", "bin", "node")
	if err := w.Link("node", node); err != nil && os.Getenv("CI") == "" {
		t.Skip("pi needs Node.js 22.19, which `make test-agents` did not find")
	}
	pi().launch(w, "w").takesTurns()
}

func TestRealCopilotTakesTurnsOnceItsFolderIsTrusted(t *testing.T) {
	w := newWorld(t)
	a := copilot(agenthome.Options{Untrusted: true}).launch(w, "w")
	w.baton("wait", "--ready", "w").exits(5).mentions("parked", "trust")
	w.send("w", "--choose", "1")
	a.takesTurns()
}

func TestRealCopilotStartedByHandNeedsNoSetUp(t *testing.T) {
	w := newWorld(t)
	w.paint()
	_, prompts := copilot(agenthome.Options{}).prepare(w, "")
	pane := w.shell()
	a := &worker{world: w, name: pane, pane: pane, prompts: prompts}
	w.typeLine(pane, "copilot")
	w.awaitScreen(pane, "/ commands")
	a.prompt("by a person")
	w.awaitScreen(pane, "re: by a person")
	w.awaitReply(pane, "re: by a person")

	const question = `[[tool ask_user {"message":"Which colour","requestedSchema":{"type":"object","properties":{"c":{"type":"string","enum":["red","blue"] }}}}]]`
	a.ask("[[run touch made]]"+question+"[[say $result]]").exits(5).mentions("permission", "touch made")
	w.baton("ask", pane, "--choose", "1").exits(5).mentions("Which colour", "2. blue")
	a.ask("green", "--answer").exits(0).mentions("green")

	// Copilot CLI hands the model a file in place of a long paste.
	w.fed(strings.Repeat("a line of text\n", 10_000)).baton("ask", pane, "-").exits(0)
	contains(t, prompts()[len(prompts())-1], "<pasted_content file=")

	taken := len(prompts())
	slow := w.send(pane, "[[sleep 10m]]")
	w.eventually("the prompt is taken", func() bool { return len(prompts()) > taken })
	w.awaitScreen(pane, "esc esc")
	w.tmux("send-keys", "-t", pane, "-l", "\x1b[27u\x1b[27u")
	w.baton("wait", string(slow.ID)).exits(6).mentions("interrupted")
	w.awaitScreen(pane, "┃ [baton")

	w.ok("daemon", "stop")
	w.send(pane, "--raw", "/clear")
	w.eventually("the new session has loaded", func() bool {
		screen := w.screen(pane)
		return !strings.Contains(screen, "pasted_content") && strings.Contains(screen, "MCP Servers reloaded")
	})
	a.ask("in a new session").exits(0).prints("re: in a new session")
}
