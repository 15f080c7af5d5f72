package script

import (
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func TestParse(t *testing.T) {
	tests := []struct {
		name, prompt, reply string
		steps               []Step
	}{
		{"plain", " hello ", "re: hello", nil},
		{"header", "[baton m1 from a]\nhello ", "re: hello", nil},
		{"pasted", "<pasted_content id=\"1\">\n[baton m1]\nhi\n</pasted_content id=\"1\">", "re: hi", nil},
		{"steps in order", "[[sleep 1s]]go[[run ls -l]]", "re: go", []Step{{Sleep, "1s"}, {Run, "ls -l"}}},
		{"unknown verb", "[[crash]]", "re: ", []Step{{"crash", ""}}},
		{"last reply counts", "[[lines 2]][[say fine]]", "fine", nil},
		{"lines", "[[lines 2]]", "line 1\nline 2", nil},
		{"bad count", "[[lines many]]", "", nil},
		{"unclosed", "a [[run b", "re: a [[run b", nil},
		{"empty step", "a[[ ]]b", "re: ab", nil},
		{"argument ends in a bracket", "[[run echo [a]]]", "re: ", []Step{{Run, "echo [a]"}}},
		{"cut between runes", "a" + strings.Repeat("é", 150), "re: a" + strings.Repeat("é", 99), nil},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got := Parse(tt.prompt)
			if got.Reply != tt.reply || !slices.Equal(got.Steps, tt.steps) {
				t.Errorf("got %q %q, want %q %q", got.Reply, got.Steps, tt.reply, tt.steps)
			}
		})
	}
}

func TestSayFillsInTheResult(t *testing.T) {
	if got := Parse("[[say got $result]]").Say("blue"); got != "got blue" {
		t.Errorf("got %q", got)
	}
}

func TestStepArguments(t *testing.T) {
	steps := Parse(`[[sleep 2s]][[sleep x]][[question Which? | a | b c]][[tool ls {"n": 1}]][[tool ls]]`).Steps
	if good, bad := steps[0].Duration(), steps[1].Duration(); good != 2*time.Second || bad != 0 {
		t.Errorf("durations %v and %v", good, bad)
	}
	if text, options := steps[2].Question(); text != "Which?" || !slices.Equal(options, []string{"a", "b c"}) {
		t.Errorf("question %q %q", text, options)
	}
	if name, input := steps[3].Tool(); name != "ls" || input != `{"n": 1}` {
		t.Errorf("tool %q %q", name, input)
	}
	if _, input := steps[4].Tool(); input != "{}" {
		t.Errorf("default input %q", input)
	}
}

func TestParseIsLinear(t *testing.T) {
	for _, unit := range []string{"[[", "]]", "[[a]]", "[[lines 999999]]", "<pasted_content", "<pasted_content>", "\n"} {
		start := time.Now()
		Parse(strings.Repeat(unit, 1<<20/len(unit)))
		if took := time.Since(start); took > 5*time.Second {
			t.Errorf("1 MB of %q took %v", unit, took)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("[baton m1]\n<pasted_content>é[[run a]]][[say $result]]")
	f.Add("[[[[]]]][[lines 3]]")
	f.Fuzz(func(t *testing.T, prompt string) {
		got := Parse(prompt)
		if utf8.ValidString(prompt) && !utf8.ValidString(got.Reply) {
			t.Errorf("reply %q is not UTF-8", got.Reply)
		}
		for _, step := range got.Steps {
			if step.Verb == "" || !strings.Contains(prompt, step.Arg) {
				t.Errorf("step %q is not from the prompt", step)
			}
		}
	})
}
