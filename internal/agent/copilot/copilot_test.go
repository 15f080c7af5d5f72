package copilot

import (
	"testing"
	"time"

	"baton/internal/agent"
	"baton/internal/screen"
	"baton/internal/testbed/story"
)

// logged is the time of every event in these tests.
const logged = "2027-01-04T12:00:00Z"

func event(kind, data string) string {
	return `{"type":"` + kind + `","timestamp":"` + logged + `","data":{` + data + "}}\n"
}

func prompted(text string) string { return event("user.message", `"content":"`+text+`"`) }

func says(text string) string {
	return event("assistant.turn_start", "") + event("assistant.message", `"content":"`+text+`","toolRequests":[]`) + event("assistant.turn_end", "")
}

func hookBegins(hook, prompt string) string {
	return event("hook.start", `"hookType":"`+hook+`","input":{"prompt":"`+prompt+`"}`)
}

func hookBlocks(hook, reason string) string {
	return event("hook.end", `"hookType":"`+hook+`","output":{"decision":"block","reason":"`+reason+`"}`)
}

func shellSays(note string) string {
	return event("tool.execution_complete", `"result":{"content":"`+note+`"}`)
}

// eventCases are logs after which the agent rests, and what they tell.
func eventCases() map[string]string {
	prompt, call, end := prompted("hi"), event("assistant.turn_start", ""), event("assistant.turn_end", "")
	uses := call + event("assistant.message", `"content":"One moment.","toolRequests":[{}]`)
	refused := event("permission.requested", `"requestId":"r"`) + event("permission.completed", `"requestId":"r"`)
	sentBack := prompt + says("draft") + hookBegins("agentStop", "") + hookBlocks("agentStop", "fix it")
	return map[string]string{
		prompt + uses + end + says("ok"):                                                                    "prompt hi; finished ok",
		prompt + call + end + event("session.error", `"message":"400"`):                                     "prompt hi; failed 400",
		prompt + uses + refused + end + event("abort", ""):                                                  "prompt hi; dialog closed; interrupted",
		prompt + uses + event("assistant.message", `"content":"a subagent's","parentToolCallId":"t"`) + end: "prompt hi",
		says("resumed"): "prompt; finished resumed",
		event("session.error", `"message":"between turns"`):   "",
		prompt + says("one") + prompted("next") + says("two"): "prompt hi; finished one; prompt next; finished two",
		sentBack: "prompt hi",
		sentBack + hookBegins("userPromptSubmitted", "fix it") + prompted("fix it") + says("final"):                                                            "prompt hi; finished final",
		hookBegins("userPromptSubmitted", "hi") + hookBlocks("userPromptSubmitted", "no"):                                                                      "prompt announced hi; rejected no",
		hookBegins("userPromptSubmitted", "hi") + event("abort", ""):                                                                                           "prompt announced hi; interrupted",
		prompt + says("draft") + event("user.message", `"isAutopilotContinuation":true`) + uses + event("session.task_complete", `"summary":"all done"`) + end: "prompt hi; finished all done",
		event("session.compaction_start", `"trigger":"manual"`) + event("session.compaction_complete", `"success":true`):                                       "prompt /compact; finished",
	}
}

func TestEvents(t *testing.T) {
	at, _ := time.Parse(time.RFC3339, logged)
	for events, want := range eventCases() {
		var d dialect
		steps := story.Read(&d, events)
		if got := story.Words(append(steps, d.settle(session{refreshed: at}, at)...)); got != want {
			t.Errorf("%s\ntells %q, want %q", events, got, want)
		}
	}
}

func TestAReplyCountsOnceTheAgentRests(t *testing.T) {
	at, _ := time.Parse(time.RFC3339, logged)
	replied, later := prompted("hi")+says("ok"), at.Add(time.Minute)
	shell := shellSays("<command started in background with shellId: 7>")
	working, stale := session{working: true, refreshed: at}, session{refreshed: at.Add(-time.Second)}
	for name, test := range map[string]struct {
		events string
		status session
		now    time.Time
		want   string
	}{
		"still working":                     {replied, working, later, ""},
		"at rest since before the turn":     {replied, stale, at, ""},
		"a turn that the status skipped":    {replied, stale, later, "finished ok"},
		"a slow hook":                       {replied + hookBegins("agentStop", ""), stale, later, ""},
		"beside a shell":                    {shell + replied, working, later, "finished ok #7"},
		"after a shell was read to its end": {shell + shellSays("<shellId: 7 completed with exit code 0>") + replied, working, later, ""},
		"after a shell was stopped unseen":  {shell + replied, session{refreshed: at}, at, "task ended #7; finished ok"},
	} {
		var d dialect
		story.Read(&d, test.events)
		if got := story.Words(d.settle(test.status, test.now)); got != test.want {
			t.Errorf("%s: it tells %q, want %q", name, got, test.want)
		}
	}
}

func FuzzEvents(f *testing.F) {
	for events := range eventCases() {
		f.Add(events)
	}
	f.Fuzz(func(t *testing.T, events string) { story.Play(t, story.Read(&dialect{}, events)) })
}

func FuzzScreen(f *testing.F) {
	f.Add("╻▄\n┃ one\n╹▀\n Copilot needs information.\n ❯ red\n   Other (type your answer)", uint8(1))
	f.Fuzz(func(t *testing.T, text string, y uint8) {
		s := screen.Parse(text, screen.Cursor{Y: int(y), Shown: true})
		Adapter{}.OpenAnswer(s)
		if _, found := (Adapter{}).Dialog(s); found && (Adapter{}).Box(s, agent.Rest{}).Bounded {
			t.Fatal("a dialog and the box show at once")
		}
	})
}
