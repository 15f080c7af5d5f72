//go:build agents

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"baton/internal/api"
	"baton/internal/testbed/agenthome"
)

func TestRealOpencodeKeepsTheUsersPluginsAndInlineConfig(t *testing.T) {
	w := newWorld(t)
	marks := func(name string) string {
		return `import fs from "node:fs"; export const Mine = async () => ({"chat.message": async () => fs.writeFileSync("` + filepath.Join(w.Work, name) + `", "")})`
	}
	w.write(filepath.Join(w.Home, ".config/opencode/plugins/mine.js"), marks("installed"))
	inline := w.write(filepath.Join(w.Home, "inline.js"), marks("inline"))
	w = w.with(`OPENCODE_CONFIG_CONTENT={"plugin": ["file://` + inline + `"], /* mine */ "permission": {"bash": "allow"}}`)
	a := opencode().launch(w, "w")
	a.ask("[[run touch unasked]][[say ran]]").exits(0).prints("ran")
	for _, name := range []string{"installed", "inline", "unasked"} {
		equal(t, name, w.exists(name), true)
	}
	config, _ := os.ReadFile(filepath.Join(w.Home, ".config/opencode/opencode.json"))
	equal(t, "the user's config names baton", strings.Contains(string(config), "baton"), false)
}

func TestRealOpencodeRepliesForItselfAndNotForItsSubagent(t *testing.T) {
	w := newWorld(t)
	a := opencode().launch(w, "w")
	a.ask("[[subagent 300ms]][[say mine]]").exits(0).prints("mine")
	equal(t, "the turn", w.show("w").Turn, 1)

	refused := decode[api.SendResult](a.ask("[[run touch refused]]", "--json").exits(5))
	equal(t, "the options", strings.Join(refused.Blocked.Options, ", "), "Allow once, Allow always, Reject")
	w.baton("ask", "w", "--choose", "3").exits(6)
	equal(t, "the command ran", w.exists("refused"), false)
}

func TestRealOpencodeReportsOnceAfterSetUpWhoeverStartedIt(t *testing.T) {
	w := newWorld(t)
	w.install("opencode", agenthome.Opencode, agenthome.Options{})
	w.ok("setup", "--yes", "opencode")
	pane := w.shell()
	w.typeLine(pane, "opencode")
	w.awaitScreen(pane, "Ask anything")
	opencode().ready(w, "spawned")
	for _, target := range []string{pane, "spawned"} {
		w.baton("ask", target, "hello").exits(0).prints("re: hello")
		w.baton("ask", target, "again").exits(0).prints("re: again")
		equal(t, "the turn", w.show(target).Turn, 2)
	}
}
