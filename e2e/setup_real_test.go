//go:build agents

package e2e

import (
	"slices"
	"strings"
	"testing"

	"baton/internal/api"
	"baton/internal/testbed/agenthome"
)

// hooked requires that a first turn was told by hooks, each once.
func (w *world) hooked(target string) {
	w.t.Helper()
	w.baton("ask", target, "hello").exits(0).prints("re: hello")
	w.awaitOption(w.show(target).Pane, "done")
	shown := w.show(target)
	told := slices.DeleteFunc(shown.Evidence, func(e api.Evidence) bool {
		return e.Source != "hook" || !slices.Contains([]string{"reply offered", "session", "finished"}, e.What)
	})
	equal(w.t, "the number of hooks that told of the turn", len(told), 1)
	equal(w.t, "the number of turns", shown.Turn, 1)
}

func TestRealClaudeReportsThroughInstalledHooks(t *testing.T) {
	w := newWorld(t)
	r := claude(agenthome.Options{})
	r.prepare(w, "")
	w.ok("setup", "claude", "--yes")
	pane := w.shell()
	w.typeLine(pane, "claude")
	// Only a hook can start the daemon here.
	w.eventually("its hook has reported", func() bool { return w.daemon().Agents == 1 })
	w.hooked(pane)
	w.hooked(r.ready(w, "spawned").name)
	w.baton("doctor").exits(0).mentions("ok claude: 2.")
	w.startProgram("claude", "mcp", "get", "baton").result().exits(0).mentions(w.Bin + "/baton")
}

func TestRealCodexReportsThroughInstalledHooksOnceReviewed(t *testing.T) {
	w := newWorld(t)
	r := codex(agenthome.Options{})
	r.prepare(w, "")
	w.ok("setup", "codex", "--yes")
	pane := w.shell()
	w.typeLine(pane, "codex --no-daemon")
	w.awaitScreen(pane, "Hooks need review")
	w.baton("doctor").mentions("warn codex")
	w.tmux("send-keys", "-t", pane, "Down")
	w.awaitScreen(pane, "› 2. Trust all")
	w.tmux("send-keys", "-t", pane, "Enter")
	w.awaitScreen(pane, "Ask Codex")
	w.hooked(pane)
	w.hooked(r.ready(w, "spawned").name)
	w.baton("doctor").exits(0).mentions("ok codex: 0.")
	w.startProgram("codex", "mcp", "get", "baton").result().exits(0).mentions("TMUX_PANE")
	w.startProgram("codex", "debug", "prompt-input").result().exits(0).mentions("baton/SKILL.md")
	w.ok("setup", "--undo", "--yes")
	w.startProgram("codex", "mcp", "get", "baton").result().exits(1).mentions("No MCP server")
}

func TestRealGeminiAndOpencodeTakeWhatSetupInstalls(t *testing.T) {
	t.Parallel()
	for _, r := range []rig{gemini(agenthome.Options{}), opencode()} {
		t.Run(r.kind, func(t *testing.T) {
			w := newWorldWith(t, "baton")
			r.prepare(w, "")
			w.ok("setup", r.kind, "--yes")
			pane := w.shell()
			w.typeLine(pane, r.kind)
			w.eventually("its hook has reported", func() bool { return w.daemon().Agents == 1 })
			w.baton("ask", pane, "hello").exits(0).prints("re: hello")
			w.ok("kill", pane)
			if r.kind == "opencode" {
				w.hooked(r.ready(w, "spawned").name)
			}
			servers := w.startProgram(r.kind, "mcp", "list").result().exits(0).mentions("baton", "✓")
			equal(t, "the server failed", strings.Contains(servers.stdout+servers.stderr, "✗"), false)
			listSkills := map[string][]string{"gemini": {"skills", "list"}, "opencode": {"debug", "skill"}}[r.kind]
			w.startProgram(r.kind, listSkills...).result().exits(0).mentions("baton/SKILL.md")
		})
	}
}
