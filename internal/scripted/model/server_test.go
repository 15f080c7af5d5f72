package model

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
)

func start(t *testing.T) *Server {
	t.Helper()
	s, err := Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

type exchange struct {
	path string
	body object
}

func (e exchange) post(t *testing.T, s *Server) string {
	t.Helper()
	resp, err := http.Post(s.URL()+e.path, "application/json", strings.NewReader(e.body.String()))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Fatal(err)
	}
	return resp.Status + "\n" + string(body)
}

func claude(conversation ...object) exchange {
	tools := []object{{"name": "Bash"}, {"name": "Write"}, {"name": "mcp__baton__session_list"}}
	return exchange{"/v1/messages", object{"stream": true, "tools": tools, "messages": conversation}}
}

func codex(conversation ...object) exchange {
	tools := []object{
		{"type": "function", "name": "exec_command"},
		{"type": "namespace", "name": "mcp__baton", "tools": []object{{"type": "function", "name": "session_list"}}},
	}
	return exchange{"/v1/responses", object{"tools": tools, "input": conversation}}
}

func user(text string) object {
	return object{"type": "message", "role": "user", "content": text}
}

func claudeResult(text string) object {
	return object{"role": "user", "content": []object{{"type": "tool_result", "content": text}}}
}

func codexResult(text string) object {
	return object{"type": "function_call_output", "output": text}
}

func TestPlaysScripts(t *testing.T) {
	tests := []struct {
		name string
		exchange
		want string
	}{
		{"latest prompt", claude(user("one"), user("two"), user("<system-reminder>x")), `"text":"re: two"`},
		{"first step", claude(user("[[crash]][[run ls]]")), `"name":"Bash"`},
		{"second step", claude(user("[[run ls]][[tool session_list]]"), claudeResult("")), `"name":"mcp__baton__session_list"`},
		{"result", claude(user("[[run ls]][[say $result!]]"), claudeResult("a\n<system-reminder>b")), `"text":"a!"`},
		{"answer", claude(user("[[question Q]][[say $result!]]"), claudeResult(`The user answered: "Q"="blue". Go on`)), `"text":"blue!"`},
		{"plan file", claude(user("[[plan P]]"), claudeResult("plan at /h/.claude/plans/p.md using")), `\"file_path\":\"/h/.claude/plans/p.md\"`},
		{"mid-turn prompt", claude(user("The user sent a new message while you were working:\nhi\n\nThis is how Claude Code surfaces it")), `"text":"re: hi"`},
		{"failure", claude(user("[[fail]]")), "400 Bad Request"},
		{"resume", claude(user("[[run ls]]"), user("<task-notification><task-id>1</task-id>")), `"text":"resumed"`},
		{"missing tool", claude(user("[[tool nope]]")), "no such tool: nope"},
		{"bad input", claude(user("[[tool Bash {]]")), "not JSON"},
		{"codex prompt", codex(user("hi"), user("<environment_context>")), `"text":"re: hi"`},
		{"codex permission", codex(user("[[run ls]]")), "require_escalated"},
		{"codex namespace", codex(user("[[tool session_list]]")), `"namespace":"mcp__baton"`},
		{"codex result", codex(user("[[run ls]][[say $result!]]"), codexResult("Wall time: 0\nOutput:\na\n")), `"text":"a!"`},
		{"codex answer", codex(user("[[question Q]][[say $result!]]"), codexResult(`{"answers":{"question":{"answers":["x","user_note: y"]}}}`)), `"text":"y!"`},
	}
	s := start(t)
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := tt.post(t, s); !strings.Contains(got, tt.want) {
				t.Errorf("no %s in:\n%s", tt.want, got)
			}
		})
	}
}

func TestSleepDelaysOnlyTheNextMove(t *testing.T) {
	turn := Turn{Prompt: "[[sleep 1s]][[run ls]][[sleep 2s]]"}
	for _, want := range []time.Duration{time.Second, 2 * time.Second} {
		if got := play(messages{}, request{Turn: turn}).Delay; got != want {
			t.Errorf("after %d results: delay %v, want %v", len(turn.Results), got, want)
		}
		turn.Results = append(turn.Results, "")
	}
}

func TestPromptsHoldsEachUserTurnOnce(t *testing.T) {
	s := start(t)
	again := user("[[run ls]]")
	for _, e := range []exchange{
		claude(again),
		claude(again, claudeResult("")),
		claude(again, claudeResult(""), user("[SUGGESTION MODE: ...]")),
		{"/v1/messages", object{"messages": []object{user("Write a title")}}},
		claude(user(subagentMark + "work")),
		claude(again, claudeResult(""), again),
	} {
		e.post(t, s)
	}
	if got := s.Prompts(); !slices.Equal(got, []string{"[[run ls]]", "[[run ls]]"}) {
		t.Errorf("got %q", got)
	}
}

func TestDeciderOverridesTheScript(t *testing.T) {
	s := start(t)
	s.Decide(func(turn Turn) (Move, bool) {
		return Move{Text: "saw " + strings.Join(turn.Results, ",")}, turn.Prompt == "mine"
	})
	if got := codex(user("mine"), codexResult("a"), codexResult("b")).post(t, s); !strings.Contains(got, "saw a,b") {
		t.Errorf("the decider was not used:\n%s", got)
	}
	if got := codex(user("other")).post(t, s); !strings.Contains(got, "re: other") {
		t.Errorf("the script was not used:\n%s", got)
	}
}

func BenchmarkParseLongConversation(b *testing.B) {
	body := claude(slices.Repeat([]object{user(strings.Repeat("word ", 200)), claudeResult("ok")}, 500)...).body.String()
	for b.Loop() {
		if r := (messages{}).parse(nil, body); len(r.Results) != 1 {
			b.Fatalf("got %d results", len(r.Results))
		}
	}
}
