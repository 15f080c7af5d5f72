package delivery

import (
	"strings"
	"testing"

	"baton/internal/agent"
)

const header = "[baton m-abcdefghij from lead]\n"

func bounded(text string) agent.Box {
	return agent.Box{State: agent.Filled, Bounded: true, Text: text, End: strings.Count(text, "\n") + 1}
}

func afterPrompt(text string) agent.Box {
	return agent.Box{State: agent.Filled, Text: "earlier\n> " + text, Line: lastLine("> " + text), Prompt: new("> " + text)}
}

func TestAPasteIsShownOnlyWithNothingBesideIt(t *testing.T) {
	for _, test := range []struct {
		text, shown string
		want        bool
	}{
		{header + "hello", header + "hello", true},
		{header + "hello", header + "hello you", false},
		{header + "hello", "DRAFT" + header + "hello", false},
		{header + "hello", "!" + header + "hello", false},
		{header + "hello", "[Pasted text #1 +9 lines]", true},
		{header + "hello", "DRAFT [Pasted text #1 +9 lines]", false},
		{header + "[Pasted text #1]", header + "[Pasted text #1]", true},
		{header + "thanks 🩷", header + "thanks ex", true},
		{header + "thanks 🩷", header + "thanks ex and more", false},
		{header + "thanks 🩷", "D" + header + "thanks ex", false},
		{header + "a 🩷 b", header + "a sk b", true},
		{header + "x 🩷", "ab", false},
		{header + "🩷", "ab", false},
		{"ab ab", "ab ab", true},
		{"ab ab", "Dab ab", false},
	} {
		for _, box := range []func(string) agent.Box{bounded, afterPrompt} {
			if shown := box(test.shown); MarkOf(test.text, box("")).ShownIn(shown) != test.want {
				t.Errorf("%q in %q: want %v", test.text, shown.Text, test.want)
			}
		}
	}
}

func TestOnlyAnUntouchedPromptCountsAsLeft(t *testing.T) {
	const text = header + "one two three, and a long way to the end of it"
	mark := MarkOf(text, bounded(""))
	for shown, want := range map[string]bool{
		text: true, text + " more": false, "my " + text: false, strings.Replace(text, "two", "two and a half", 1): false,
	} {
		if mark.LeftIn(bounded(shown)) != want {
			t.Errorf("%q: want %v", shown, want)
		}
	}
	mark = mark.Seen(bounded("[Pasted text #1 +9 lines]"))
	if renumbered := bounded("[Pasted text #2 +9 lines]"); mark.LeftIn(renumbered) || !mark.PutBackIn(renumbered) {
		t.Error("a placeholder with another number is baton's only as it is put back")
	}
}

func FuzzMark(f *testing.F) {
	f.Add("thanks 🩷\nand more", "draft")
	f.Fuzz(func(t *testing.T, body, draft string) {
		text := header + Clean(body)
		if len(text) > 200 {
			return
		}
		for _, box := range []func(string) agent.Box{bounded, afterPrompt} {
			mark := MarkOf(text, box(""))
			if !mark.ShownIn(box(text)) {
				t.Errorf("%q is not recognised", text)
			}
			if typed := box(strings.ReplaceAll(draft, "\n", "") + "x" + text); mark.ShownIn(typed) || mark.LeftIn(typed) {
				t.Errorf("%q is taken for the paste alone", typed.Text)
			}
		}
	})
}
