package codex

import (
	"slices"
	"strings"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/keys"
	"baton/internal/screen"
)

// Dialog is a menu that has taken the box's place.
func (a Adapter) Dialog(s screen.Screen) (api.Dialog, bool) {
	if state := a.Box(s, agent.Rest{}).State; state == agent.Empty || state == agent.Filled {
		return api.Dialog{}, false
	}
	// The field for notes holds the cursor, and has a pointer of its own.
	for i, row := range slices.Backward(s.Rows[:s.Cursor.Y+1]) {
		if s.Cursor.Shown && strings.HasPrefix(row.Text, "  ›") {
			s.Rows = s.Rows[:i]
			break
		}
	}
	menu, found := s.Menu()
	if !found || !menu.Numbered {
		return api.Dialog{}, false
	}
	// Above the dialog stands the running step, whose line keeps changing.
	for _, opening := range []string{"\nWould you like to", "\nQuestion "} {
		if at := strings.Index(menu.Prompt, opening); at >= 0 {
			menu.Prompt = menu.Prompt[at+1:]
		}
	}
	dialog := agent.WallOf(menu.Prompt, menu.Options)
	switch {
	case agent.Mentions(menu.Prompt, "unanswered)"):
		dialog.Kind = api.Question
	case agent.Mentions(menu.Prompt, "would you like to", "allow the"):
		dialog.Kind = api.Permission
	}
	return dialog, true
}

// Choose walks on a wall, where a digit moves the pointer but does not submit.
func (a Adapter) Choose(s screen.Screen, kind api.BlockKind, option int) []keys.Key {
	if menu, found := s.Menu(); found && kind == api.Wall {
		return agent.WalkTo(menu, option, keys.Enter)
	}
	return a.Generic.Choose(s, kind, option)
}

// OpenAnswer goes to the notes of the last option, "None of the above".
func (Adapter) OpenAnswer(s screen.Screen) []keys.Key {
	menu, found := s.Menu()
	if !found || s.Cursor.Shown {
		return nil
	}
	return agent.WalkTo(menu, len(menu.Options), keys.Tab)
}
