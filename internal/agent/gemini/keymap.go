package gemini

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"baton/internal/agent"
	"baton/internal/keys"
)

// Keymap reads keybindings.json. Esc stops a turn whatever that says.
func (a Adapter) Keymap(launch agent.Launch) agent.Keymap {
	keymap := agent.DefaultKeymap(a.Traits())
	keymap.Settings = filepath.Join(configDir(launch.Env), "keybindings.json")
	keymap.Submit = submitKeys(agent.ReadSettings(keymap.Settings))
	// In vim mode, an Esc that closely follows the one which left insert mode only clears the box.
	keymap.Interrupt = []keys.Chord{{keys.Escape}, {keys.Escape}}
	keymap.Insert = keys.Chord{"A"}
	return keymap
}

// submitKeys follows a list in which each entry binds keys to a command, or unbinds them if "-" stands before that.
func submitKeys(entries gjson.Result) []keys.Chord {
	bound := []keys.Chord{{keys.Enter}}
	for _, entry := range entries.Array() {
		command, unbinds := strings.CutPrefix(entry.Get("command").Str, "-")
		if command != "input.submit" {
			continue
		}
		for _, key := range append(entry.Get("keys").Array(), entry.Get("key")) {
			for _, chord := range agent.Chords(key.Str) {
				bound = slices.DeleteFunc(bound, func(other keys.Chord) bool { return slices.Equal(other, chord) })
				if !unbinds {
					bound = append(bound, chord)
				}
			}
		}
	}
	return bound
}
