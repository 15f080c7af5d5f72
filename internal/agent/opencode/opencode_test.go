package opencode

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/keys"
	"baton/internal/screen"
)

// programOf is a command that does nothing but print a version.
func programOf(t *testing.T, version string) string {
	path := filepath.Join(t.TempDir(), "opencode")
	if err := os.WriteFile(path, []byte("#!/bin/sh\necho "+version+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestWireKeepsThePluginsOfVersion2sTerminalSettings(t *testing.T) {
	program, settings := programOf(t, "opencode v2.2.5"), t.TempDir()
	if err := os.WriteFile(filepath.Join(settings, "cli.json"), []byte("\ufeff{\"plugins\": [\"./mine\", {\"package\": \"p\"},]} // mine\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct{ inline, flag, wantPlugins, wantFlags string }{
		{"", "--auto", `["./mine",{"package":"p"},3]`, "--standalone --auto"},
		{`{"plugins": ["a", "b"]}`, "--server=http://x", `["a","b",3]`, "--server=http://x"},
	} {
		env := []string{"OPENCODE_CONFIG_DIR=" + settings, terminalConfigVariable + "=" + test.inline}
		wiring, err := Adapter{}.Wire(agent.Launch{Argv: []string{program, test.flag}, Env: env, Baton: "/bin/baton", Assets: t.TempDir()})
		if err != nil {
			t.Fatal(err)
		}
		if got := gjson.Get(agent.Getenv(wiring.Env, terminalConfigVariable), "plugins|[0,1,#]|@ugly").Raw; got != test.wantPlugins {
			t.Errorf("with %q the plugins are %s, want %s", test.inline, got, test.wantPlugins)
		}
		if got := strings.Join(wiring.Argv[1:], " "); got != test.wantFlags {
			t.Errorf("the flags are %q, want %q", got, test.wantFlags)
		}
	}
}

func TestWireKeepsTheUsersInlineConfig(t *testing.T) {
	program, assets := programOf(t, "1.19.5"), t.TempDir()
	wire := func(config string) (agent.Wiring, error) {
		return Adapter{}.Wire(agent.Launch{Argv: []string{program}, Env: []string{configVariable + "=" + config}, Baton: "/bin/baton", Assets: assets})
	}
	for config, want := range map[string]string{
		``: `[1]`,
		`{"plugin": ["file://` + assets + `/opencode-old/baton.js"]}`: `[1]`,
		`{"model": "a/b"}`: `["a/b",1]`,
		"{\r\n// mine\r\n\"model\": \"a/b\", \"plugin\": [\"mine\",],} // end": `["a/b",2]`,
	} {
		wiring, err := wire(config)
		got := agent.Getenv(wiring.Env, configVariable)
		if err != nil || !gjson.Valid(got) || gjson.Get(got, "[model,plugin.#]").Raw != want || !strings.HasSuffix(gjson.Get(got, "plugin|@reverse|0").Str, "/baton.js") {
			t.Errorf("%q becomes %q, %v", config, got, err)
		}
	}
	if _, err := wire(`{"model"`); err == nil {
		t.Error("a broken config was taken")
	}
}

const above = "\n\n\n\n  ┃\n  ┃  a past prompt\n  ┃\n\n"

func TestBox(t *testing.T) {
	for _, test := range []struct {
		text, mode string
		want       agent.BoxState
	}{
		{"", "Build · a model", agent.Empty},
		{`Ask anything… "Fix broken tests"`, "Build · a model", agent.Empty},
		{strings.Repeat(" ", 45) + "a todo in the sidebar", "Build · a model", agent.Empty},
		{"draft", "Build · a model", agent.Filled},
		{"", "Shell", agent.Filled},
		{"an answer", "", agent.Hidden},
	} {
		rows := "  ┃\n  ┃  " + test.text + "\n  ┃\n  ┃  " + test.mode + "\n  ╹\n" + strings.Repeat(" ", 50) + "• OpenCode 1.19.5"
		if got := (Adapter{}).Box(screen.Parse(above+rows, screen.Cursor{X: 5, Y: 9, Shown: true}), agent.Rest{}).State; got != test.want {
			t.Errorf("%q in %q is in state %d, want %d", test.text, test.mode, got, test.want)
		}
	}
}

func TestBoxLeavesOutVersion2sTabsAndSidebar(t *testing.T) {
	const rows = " + New session  ┃                    Getting started\n" +
		"   a tab        ┃                    Connect provider\n" +
		"                ┃\n" +
		"                ┃  Build · a model\n" +
		"                ╹▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀\n" +
		"                ~/work  commands    ~/work\n\n"
	if got := (Adapter{}).Box(screen.Parse(above+rows, screen.Cursor{X: 19, Y: 9, Shown: true}), agent.Rest{}); got.State != agent.Empty {
		t.Errorf("the box is %+v, want it empty", got)
	}
}

func TestBoxIsNotTheTerminalBesideIt(t *testing.T) {
	const rows = "  ┃                    output\n  ┃\n  ┃\n  ┃  Build · a model\n  ╹▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀\n"
	for column, want := range map[int]agent.BoxState{5: agent.Empty, 23: agent.Hidden} {
		if got := (Adapter{}).Box(screen.Parse(above+rows, screen.Cursor{X: column, Y: 9, Shown: true}), agent.Rest{}).State; got != want {
			t.Errorf("with the cursor in column %d the box is in state %d, want %d", column, got, want)
		}
	}
}

const alwaysLit = above + "  ┃\n  ┃  △ Permission required\n  ┃\n" +
	"  \x1b[48;5;233m┃\x1b[48;5;234m   Allow once  \x1b[48;5;215m Allow always \x1b[48;5;234m  Reject    enter confirm\n  ┃\n"

func TestChooseStartsFromTheButtonThatIsLit(t *testing.T) {
	for option, want := range map[int][]keys.Key{1: {keys.Right, keys.Right, keys.Enter}, 2: {keys.Enter}, 3: {keys.Right, keys.Enter}} {
		if got := (Adapter{}).Choose(screen.Parse(alwaysLit, screen.Cursor{}), api.Permission, option); !slices.Equal(got, want) {
			t.Errorf("option %d takes %q, want %q", option, got, want)
		}
	}
}

func FuzzScreen(f *testing.F) {
	f.Add(alwaysLit, uint8(5), uint8(9))
	f.Add(above+"  ┃  Which\n  ┃  1. red\n  ┃  2. Type your own answer\n  ┃  esc dismiss\n  ┃", uint8(5), uint8(9))
	f.Fuzz(func(t *testing.T, text string, x, y uint8) {
		s := screen.Parse(text, screen.Cursor{X: int(x), Y: int(y), Shown: true})
		Adapter{}.Box(s, agent.Rest{})
		Adapter{}.OpenAnswer(s)
		pressed := Adapter{}.Choose(s, api.Permission, 1)
		if _, found := (Adapter{}).Dialog(s); !found && len(pressed) > 0 {
			t.Fatalf("%q would be pressed with no dialog open", pressed)
		}
	})
}

func TestKeybinds(t *testing.T) {
	const controlS, controlX = "\x1b[115;5u", "\x1b[120;5u"
	for keybinds, want := range map[string][]keys.Chord{
		`{}`:                                    {{keys.Enter}},
		`{"input_submit": "ctrl+s,<leader>s"}`:  {{controlS}, {controlX, "s"}},
		`{"input.submit": [{"key": "ctrl+s"}]}`: {{controlS}},
		`{"input.submit": "none", "prompt.submit": "ctrl+s"}`: {{controlS}},
	} {
		if got := (Adapter{}).keymapOf(gjson.Parse(keybinds)).Submit; !reflect.DeepEqual(got, want) {
			t.Errorf("%s submits with %q, want %q", keybinds, got, want)
		}
	}
}

func FuzzKeybinds(f *testing.F) {
	f.Add(`{"leader": "ctrl+a", "input_submit": "ctrl+s,<leader>s", "session.interrupt": ["f5"]}`)
	f.Fuzz(func(t *testing.T, keybinds string) {
		keymap := Adapter{}.keymapOf(gjson.Parse(keybinds))
		if slices.ContainsFunc(append(keymap.Submit, keymap.Interrupt...), func(chord keys.Chord) bool { return len(chord) == 0 }) {
			t.Fatalf("a chord has no key: %+v", keymap)
		}
	})
}
