//go:build agents

package e2e

import (
	"path/filepath"
	"testing"

	"baton/internal/api"
	"baton/internal/testbed/agenthome"
)

// The suite of every agent runs on opencode 2 too, if BATON_TEST_AGENTS names a folder in which that is opencode.
func opencode2() rig { return realAgent("opencode2", agenthome.Opencode, agenthome.Options{}) }

func TestRealOpencode2IsFollowedThroughDialogsAndBackgroundWork(t *testing.T) {
	w := newWorld(t)
	settings := filepath.Join(w.Home, ".config/opencode")
	w.write(filepath.Join(settings, "mine/tui.js"), `import fs from "node:fs"; export default {id: "mine", setup: () => fs.writeFileSync("`+filepath.Join(w.Work, "mine")+`", "")}`)
	w.write(filepath.Join(settings, "cli.json"), `{"plugins": ["./mine"], "tabs": {"layout": "vertical"}}`)
	a := opencode2().launch(w, "w")
	a.ask("first").exits(0).prints("re: first")
	equal(t, "the user's plugin ran", w.exists("mine"), true)

	a.ask("[[run touch made]][[question Which? | red | green]][[say $result]]").exits(5).mentions("touch made", "2. Always allow")
	w.baton("ask", "w", "--choose", "1").exits(5).mentions("Which?", "2. green")
	a.ask("teal", "--answer").exits(0).mentions("teal")
	a.ask("[[run touch refused]]").exits(5)
	w.baton("ask", "w", "--choose", "3").exits(6).mentions("interrupted")
	equal(t, "only the approved command ran", w.exists("made") && !w.exists("refused"), true)

	a.ask("[[fail]]").exits(6).mentions("scripted failure")
	a.ask("[[subagent 500ms]][[say interim]]").exits(0).prints("resumed")

	slow := w.send("w", "[[sleep 10m]]")
	w.ok("interrupt", "w")
	w.baton("wait", string(slow.ID)).exits(6).mentions("interrupted")
	a.ask("last").exits(0).prints("re: last")
}

func TestRealOpencode2PanesThatShareItsServiceAreToldApart(t *testing.T) {
	w := newWorld(t)
	_, prompts := opencode2().prepare(w, "")
	w.ok("setup", "--yes", "opencode")
	byHand := func(command string) *worker {
		pane := w.shell()
		w.typeLine(pane, command)
		w.awaitScreen(pane, "Ask anything")
		w.baton("wait", "--ready", pane).exits(0)
		return &worker{world: w, name: pane, pane: pane, prompts: prompts}
	}
	asking, granting := byHand("opencode2"), byHand("opencode2 --auto")
	asking.ask("[[run touch asked]][[say approved]]").exits(5).mentions("touch asked")
	granting.ask("[[run touch unasked]][[say granted]]").exits(0).prints("granted")
	equal(t, "the state of the other pane", w.show(asking.name).State, api.Blocked)
	equal(t, "the other pane's command ran", w.exists("asked"), false)
	w.baton("ask", asking.name, "--choose", "1").exits(0).prints("approved")
	equal(t, "the second pane's reply", w.ok("read", granting.name, "--reply"), "granted")
	equal(t, "its turn", w.show(granting.name).Turn, 1)
}
