package agent

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"baton/internal/state"
)

// echo begins a turn at a line that starts with ">", and tells every line.
type echo struct{ seen int }

func (e *echo) Begins(line []byte) bool {
	e.seen += len(line)
	return bytes.HasPrefix(line, []byte(">"))
}

func (e *echo) Read(line []byte) []state.Observation {
	e.seen += len(line)
	return []state.Observation{{Text: string(line)}}
}

func transcriptOf(t *testing.T, content string) *Transcript {
	t.Helper()
	path := filepath.Join(t.TempDir(), "transcript")
	rewrite(t, path, content)
	return &Transcript{Bookmark: Bookmark{Path: path}, Dialect: &echo{}}
}

func rewrite(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func joined(turn Turn) (text string) {
	for _, step := range turn {
		text += step.Text
	}
	return text
}

func followed(transcript *Transcript) (text string) {
	transcript.Follow(func(steps []state.Observation) { text += joined(steps) })
	return text
}

func TestLastTurnReadsNoMoreThanItself(t *testing.T) {
	last := ">last\n" + strings.Repeat("x", 5*transcriptChunk) + "\nend\n"
	transcript := transcriptOf(t, strings.Repeat(">old\nreply\n", 500_000)+last)
	if got := joined(transcript.LastTurn()); got != last {
		t.Fatalf("the last turn is %.40q", got)
	}
	if seen := transcript.Dialect.(*echo).seen; seen > 2*len(last) {
		t.Fatalf("%d bytes were parsed for a turn of %d", seen, len(last))
	}
}

func TestFollowTellsEachWholeLineOnce(t *testing.T) {
	transcript := transcriptOf(t, ">one\nha")
	transcript.LastTurn()
	for _, step := range []struct{ file, news string }{
		{">one\nhalf", ""}, {">one\nhalf\n>two\n", "half\n>two\n"}, {">one\nhalf\n>two\n", ""},
		{">two\n", ""}, {">two\nmore\n", "more\n"},
		{">two\nrewritten\n", ""}, {">two\nrewritten\nmore\n", "more\n"},
	} {
		rewrite(t, transcript.Path, step.file)
		if got := followed(transcript); got != step.news {
			t.Fatalf("%q brings %q, want %q", step.file, got, step.news)
		}
	}
}

func TestResumeStopsAtTheBookmark(t *testing.T) {
	transcript := transcriptOf(t, ">one\n>two\ntold\nnew\n>three\n")
	transcript.Offset = int64(len(">one\n>two\ntold\n"))
	if again, news := joined(transcript.Resume()), followed(transcript); again != ">two\ntold\n" || news != "new\n>three\n" {
		t.Fatalf("it read %q again, and then %q", again, news)
	}
}

func FuzzLastTurn(f *testing.F) {
	f.Add(">a\nb\n>c\nd\ne")
	f.Add("\n\n>\n")
	f.Fuzz(func(t *testing.T, content string) {
		want := content[strings.LastIndex(content, "\n>")+1:]
		want = want[:strings.LastIndex(want, "\n")+1]
		if got := joined(transcriptOf(t, content).LastTurn()); got != want {
			t.Fatalf("the last turn is %q, want %q", got, want)
		}
	})
}

func TestTasksAreThoseLeftRunning(t *testing.T) {
	a, b := []state.Task{{ID: "a"}}, []state.Task{{ID: "b"}}
	turn := Turn{{Kind: state.TaskBegan, Tasks: a}, {Kind: state.TaskBegan, Tasks: b}, {Kind: state.TaskEnded, Tasks: a}}
	if got := turn.Tasks(); !slices.Equal(got, b) {
		t.Fatalf("the tasks are %v", got)
	}
}
