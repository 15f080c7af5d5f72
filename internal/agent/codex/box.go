package codex

import (
	"strings"

	"baton/internal/agent"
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

// Protect ends the text with a space, without which a final "@file" or "$skill" swallows Enter.
func (Adapter) Protect(text, _ string) string { return text + " " }
