//go:build agents

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"baton/internal/api"
	"baton/internal/testbed/agenthome"
)

// withForms starts an agent with more flags, and with the MCP server whose tool asks for a form.
func withForms(w *world, r rig, flags ...string) *worker {
	prepare := r.prepare
	r.prepare = func(w *world, name string) ([]string, func() []string) {
		command, prompts := prepare(w, name)
		server, _ := filepath.Abs("agents/form-server.mjs")
		if r.kind == "codex" {
			w.appendTo(".codex/config.toml", fmt.Sprintf("\n[mcp_servers.forms]\ncommand = \"node\"\nargs = [%q]\nrequired = true\n", server))
		} else {
			config := w.write("forms.json", fmt.Sprintf(`{"mcpServers": {"forms": {"command": "node", "args": [%q]}}}`, server))
			command = append(command, "--mcp-config="+config, "--allowedTools=mcp__forms")
		}
		return append(command, flags...), prompts
	}
	a := r.ready(w, "w")
	// An agent takes prompts before its servers have connected.
	w.eventually("the tool is there", func() bool {
		return strings.Contains(a.completes("[[tool fill_form]][[say $result]]"), "no form was given")
	})
	return a
}

// appendTo adds to a file in the home.
func (w *world) appendTo(name, text string) {
	w.t.Helper()
	path := filepath.Join(w.Home, name)
	old, err := os.ReadFile(path)
	if err != nil {
		w.t.Fatal(err)
	}
	w.write(path, string(old)+text)
}

func formPrompt(message, properties string) string {
	return fmt.Sprintf(`[[tool fill_form {"message": %q, "schema": {"properties": %s}}]][[say $result]]`, message, properties)
}

// part is one part of a question, with what both agents' tools need.
func part(question string, multiple bool, labels ...string) args {
	var options []args
	for _, label := range labels {
		options = append(options, args{"label": label, "description": "Choose " + label})
	}
	word := strings.Trim(strings.Fields(question)[1], "?")
	return args{"id": word, "header": word, "question": question, "multiSelect": multiple, "options": options}
}

func questionPrompt(r rig, parts ...args) string {
	tool, foreign := "AskUserQuestion", "id"
	if r.kind == "codex" {
		tool, foreign = "request_user_input", "multiSelect"
	}
	for _, p := range parts {
		delete(p, foreign)
	}
	input, _ := json.Marshal(args{"questions": parts})
	return fmt.Sprintf("[[tool %s %s]][[say $result]]", tool, input)
}

// asks requires that a send leads to a dialog of this kind, which mentions the text and starts with these options.
func (a *worker) asks(send []string, kind api.BlockKind, text string, options ...string) *api.Dialog {
	a.t.Helper()
	dialog := decode[api.SendResult](a.baton(slices.Concat([]string{"ask", a.name, "--json", "--timeout", "40s"}, send)...).exits(5)).Blocked
	shown := dialog.Options[:min(len(dialog.Options), max(len(options), 1))]
	if dialog.Kind != kind || !strings.Contains(dialog.Detail, text) || strings.Contains(dialog.Detail, "[[") || !slices.Equal(shown, options) {
		a.t.Fatalf("after %.60q the dialog is %+v, want a %s about %q with the options %q", send, dialog, kind, text, options)
	}
	return dialog
}

func (a *worker) completes(send ...string) string {
	a.t.Helper()
	return a.ok(slices.Concat([]string{"ask", a.name, "--timeout", "40s"}, send)...)
}

// filledIn gives the last answer, and returns the form as its server got it. Older versions of Codex wrap that in a list.
func (a *worker) filledIn(send []string) gjson.Result {
	a.t.Helper()
	reply := a.completes(send...)
	return gjson.Parse(cmp.Or(gjson.Get(reply, "0.text").Str, reply))
}

func words(list ...string) []string { return list }

// fillsInForms answers an MCP server's forms with every kind of field that both agents draw.
func fillsInForms(a *worker, r rig) {
	a.asks(words(formPrompt("Pick a colour", `{"colour": {"type": "string"}}`)), api.Question, "Pick a colour")
	a.baton("send", a.name, "--choose", "1").exits(3).mentions("no options")
	a.has(a.filledIn(words("--answer", "teal")), "action", "accept", "content.colour", "teal")

	yes, no, accept, decline := "Yes", "No", "Accept", "Decline"
	if r.kind == "codex" {
		yes, no, accept, decline = "True", "False", "Allow", "Deny"
	}
	a.asks(words(formPrompt("Your order", `{"a": {"type": "string", "title": "Size", "enum": ["small", "large"]},
		"b": {"type": "boolean", "title": "Gift"}, "c": {"type": "string", "title": "Note", "default": "none"}}`)), api.Question, "Size", "small", "large")
	a.baton("send", a.name, "--answer", "medium").exits(3).mentions("names none")
	a.asks(words("--answer", "Large"), api.Question, "Gift", yes, no)
	a.asks(words("--choose", "2"), api.Question, "Note")
	a.has(a.filledIn(words("--answer", "2 kisses")), "content.a", "large", "content.b", "false", "content.c", "2 kisses")

	// With nothing to fill in it asks for consent, which text never gives.
	a.asks(words("1. Deploy\n2. Tell me\n"+formPrompt("Deploy now?", "{}")), api.Permission, "Deploy now?", accept, decline)
	a.baton("send", a.name, "--answer", "no").exits(3)
	a.has(a.filledIn(words("--choose", "2")), "action", "decline")
}

func answersInParts(a *worker, r rig) {
	several := r.kind == "claude"
	parts := questionPrompt(r, part("Which colour?", false, "red", "blue"), part("Which toppings?", several, "ham", "egg", "leek"), part("Which size?", false, "big", "small"))
	first := a.asks(words(parts), api.Question, "Which colour?", "red", "blue")
	a.baton("send", a.name, "--choose", "1,2").exits(3).mentions("one option")
	second := a.asks(words("--choose", "2", "--dialog", first.ID), api.Question, "Which toppings?", "ham", "egg", "leek")
	equal(a.t, "whether several can be chosen", second.Multiple, several)
	a.baton("send", a.name, "--choose", "2", "--dialog", first.ID).exits(3)
	choice, chosen := "3", "leek"
	if several {
		choice, chosen = "3,1", "ham, leek"
	}
	a.asks(words("--choose", choice), api.Question, "Which size?", "big", "small")
	reply := a.completes("--answer", "1 size up")
	contains(a.t, reply, "blue", chosen, "1 size up")
	equal(a.t, "an option that was not chosen in "+reply, strings.Contains(reply, "egg"), false)
}

func TestRealFormsAreAnsweredToTheEnd(t *testing.T) {
	t.Parallel()
	for _, r := range []rig{claude(agenthome.Options{}), codex(agenthome.Options{})} {
		t.Run(r.kind, func(t *testing.T) {
			a := withForms(newWorld(t), r)
			answersInParts(a, r)
			fillsInForms(a, r)
		})
	}
}

func TestRealFormsAreAnsweredInANarrowPaneWithoutColour(t *testing.T) {
	t.Parallel()
	for _, r := range []rig{claude(agenthome.Options{}), codex(agenthome.Options{})} {
		t.Run(r.kind, func(t *testing.T) {
			w := newWorld(t).with("NO_COLOR=1")
			a := withForms(w, r)
			w.tmux("resize-window", "-t", a.pane, "-x", "44", "-y", "30")
			fillsInForms(a, r)
			asked := a.asks(words("[[run touch made]][[say ran]]"), api.Permission, "touch made", map[string]string{"claude": "Yes", "codex": "Yes, proceed (y)"}[r.kind])
			// A label that is cut short would hide that the option is for good.
			contains(t, asked.Options[1], map[string]string{"claude": "this project", "codex": "`touch made`"}[r.kind])
			equal(t, "the reply", a.completes("--choose", "1"), "ran")
		})
	}
}

func TestRealClaudeCodesFormsAreAnsweredForAScreenReader(t *testing.T) {
	r := claude(agenthome.Options{})
	a := withForms(newWorld(t), r, "--ax-screen-reader")
	answersInParts(a, r)
	fillsInForms(a, r)
	a.asks(words("[[run touch made]][[say ran]]"), api.Permission, "touch made", "Yes")
	equal(t, "the reply", a.completes("--choose", "1"), "ran")
}

func TestRealCodexsDialogsAreAnsweredWithTheUsersKeys(t *testing.T) {
	const keymap = `tui.keymap={composer={submit="ctrl-j"}, editor={insert_newline="enter"}, approval={approve="alt-y"}}`
	a := withForms(newWorld(t), codex(agenthome.Options{}), "-c", keymap)
	a.asks(words(formPrompt("Pick a colour", `{"colour": {"type": "string"}}`)), api.Question, "Pick a colour")
	a.has(a.filledIn(words("--answer", "teal")), "content.colour", "teal")
	contains(t, a.ask("[[run touch made]][[say ran]]").exits(5).stderr, "(permission", "1. Yes, proceed (alt")
	equal(t, "the reply", a.completes("--choose", "1"), "ran")
}

func TestRealCodexsPickersAndPlansAreAnswered(t *testing.T) {
	a := codex(agenthome.Options{}).ready(newWorld(t), "w")
	equal(t, "the first reply", a.completes("[[say earlier]]"), "earlier")
	a.asks(words("--raw", "/permissions"), api.Wall, "Permissions", "Ask for approval (current)", "Approve for me")
	equal(t, "the reply to a choice that starts no turn", a.completes("--choose", "2"), "")
	equal(t, "the dialog after the choice", a.show("w").Blocked, nil)
	a.awaitScreen(a.pane, "Approve for me")

	a.ok("ask", "w", "--raw", "/plan")
	plan := words("[[say <proposed_plan>\n1. Dig\n2. Plant\n</proposed_plan>]]")
	a.asks(plan, api.Plan, "2. Plant", "Yes, implement this plan", "Yes, clear context and implement", "No, stay in Plan mode")
	a.baton("send", "w", "--answer", "No, stay in Plan mode").exits(3)
	equal(t, "the reply", a.completes("--choose", "1"), "re: Implement the plan.")
}

func TestRealClaudeCodesPendingRequestsAreApprovedOneByOne(t *testing.T) {
	w := newWorld(t)
	a := claude(agenthome.Options{}).ready(w, "w")
	// The subagent's script is escaped, so that it is not read as a step of this one.
	const subagent = `[[tool Agent {"description": "Task", "prompt": "Scripted subagent task: \u005b\u005bsleep 1s\u005d\u005d\u005b\u005brun touch second\u005d\u005d"}]]`
	first := a.asks(words(subagent+"[[run touch first]]"), api.Permission, "touch first", "Yes")
	w.awaitScreen(a.pane, "1 of 2")
	a.asks(words("--dialog", first.ID, "--choose", "1"), api.Permission, "touch second", "Yes")
	w.eventually("the first command has run", func() bool { return w.exists("first") })
	equal(t, "whether the second command ran", w.exists("second"), false)
}

func TestRealRejectionIsAFailureInMCP(t *testing.T) {
	w := newWorld(t)
	claude(agenthome.Options{Hooks: map[string]string{"UserPromptSubmit": "echo no secrets >&2; exit 2"}}).ready(w, "w")
	b := w.tools()
	b.fails("agent_prompt", args{"sessionId": "w", "prompt": "one", "wait": true}, `"code":"rejected"`, "no secrets", "agent_prompt {")
	named := w.has(b.call("agent_prompt", args{"sessionId": "w", "prompt": "two", "wait": true, "until": words("rejected")}), "outcome", "rejected")
	b.fails("session_monitor", monitoring(named.Get("id").Str), `"code":"rejected"`, "no secrets")
	w.baton("send", "w", "three").exits(6).mentions("no secrets", "hint: a hook of w")
	w.ok("ask", "w", "four", "--until", "rejected")
}

func TestRealClaudeCodeIsNotApprovedByADigitInItsTextField(t *testing.T) {
	w := newWorld(t)
	a := claude(agenthome.Options{}).ready(w, "w")
	asked := a.asks(words("[[run touch made]]"), api.Permission, "touch made", "Yes")
	w.personReads("w")
	w.tmux("send-keys", "-t", a.pane, "Tab")
	w.awaitScreen(a.pane, "Yes, and tell Claude")
	a.baton("ask", "w", "--choose", strconv.Itoa(len(asked.Options)), "--timeout", "40s").exits(6)
	equal(t, "whether the declined command ran", w.exists("made"), false)
}
