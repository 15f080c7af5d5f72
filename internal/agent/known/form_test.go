package known

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"baton/internal/agent"
	"baton/internal/agent/claude"
	"baton/internal/agent/codex"
	"baton/internal/api"
	"baton/internal/keys"
	"baton/internal/screen"
)

// drawn makes a screen of which "‸" marks a cursor that shows.
func drawn(text string) screen.Screen {
	text = strings.Repeat("\n", agent.FewestRows) + text
	var cursor screen.Cursor
	if before, _, found := strings.Cut(text, "‸"); found {
		line := before[strings.LastIndexByte(before, '\n')+1:]
		cursor = screen.Cursor{X: len([]rune(line)), Y: strings.Count(before, "\n"), Shown: true}
	}
	return screen.Parse(strings.Replace(text, "‸", "", 1), cursor)
}

// formCase is a screen, what it asks, and the first step towards an answer.
type formCase struct {
	reader  agent.FormReader
	screen  string
	kind    api.BlockKind
	options []string
	answer  agent.Answer
	step    agent.Step
	err     error
}

func choose(options ...int) agent.Answer { return agent.Answer{Options: options} }

// formCases are layouts that the tests on the pinned agents do not meet.
func formCases() map[string]formCase {
	const rule, server = "────────\n", "────────\n  MCP server “forms” requests your input\n\n  Order\n\n"
	const buttons = "\n    Accept    Decline\n\n  Esc to cancel · "
	return map[string]formCase{
		"an older Claude Code's check boxes, with the pointer on Next": {
			reader: claude.Adapter{}, kind: api.Question, options: []string{"ham", "egg", "Type something", "Chat about this"},
			screen: rule + "←  ☒ Toppings  ✔ Submit  →\n\nWhich?\n\n  1. [✔] ham\n  2. [ ] egg\n  3. [ ] Type something\n❯    Next\n" + rule + "  4. Chat about this\n\nEnter to select\n",
			answer: choose(2), step: agent.Step{Key: keys.Up},
		},
		"an older Claude Code's switch that is not set": {
			reader: claude.Adapter{}, kind: api.Question, options: []string{"Yes", "No"},
			screen: server + "  ❯   Gift: ☐\n" + buttons + "Space to toggle\n", answer: choose(2), step: agent.Step{Key: " "},
		},
		"an older Claude Code's switch that is off": {
			reader: claude.Adapter{}, kind: api.Question, options: []string{"Yes", "No"},
			screen: server + "  ❯ ✔ Gift: ☐\n" + buttons + "Space to toggle\n", answer: choose(2), step: agent.Submit(),
		},
		"a list that has scrolled": {
			reader: claude.Adapter{}, kind: api.Question, options: []string{"(not in view)", "b", "c", "(not in view)"},
			screen: server + "  ❯ Size:  ▾\n             ↑ 1 more\n           ◯ b\n         ❯ ◯ c\n             ↓ 1 more\n" + buttons + "space to select\n",
			answer: choose(3), step: agent.Submit(),
		},
		"a form that Enter would cancel": {
			reader: claude.Adapter{}, kind: api.Question,
			screen: server + "  ❯ Name:  Type something…\n\n    Accept    Decline\n\n  enter to cancel\n", answer: agent.Answer{Text: "Bo"}, err: agent.ErrNoEnter,
		},
		"a person's draft in a question": {
			reader: claude.Adapter{}, kind: api.Question, options: []string{"red", "blue", "gre"},
			screen: rule + "  Ask · Colour\n\n  Which?\n    1. red\n    2. blue\n  ❯ 3. gre\n", answer: agent.Answer{Text: "teal"}, err: agent.ErrHoldsText,
		},
		"an older Claude Code's question for a screen reader": {
			reader: claude.Adapter{}, kind: api.Question, options: []string{"red", "Other", "Chat about this"},
			screen: "you: hi\n ☐ Colour\nWhich?\n1. red — Choose red\n2. Other\n3. Chat about this\nEnter selection [1-3], or Escape to cancel: 3‸\n",
			answer: choose(1), step: agent.Step{Key: keys.Backspace},
		},
		"Codex's picker under the user's keys": {
			reader: codex.Adapter{}, kind: api.Wall, options: []string{"Fast", "Slow"},
			screen: "  Select Model\n\n› 1. Fast  quick\n  2. Slow  careful\n\n  Press ctrl + y to confirm or esc to go back\n",
			answer: choose(1), step: agent.Step{Key: "\x1b[121;5u", Last: true},
		},
		"a command that reads like Codex's question": {
			reader: codex.Adapter{}, kind: api.Permission, options: []string{"Yes, proceed (y)", "No (esc)"},
			screen: "  Would you like to run the following command?\n\n  $ echo '\n  Question 1/1 (1 unanswered)\n  '\n\n› 1. Yes, proceed (y)\n  2. No (esc)\n",
			answer: agent.Answer{Text: "No (esc)"}, err: agent.ErrNoText,
		},
	}
}

func TestFormsAreReadAndAnswered(t *testing.T) {
	for name, c := range formCases() {
		form, found := c.reader.Form(drawn(c.screen))
		if !found {
			t.Errorf("%s: there is no form", name)
			continue
		}
		if asks := form.Asks(); asks.Kind != c.kind || !slices.Equal(asks.Options, c.options) {
			t.Errorf("%s: it asks %+v", name, asks)
		}
		if step, err := form.Next(c.answer); step != c.step || !errors.Is(err, c.err) {
			t.Errorf("%s: the step is %+v, %v", name, step, err)
		}
	}
}

func TestAPastPromptAboveADialogIsNoMenu(t *testing.T) {
	s := drawn("❯ 1. Fix it\n  2. Push it\n\n  Calling a tool…\n\n────────\n  Open this link to go on\n\n  esc to cancel\n")
	if dialog, found := (claude.Adapter{}).Dialog(s); found {
		t.Fatalf("it asks %+v", dialog)
	}
}

func FuzzForm(f *testing.F) {
	for _, c := range formCases() {
		f.Add(c.screen, uint8(1), c.answer.Text, false)
	}
	f.Add("  Field 1/1\n  Name\n  ──\n  › ‸\n  ──\n  ^j to submit\n", uint8(0), "Bo", true)
	f.Fuzz(func(t *testing.T, text string, option uint8, typed string, pasted bool) {
		answer := agent.Answer{Text: typed, Pasted: pasted && typed != ""}
		if typed == "" {
			answer.Options = api.Choice{int(option) + 1}
		}
		for _, reader := range []agent.FormReader{claude.Adapter{}, codex.Adapter{}} {
			form, found := reader.Form(drawn(text))
			if !found {
				continue
			}
			kind := form.Asks().Kind
			if _, pending := form.Pending(); pending && kind != api.Question {
				t.Fatalf("a %s would get a key unasked", kind)
			}
			if _, err := form.Next(answer); err == nil && typed != "" && !answer.Pasted && kind != api.Question {
				t.Fatalf("text would answer a %s", kind)
			}
		}
	})
}
