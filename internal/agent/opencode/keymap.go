package opencode

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"baton/internal/agent"
	"baton/internal/keys"
)

// Keymap reads the user's own settings for the terminal interface: opencode 2's cli.json, or else opencode 1's tui.json.
func (a Adapter) Keymap(launch agent.Launch) agent.Keymap {
	dir := configDir(launch.Env)
	for _, path := range []string{filepath.Join(dir, "cli.json"), agent.Getenv(launch.Env, "OPENCODE_TUI_CONFIG"), filepath.Join(dir, "tui.jsonc"), filepath.Join(dir, "tui.json")} {
		if keybinds := agent.ReadSettings(path).Get("keybinds"); keybinds.Exists() {
			keymap := a.keymapOf(keybinds)
			keymap.Settings = path
			return keymap
		}
	}
	return agent.DefaultKeymap(a.Traits())
}

func (a Adapter) keymapOf(keybinds gjson.Result) agent.Keymap {
	keymap := agent.DefaultKeymap(a.Traits())
	if submit, rebound := chordsOf(keybinds, "input.submit"); rebound {
		keymap.Submit = submit
	}
	submit, _ := chordsOf(keybinds, "prompt.submit")
	keymap.Submit = append(keymap.Submit, submit...)
	interrupt, _ := chordsOf(keybinds, "session.interrupt")
	isEscape := func(chord keys.Chord) bool { return slices.Equal(chord, keys.Chord{keys.Escape}) }
	if len(interrupt) > 0 && !slices.ContainsFunc(interrupt, isEscape) {
		// Whatever the key, it takes two presses.
		keymap.Interrupt = []keys.Chord{slices.Repeat(interrupt[0], 2)}
	}
	return keymap
}

// chordsOf reads an action's binding: keys with commas between them, an object with such a key, or a list of either.
func chordsOf(keybinds gjson.Result, action string) (chords []keys.Chord, rebound bool) {
	// opencode 1 has "_" where opencode 2 has ".".
	binding := keybinds.Get(gjson.Escape(action))
	if !binding.Exists() {
		binding = keybinds.Get(strings.ReplaceAll(action, ".", "_"))
	}
	leader, _, _ := strings.Cut(cmp.Or(keybinds.Get("leader").Str, "ctrl+x"), ",")
	for _, item := range binding.Array() {
		spelled := strings.ReplaceAll(cmp.Or(item.Get("key").Str, item.Str), "<leader>", leader+" ")
		chords = append(chords, agent.Chords(strings.Split(spelled, ",")...)...)
	}
	return chords, binding.Exists()
}
