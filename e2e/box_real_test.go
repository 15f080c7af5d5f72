//go:build agents

package e2e

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"baton/internal/api"
	"baton/internal/testbed/agenthome"
)

// withFlags returns the rig with more arguments for its agent.
func (r rig) withFlags(flags ...string) rig {
	prepare := r.prepare
	r.prepare = func(w *world, name string) ([]string, func() []string) {
		command, prompts := prepare(w, name)
		return slices.Concat(command, flags), prompts
	}
	return r
}

// pressUntil presses a key as a person would, and waits for its effect.
func (a *worker) pressUntil(key, shown string) {
	a.t.Helper()
	a.tmux("send-keys", "-t", a.pane, key)
	a.awaitScreen(a.pane, shown)
}

func (a *worker) paste(text string) {
	a.t.Helper()
	a.tmux("set-buffer", "--", text, ";", "paste-buffer", "-p", "-r", "-d", "-t", a.pane)
}

// holds requires that a message is kept back, with this reason.
func (a *worker) holds(text, reason string) api.MessageID {
	a.t.Helper()
	receipt := a.send(a.name, text)
	if receipt.Status != api.Queued || receipt.Input != api.InputNone || !strings.Contains(receipt.Reason, reason) {
		a.t.Fatalf("the receipt is %s with input %s: %s", receipt.Status, receipt.Input, receipt.Reason)
	}
	return receipt.ID
}

// echoes requires a reply that repeats the text. A jammed queue fails it sooner than the tests' patience would.
func (a *worker) echoes(text string, flags ...string) {
	a.t.Helper()
	a.ask(text, append(flags, "--timeout", "60")...).exits(0).prints("re: " + text)
}

// interruptsTurn starts a long turn and interrupts it.
func (a *worker) interruptsTurn(text string) {
	a.t.Helper()
	taken := len(a.prompts())
	a.send(a.name, text+"[[sleep 10m]]")
	a.eventually("the model has the prompt", func() bool { return len(a.prompts()) > taken })
	a.ok("interrupt", a.name)
}

func sixtyLines() string { return strings.Repeat("a line\n", 59) + "the end" }

func TestRealClaudeHoldsAMessageInTheAgentsView(t *testing.T) {
	w := newWorld(t)
	a := claude(agenthome.Options{}).ready(w, "w")
	a.echoes("first")
	w.awaitScreen(a.pane, "← for agents")
	a.pressUntil("Left", "a task for a new session")
	a.holds(sixtyLines(), "its pane shows")
	a.took("first")
}

func TestRealClaudeHoldsAMessageInASubagentsView(t *testing.T) {
	w := newWorld(t)
	a := claude(agenthome.Options{}).ready(w, "w")
	w.send("w", "[[subagent 10m]]")
	w.awaitScreen(a.pane, "◯ general-purpose")
	w.awaitScreen(a.pane, "Waiting for 1 background agent")
	a.pressUntil("Down", "❯ ● main")
	a.pressUntil("Down", "❯ ◯ general-purpose")
	a.pressUntil("Enter", "◯ main")
	// A key moves the focus from the list to the subagent's box.
	a.pressUntil("z", "❯\u00a0z")
	w.tmux("send-keys", "-t", a.pane, "BSpace")
	w.eventually("the box is empty", func() bool { return !strings.Contains(w.screen(a.pane), "❯\u00a0z") })
	w.baton("send", "w", "--force", "for the main thread").exits(3).mentions("a subagent's view")
}

func TestRealCodexHoldsAMessageInAnotherThread(t *testing.T) {
	w := newWorld(t)
	a := codex(agenthome.Options{}).ready(w, "w")
	a.echoes("first")
	a.paste("/side")
	a.pressUntil("Enter", "Ask a follow-up question")
	// In a narrow pane the side conversation takes the whole screen.
	w.tmux("resize-window", "-t", a.pane, "-x", "80", "-y", "24")
	w.awaitScreen(a.pane, "Side from main thread")
	held := a.holds("second", "a side conversation")

	// In a wide one it stays beside the main thread, which gets the keyboard back.
	w.tmux("resize-window", "-t", a.pane, "-x", "160", "-y", "40")
	w.awaitScreen(a.pane, "│› Ask a follow-up question")
	w.tmux("send-keys", "-t", a.pane, "C-/")
	w.baton("wait", string(held), "--timeout", "60").exits(0)
	a.echoes("one\ntwo\nthree")
	a.took("first", "second", "one\ntwo\nthree")
}

func TestRealAgentsRunARawShellCommandAndHoldTextInShellMode(t *testing.T) {
	t.Parallel()
	for _, r := range []rig{claude(agenthome.Options{}), codex(agenthome.Options{})} {
		t.Run(r.kind, func(t *testing.T) {
			w := newWorld(t)
			a := r.ready(w, "w")
			a.echoes("first")
			a.pressUntil("!", "hell mode")
			held := a.holds("second", "shell mode")
			a.tmux("send-keys", "-t", a.pane, "BSpace")
			w.baton("wait", string(held)).exits(0)
			w.send("w", "--raw", "!touch ran")
			w.eventually("the command has run", func() bool { return w.exists("ran") })
		})
	}
}

func TestRealClaudeWithoutColourTellsAHintFromADraft(t *testing.T) {
	w := newWorld(t)
	w.Env = append(w.Env, "NO_COLOR=1", "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION=1")
	a := claude(agenthome.Options{}).ready(w, "w")
	w.awaitScreen(a.pane, `Try "`)
	a.paste("my draft")
	w.awaitScreen(a.pane, "my draft")
	w.tmux("send-keys", "-t", a.pane, "Home")
	w.eventually("the cursor is at the start", func() bool { return w.tmux("display-message", "-p", "-t", a.pane, "#{cursor_x}") == "2" })
	held := a.holds("first", "a draft")
	w.awaitScreen(a.pane, "❯\u00a0my draft")

	a.pressUntil("C-k", `Try "`)
	w.baton("wait", string(held), "--timeout", "60").exits(0)
	a.ask("[[fail]]").exits(6)
	a.echoes("second")
	a.took("first", "[[fail]]", "second")
}

func TestRealClaudeWithoutColourOrFooterHintsGetsItsTask(t *testing.T) {
	w := newWorld(t)
	w.Env = append(w.Env, "NO_COLOR=1", "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION=1", "CLAUDE_CODE_DISABLE_AGENT_VIEW=1")
	a := claude(agenthome.Options{}).withFlags("--settings", `{"statusLine":{"type":"command","command":"echo my status"}}`).ready(w, "w")
	w.awaitScreen(a.pane, "my status")
	w.awaitScreen(a.pane, `Try "`)
	if screen := w.screen(a.pane); strings.Contains(screen, "for shortcuts") || strings.Contains(screen, "for agents") {
		t.Fatalf("the footer still tells that the box is empty:\n%s", screen)
	}
	a.echoes("first", "--raw")
	equal(t, "the prompts", fmt.Sprintf("%q", a.prompts()), `["first"]`)
}

func TestRealClaudeForScreenReaders(t *testing.T) {
	w := newWorld(t)
	a := claude(agenthome.Options{}).withFlags("--ax-screen-reader").launch(w, "w")
	a.echoes("one\n──────\ntwo")
	a.interruptsTurn("put\nback")
	a.echoes("three")
	a.paste("my draft")
	w.awaitScreen(a.pane, "my draft")
	a.holds("four", "a draft")
}

func TestRealAgentsTakeTextThatTheirBoxShowsOtherwise(t *testing.T) {
	t.Parallel()
	for _, r := range []rig{claude(agenthome.Options{}), codex(agenthome.Options{})} {
		t.Run(r.kind, func(t *testing.T) {
			w := newWorld(t)
			a := r.ready(w, "w")
			for _, text := range []string{"thanks 🩷", "🩷", "a 🫩 b 🩵🩶\nc🩷d", "──────\n❯ x\n› y", "[Pasted text #1 +3 lines]", "שלום עולם"} {
				a.echoes(text)
			}
			a.echoes("🩷 raw 🩷", "--raw")
			if r.kind != "claude" {
				return
			}
			pixel, _ := base64.StdEncoding.DecodeString("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==")
			image := w.write("a b.png", string(pixel))
			a.ask("look at\n"+image, "--timeout", "60").exits(0).prints("re: look at\n`" + image + "`")
			// Raw text is not protected. What the box makes of it is taken out again.
			a.ask("look at\n"+image, "--raw").exits(3).mentions("changed the text")
			a.echoes("the next")
		})
	}
}

func TestRealAgentsInVimMode(t *testing.T) {
	t.Parallel()
	for _, r := range []rig{
		claude(agenthome.Options{}).withFlags("--settings", `{"editorMode":"vim"}`),
		codex(agenthome.Options{}).withFlags("-c", "tui.vim_mode_default=true"),
	} {
		t.Run(r.kind, func(t *testing.T) {
			w := newWorld(t)
			a := r.ready(w, "w")
			a.interruptsTurn("in insert mode")
			a.echoes("in normal\nmode")
			a.interruptsTurn(sixtyLines())
			a.echoes("the last")
		})
	}
}

func TestRealClaudeWithReboundKeys(t *testing.T) {
	w := newWorld(t)
	r := claude(agenthome.Options{})
	r.prepare(w, "")
	config := filepath.Join(w.Home, "other")
	w.sh("mv ~/.claude ~/other && mv ~/.claude.json ~/other/").exits(0)
	bind := func(bindings string) {
		w.write(filepath.Join(config, "keybindings.json"), `{"bindings":[{"context":"Chat","bindings":{`+bindings+`}}]}`)
	}
	bind(`"enter":"chat:newline","ctrl+q":"chat:submit","escape":null,"ctrl+u":"chat:stash"`)
	w.Env = append(w.Env, "CLAUDE_CONFIG_DIR="+config)
	a := r.byHand(w)
	a.echoes("first")
	a.interruptsTurn("second")
	a.echoes("third")
	equal(t, "the status", w.send(a.name, "--no-enter", "staged").Status, api.Staged)
	w.baton("ask", a.name, "--key", "enter").exits(0).prints("re: staged")
}

func TestRealCodexWithReboundKeys(t *testing.T) {
	w := newWorld(t)
	r := codex(agenthome.Options{}).withFlags("-p", "mine", "-c", "tui.keymap.chat.interrupt_turn=f12")
	r.prepare(w, "")
	config := filepath.Join(w.Home, ".codex", "config.toml")
	standard, err := os.ReadFile(config)
	if err != nil {
		t.Fatal(err)
	}
	w.write(config, string(standard)+"\n[tui.keymap.composer]\nsubmit = \"f6\"\n[tui.keymap.editor]\ninsert_newline = \"enter\"\n")
	w.write(filepath.Join(w.Home, ".codex", "mine.config.toml"), "[tui.keymap.composer]\nsubmit = \"ctrl-j\"\n")
	a := r.ready(w, "w")
	a.echoes("first")
	a.interruptsTurn("second")
	a.echoes("third")
}

func TestRealClaudeGetsARejectedPromptOnce(t *testing.T) {
	w := newWorld(t)
	hook := "if grep -q REJECT; then echo x >>" + filepath.Join(w.Work, "rejections") + "; echo no >&2; exit 2; fi"
	a := claude(agenthome.Options{Hooks: map[string]string{"UserPromptSubmit": hook}}).byHand(w)
	for i, text := range []string{"REJECT this", "REJECT\n" + sixtyLines()} {
		if asked := a.ask(text, "--timeout", "60"); asked.code == 0 {
			t.Fatalf("a rejected prompt got the reply %q", asked.stdout)
		}
		a.echoes(fmt.Sprint("next ", i))
		equal(t, "the rejections", w.sh("cat rejections").stdout, strings.Repeat("x\n", i+1))
	}
}
