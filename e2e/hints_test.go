package e2e

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"baton/internal/api"
)

// hinted finds the first command with this verb that was printed, and fills in its placeholders.
func hinted(t *testing.T, printed, verb string) string {
	t.Helper()
	found := regexp.MustCompile("`(baton (?:-[LS] \\S+ )?" + verb + "\\b[^`]*)`").FindStringSubmatch(printed)
	if found == nil {
		t.Fatalf("there is no %s command in: %s", verb, printed)
	}
	return strings.NewReplacer("--choose N", "--choose 1", "TEXT", "yes").Replace(found[1])
}

// runHint runs a command that baton has printed, as a shell reads it.
func (w *world) runHint(r result, verb string) result {
	w.t.Helper()
	return w.sh(hinted(w.t, r.stdout+r.stderr, verb))
}

// callHint makes the first call of a tool that a hint proposes.
func (b *toolbox) callHint(hint, tool string) gjson.Result {
	b.t.Helper()
	found := regexp.MustCompile("`" + tool + " (\\{[^`]*\\})`").FindStringSubmatch(hint)
	if found == nil {
		b.t.Fatalf("there is no call of %s in: %s", tool, hint)
	}
	object := regexp.MustCompile(`(\w+): `).ReplaceAllString(strings.Replace(found[1], "choose: N", "choose: 1", 1), `"$1": `)
	var arguments args
	if err := json.Unmarshal([]byte(object), &arguments); err != nil {
		b.t.Fatalf("%s has no arguments that can be read: %v", found[0], err)
	}
	return b.call(tool, arguments)
}

func TestHintsReachTheServerThatGaveThem(t *testing.T) {
	w := newWorld(t)
	own := w.agent("rev")
	ownDialog := decode[api.SendResult](own.ask("[[run true]]", "--json").exits(5)).Blocked.ID
	w.ok("-L", "b", "spawn", "--wait", "--name", "rev", "--", "baton", "_agent")
	defer w.sh("baton -L b daemon stop; tmux -L b kill-server")
	socket := filepath.Join(filepath.Dir(w.Tmux.Socket), "b")

	for _, server := range [][]string{{"-L", "b"}, {"-S", socket}} {
		other := func(words ...string) result { return w.baton(append(server, words...)...) }
		for _, asking := range [][]string{{"wait", "rev"}, {"wait", "rev", "--json"}, {"show", "rev"}, {"send", "rev", "hello"}, {"send", "rev", "hello", "--json"}} {
			asked := other("ask", "rev", "[[run true]][[say ran]]").exits(5)
			printed := other(asking...)
			if strings.HasPrefix(printed.stdout, "{") {
				printed.stderr = ""
			}
			equal(t, "the hint of "+asking[0], hinted(t, printed.stdout+printed.stderr, "send"), hinted(t, asked.stderr, "send"))
			other("send", "rev", "--dialog", ownDialog, "--choose", "1").exits(3)
			w.runHint(printed, "send").exits(0).mentions("ran")
		}
	}
	equal(t, "the answers on the default server", len(own.answers()), 0)
}

func TestANoticesHintReachesItsServerFromAnywhere(t *testing.T) {
	w := newWorld(t)
	w.ok("-L", "b", "spawn", "--wait", "--name", "rev", "--", "baton", "_agent")
	defer w.sh("baton -L b daemon stop; tmux -L b kill-server")
	command, prompts := scripted().prepare(w, "lead")
	lead := decode[api.Agent](w.baton(append([]string{"-L", "b", "spawn", "--json", "--wait", "--name", "lead", "--"}, command...)...).exits(0))
	socket := filepath.Join(filepath.Dir(w.Tmux.Socket), "b")
	w.with("TMUX="+socket+",0,0", "TMUX_PANE="+lead.Pane).ok("send", "rev", "--notify", "[[run true]][[say ran]]")
	w.eventually("the lead is told", func() bool { return len(prompts()) > 0 })
	w.sh(hinted(t, prompts()[0], "send")).exits(0).mentions("ran")
}

func TestATimeoutsHintResumesTheSameWait(t *testing.T) {
	w := newWorld(t)
	a := w.agent("w")
	const file = "it's a $file"
	timedOut := w.baton("wait", "--file", file, "--timeout", "0").exits(124)
	w.write(file, "")
	w.runHint(timedOut, "wait").exits(0)

	// The wait was to last past the dialog, and so does the one in the hint.
	gate, open := w.gate()
	a.ask("[[run true]][[run true]][[exec " + gate + "]][[say over]]").exits(5)
	timedOut = w.baton("ask", "w", "--choose", "1", "--until", "done", "--timeout", "1s").exits(124)
	resumed := w.startProgram("/bin/sh", "-c", hinted(t, timedOut.stderr, "wait"))
	w.awaitState("w", api.Blocked)
	asked := w.baton("wait", "w", "--until", "done", "--timeout", "0").exits(124).mentions("permission dialog")
	answered := w.startProgram("/bin/sh", "-c", hinted(t, asked.stderr, "send"))
	open()
	answered.result().exits(0).mentions("over")
	resumed.result().exits(0).prints("done w")
}

func TestATimeoutSaysThatTheAgentAsked(t *testing.T) {
	w := newWorld(t)
	vm := w.machines("vm")[0]
	w.configureHosts("vm")
	for _, a := range []*worker{w.agent("w"), vm.worker("w")} {
		a.ask("[[say Shall I go on?]]").exits(0)
		asked := w.baton("wait", a.name, "--until", "done", "--timeout", "0.1").exits(124).mentions(a.name + " asked a question")
		equal(t, "the claim that it is still going", strings.Contains(asked.stderr, "still going"), false)
		monitored := w.tools().call("session_monitor", monitoring(a.name).and("until", []string{"done"}).and("timeoutMs", 1000))
		contains(t, monitored.Get("hint").String(), a.name+" asked a question", "agent_prompt")
		w.runHint(asked, "ask").exits(0).prints("re: yes")
		w.runHint(asked, "wait").exits(0).prints("done " + a.name)
	}
}

func TestHintsFromAnotherMachineNameIt(t *testing.T) {
	w := newWorld(t)
	w.machines("vm")
	w.ok("spawn", "--host", "vm", "--name", "w", "--", "baton", "_agent", "-boot", "2s")
	refused := w.baton("send", "w@vm", "--key", "enter")
	if refused.code == 0 {
		t.Skip("the agent was up before it could be asked")
	}
	w.runHint(refused.exits(3).mentions("still starting"), "wait").exits(0).prints("ready w@vm")
	w.runHint(w.baton("ask", "w@vm", "[[run true]][[say ran]]").exits(5), "send").exits(0).mentions("ran")
}

func TestHintsThroughMCPAreCallsThatWork(t *testing.T) {
	w := newWorld(t)
	w.agent("w")
	b := w.tools()
	asked := b.call("agent_prompt", args{"sessionId": "w", "prompt": "[[run true]][[say ran]]", "wait": true})
	w.has(b.callHint(asked.Get("hint").String(), "agent_prompt"), "reply", "ran")

	// Nothing reports for this program, so only its exit can be waited for.
	gate, open := w.gate()
	w.ok("spawn", "--name", "mute", "--", "awk", `BEGIN { print "up"; system("`+gate+`") }`)
	w.awaitState("mute", api.Unknown)
	refused := <-b.begin(t.Context(), &sdk.CallToolParams{Name: "session_monitor", Arguments: monitoring("mute")})
	hint := gjson.Get(refused.text, "error.hint").String()
	equal(t, "a flag in "+hint, strings.Contains(hint, "--"), false)
	open()
	contains(t, hint, "exited")
	w.has(b.callHint(hint, "session_monitor"), "event", "exited")
}
