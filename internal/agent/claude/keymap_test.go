package claude

import (
	"slices"
	"testing"

	"baton/internal/keys"
)

func TestKeybindings(t *testing.T) {
	const ctrlQ, ctrlX = "\x1b[113;5u", "\x1b[120;5u"
	in := func(context, bindings string) string {
		return `{"bindings":[{"context":"` + context + `","bindings":{` + bindings + "}}]}"
	}
	rebound := in("Chat", `"enter":"chat:newline",`+"\r\n"+`"ctrl+x y":"chat:submit","ctrl+q":"chat:submit"`)
	for _, test := range []struct {
		file      string
		submit    keys.Chord
		interrupt keys.Key
	}{
		{"", keys.Chord{keys.Enter}, keys.Escape},
		{rebound, keys.Chord{ctrlQ}, keys.Escape},
		{"\ufeff" + rebound, keys.Chord{ctrlQ}, keys.Escape},
		{rebound + "}", keys.Chord{keys.Enter}, keys.Escape},
		{in("Chat", `"Return":null,"esc":null`), keys.Chord{keys.Enter}, keys.CtrlC},
		{in("Select", `"enter":"select:next"`), keys.Chord{keys.Enter}, keys.Escape},
		{in("Global", `"enter":"chat:newline","ctrl+q":"chat:submit"`), keys.Chord{ctrlX, keys.Enter}, keys.Escape},
	} {
		keymap := parseBindings([]byte(test.file)).keymap()
		if !slices.Equal(keymap.Submit[0], test.submit) || keymap.Interrupt[0][0] != test.interrupt {
			t.Errorf("%s: submits with %q and interrupts with %q", test.file, keymap.Submit, keymap.Interrupt)
		}
	}
}

func FuzzKeybindings(f *testing.F) {
	f.Add(`{"bindings":[{"context":"Chat","bindings":{"enter":null,"ctrl+u":"chat:submit"}}]}`)
	f.Fuzz(func(t *testing.T, file string) {
		keymap := parseBindings([]byte(file)).keymap()
		chords := slices.Concat(keymap.Submit, keymap.Interrupt, []keys.Chord{keymap.Erase, keymap.EraseAhead})
		if len(keymap.Interrupt) == 0 || slices.ContainsFunc(chords, func(chord keys.Chord) bool { return len(chord) == 0 }) {
			t.Errorf("%q gives %q", file, keymap)
		}
	})
}
