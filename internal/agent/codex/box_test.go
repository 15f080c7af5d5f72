package codex

import (
	"strings"
	"testing"

	"baton/internal/agent"
	"baton/internal/screen"
)

func TestBoxKnowsWhoseItIs(t *testing.T) {
	const dim, green, plain = "\x1b[2m", "\x1b[32m", "\x1b[0m"
	const status = "  " + green + "model" + plain + " · "
	for _, test := range []struct {
		name, prompt, footer string
		want                 agent.BoxState
	}{
		{"the main thread", "›", status + "Main [default]", agent.Empty},
		{"the highest effort", "»", status, agent.Empty},
		{"a thread with a nickname for a title", "›", status + green + "Newton", agent.Empty},
		{"a title without colour", "›", "  model · Refactoring", agent.Empty},
		{"a subagent", "›", status + dim + "Newton", agent.Foreign},
		{"a subagent with a role", "›", status + "Robie [explorer]      100% left", agent.Foreign},
		{"a subagent whose path is cut off", "›", status + dim + "`/root/ta…", agent.Foreign},
		{"a side conversation", "›", "  ? for shortcuts · Side 1/2 from main thread", agent.Foreign},
		{"shell mode", "!", status, agent.Foreign},
	} {
		text := strings.Repeat("\n", 8) + test.prompt + " " + dim + "Ask anything" + plain + "\n\n" + test.footer + "\n"
		if got := (Adapter{}).Box(screen.Parse(text, screen.Cursor{X: 2, Y: 8, Shown: true}), agent.Rest{}); got.State != test.want {
			t.Errorf("%s: the box is %+v, want state %d", test.name, got, test.want)
		}
	}
}

func FuzzBox(f *testing.F) {
	f.Add("a │ b\n› x │ y\n  z │\n", 3, 1)
	f.Fuzz(func(t *testing.T, text string, x, y int) {
		s := screen.Parse(text, screen.Cursor{X: max(0, x%300), Y: y, Shown: true})
		if box := (Adapter{}).Box(s, agent.Rest{}); box.State == agent.Foreign && box.View == "" || box.Top > box.End || box.End > len(s.Rows) {
			t.Errorf("%q gives %+v", text, box)
		}
	})
}
