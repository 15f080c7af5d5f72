package e2e

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"baton/internal/api"
	"baton/internal/scripted/term"
)

func scriptedCommand() []string { return []string{"baton", term.Command} }

func TestMCPHoldsAConversation(t *testing.T) {
	w := newWorld(t)
	b := w.with("GREETING=hello").tools()
	started := w.has(b.call("agent_start", args{"command": scriptedCommand(), "name": "w", "prompt": "[[exec echo $GREETING]][[say $result]]"}), "sessionId", "w", "cwd", w.Work)
	id := started.Get("message.id").Str
	w.has(started, "hint", "`session_monitor {sessionIds: [\""+id+"\"]}` waits for the reply")
	w.has(b.call("session_monitor", monitoring(id)), "sessionId", "w", "event", "turn-end", "reply", "hello")
	// It has finished by now, and is reported all the same.
	w.has(b.call("session_monitor", monitoring("w").and("event", "turn-end")), "event", "turn-end", "reply", "hello")

	asked := w.has(b.call("agent_prompt", args{"sessionId": "w", "prompt": "[[question Which? | red | blue]][[say $result]]", "wait": true}), "outcome", "blocked")
	dialog := asked.Get("blocked.id").Str
	if hint := asked.Get("hint").Str; !strings.Contains(hint, `agent_prompt {sessionId: "w", answer: true, dialog: "`+dialog+`", wait: true`) {
		t.Fatalf("the hint names no call: %s", hint)
	}
	w.has(b.call("session_monitor", monitoring("w").and("event", "turn-end")), "event", "awaiting-input", "blocked.id", dialog)
	w.has(b.call("agent_prompt", args{"sessionId": "w", "choose": 2, "dialog": dialog, "wait": true}), "reply", "blue")
	w.has(b.call("agent_output", args{"sessionId": id}), "reply", "hello", "message.status", "delivered")
	w.has(b.call("agent_output", args{"sessionId": "w", "lastN": 1}), "reply", "blue", "screen", ">")

	b.call("agent_prompt", args{"sessionId": "w", "prompt": "[[sleep 1h]]"})
	b.fails("agent_kill", args{"sessionId": "w"}, `"code":"refused"`, `agent_kill {sessionId: \"w\", force: true}`)
	w.has(b.call("agent_interrupt", args{"sessionId": "w"}), "state", "idle")
	b.call("agent_kill", args{"sessionId": "w"})
	w.has(b.call("session_monitor", monitoring("w").and("event", "turn-end")), "event", "exited")
	w.has(b.call("session_list", nil), "agents.#", "0")
}

func TestMCPMarksOnlyLookingToolsReadOnly(t *testing.T) {
	w := newWorld(t)
	listed, err := w.tools().session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	var looking, destructive []string
	for _, tool := range listed.Tools {
		if tool.Annotations.ReadOnlyHint {
			looking = append(looking, tool.Name)
		}
		if *tool.Annotations.DestructiveHint {
			destructive = append(destructive, tool.Name)
		}
	}
	equal(t, "the read-only tools", fmt.Sprint(looking), "[agent_output session_events_poll session_list session_monitor]")
	equal(t, "the destructive tools", fmt.Sprint(destructive), "[agent_interrupt agent_kill agent_prompt agent_start]")
}

func TestMCPReportsFiftyInstantChildrenOnce(t *testing.T) {
	const children = 50
	w := newLoadedWorld(t)
	b := w.tools()
	cursor := b.call("session_events_poll", nil).Get("nextCursor").Str
	var names []string
	want := map[string]int{}
	for i := range children {
		name := fmt.Sprint("child-", i)
		names, want[name] = append(names, name), 1
		b.call("agent_start", args{"command": scriptedCommand(), "name": name, "prompt": "[[say from " + name + "]]"})
	}
	monitored, since := map[string]int{}, cursor
	for range children {
		found := b.call("session_monitor", monitoring(names...).and("since", since))
		name := found.Get("sessionId").Str
		w.has(found, "event", "turn-end", "reply", "from "+name, "others", "")
		monitored[name]++
		since = found.Get("nextCursor").Str
	}
	w.has(b.call("session_monitor", monitoring(names...).and("since", since).and("timeoutMs", 1000)), "timedOut", "true", "event", "")
	polled := map[string]int{}
	for more := true; more; {
		page := b.call("session_events_poll", args{"since": cursor, "types": []string{"turn-end"}, "limit": 7})
		for _, event := range page.Get("events").Array() {
			polled[event.Get("sessionId").Str]++
		}
		cursor, more = page.Get("nextCursor").Str, page.Get("more").Bool()
	}
	if !maps.Equal(monitored, want) || !maps.Equal(polled, want) {
		t.Fatalf("each child should be reported once\nmonitored: %v\npolled: %v", monitored, polled)
	}
	w.has(b.call("session_monitor", monitoring(names...)), "event", "turn-end", "others.#", fmt.Sprint(children-1))
}

func TestMCPReportsAClosingQuestionOnce(t *testing.T) {
	w := newWorld(t)
	b, a := w.tools(), w.agent("w")
	cursor := w.cursor()
	a.ask("[[say Shall I go on?]]")
	found := w.has(b.call("session_monitor", monitoring("w").and("since", cursor)), "event", "turn-end", "outcome", "followup")
	w.has(b.call("session_monitor", monitoring("w").and("since", cursor).and("event", "awaiting-input")), "event", "awaiting-input")
	w.has(b.call("session_monitor", monitoring("w").and("since", found.Get("nextCursor").Str).and("timeoutMs", 1000)), "timedOut", "true")
}

func TestMCPLongPollsRunSideBySideAndHarmNothing(t *testing.T) {
	w := newWorld(t)
	b := w.tools()
	w.agent("w")
	w.has(b.call("session_monitor", monitoring("w")), "event", "idle")
	first := b.begin(t.Context(), &sdk.CallToolParams{Name: "session_monitor", Arguments: monitoring("w").and("event", "turn-end")})
	w.awaitWaits(1)
	gate, open := w.gate()
	sent := w.has(b.call("agent_prompt", args{"sessionId": "w", "prompt": "[[exec " + gate + "]][[say one]]", "wait": true, "timeoutMs": 1000}), "timedOut", "true")

	ctx, cancel := context.WithCancel(t.Context())
	cancelled := b.begin(ctx, &sdk.CallToolParams{
		Name: "agent_prompt", Arguments: args{"sessionId": "w", "prompt": "[[say two]]", "wait": true, "id": "second"}, Meta: sdk.Meta{"progressToken": 1},
	})
	w.eventually("progress comes twice", func() bool { return b.progress.Load() >= 2 })
	cancel()
	<-cancelled
	w.awaitWaits(1)

	open()
	w.has(b.succeeded(<-first), "event", "turn-end", "reply", "one")
	w.has(b.call("session_monitor", monitoring(sent.Get("id").Str)), "reply", "one")
	w.has(b.call("agent_prompt", args{"sessionId": "w", "prompt": "[[say two]]", "wait": true, "id": "second"}), "reply", "two")
	equal(t, "the number of turns", w.show("w").Turn, 2)
}

func TestMCPPagesThroughALongReply(t *testing.T) {
	w := newWorld(t)
	b, a := w.tools(), w.agent("w")
	page := b.call("agent_prompt", args{"sessionId": "w", "prompt": "[[lines 10000]]", "wait": true})
	id, second, read := page.Get("id").Str, page.Get("nextPage").Str, page.Get("reply").Str
	a.ask("[[lines 10001]]").exits(0)
	b.fails("agent_output", args{"sessionId": "w", "page": second}, "page", "another turn")
	for page.Get("nextPage").Exists() {
		page = b.call("agent_output", args{"messageId": id, "page": page.Get("nextPage").Str})
		read += page.Get("reply").Str
	}
	equal(t, "the pages together", read, w.ok("read", id))
}

func TestMCPKnowsItsCaller(t *testing.T) {
	w := newWorld(t)
	boss, helper := w.agent("boss"), w.agent("helper")
	asBoss, asHelper := w.in(boss.pane).tools(), w.in(helper.pane).tools()
	w.has(asBoss.call("agent_output", args{"sessionId": "self"}), "sessionId", "boss")
	w.has(asBoss.call("agent_prompt", args{"sessionId": "helper", "prompt": "[[say pushed]]", "notify": true}), "from", "boss")
	w.eventually("boss is told", func() bool { return strings.Contains(strings.Join(boss.prompts(), ""), "pushed") })
	w.ok("wait", "boss", "helper")

	boss.hold("supervise")
	helper.hold("work")
	waiting := asBoss.begin(t.Context(), &sdk.CallToolParams{Name: "session_monitor", Arguments: monitoring("helper")})
	w.awaitWaits(1)
	asHelper.fails("session_monitor", monitoring("boss"), "never-ends", `agent_prompt {sessionId: \"self\"`)
	asking := asHelper.begin(t.Context(), &sdk.CallToolParams{Name: "agent_prompt", Arguments: args{"sessionId": "boss", "prompt": "Which port?", "wait": true}})
	question := w.has(asBoss.succeeded(<-waiting), "event", "message", "sessionId", "helper", "text", "Which port?")
	asBoss.call("message_reply", args{"messageId": question.Get("messageId").Str, "text": "8080"})
	w.has(asHelper.succeeded(<-asking), "reply", "8080")
}

func TestMCPNeverReachesAShell(t *testing.T) {
	w := newWorld(t)
	b, plain := w.tools(), w.shell()
	cursor := w.cursor()
	w.ok("spawn", "--name", "bare", "--", "bash", "--norc")
	wrapped := b.call("agent_start", args{"command": []string{"env", "PS1=ready$ ", "bash", "--norc"}, "name": "wrapped"})
	w.awaitScreen(wrapped.Get("pane").Str, "ready$")
	suspended := w.shell()
	w.typeLine(suspended, "baton "+term.Command+" -report command")
	w.awaitState(suspended, api.Idle)
	w.tmux("send-keys", "-t", suspended, "C-z")
	w.awaitScreen(suspended, "Stopped")
	typed := w.send(plain, "--force", "echo private")

	b.fails("agent_start", args{"command": []string{"/bin/bash", "-l"}}, "is a shell")
	for _, target := range []string{plain, "work:0", "bare", "wrapped", suspended} {
		const why = "holds no agent"
		b.fails("agent_prompt", args{"sessionId": target, "prompt": "touch reached", "force": true}, why, `"input":"none"`)
		b.fails("agent_prompt", args{"sessionId": target, "keys": []string{"enter"}, "answer": true}, why)
		b.fails("agent_output", args{"sessionId": target}, why)
		b.fails("agent_interrupt", args{"sessionId": target}, why)
		b.fails("agent_kill", args{"sessionId": target, "force": true}, why)
		b.fails("session_monitor", monitoring(target).and("event", "exited"), why)
	}
	b.fails("agent_output", args{"messageId": typed.ID}, "holds no agent")
	b.fails("session_monitor", monitoring(string(typed.ID)), "holds no agent")
	w.has(b.call("session_events_poll", args{"since": cursor, "types": []string{"message"}}), "events.#", "0")
	w.has(b.call("session_list", nil), `agents.#(name=="bare")`, "")

	w.ok("spawn", "--name", "silent", "--wait", "--", "baton", term.Command, "-report", "none")
	b.fails("agent_prompt", args{"sessionId": "silent", "prompt": "hello", "force": true}, "nothing reports")
	equal(t, "whether a shell ran the text", w.exists("reached"), false)
}

func TestMCPKeepsOutOfAnAgentsShellMode(t *testing.T) {
	w := newWorld(t)
	b, a := w.tools(), w.agent("w")
	for _, input := range []args{
		{"prompt": " !ls", "raw": true},
		{"prompt": "x!ls", "raw": true, "noEnter": true},
		{"keys": []string{"!", "l", "s", "enter"}},
		{"prompt": "!ls", "keys": []string{"up", "ctrl-u", "enter"}},
		{"keys": []string{"shift-tab"}},
	} {
		b.fails("agent_prompt", input.and("sessionId", "w"), `"code":"refused"`)
	}
	b.call("agent_prompt", args{"sessionId": "w", "prompt": "!ls", "wait": true})
	b.call("agent_prompt", args{"sessionId": "w", "prompt": "/compact now!", "raw": true, "wait": true})
	a.took("!ls", "/compact now!")
}

func TestMCPNamesABadArgument(t *testing.T) {
	w := newWorld(t)
	b := w.tools()
	w.agent("w")
	b.fails("session_monitor", nil, "sessionIds")
	b.fails("session_monitor", args{"sessionIds": "w"}, "sessionIds")
	b.fails("session_monitor", monitoring("w").and("timeoutMs", 50_000), "timeoutMs")
	b.fails("session_monitor", monitoring("w").and("event", "finish"), "event", "turn-end")
	b.fails("session_monitor", monitoring("w").and("since", "yesterday"), "since", "session_events_poll")
	b.fails("session_monitor", monitoring("nobody"), "not-found", "use one of: w")
	b.fails("session_events_poll", args{"types": []string{"end"}}, "types")
	b.fails("agent_start", args{"command": []string{}}, "command")
	b.fails("agent_start", args{"command": scriptedCommand(), "name": "a b"}, "name: ")
	b.fails("agent_start", args{"command": scriptedCommand(), "cwd": "missing"}, "give cwd one")
	b.fails("agent_prompt", args{"sessionId": "w", "text": "hello"}, "text")
	b.fails("agent_prompt", args{"sessionId": "w"}, "empty", "prompt")
	b.fails("agent_prompt", args{"sessionId": "w", "prompt": "hello", "ttl": "soon"}, "ttl: ")
	b.fails("agent_prompt", args{"sessionId": "w", "keys": []string{"hyper"}}, "keys: ")
	b.fails("agent_prompt", args{"sessionId": "w", "prompt": strings.Repeat("x", api.MaxMessageBytes+1)}, "limit")
	b.fails("agent_output", nil, "sessionId")
	b.fails("agent_kill", nil, "sessionId")
	w.has(b.call("session_list", nil), "agents.#", "1", "agents.0.turn", "0")
}

func TestMCPSurvivesMalformedFrames(t *testing.T) {
	w := newWorld(t)
	_, finish := w.agent("w").hold("[[say survived]]")
	in, feed, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	fed := *w
	fed.stdin = in
	server := fed.start("mcp")
	write := func(lines ...string) {
		if _, err := io.WriteString(feed, strings.Join(lines, "\r\n")+"\n"); err != nil {
			t.Fatal(err)
		}
	}
	write("\ufeff"+`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"0"}}}`,
		`{"jsonrpc":"2.0","method":"notifications/initialized"}`,
		`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"session_monitor","arguments":{"sessionIds":["w"]}}}`)
	w.awaitWaits(1)
	write("not JSON", "", `{"jsonrpc":"2.0","id":`, "[]", `{"id":3,"method":"ping"}`, `{"jsonrpc":"2.0","id":4,"method":"tools/call","params":7}`,
		`{"jsonrpc":"2.0","id":5,"method":"ping","params":{"x":"`+strings.Repeat("x", 9_000_000)+`"}}`)
	finish()
	w.eventually("the wait ends", func() bool { return strings.Contains(server.stdout.String(), "survived") })
	if err := feed.Close(); err != nil {
		t.Fatal(err)
	}
	var answers []string
	for lines := bufio.NewScanner(strings.NewReader(server.result().exits(0).stdout)); lines.Scan(); {
		frame := w.has(gjson.Parse(lines.Text()), "jsonrpc", "2.0")
		answers = append(answers, fmt.Sprint(frame.Get("id").Raw, ":", frame.Get("error").Exists()))
	}
	slices.Sort(answers)
	equal(t, "the ids answered, and whether with an error", fmt.Sprint(answers), "[1:false 2:false 3:true 4:true 5:true null:true null:true null:true]")
}

// The stand-in for Codex is a shell under its name, which runs the server with next to no environment.
func TestMCPUnderCodexUsesTheAgentsEnvironment(t *testing.T) {
	w := newWorld(t)
	boss := w.agent("boss")
	if err := w.Link("codex", "/bin/sh"); err != nil {
		t.Fatal(err)
	}
	const serve = "env -i HOME=\"$HOME\" TMUX_TMPDIR=\"$PWD\" \"$(command -v baton)\" mcp; exit"
	w.write("interactive", serve)
	w.write("app-server", serve)
	start := args{"command": scriptedCommand(), "prompt": "[[exec echo $KEY ${CODEX_THREAD_ID-unmarked}]][[say $result]]"}
	under := w.in(boss.pane).with("KEY=secret", "CODEX_THREAD_ID=7")

	b := under.toolsOf(filepath.Join(w.Bin, "codex"), "interactive")
	started := w.has(b.call("agent_start", start), "message.from", "boss")
	w.has(b.call("session_monitor", monitoring(started.Get("message.id").Str)), "reply", "secret unmarked")

	shared := under.toolsOf(filepath.Join(w.Bin, "codex"), "app-server")
	w.has(shared.call("agent_start", start), "message.from", "")
	shared.fails("agent_output", args{"sessionId": "self"}, "not-found")
}
