package copilot

import (
	"testing"

	"baton/internal/agent"
	"baton/internal/screen"
	"baton/internal/testbed/story"
)

func eventCases() map[string]string {
	event := func(kind, data string) string { return `{"type":"` + kind + `","data":{` + data + "}}\n" }
	prompt, call, end := event("user.message", `"content":"hi"`), event("assistant.turn_start", ""), event("assistant.turn_end", "")
	says := func(text string) string {
		return call + event("assistant.message", `"content":"`+text+`","toolRequests":[]`) + end
	}
	uses := call + event("assistant.message", `"content":"One moment.","toolRequests":[{}]`)
	return map[string]string{
		prompt + uses + end + says("ok"):                                "prompt hi; finished ok",
		prompt + call + end + event("session.error", `"message":"400"`): "prompt hi; failed 400",
		prompt + uses + event("permission.requested", `"requestId":"r"`) + event("permission.completed", `"requestId":"r"`) + end + event("abort", ""): "prompt hi; dialog closed; interrupted",
		prompt + uses + event("assistant.message", `"content":"a subagent's","parentToolCallId":"t"`) + end:                                            "prompt hi",
		says("resumed"): "prompt; finished resumed",
		event("session.error", `"message":"between turns"`): "",
	}
}

func TestEvents(t *testing.T) {
	for events, want := range eventCases() {
		if got := story.Words(story.Read(&dialect{}, events)); got != want {
			t.Errorf("%s\ntells %q, want %q", events, got, want)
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
