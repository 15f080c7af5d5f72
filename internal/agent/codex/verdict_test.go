package codex

import (
	"strings"
	"testing"
	"time"

	"baton/internal/screen"
	"baton/internal/state"
	"baton/internal/testbed/story"
)

func verdictCases() map[string]string {
	return map[string]string{
		"› hi\n\n• Blocked by hook\n  └ no secrets\n\n  Worked for <1s":          "rejected no secrets",
		"› hi\n\n• UserPromptSubmit hook (blocked)\n  feedback: no\n  secrets\n": "rejected no secrets",
		"› hi\n\n■ stream error:\nstatus 400\n":                                  "failed stream error: status 400",
		"› hi\n\n• Blocked by hook\n  └ no secrets\n\n› again\n":                 "",
		"› hi\n\n■ stream error\n\n› again\n\n• It says: \n  Blocked by hook\n":  "",
	}
}

func TestTheScreenSaysWhyATurnHadNoAnswer(t *testing.T) {
	for text, want := range verdictCases() {
		got := ""
		if verdict, found := readVerdict(screen.Parse(text, screen.Cursor{})); found {
			got = story.Words([]state.Observation{verdict})
		}
		if got != want {
			t.Errorf("%s\nsays %q, want %q", text, got, want)
		}
	}
}

func TestAPromptOnTheCommandLine(t *testing.T) {
	for line, want := range map[string]bool{
		"codex": false, "codex fix": true, "codex -m fix": false, "codex -c a=b --search fix": true, "codex -i a.png b.png": false, "codex -i a.png -- fix": true,
		"codex resume": false, "codex resume id": false, "codex resume id fix": true, "codex resume --last fix": true, "node codex.js fork --last": false,
	} {
		if got := (Adapter{}).StartsWithPrompt(strings.Fields(line)); got != want {
			t.Errorf("%q starts with a prompt: %v, want %v", line, got, want)
		}
	}
}

func FuzzVerdict(f *testing.F) {
	for text := range verdictCases() {
		f.Add(text, 0)
	}
	f.Fuzz(func(t *testing.T, text string, y int) {
		if verdict, found := readVerdict(screen.Parse(text, screen.Cursor{Y: y, Shown: true})); found && verdict.Kind.Outcome().Finished() {
			t.Fatalf("the screen has ended a turn well: %+v", verdict)
		}
	})
}

func FuzzPromptLog(f *testing.F) {
	f.Add(`{"session_id":"a","ts":5,"text":"hi"}` + "\n" + `{"session_id":"b","ts":15}`)
	f.Fuzz(func(t *testing.T, log string) {
		for _, step := range story.Read(promptLog{since: time.Unix(10, 0)}, log) {
			if step.Session == "" {
				t.Fatalf("%q names a thread with no id", log)
			}
		}
	})
}
