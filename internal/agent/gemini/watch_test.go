package gemini

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/proc"
	"baton/internal/screen"
	"baton/internal/state"
	"baton/internal/watch"
)

const (
	ready   = "◇  Ready (work)"
	working = "✦  Working… (work)"
	asking  = "✋  Action Required (work)"

	ours      = "[baton m-ours from you]\nhello"
	cancelled = `{"type":"info","content":"Request cancelled."}`
	blocked   = `{"type":"warning","content":"Agent execution blocked: the tests fail"}`
	result    = `{"type":"user","content":[{"functionResponse":{}}]}`
)

func prompt(text string) string { return fmt.Sprintf(`{"type":"user","content":[{"text":%q}]}`, text) }

func said(text string) string { return fmt.Sprintf(`{"type":"gemini","content":%q}`, text) }

func called(tool string) string {
	return fmt.Sprintf(`{"type":"gemini","content":"One moment.","toolCalls":[{"name":%q}]}`, tool)
}

// watched is Watch on a home of its own, in a turn.
type watched struct {
	t      *testing.T
	chats  string
	titles chan string
	seen   chan state.Observation
}

func startWatch(t *testing.T, session string, before func(*watched)) *watched {
	home := t.TempDir()
	w := &watched{t: t, chats: filepath.Join(home, ".gemini/tmp/work/chats"), titles: make(chan string), seen: make(chan state.Observation)}
	if err := os.MkdirAll(w.chats, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(home, ".gemini/projects.json"), fmt.Appendf(nil, `{"projects":{%q:"work"}}`, proc.Cwd(os.Getpid())), 0o600); err != nil {
		t.Fatal(err)
	}
	w.add("old", prompt("long ago"), said("an old reply"))
	subject := agent.Subject{
		Process: proc.ID{PID: os.Getpid()}, Env: []string{"HOME=" + home}, Files: &watch.Watcher{}, Titles: w.titles,
		CaughtUp: func() {},
		Title:    func() string { return ready },
		Observe: func(o state.Observation) {
			if o.Kind != state.Named {
				w.seen <- o
			}
		},
		Known:   func() agent.Knowledge { return agent.Knowledge{Session: session, Tapped: true} },
		Screen:  func() (screen.Screen, error) { return screen.Parse(" > drawn\n✦ in the pane", screen.Cursor{}), nil },
		Carries: func(text string) bool { return text == ours },
	}
	t.Cleanup(func() { _ = subject.Files.Close() })
	go func() { _ = Adapter{}.Watch(t.Context(), subject) }()
	<-w.seen
	if before != nil {
		before(w)
	}
	w.title(working)
	return w
}

func (w *watched) title(title string) state.Observation {
	w.titles <- title
	return <-w.seen
}

func (w *watched) add(session string, records ...string) {
	path := filepath.Join(w.chats, "session-2027-01-02T15-33-"+session+".jsonl")
	data, _ := os.ReadFile(path)
	if err := os.WriteFile(path, append(data, strings.Join(records, "\n")+"\n"...), 0o600); err != nil {
		w.t.Fatal(err)
	}
}

func (w *watched) ends(want string) {
	w.t.Helper()
	o := w.title(ready)
	got := string(o.Level) + o.Text
	if o.Reply != nil {
		got += ": " + *o.Reply
	}
	if got != want {
		w.t.Fatalf("the turn ended as %q, want %q", got, want)
	}
}

func TestATurnEndsAsItsOwnTranscriptSays(t *testing.T) {
	type files map[string][]string
	other := []string{prompt("theirs"), said("not ours")}
	for name, test := range map[string]struct {
		session string
		files   files
		want    string
	}{
		"the last message alone": {"", files{"a": {prompt(ours), said("One moment."), called("glob"), result, said("found")}}, "done: found"},
		"cancelled":              {"", files{"a": {prompt(ours), cancelled, said("half a rep")}}, "idle"},
		"denied":                 {"", files{"a": {prompt(ours), said("One moment."), called("run_shell_command")}}, "idle"},
		"failed":                 {"", files{"a": {prompt(ours), `{"type":"error","content":"!"}`, `{"type":"info","content":"Press F12"}`}}, "error!"},
		"beside another agent":   {"", files{"a": {prompt(ours), said("ours")}, "b": other}, "done: ours"},
		"in a new session":       {"b", files{"a": {prompt(ours), said("ours")}, "b": other}, "done: ours"},
		"typed, session known":   {"a-1234", files{"a": {prompt("hi"), said("ours")}, "b": other}, "done: ours"},
		"typed, alone":           {"", files{"a": {prompt("hi"), said("ours")}}, "done: ours"},
		"typed, in doubt":        {"", files{"a": {prompt("hi"), said("ours")}, "b": other}, "done"},
		"typed, on screen":       {"", files{"a": {prompt("drawn"), said("in the pane")}, "b": other}, "done: in the pane"},
		"begun before the watch": {"", files{"old": {said("ours")}}, "done: ours"},
		"another's message":      {"", files{"b": {prompt("[baton m-other from you]\nhi"), said("not ours")}}, "done"},
		"another's running turn": {"", files{"b": {prompt("theirs")}}, "done"},
		"sent back by a hook":    {"", files{"a": {prompt(ours), said("draft"), blocked, prompt("the tests fail"), said("final")}}, "done: final"},
		"sent back, cancelled":   {"", files{"a": {prompt(ours), said("draft"), blocked, prompt("the tests fail"), cancelled}}, "idle"},
		"made to continue":       {"", files{"a": {prompt(ours), said("I will"), prompt("Please continue."), said("I have")}}, "done: I have"},
		"before a queued prompt": {"", files{"a": {prompt(ours), said("ours"), prompt("theirs"), said("not ours")}}, "done: ours"},
		"nothing written":        {"", nil, "done"},
	} {
		t.Run(name, func(t *testing.T) {
			w := startWatch(t, test.session, nil)
			for session, records := range test.files {
				w.add(session, records...)
			}
			w.ends(test.want)
		})
	}
}

func TestAnotherAgentsEarlierTurnIsNoReply(t *testing.T) {
	startWatch(t, "", func(w *watched) { w.add("b", prompt("theirs"), said("not ours")) }).ends("done")
}

func TestAQueuedPromptThatIsAlreadyAnsweredKeepsItsOwnReply(t *testing.T) {
	w := startWatch(t, "a", nil)
	w.add("a", prompt(ours), said("first"), prompt("queued"), said("second"))
	w.ends("done: first")
	w.title(working)
	w.ends("done: second")
}

func TestATurnWhoseTitlesWereSkippedIsToldAllTheSame(t *testing.T) {
	w := startWatch(t, "", nil)
	w.ends("done")
	w.add("a", prompt(ours), said("quick"))
	if began, ended := <-w.seen, <-w.seen; began.Level != state.LevelWorking || ended.Reply == nil || *ended.Reply != "quick" {
		t.Fatalf("it was told as %+v and %+v", began, ended)
	}
}

func TestAMessageThatNoTurnAnswersIsNotDone(t *testing.T) {
	for want, records := range map[state.Kind][]string{state.Rejected: {blocked}, state.Lost: nil} {
		w := startWatch(t, "", nil)
		log := fmt.Appendf(nil, `[{"sessionId":"a-1234","message":%q}]`, ours)
		if err := os.WriteFile(filepath.Join(w.chats, "../logs.json"), log, 0o600); err != nil {
			t.Fatal(err)
		}
		w.add("a", records...)
		w.add("b", prompt("theirs"), said("not ours"))
		w.add("c", prompt("theirs too"), said("not ours"))
		if got := w.title(ready); got.Kind != want {
			t.Errorf("after %q the turn ended as %+v, want %q", records, got, want)
		}
		<-w.seen
	}
}

func TestADialogsKindComesFromThePendingCall(t *testing.T) {
	for tool, want := range map[string]api.BlockKind{"ask_user": api.Question, "exit_plan_mode": api.Plan, "write_file": api.Permission} {
		w := startWatch(t, "", nil)
		w.add("a", prompt(ours), called(tool))
		if got := w.title(asking).Dialog.Kind; got != want {
			t.Errorf("%s opens a %s dialog, want %s", tool, got, want)
		}
	}
}

func FuzzTranscript(f *testing.F) {
	f.Add(strings.Join([]string{prompt(ours), called("ask_user"), result, said("done"), blocked, prompt("more"), cancelled}, "\n"))
	f.Fuzz(func(t *testing.T, lines string) {
		var file session
		for line := range strings.Lines(lines) {
			file.take(gjson.Parse(line))
		}
		for _, turn := range file.turns {
			if (turn.reply != nil) != (turn.ending == state.LevelDone) {
				t.Fatalf("only a turn that is done has a reply: %+v", turn)
			}
		}
	})
}
