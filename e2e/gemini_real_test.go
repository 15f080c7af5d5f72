//go:build agents

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"baton/internal/api"
	"baton/internal/testbed/agenthome"
)

// typePrompt submits a prompt as a person would, who pauses before Enter.
func (a *worker) typePrompt(text string) {
	a.t.Helper()
	taken := len(a.prompts())
	a.tmux("set-buffer", text, ";", "paste-buffer", "-p", "-d", "-t", a.pane)
	a.awaitScreen(a.pane, text)
	a.eventually("the typed prompt is taken", func() bool {
		a.baton("wait", a.name, "--until", "exited", "--timeout", "0.5").exits(124)
		a.tmux("send-keys", "-t", a.pane, "Enter")
		return len(a.prompts()) > taken
	})
}

func TestRealGeminiKeepsTheUsersHooksAndFlagsAndIsFollowedIntoANewSession(t *testing.T) {
	w := newWorld(t)
	server := w.install("gemini", agenthome.Gemini, agenthome.Options{})
	w.write(filepath.Join(w.Home, ".gemini/extensions/mine/gemini-extension.json"), `{"name": "mine", "version": "1.0.0"}`)
	w.write(filepath.Join(w.Home, ".gemini/extensions/mine/hooks/hooks.json"), `{"hooks": {"AfterAgent": [{"hooks": [{"type": "command", "command": "touch hooked"}]}]}}`)
	w.ok("spawn", "--wait", "--name", "w", "--", "gemini", "--yolo")
	a := &worker{world: w, name: "w", pane: w.show("w").Pane, prompts: server.Prompts}
	a.ask("[[run touch unasked]][[say ran]]").exits(0).prints("ran")
	equal(t, "the command and the user's hook ran", w.exists("unasked") && w.exists("hooked"), true)

	w.send("w", "--raw", "/clear")
	a.ask("in a new session").exits(0).prints("re: in a new session")
}

func TestRealGeminiStartedByHandNeedsNoSetUp(t *testing.T) {
	w := newWorld(t)
	server := w.install("gemini", agenthome.Gemini, agenthome.Options{})
	pane := w.shell()
	w.typeLine(pane, "gemini")
	w.awaitScreen(pane, "Type your message")
	a := &worker{world: w, name: pane, pane: pane, prompts: server.Prompts}
	w.baton("wait", "--ready", pane).exits(0)
	a.typePrompt("[[sleep 200ms]]by a person")
	w.baton("wait", pane).exits(0)
	w.baton("read", pane, "--reply").exits(0).mentions("by a person")
	a.ask("hello").exits(0).prints("re: hello")
}

func TestRealGeminiRepliesAcrossARestartOfTheDaemon(t *testing.T) {
	w := newWorld(t)
	a := gemini(agenthome.Options{}).launch(w, "w")
	a.ask("first").exits(0)
	gate, open := w.gate()
	w.write("gate", "#!/bin/sh\n"+gate)
	asked := decode[api.SendResult](a.ask("[[run ./gate]][[say through]]", "--json").exits(5))
	w.send("w", "--choose", "1")
	w.ok("daemon", "stop")
	w.awaitState("w", api.Working)
	open()
	w.baton("wait", string(asked.ID)).exits(0)
	equal(t, "the reply", w.ok("read", string(asked.ID)), "through")
}

func TestRealGeminiWhosePaneIsPipedElsewhereIsFollowedByItsTranscript(t *testing.T) {
	w := newWorld(t)
	a := gemini(agenthome.Options{}).ready(w, "w")
	a.ask("first").exits(0)
	w.tmux("pipe-pane", "-t", a.pane, "cat >/dev/null")
	w.eventually("baton has lost the pipe", func() bool { return len(w.show("w").Notes) > 0 })
	a.ask("quick").exits(0).prints("re: quick")
	a.ask("[[sleep 6s]]slow").exits(0).prints("re: slow")
	a.ask("[[run touch made]][[say ran]]").exits(5).mentions("touch made")
	w.baton("ask", "w", "--choose", "1").exits(0).prints("ran")
}

func TestRealGeminiParksAtItsTrustWallAndKeepsTheFirstTask(t *testing.T) {
	w := newWorld(t)
	a := gemini(agenthome.Options{Untrusted: true}).launch(w, "w")
	w.baton("wait", "--ready", "w").exits(5).mentions("parked", "trust")
	first := w.send("w", "first")
	equal(t, "the status", first.Status, api.Queued)
	w.send("w", "--choose", "1")
	w.baton("wait", string(first.ID)).exits(0)
	equal(t, "the reply", w.ok("read", string(first.ID)), "re: first")
	a.took("first")
}

func TestRealGeminiLeavesItsLoginToAPerson(t *testing.T) {
	w := newWorld(t)
	gemini(agenthome.Options{LoggedOut: true}).launch(w, "w")
	w.baton("wait", "--ready", "w").exits(5)
	equal(t, "the kind", w.show("w").Blocked.Kind, api.Auth)
	w.baton("send", "w", "--choose", "1").exits(3).mentions("login")
}

func TestRealGeminiMakesItselfKnownAfterSetUp(t *testing.T) {
	w := newWorld(t)
	w.install("gemini", agenthome.Gemini, agenthome.Options{})
	w.ok("setup", "--yes", "gemini")
	pane := w.shell()
	w.typeLine(pane, "gemini")
	w.awaitScreen(pane, "Type your message")
	w.eventually("its hook has reported", func() bool { return strings.Contains(w.ok("show", pane), "hook: ") })
	w.baton("ask", pane, "hello").exits(0).prints("re: hello")
}
