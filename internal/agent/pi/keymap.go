package pi

import (
	"cmp"
	"path/filepath"

	"github.com/tidwall/gjson"

	"baton/internal/agent"
	"baton/internal/keys"
)

// Keymap reads keybindings.json, in which a key or a list of keys replaces an action's own.
func (a Adapter) Keymap(launch agent.Launch) agent.Keymap {
	dir := cmp.Or(agent.Getenv(launch.Env, "PI_CODING_AGENT_DIR"), filepath.Join(agent.Getenv(launch.Env, "HOME"), ".pi", "agent"))
	keymap := agent.DefaultKeymap(a.Traits())
	keymap.Settings = filepath.Join(dir, "keybindings.json")
	bindings := agent.ReadSettings(keymap.Settings)
	keymap.Submit = rebound(bindings, "tui.input.submit", keymap.Submit)
	keymap.Interrupt = rebound(bindings, "app.interrupt", keymap.Interrupt)
	return keymap
}

func rebound(bindings gjson.Result, action string, usual []keys.Chord) (chords []keys.Chord) {
	bound := bindings.Get(gjson.Escape(action))
	if !bound.Exists() {
		return usual
	}
	for _, key := range bound.Array() {
		chords = append(chords, agent.Chords(key.Str)...)
	}
	return chords
}
