package claude

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"baton/internal/agent"
	"baton/internal/keys"
)

type binding struct {
	chord keys.Chord
	// action is empty where the user has unbound the keys.
	action string
}

// bindings are those that apply in the input box. No two have the same keys.
type bindings []binding

// Keymap reads keybindings.json, which Claude Code reloads whenever it changes.
func (Adapter) Keymap(launch agent.Launch) agent.Keymap {
	path := filepath.Join(configDir(launch.Env), "keybindings.json")
	if !filepath.IsAbs(path) {
		path = filepath.Join(launch.Dir, path)
	}
	data, _ := os.ReadFile(path) // Claude Code too keeps its own keys if it cannot read the file
	keymap := parseBindings(data).keymap()
	keymap.Settings = path
	return keymap
}

func parseBindings(data []byte) bindings {
	var all bindings
	all = all.with("ctrl+x enter", "chat:queueSubmit")
	all = all.with("enter", "chat:submit")
	all = all.with("escape", "chat:cancel")
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if !gjson.ValidBytes(data) {
		return all
	}
	for _, block := range gjson.GetBytes(data, "bindings").Array() {
		context := block.Get("context").Str
		if context != "Chat" && context != "Global" {
			continue
		}
		for spelling, action := range block.Get("bindings").ForEach {
			// A global binding takes the keys from the box, and cannot give it any.
			name := action.Str
			if context == "Global" && name != "" {
				name = "global " + name
			}
			all = all.with(spelling.Str, name)
		}
	}
	return all
}

func (b bindings) with(spelling, action string) bindings {
	chord, ok := keys.ParseBinding(spelling, "+")
	if !ok {
		return b
	}
	b = slices.DeleteFunc(b, func(old binding) bool { return slices.Equal(old.chord, chord) })
	return append(b, binding{chord, action})
}

// of lists an action's chords, single keys first.
func (b bindings) of(action string) (chords []keys.Chord) {
	for _, bound := range b {
		if bound.action == action {
			chords = append(chords, bound.chord)
		}
	}
	slices.SortStableFunc(chords, func(x, y keys.Chord) int { return len(x) - len(y) })
	return chords
}

// free reports whether a key is left to the text field, which has its own uses for Enter, Ctrl-K and Ctrl-U.
func (b bindings) free(spelling string) bool {
	chord, _ := keys.ParseBinding(spelling, "+")
	return !slices.ContainsFunc(b, func(bound binding) bool { return bound.action != "" && bound.chord[0] == chord[0] })
}

func (b bindings) keymap() agent.Keymap {
	keymap := agent.Keymap{Submit: b.of("chat:submit")}
	if b.free("enter") {
		keymap.Submit = append(keymap.Submit, keys.Chord{keys.Enter})
	}
	if len(keymap.Submit) == 0 {
		keymap.Submit = slices.Concat(b.of("chat:queueSubmit"), b.of("chat:sendNow"))
	}
	// Ctrl-C cannot be rebound, while the key that replaces Esc may be one, such as F5, that Claude Code never acts on.
	keymap.Interrupt = []keys.Chord{{keys.CtrlC}}
	if slices.ContainsFunc(b.of("chat:cancel"), func(chord keys.Chord) bool { return chord[0] == keys.Escape }) {
		// The first may only close a view, or leave an insert mode that is not shown.
		keymap.Interrupt = []keys.Chord{{keys.Escape}, {keys.Escape}}
	}
	// In vim's normal mode the cursor stands on the last letter, which only a forward key deletes.
	keymap.Erase, keymap.EraseAhead = keys.Chord{keys.CtrlU}, keys.Chord{keys.CtrlK}
	if !b.free("ctrl+u") {
		keymap.Erase = keys.Chord{keys.Backspace}
	}
	if !b.free("ctrl+k") {
		keymap.EraseAhead = keys.Chord{keys.Delete}
	}
	return keymap
}
