package gemini

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"baton/internal/agent"
	"baton/internal/screen"
	"baton/internal/state"
)

func TestWireSaysWhenTheTitleIsOff(t *testing.T) {
	for settings, notes := range map[string]int{
		``: 0, `{"ui": {"dynamicWindowTitle": true}}`: 0, `{"ui": {"dynamicWindowTitle": false}}`: 1,
		"{\r\n// \"ui\": {},\r\n\"ui\": {\"hideWindowTitle\": true}} // quiet": 1,
	} {
		home := t.TempDir()
		if err := os.Mkdir(filepath.Join(home, ".gemini"), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(home, ".gemini/settings.json"), []byte(settings), 0o600); err != nil {
			t.Fatal(err)
		}
		if wiring, err := (Adapter{}).Wire(agent.Launch{Env: []string{"GEMINI_CLI_HOME=" + home}}); err != nil || len(wiring.Notes) != notes {
			t.Errorf("%q gives %q, %v", settings, wiring.Notes, err)
		}
	}
}

func TestOnlyAnAtThatCouldNameAFileIsEscaped(t *testing.T) {
	dir := t.TempDir()
	for _, path := range []string{"docs/ReadMe.md", "node_modules/types/index.js"} {
		path = filepath.Join(dir, path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for _, want := range []string{
		"no at", "ann@example.com.", "@@ -1 +1 @@", "@property\ndef", "(@types/node)", `"@types/node"`, "a @ b @",
		`see \@README, \@docs and \@me.md.`, `\@node_modules/types/index.js`, `@z\@docs`,
		`\@/etc/passwd \@../up \@"a b" \@x.go:12 \@server:file:///x`, strings.Repeat(`\@a `, mostMentions+1),
	} {
		given := strings.ReplaceAll(want, `\@`, "@")
		if got := (Adapter{}).Protect(given, dir); got != want+" " {
			t.Errorf("%q becomes %q, want %q", given, got, want)
		}
	}
}

func FuzzProtect(f *testing.F) {
	f.Add(`@a@b \@c @"d"`)
	dir, bare := f.TempDir(), strings.NewReplacer(`\@`, "@")
	f.Fuzz(func(t *testing.T, text string) {
		if got := (Adapter{}).Protect(text, dir); bare.Replace(got) != bare.Replace(text)+" " {
			t.Fatalf("%q becomes %q", text, got)
		}
	})
}

func TestBox(t *testing.T) {
	const above = "\n\n\n\n\n\n > a past prompt\n✦ its reply\n"
	for _, test := range []struct {
		rows string
		x, y int
		want agent.BoxState
	}{
		{" >   Type your message or @path/to/file", 3, 0, agent.Empty},
		{" *   Type your message or @path/to/file", 3, 0, agent.Empty},
		{" !   Type your shell command", 3, 0, agent.Filled},
		{" >   Press 'i' for INSERT mode.", 3, 0, agent.Filled},
		{" > draft", 3, 0, agent.Filled},
		{" > one\n\n   two", 6, 2, agent.Filled},
		{"│ ● 3.  an answer", 15, 0, agent.Hidden},
		{" > a prompt that was taken\n ", 0, 1, agent.Hidden},
	} {
		s := screen.Parse(above+test.rows, screen.Cursor{X: test.x, Y: 8 + test.y})
		if got := (Adapter{}).Box(s, agent.Rest{}).State; got != test.want {
			t.Errorf("%q is in state %d, want %d", test.rows, got, test.want)
		}
	}
}

func FuzzScreen(f *testing.F) {
	f.Add("\n\n\n\n\n│ Answer Questions │\n│ ● 1.  red │\n│   2.  blue │\n > x", uint8(0), uint8(4))
	f.Fuzz(func(t *testing.T, text string, x, y uint8) {
		s := screen.Parse(text, screen.Cursor{X: int(x), Y: int(y)})
		Adapter{}.OpenAnswer(s)
		if _, found := (Adapter{}).Dialog(s); found && (Adapter{}).Box(s, agent.Rest{}).State != agent.Hidden {
			t.Fatal("a dialog and the box show at once")
		}
	})
}

func FuzzHook(f *testing.F) {
	f.Add([]byte(`{"hook_event_name":"SessionStart","session_id":"03c62c78"}`))
	f.Fuzz(func(t *testing.T, payload []byte) {
		observations, _ := Adapter{}.Hook("", payload)
		for _, o := range observations {
			if after, changes := state.Apply(state.Agent{Phase: state.Resting}, o); o.Session == "" || len(changes) > 0 || after.Narrator != "" {
				t.Fatalf("a hook must name its session and leave the state to the title: %+v", o)
			}
		}
	})
}

func TestSubmitKeysFollowTheUsersBindings(t *testing.T) {
	entries := gjson.Parse(`[{"command": "input.submit", "keys": ["ctrl+y", "f2"]}, {"command": "-input.submit", "key": "enter"}, {"command": "-input.submit", "key": "f2"}]`)
	if got := submitKeys(entries); len(got) != 1 || got[0][0] != "\x1b[121;5u" {
		t.Errorf("it submits with %q, want Ctrl-Y", got)
	}
}
