//go:build agents

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"baton/internal/api"
	"baton/internal/testbed/agenthome"
)

// userHook is a script that Gemini CLI and Copilot CLI both run as a hook. As "prompt" it turns down one
// that says SECRET. As "stop" it sends the agent back to work once after a prompt that says AGAIN.
const userHook = `case $1:$(cat) in
prompt:*SECRET*) echo '{"decision": "block", "reason": "no secrets"}' ;;
prompt:*AGAIN*) touch again ;;
stop:*) if rm again 2>/dev/null; then sleep 0.3; echo '{"decision": "block", "reason": "[[sleep 200ms]][[say final]]"}'; fi ;;
esac`

// launchWithTask spawns a command whose arguments hold a first prompt, and requires that a wait is for that.
func launchWithTask(w *world, r rig, arguments ...string) *worker {
	w.t.Helper()
	command, prompts := r.prepare(w, "w")
	w.ok(append(append([]string{"spawn", "--name", "w", "--"}, command...), append(arguments, "[[sleep 500ms]]at launch")...)...)
	w.baton("wait", "w").exits(0).prints("done w")
	equal(w.t, "the reply", w.ok("read", "w", "--reply"), "re: at launch")
	return &worker{world: w, name: "w", pane: w.show("w").Pane, prompts: prompts}
}

// obeysUserHook goes through what userHook does.
func (a *worker) obeysUserHook() {
	a.t.Helper()
	a.ask("AGAIN [[say draft]]").exits(0).prints("final")
	rejected := decode[api.SendResult](a.ask("a SECRET", "--json").exits(6))
	equal(a.t, "the outcome", rejected.Outcome, api.OutcomeRejected)
	equal(a.t, "the reason", rejected.Detail, "no secrets")
	a.ask("next").exits(0).prints("re: next")
}

// keepsQueuedPromptsApart forces a message into a turn, which the agent answers only after that turn's own.
func (a *worker) keepsQueuedPromptsApart() {
	a.t.Helper()
	first := a.send(a.name, "[[sleep 3s]]first")
	a.ask("second", "--force").exits(0).prints("re: second")
	equal(a.t, "the first message's reply", a.ok("read", string(first.ID)), "re: first")
}

func TestRealGeminiAmongTheUsersHooksAndKeys(t *testing.T) {
	w := newWorld(t)
	hook := "sh " + w.write(filepath.Join(w.Home, "hook"), userHook)
	w.write(filepath.Join(w.Home, ".gemini/extensions/mine/gemini-extension.json"), `{"name": "mine", "version": "1.0.0"}`)
	w.write(filepath.Join(w.Home, ".gemini/extensions/mine/hooks/hooks.json"), `{"hooks": {
		"BeforeAgent": [{"hooks": [{"type": "command", "command": "`+hook+` prompt"}]}],
		"AfterAgent": [{"hooks": [{"type": "command", "command": "`+hook+` stop"}]}]}}`)
	w.write(filepath.Join(w.Home, ".gemini/keybindings.json"), `[
		{"command": "-input.submit", "key": "enter"}, {"command": "input.newline", "key": "enter"}, {"command": "input.submit", "key": "ctrl+q"}]`)
	launchWithTask(w, gemini(agenthome.Options{}), "-i").obeysUserHook()
}

func TestRealCopilotAmongTheUsersHooksAndBackgroundWork(t *testing.T) {
	w := newWorld(t)
	hook := "sh " + w.write(filepath.Join(w.Home, "hook"), userHook)
	w.write(filepath.Join(w.Home, ".copilot/hooks/mine.json"), `{"version": 1, "hooks": {
		"userPromptSubmitted": [{"type": "command", "bash": "`+hook+` prompt"}],
		"agentStop": [{"type": "command", "bash": "`+hook+` stop"}]}}`)
	a := launchWithTask(w, copilot(agenthome.Options{}), "--allow-all-tools", "-i")
	a.obeysUserHook()
	a.ask("[[background sleep 2]][[say interim]]").exits(0).prints("resumed")
	a.ask("/compact", "--raw").exits(0)
	w.awaitScreen(a.pane, "checkpoint")
	a.ask("last").exits(0).prints("re: last")
}

func TestRealPiAmongTheUsersExtensionsAndKeys(t *testing.T) {
	w := newWorld(t)
	if err := w.Link("node", filepath.Join(os.Getenv("BATON_TEST_AGENTS"), "node", "bin", "node")); err != nil && os.Getenv("CI") == "" {
		t.Skip("pi needs Node.js 22.19, which `make test-agents` did not find")
	}
	w.write(filepath.Join(w.Home, ".pi/agent/keybindings.json"), `{"tui.input.submit": "ctrl+q", "tui.input.newLine": "enter"}`)
	w.write(filepath.Join(w.Home, ".pi/agent/extensions/mine.js"), `export default (pi) => {
		let again
		pi.on("input", ({ text }) => { again = text.includes("AGAIN") })
		pi.on("agent_end", () => { if (again) pi.sendUserMessage("[[say final]]", { deliverAs: "followUp" }) })
		pi.on("tool_call", async (call, { ui }) => (await ui.confirm("Run it?", call.input.command)) ? undefined : { block: true })
	}`)
	a := launchWithTask(w, pi())
	a.ask("AGAIN [[say draft]]").exits(0).prints("final")
	a.ask("[[run touch made]][[say ran]]").exits(5).mentions("Run it?", "2. No")
	w.baton("ask", "w", "--choose", "1").exits(0).prints("ran")
	equal(t, "the command ran", w.exists("made"), true)
	a.keepsQueuedPromptsApart()
}

func TestRealOpencodeAmongTheUsersKeysAndAutomaticApproval(t *testing.T) {
	t.Parallel()
	for settings, r := range map[string]rig{"tui.json": opencode(), "cli.json": opencode2()} {
		t.Run(r.kind, func(t *testing.T) {
			w := newWorld(t)
			keybinds := map[string]string{
				"tui.json": `{"keybinds": {"input_submit": "ctrl+s", "input_newline": "return"}}`,
				"cli.json": `{"keybinds": {"input.submit": "ctrl+s", "input.newline": "return"}}`,
			}
			w.write(filepath.Join(w.Home, ".config/opencode", settings), keybinds[settings])
			a := launchWithTask(w, r, "--auto", "--prompt")
			a.ask("[[run touch unasked]][[say granted]]").exits(0).prints("granted")
			a.keepsQueuedPromptsApart()
		})
	}
}
