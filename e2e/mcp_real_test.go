//go:build agents

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"baton/internal/api"
	"baton/internal/scripted/model"
	"baton/internal/testbed/agenthome"
)

func TestRealMCPClientCallsEveryTool(t *testing.T) {
	w := newWorld(t)
	script, err := filepath.Abs("agents/every-tool.mjs")
	if err == nil {
		err = w.Link("node", "node")
	}
	if err != nil {
		t.Fatal(err)
	}
	w.startProgram("node", script, os.Getenv("BATON_TEST_AGENTS")).result().exits(0).prints("9")
}

func wiredForMCP() []rig { return []rig{claude(agenthome.Options{}), codex(agenthome.Options{})} }

// withTools waits until the agent offers baton's tools to its model. It takes prompts before its servers have started.
func (a *worker) withTools() *worker {
	a.t.Helper()
	server := a.models[string(a.show(a.name).Kind)]
	a.eventually("the tools are on offer", func() bool {
		a.ask("hello").exits(0)
		return server.Offered("agent_start")
	})
	return a
}

// approving asks the agent something, approves each dialog as its user would, and returns the reply and their number.
func (a *worker) approving(text string) (reply string, dialogs int) {
	a.t.Helper()
	result := decode[api.SendResult](a.ask(text, "--json"))
	for ; result.Outcome == api.OutcomeBlocked; dialogs++ {
		result = decode[api.SendResult](a.baton("send", a.name, "--json", "--wait", "--choose", "1", "--dialog", result.Blocked.ID))
	}
	if result.Reply == nil {
		a.t.Fatalf("%s gave no reply: %+v", a.name, result)
	}
	return *result.Reply, dialogs
}

func TestRealMCPConversationBetweenVendors(t *testing.T) {
	t.Parallel()
	agents := wiredForMCP()
	for i, caller := range agents {
		callee := agents[1-i]
		t.Run(caller.kind+" drives "+callee.kind, func(t *testing.T) {
			w := newWorld(t)
			_, calleePrompts := callee.prepare(w, "peer")
			boss := caller.ready(w, "boss").withTools()
			w.models[caller.kind].Decide(func(turn model.Turn) (model.Move, bool) {
				switch made := len(turn.Results); made {
				case 0:
					return model.Move{Call: model.Call{Tool: "agent_start", Input: fmt.Sprintf(`{"command":[%q],"name":"peer"}`, callee.kind)}}, true
				case 1, 2, 3:
					// Each prompt holds the reply before it.
					prompt := fmt.Sprint("turn ", made, " after ", gjson.Get(turn.Results[made-1], "reply").Str)
					return model.Move{Call: model.Call{Tool: "agent_prompt", Input: fmt.Sprintf(`{"sessionId":"peer","prompt":%q,"wait":true}`, prompt)}}, true
				}
				return model.Move{Text: turn.Results[3]}, true
			})
			reply, dialogs := boss.approving("Talk to a peer.")
			w.has(gjson.Parse(reply), "reply", "re: turn 3 after re: turn 2 after re: turn 1 after", "from", "boss")
			equal(t, "the number of calls that needed approval", dialogs, 4)
			equal(t, "the number of the peer's prompts", len(calleePrompts()), 3)
		})
	}
}

func TestRealCodexSandboxNamesTheMCPRoute(t *testing.T) {
	w := newWorld(t)
	a := codex(agenthome.Options{}).ready(w, "boxed").withTools()
	for _, command := range []string{"baton ls", "baton report done", "baton daemon status", "baton -L other spawn -- true"} {
		a.ask(fmt.Sprintf(`[[tool exec_command {"cmd":%q}]][[say $result]]`, filepath.Join(w.Bin, command))).exits(0).mentions("denied", "MCP", "agent_prompt")
	}
	// Looking needs no approval there.
	w.has(gjson.Parse(a.ask(`[[tool agent_output {"sessionId":"self"}]][[say $result]]`).exits(0).text()), "sessionId", "boxed")
}

func TestRealWorkersGetALongReplyUncut(t *testing.T) {
	t.Parallel()
	for _, r := range wiredForMCP() {
		t.Run(r.kind, func(t *testing.T) {
			w := newWorld(t)
			w.agent("long").ask("[[lines 10000]]").exits(0)
			reply, _ := r.ready(w, "reader").withTools().approving(`[[tool session_monitor {"sessionIds":["long"]}]][[say $result]]`)
			page := gjson.Get(reply, "reply").Str
			if !strings.HasPrefix(w.ok("read", "long", "--reply"), page) || page == "" || !gjson.Get(reply, "nextPage").Exists() {
				w.t.Fatalf("the model read %d bytes that are no first page: %.300s", len(reply), reply)
			}
		})
	}
}

func TestRealClaudeWorkerHasTheSkill(t *testing.T) {
	w := newWorld(t)
	reply, _ := claude(agenthome.Options{}).ready(w, "w").approving(`[[tool Skill {"skill":"baton:baton"}]][[say $result]]`)
	equal(t, "the tool's result", reply, "Launching skill: baton:baton")
}

// ownServer is what docs/mcp.md tells a user of Codex to write.
const ownServer = `
[mcp_servers.baton]
command = "baton"
args = ["mcp"]

[mcp_servers.baton.tools.agent_start]
approval_mode = "approve"
`

func (w *world) configureCodex(more string) {
	w.t.Helper()
	path := filepath.Join(w.Home, ".codex/config.toml")
	before, err := os.ReadFile(path)
	if err != nil {
		w.t.Fatal(err)
	}
	w.write(path, string(before)+more)
}

func TestRealMCPTellsApartThePanesOfCodexsSharedDaemon(t *testing.T) {
	w := newWorld(t)
	handRigs()[2].prepare(w, "")
	w.configureCodex(ownServer)
	for _, key := range []string{"first", "second"} {
		a := &worker{world: w, pane: w.shell()}
		a.name = a.pane
		a.startAs("KEY=" + key + " codex")
		self := a.withTools().ask(`[[tool agent_start {"command":["sh","-c","touch $KEY"]}]][[tool agent_output {"sessionId":"self"}]][[say $result]]`)
		w.has(gjson.Parse(self.exits(0).text()), "sessionId", w.show(a.pane).Name)
		w.eventually("the worker has its caller's variable", func() bool { return w.exists(key) })
		// A Codex on its own would run the server in its pane.
		for _, p := range w.show(a.pane).Processes {
			equal(t, "whether the server runs in the pane", p.Name == "baton", false)
		}
	}
}

func TestRealUsersOwnServerAndApprovalsCount(t *testing.T) {
	const start = `[[tool agent_start {"command":["baton","_agent"],"name":"peer"}]][[say $result]]`
	t.Parallel()
	t.Run("claude", func(t *testing.T) {
		w := newWorld(t)
		claude(agenthome.Options{}).prepare(w, "w")
		w.ok("spawn", "--name", "w", "--wait", "--", "claude", "--allowedTools", "mcp__baton,mcp__plugin_baton_baton",
			"--mcp-config", `{"mcpServers":{"baton":{"command":"baton","args":["mcp"]}}}`)
		w.has(gjson.Parse((&worker{world: w, name: "w"}).withTools().ask(start).exits(0).text()), "sessionId", "peer")
	})
	t.Run("codex", func(t *testing.T) {
		w := newWorld(t)
		r := codex(agenthome.Options{})
		r.prepare(w, "w")
		w.configureCodex(ownServer)
		w.has(gjson.Parse(r.ready(w, "w").withTools().ask(start).exits(0).text()), "sessionId", "peer")
		equal(t, "the peer's session", strings.Split(w.show("peer").Window, ":")[0], "baton")
	})
	t.Run("codex with another program", func(t *testing.T) {
		w := newWorld(t)
		r := codex(agenthome.Options{})
		r.prepare(w, "w")
		w.configureCodex(fmt.Sprintf("\n[mcp_servers.baton]\nurl = %q\nenabled = false\n", w.models["codex"].URL()))
		r.ready(w, "w").ask("hello").prints("re: hello")
		equal(t, "the number of notes", len(w.show("w").Notes), 0)
	})
}
