package agent

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"baton/internal/api"
	"baton/internal/keys"
	"baton/internal/screen"
	"baton/internal/state"
)

// Generic is the adapter for a program that baton knows nothing about.
type Generic struct{}

// Traits are the cautious ones.
func (Generic) Traits() Traits {
	return Traits{PrintsStatus: true, Settle: 10 * time.Millisecond, Interrupt: keys.Escape}
}

// Role claims no process.
func (Generic) Role([]string) Role { return Stranger }

// Wire leaves the command as it is.
func (Generic) Wire(launch Launch) (Wiring, error) { return Wiring{Argv: launch.Argv}, nil }

// Hook knows no payload.
func (Generic) Hook(string, []byte) ([]state.Observation, error) { return nil, nil }

// Watch has no file to watch.
func (Generic) Watch(context.Context, Subject) error { return nil }

// OpenAnswer expects a question to take text straight away.
func (Generic) OpenAnswer(screen.Screen) []keys.Key { return nil }

// Protect relies on the header line.
func (Generic) Protect(text, _ string) string { return text }

// Choose types the option's number, or walks to it where the options have none.
func (Generic) Choose(s screen.Screen, _ api.BlockKind, option int) []keys.Key {
	if menu, found := s.Menu(); found && (!menu.Numbered || option > 9) {
		return WalkTo(menu, option, keys.Enter)
	}
	return []keys.Key{keys.Key(strconv.Itoa(option))}
}

// WalkTo moves a menu's pointer to an option, counted from 1, and then presses more keys.
func WalkTo(menu screen.Menu, option int, then ...keys.Key) []keys.Key {
	steps := option - 1 - menu.Selected
	if steps < 0 {
		return append(slices.Repeat([]keys.Key{keys.Up}, -steps), then...)
	}
	return append(slices.Repeat([]keys.Key{keys.Down}, steps), then...)
}

// Dialog recognises the usual forms of a wall in the last lines of the screen.
func (Generic) Dialog(s screen.Screen) (api.Dialog, bool) {
	if menu, found := s.Menu(); found && menu.Numbered {
		return WallOf(menu.Prompt, menu.Options), true
	}
	lines := strings.Split(s.Text(), "\n")
	last := strings.Join(lines[max(0, len(lines)-3):], "\n")
	dialog := WallOf(strings.Join(lines[max(0, len(lines)-12):], "\n"), nil)
	return dialog, AsksForKey(last) || asksForLogin(last) && strings.HasSuffix(last, ":")
}

// AsksForKey reports whether text reads like a prompt that one key answers.
func AsksForKey(text string) bool {
	return Mentions(text, "y/n", "yes/no", "press any key", "press enter", "press return", "enter to confirm", "enter to continue", "enter to select")
}

func asksForLogin(text string) bool {
	return Mentions(text, "sign in", "log in", "login", "api key", "password", "passphrase", "authenticat", "access token")
}

// WallOf describes a dialog that no report explains.
func WallOf(prompt string, options []string) api.Dialog {
	dialog := api.Dialog{Kind: api.Wall, Detail: prompt, Options: options}
	// A folder's name, shown by a trust wall, may hold any word.
	words := slices.DeleteFunc(strings.Fields(prompt+" "+strings.Join(options, " ")), func(word string) bool { return strings.Count(word, "/") > 1 })
	if asksForLogin(strings.Join(words, " ")) {
		dialog.Kind = api.Auth
	}
	return dialog
}

// Mentions reports whether text holds one of the lower-case phrases, in any letter case.
func Mentions(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}
