// Package keys turns the names of keys into the bytes that a terminal sends for them.
package keys

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"baton/internal/api"
)

// Key is the bytes of one key press.
type Key string

// The keys that baton itself presses.
const (
	Enter     Key = "\r"
	Escape    Key = "\x1b"
	Tab       Key = "\t"
	Backspace Key = "\x7f"
	Delete    Key = "\x1b[3~"
	Up        Key = "\x1b[A"
	Down      Key = "\x1b[B"
	Right     Key = "\x1b[C"
	CtrlC     Key = "\x03"
	CtrlK     Key = "\x0b"
	CtrlU     Key = "\x15"
)

func named(name string) (Key, bool) {
	key, found := map[string]Key{
		"enter": Enter, "return": Enter, "cr": Enter, "esc": Escape, "escape": Escape, "tab": Tab, "space": " ",
		"backspace": Backspace, "bspace": Backspace, "btab": "\x1b[Z", "shift-tab": "\x1b[Z", "s-tab": "\x1b[Z",
		"up": Up, "down": Down, "right": Right, "left": "\x1b[D", "home": "\x1b[1~", "end": "\x1b[4~",
		"insert": "\x1b[2~", "ic": "\x1b[2~", "delete": Delete, "del": Delete, "dc": Delete,
		"pageup": "\x1b[5~", "pgup": "\x1b[5~", "ppage": "\x1b[5~", "pagedown": "\x1b[6~", "pgdn": "\x1b[6~", "npage": "\x1b[6~",
		"f1": "\x1bOP", "f2": "\x1bOQ", "f3": "\x1bOR", "f4": "\x1bOS", "f5": "\x1b[15~", "f6": "\x1b[17~",
		"f7": "\x1b[18~", "f8": "\x1b[19~", "f9": "\x1b[20~", "f10": "\x1b[21~", "f11": "\x1b[23~", "f12": "\x1b[24~",
	}[name]
	return key, found
}

// Parse reads one key: a single character, a name such as "enter", or either with ctrl- or alt- before it.
func Parse(name string) (Key, error) {
	if key, found := parse(name); found {
		return key, nil
	}
	return "", api.Errorf(api.CodeUsage, "%q is not a key", name).
		Hintf("give one key per --key: a character, or a name such as enter, esc, tab, up, down, backspace or ctrl-c")
}

func parse(name string) (Key, bool) {
	if r, size := utf8.DecodeRuneInString(name); size == len(name) && r != utf8.RuneError && unicode.IsPrint(r) {
		return Key(name), true
	}
	plain := strings.ReplaceAll(strings.ToLower(name), "+", "-")
	if key, found := named(plain); found {
		return key, true
	}
	modifier, rest, _ := strings.Cut(plain, "-")
	if after, caret := strings.CutPrefix(plain, "^"); caret {
		modifier, rest = "ctrl", after
	}
	switch {
	case slices.Contains([]string{"c", "ctrl", "control"}, modifier) && len(rest) == 1 && (rest >= "a" && rest <= "z" || strings.Contains(`[\]^_`, rest)):
		return Key([]byte{rest[0] & 0x1f}), true
	case slices.Contains([]string{"m", "alt", "meta"}, modifier) && len(name) < 24 && rest != "":
		key, found := parse(rest)
		return Escape + key, found
	}
	return "", false
}

// Bytes is what to write for the key. A program can ask for another encoding of the arrows.
func (k Key) Bytes(appCursorKeys bool) []byte {
	if appCursorKeys && len(k) == 3 && k >= Up && k <= "\x1b[D" {
		return []byte{k[0], 'O', k[2]}
	}
	return []byte(k)
}
