package codex

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"baton/internal/agent"
	"baton/internal/keys"
)

func TestKeymapTakesTheHighestLayer(t *testing.T) {
	home := t.TempDir()
	for path, content := range map[string]string{
		".codex/config.toml":         "\ufeff[tui.keymap.global]\r\nsubmit = \"f1\"\r\n",
		".codex/mine.config.toml":    "tui.keymap.composer.submit = [\"ctrl-x y\", \"f2\"]",
		"other/config.toml":          "[tui.keymap.global]\nleader = \"f4\"\n[tui.keymap.composer]\nsubmit = \"leader u\"",
		"repo/.git/HEAD":             "",
		"repo/.codex/config.toml":    "[tui.keymap]\ncomposer = {submit = \"f3\"}",
		"repo/deep/er/file":          "",
		"plain/.codex/config.toml":   "model = \"keymap\"",
		"unbound/.codex/config.toml": "[tui.keymap.composer]\nsubmit = []",
	} {
		path = filepath.Join(home, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const f1, f2, f3, f4 = "\x1bOP", "\x1bOQ", "\x1bOR", "\x1bOS"
	for _, test := range []struct {
		dir, codexHome string
		flags          []string
		want           keys.Chord
	}{
		{dir: "plain", want: keys.Chord{f1}},
		{dir: "plain", codexHome: home + "/other", want: keys.Chord{f4, "u"}},
		{dir: "plain", flags: []string{"--profile=mine"}, want: keys.Chord{f2}},
		{dir: "plain", flags: []string{"--", "-pmine"}, want: keys.Chord{f1}},
		{dir: "repo/deep/er", flags: []string{"-p", "mine"}, want: keys.Chord{f3}},
		{dir: "plain", flags: []string{"-C", "../repo"}, want: keys.Chord{f3}},
		{dir: "repo", flags: []string{"-c", "tui.keymap.composer.submit=f4"}, want: keys.Chord{f4}},
		{dir: "repo", flags: []string{"resume", `-ctui.keymap.composer={submit=["f4"]}`, "-c"}, want: keys.Chord{f4}},
		{dir: "unbound", want: keys.Chord{keys.Tab}},
	} {
		launch := agent.Launch{Argv: append([]string{"codex"}, test.flags...), Env: []string{"HOME=" + home, "CODEX_HOME=" + test.codexHome}, Dir: filepath.Join(home, test.dir)}
		if got := (Adapter{}).Keymap(launch).Submit[0]; !slices.Equal(got, test.want) {
			t.Errorf("in %s with %q it submits with %q, want %q", test.dir, test.flags, got, test.want)
		}
	}
}

func FuzzKeymap(f *testing.F) {
	f.Add("[tui.keymap.composer]\nsubmit = ['ctrl-j', 1]", "tui.keymap.editor.kill_line_start=")
	f.Fuzz(func(t *testing.T, file, flag string) {
		bound := bindings{}
		bound.read([]byte(file))
		bound.override(flag)
		keymap := bound.keymap()
		chords := slices.Concat(keymap.Submit, keymap.Interrupt, []keys.Chord{keymap.Erase})
		if slices.ContainsFunc(chords, func(chord keys.Chord) bool { return len(chord) == 0 }) {
			t.Errorf("%q and %q give %q", file, flag, keymap)
		}
	})
}
