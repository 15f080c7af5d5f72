package claude

import (
	"strings"
	"testing"
	"time"

	"baton/internal/agent"
	"baton/internal/testbed/story"
)

func hookCases() map[string]string {
	return map[string]string{
		`{"hook_event_name":"SessionStart"}`:                   "started",
		`{"hook_event_name":"UserPromptSubmit","prompt":"hi"}`: "prompt announced hi",
		`{"hook_event_name":"Stop","last_assistant_message":"ok","background_tasks":[{"id":"a","status":"running"},{"id":"b","status":"completed"}]}`: "reply offered ok #a",
		`{"hook_event_name":"StopFailure","error":"unknown","last_assistant_message":"API Error"}`:                                                    "failed API Error",
		`{"hook_event_name":"Interrupt"}`: "interrupted",
		`{"hook_event_name":"PermissionRequest","agent_id":"x","tool_name":"Bash","tool_input":{"command":"make"}}`:              "permission requested permission Bash: make",
		`{"hook_event_name":"PermissionRequest","tool_name":"AskUserQuestion","tool_input":{"questions":[{"question":"Red?"}]}}`: "permission requested question Red?",
		`{"hook_event_name":"PermissionRequest","tool_name":"ExitPlanMode","tool_input":{"plan":"Do it"}}`:                       "permission requested plan Do it",
		`{"hook_event_name":"PermissionRequest","tool_name":"odd","tool_input":{"command":[1]}}`:                                 `permission requested permission odd: {"command":[1]}`,
		`{"hook_event_name":"Stop","agent_id":"x"}`:                                                                              "",
		`{"hook_event_name":"PostToolUse"}`:                                                                                      "",
	}
}

const (
	prompt   = `{"type":"user","timestamp":"2027-01-02T15:30:43.166Z","turnOrigin":"human","message":{"content":"hi"}}` + "\n"
	toolCall = `{"type":"assistant","message":{"id":"1","content":[{"type":"text","text":"looking"}],"stop_reason":"tool_use"}}` + "\n"
	reply    = `{"type":"assistant","message":{"id":"2","content":[{"type":"text","text":"ok"}],"stop_reason":"end_turn"}}` + "\n"
	turnEnd  = `{"type":"system","subtype":"turn_duration"}` + "\n"
)

func user(text, fields string) string {
	return `{"type":"user",` + fields + `"message":{"content":[{"type":"text","text":"` + text + `"}]}}` + "\n"
}

func result(fields string) string {
	return `{"type":"user","message":{"content":[{"type":"tool_result","content":"x"}]},"toolUseResult":` + fields + "}\n"
}

func transcriptCases() map[string]string {
	const notice = "<task-notification><task-id>b1</task-id>"
	return map[string]string{
		prompt + toolCall + result(`"text"`) + reply + turnEnd: "prompt hi; finished ok",
		prompt + reply + reply + turnEnd + turnEnd:             "prompt hi; finished ok ok",
		prompt + reply: "prompt hi",
		prompt + toolCall + user("[Request interrupted by user]", "") + turnEnd:                                       "prompt hi; interrupted",
		user("[Request interrupted by user]", `"turnOrigin":"human",`):                                                "prompt [Request interrupted by user]",
		prompt + `{"type":"assistant","isApiErrorMessage":true,"message":{"content":[{"type":"text","text":"400"}]}}`: "prompt hi; failed 400",
		result(`{"backgroundTaskId":"b1"}`) + result(`{"isAsync":true,"agentId":"a1"}`) + result(`{"agentId":"a2"}`):  "task began #b1; task began #a1",
		user(notice, ""):        "prompt " + notice + "; task ended #b1",
		user("see "+notice, ""): "prompt see " + notice,
		`{"type":"attachment","attachment":{"type":"queued_command","prompt":"` + notice + `"}}`: "task ended #b1",
		reply + turnEnd + prompt: "prompt hi; finished ok",
		prompt + reply + `{"type":"system","subtype":"turn_duration","pendingBackgroundAgentCount":1}`: "prompt hi; finished ok #subagent",
		prompt + `{"type":"queue-operation","operation":"enqueue","content":"also"}`:                   "prompt hi; prompt queued also",
		`{"type":"attachment","attachment":{"type":"queued_command","prompt":"also"}}`:                 "prompt merged also",
		`{"type":"queue-operation","operation":"popAll","content":"also"}`:                             "queue emptied",
		prompt + reply + user("Stop hook feedback: no", `"isMeta":true,`) + turnEnd:                    "prompt hi; turn goes on",
		prompt + toolCall + turnEnd: "prompt hi; interrupted it was stopped at a tool call, before its reply",
		user("<command-message>x</command-message><command-name>/x</command-name><command-args>y</command-args>", ""):                                                            "prompt /x y",
		user("<bash-input>ls</bash-input>", "") + user("<bash-stdout>a</bash-stdout>", `"turnOrigin":"human",`):                                                                  "prompt !ls",
		user("<command-name>/compact</command-name>", "") + user("<local-command-stdout>ok</local-command-stdout>", ""):                                                          "prompt /compact; finished ok",
		user("<command-name>/compact</command-name>", "") + user("<local-command-stderr>no</local-command-stderr>", ""):                                                          "prompt /compact; failed no",
		`{"type":"system","subtype":"informational","preventContinuation":true,"content":"UserPromptSubmit operation blocked by hook:\n[./check]: no\n\n\nOriginal prompt: hi"}`: "rejected no",
		user("<command-name>/compact", "") + user("summary", `"isCompactSummary":true,`) + user("note", `"isMeta":true,`):                                                        "",
		user("a subagent's", `"isSidechain":true,`) + `{"type":"api-request-blob","inner":` + strings.TrimSpace(prompt) + "}\n{\"type\":\"user\"":                                "",
	}
}

func TestHook(t *testing.T) {
	for payload, want := range hookCases() {
		if steps, err := (Adapter{}).Hook("", []byte(payload)); err != nil || story.Words(steps) != want {
			t.Errorf("%s tells %q (%v), want %q", payload, story.Words(steps), err, want)
		}
	}
}

func TestTranscript(t *testing.T) {
	for transcript, want := range transcriptCases() {
		if got := story.Words(story.Read(&dialect{ranTurn: func(_, _ time.Time) bool { return true }}, transcript)); got != want {
			t.Errorf("%s\ntells %q, want %q", transcript, got, want)
		}
	}
}

func TestRole(t *testing.T) {
	for line, want := range map[string]agent.Role{
		"claude --resume": agent.Interactive, "/home/u/.local/share/claude/versions/2.1.358": agent.Interactive,
		"node /lib/@anthropic-ai/claude-code/cli.js": agent.Interactive, "claude -p hi": agent.Headless, "claude mcp serve": agent.Headless,
		"vim claude": agent.Stranger, "ls /share/claude/versions/": agent.Stranger, "node": agent.Stranger, "": agent.Stranger,
	} {
		if got := (Adapter{}).Role(strings.Fields(line)); got != want {
			t.Errorf("%q has role %d, want %d", line, got, want)
		}
	}
}

func TestAPromptOnTheCommandLine(t *testing.T) {
	for line, want := range map[string]bool{
		"claude": false, "claude fix": true, "claude --model opus": false, "claude --model=opus fix": true, "claude --resume id fix": true,
		"claude --add-dir a b": false, "claude --add-dir a -- fix": true, "claude -c fix": true, "claude attach id": false,
	} {
		if got := (Adapter{}).StartsWithPrompt(strings.Fields(line)); got != want {
			t.Errorf("%q starts with a prompt: %v, want %v", line, got, want)
		}
	}
}

func FuzzHook(f *testing.F) {
	for payload := range hookCases() {
		f.Add([]byte(payload))
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		steps, _ := Adapter{}.Hook("", payload)
		story.Play(t, steps)
	})
}

func FuzzTranscript(f *testing.F) {
	for transcript := range transcriptCases() {
		f.Add(transcript)
	}
	f.Fuzz(func(t *testing.T, transcript string) { story.Play(t, story.Read(&dialect{}, transcript)) })
}
