package codex

import (
	"strings"
	"testing"

	"baton/internal/agent"
	"baton/internal/screen"
	"baton/internal/state"
	"baton/internal/testbed/story"
)

func hookCases() map[string]string {
	return map[string]string{
		`{"hook_event_name":"UserPromptSubmit","prompt":"hi"}`:                                       "session",
		`{"hook_event_name":"Stop","last_assistant_message":"ok"}`:                                   "",
		`{"hook_event_name":"Interrupt"}`:                                                            "",
		`{"hook_event_name":"PermissionRequest","tool_name":"Bash","tool_input":{"command":"make"}}`: "permission requested permission Bash: make",
		`{"hook_event_name":"SubagentStart","agent_id":"x"}`:                                         "task began #x",
		`{"hook_event_name":"Interrupt","agent_id":"x"}`:                                             "task ended #x",
		`{"hook_event_name":"UserPromptSubmit","agent_id":"x"}`:                                      "",
		`{"hook_event_name":"PostToolUse"}`:                                                          "",
	}
}

func rolloutCases() map[string]string {
	event := func(fields string) string { return `{"type":"event_msg","payload":{` + fields + "}}\n" }
	item := func(fields string) string { return event(`"type":"item_completed","item":{` + fields + "}") }
	begin, end := event(`"type":"task_started"`), event(`"type":"task_complete"`)
	prompt, draft := event(`"type":"user_message","message":"hi"`), item(`"type":"AgentMessage","content":[{"text":"draft"}]`)
	const feedback = `{"type":"response_item","payload":{"content":[{"text":"<hook_prompt id=1>no"}]}}` + "\n"
	const unanswered = "ended unseen the turn ended with no answer from the model"
	return map[string]string{
		begin + end: "rejected",
		begin + `{"type":"compacted"}` + "\n" + end:                                                                                    "finished",
		begin + prompt + end:                                                                                                           "prompt hi; " + unanswered,
		begin + prompt + item(`"type":"Plan","text":"do it"`) + end:                                                                    "prompt hi; plan proposed do it",
		begin + item(`"type":"ExitedReviewMode"`) + draft + end:                                                                        "finished draft",
		begin + prompt + draft + feedback + event(`"type":"task_complete","last_agent_message":"draft"`):                               "prompt hi; " + unanswered,
		begin + prompt + draft + feedback + draft + event(`"type":"task_complete","last_agent_message":"better"`):                      "prompt hi; finished better",
		event(`"type":"task_started"`) + item(`"type":"UserMessage","content":[{"type":"text","text":"hi"}]`):                          "prompt hi",
		event(`"type":"user_message","message":"hi"`):                                                                                  "prompt hi",
		item(`"type":"AgentMessage","content":[{"text":"task_complete"}]`) + event(`"type":"task_complete","last_agent_message":"ok"`): "finished ok",
		event(`"type":"task_complete","last_agent_message":null,"error":{"message":"400"}`):                                            "failed 400",
		event(`"type":"turn_aborted"`):                                                                                                 "interrupted",
		item(`"type":"SubAgentActivity","kind":"started","agent_thread_id":"x"`):                                                       "task began #x",
		item(`"type":"SubAgentActivity","kind":"completed","agent_thread_id":"x"`):                                                     "task ended #x",
		`{"type":"response_item","payload":{"type":"task_complete"}}` + "\n" + `{"type":"event_msg","payload":{"type":"turn_aborted"`:  "",
	}
}

func TestHook(t *testing.T) {
	for payload, want := range hookCases() {
		if steps, err := (Adapter{}).Hook("", []byte(payload)); err != nil || story.Words(steps) != want {
			t.Errorf("%s tells %q (%v), want %q", payload, story.Words(steps), err, want)
		}
	}
}

func TestRollout(t *testing.T) {
	for rollout, want := range rolloutCases() {
		if got := story.Words(story.Read(&dialect{}, rollout)); got != want {
			t.Errorf("%s\ntells %q, want %q", rollout, got, want)
		}
	}
}

func TestTitle(t *testing.T) {
	for title, want := range map[string]state.Level{
		"⠙ one | w": state.LevelWorking, "[ . ] Action Required | one | w": state.LevelBlocked,
		"Action Required | w": state.LevelIdle, "w": state.LevelIdle, "": state.LevelNone,
	} {
		if got := levelOf(title); got != want {
			t.Errorf("%q says %s, want %s", title, got, want)
		}
	}
}

const box = "\n\n  Worked for <1s • 15:30\n──────\n› Ask Codex to do anything\n──────\n  scripted default"

func TestAPaneShowsOnlyItsOwnLastTurn(t *testing.T) {
	long := strings.Repeat("many words ", 10)
	open := func(prompt string) agent.Turn { return agent.Turn{{Kind: state.Prompted, Text: prompt}} }
	over := func(prompt, reply string) agent.Turn {
		return append(open(prompt), state.Observation{Kind: state.Finished, Reply: &reply})
	}
	for _, c := range []struct {
		name, pane     string
		turn           agent.Turn
		turning, shown bool
	}{
		{"wrapped Markdown", "› fix it\n\n• It is\n  fixed." + box, over("fix it", "It is **fixed**."), false, true},
		{"the end of a long reply", "  " + long + box, over("tell", "Once, "+long), false, true},
		{"a link at the end", "• " + long + "main.go" + box, over("tell", long+"[main.go](/src/main.go)"), false, true},
		{"a pinned prompt", "› tell me ev…\n  " + long + box, over("tell me everything", "Once, "+long), false, true},
		{"a prompt that only starts alike", "\n› fix\n\n• Done." + box, over("fix it", "Done."), false, false},
		{"the same reply to another prompt", "› fix it\n\n• Done." + box, over("test it", "Done."), false, false},
		{"an earlier turn", "› a\n• one\n› b\n• two" + box, over("a", "one"), false, false},
		{"a reply that a command printed", "• Ran baton ask\n  └ " + long + "\n• Working" + box, over("tell", long), true, false},
		{"a dialog", "› build\n\n    ▸ Running make\n  Would you like to?\n› 1. Yes", open("build"), true, true},
		{"a running turn in a pane at rest", "› build\n• Built." + box, open("build"), false, false},
		{"a new pane", "  >_ OpenAI Codex" + box, over("?", "…"), false, false},
		{"a draft", "──────\n› build\n──────", open("build"), true, false},
	} {
		for _, pane := range []string{c.pane, strings.ReplaceAll(c.pane, "──────", "")} {
			cursor := screen.Cursor{X: 2, Y: strings.Count(pane[:strings.LastIndex(pane, "›")], "\n"), Shown: c.name != "a dialog"}
			if got := readHistory(screen.Parse(pane, cursor)).shows(c.turn, c.turning); got != c.shown {
				t.Errorf("%s: shown is %v on\n%s", c.name, got, pane)
			}
		}
	}
}

func TestAShadedBox(t *testing.T) {
	const above, below = "\n\n\n\n\n\x1b[2m›\x1b[0m a past prompt\n\n\n", "\n\n  scripted default"
	for _, c := range []struct {
		rows string
		y    int
		want agent.BoxState
	}{
		{"› \x1b[2mAsk Codex to do anything\x1b[0m", 0, agent.Empty},
		{"› one\n\n  › 1. three", 2, agent.Filled},
		{"›\n\n  further down", 0, agent.Filled},
		{"  Question 1/1\n  › 1. red\n\n  › a note", 3, agent.Hidden},
	} {
		if got := (Adapter{}).Box(screen.Parse(above+c.rows+below, screen.Cursor{X: 2, Y: 8 + c.y, Shown: true}), agent.Rest{}).State; got != c.want {
			t.Errorf("%q is in state %d, want %d", c.rows, got, c.want)
		}
	}
}

func FuzzScreen(f *testing.F) {
	f.Add("  Question 1/1\n  › 1. red\n    2. blue\n\n  › a note"+box, uint8(4))
	f.Add("──\n\xe2", uint8(1))
	f.Fuzz(func(t *testing.T, text string, y uint8) {
		s := screen.Parse(text, screen.Cursor{Y: int(y), Shown: true})
		_, found := Adapter{}.Dialog(s)
		if box := (Adapter{}).Box(s, agent.Rest{}); found && box.Bounded {
			t.Fatal("a dialog and the box show at once")
		}
	})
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

func FuzzRollout(f *testing.F) {
	for rollout := range rolloutCases() {
		f.Add(rollout)
	}
	f.Fuzz(func(t *testing.T, rollout string) { story.Play(t, story.Read(&dialect{}, rollout)) })
}

func FuzzHistory(f *testing.F) {
	f.Add("› fix it\n\n• Done." + box)
	f.Fuzz(func(t *testing.T, pane string) {
		if readHistory(screen.Parse(pane, screen.Cursor{})).shows(nil, true) {
			t.Fatal("it shows a thread that has had no turn")
		}
	})
}
