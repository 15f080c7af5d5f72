package codex

import (
	"slices"
	"strings"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/keys"
	"baton/internal/screen"
)

// boxTop finds the prompt that holds the cursor. Past prompts are dim, and dialogs hide the cursor or indent their field.
func boxTop(s screen.Screen) (top int, found bool) {
	for top = s.Cursor.Y; top > 0 && (s.Rows[top].Text == "" || s.Rows[top].Text[0] == ' '); {
		top--
	}
	return top, s.Cursor.Shown && strings.HasPrefix(s.Rows[top].Solid, "›")
}

// Box is shaded if the terminal has told Codex its colours, and between two rules if not.
func (Adapter) Box(s screen.Screen, _ agent.Rest) agent.Box {
	top, found := boxTop(s)
	switch {
	case !s.Cursor.Shown:
		return agent.Box{State: agent.Hidden}
	case !found || top > 0 && s.Rows[top-1].IsRule():
		return agent.RuledBox(s, "›")
	}
	// A blank row ends the shading, but can be part of a draft too. Only an empty box has the placeholder.
	end := s.Cursor.Y + 1
	for end < len(s.Rows) && strings.TrimSpace(s.Rows[end].Text) != "" {
		end++
	}
	box := agent.BoxOf(s, top, end)
	if onlyBlanks := s.Cursor.X > 2; strings.TrimSpace(box.Text) == "" && !onlyBlanks {
		box.State = agent.Filled
	}
	return box
}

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

// Protect ends the text with a space, without which a final "@file" or "$skill" swallows Enter.
func (Adapter) Protect(text, _ string) string { return text + " " }
