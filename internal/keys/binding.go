package keys

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Chord is the keys of one binding, in the order in which they are pressed.
type Chord []Key

// The modifiers, as the kitty keyboard protocol and xterm count them.
const (
	shift = 1 << iota
	alt
	ctrl
	super
)

// ParseBinding reads a binding from an agent's settings, such as "ctrl+x enter", in which
// joiner stands between a key and its modifiers.
func ParseBinding(binding, joiner string) (chord Chord, ok bool) {
	for stroke := range strings.FieldsSeq(strings.ToLower(binding)) {
		key, ok := parseStroke(stroke, joiner)
		if !ok {
			return nil, false
		}
		chord = append(chord, key)
	}
	return chord, len(chord) > 0
}

func parseStroke(stroke, joiner string) (Key, bool) {
	modifiers := 0
	for {
		name, rest, _ := strings.Cut(stroke, joiner)
		modifier := modifierNamed(name)
		if modifier == 0 || rest == "" {
			break
		}
		modifiers |= modifier
		stroke = rest
	}
	key, found := named(strings.ReplaceAll(stroke, "-", ""))
	if !found {
		key, found = Key(stroke), utf8.ValidString(stroke) && utf8.RuneCountInString(stroke) == 1
	}
	if !found || modifiers == 0 {
		return key, found
	}
	return key.with(modifiers), true
}

func modifierNamed(name string) int {
	switch name {
	case "shift":
		return shift
	case "alt", "opt", "option", "meta":
		return alt
	case "ctrl", "control":
		return ctrl
	case "cmd", "command", "super", "win":
		return super
	}
	return 0
}

// with spells a modified key in full, as control bytes cannot tell Ctrl-J or Ctrl-Enter from a newline.
func (k Key) with(modifiers int) Key {
	code, size := utf8.DecodeRuneInString(string(k))
	switch last := k[len(k)-1]; {
	case size == len(k):
		return Key(fmt.Sprintf("\x1b[%d;%du", code, modifiers+1))
	case last == '~':
		return Key(fmt.Sprintf("%s;%d~", k[:len(k)-1], modifiers+1))
	default:
		return Key(fmt.Sprintf("\x1b[1;%d%c", modifiers+1, last))
	}
}
