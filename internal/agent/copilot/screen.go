package copilot

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/keys"
	"baton/internal/screen"
)

// Box is a prompt between two rules, or the rows beside a bar if the terminal has told its colours.
// It shows while Copilot CLI loads, before any start-up wall.
func (Adapter) Box(s screen.Screen, _ agent.Rest) agent.Box {
	if !s.Cursor.Shown || strings.Contains(footer(s), " Loading:") {
		return agent.Box{State: agent.Hidden}
	}
	s = besideSidebar(s)
	starts := func(y int, glyph string) bool {
		return y >= 0 && y < len(s.Rows) && strings.HasPrefix(s.Rows[y].Text, glyph)
	}
	top, end := s.Cursor.Y, s.Cursor.Y
	for starts(top-1, "┃") {
		top--
	}
	for starts(end, "┃") {
		end++
	}
	box := agent.RuledBox(s, "❯")
	if starts(top-1, "╻") && starts(end, "╹") {
		box = agent.BoxOf(s, top, end)
	}
	// A command is followed by a hint, such as "[focus instructions]", in the colour of text.
	_, after := s.AroundCursor()
	if hint := strings.TrimSpace(after); strings.HasPrefix(box.Text, "/") && strings.IndexAny(hint, "[<") == 0 {
		box.Text = strings.Replace(box.Text, hint, "", 1)
	}
	if strings.HasPrefix(box.Text, "[Saved pasted content ") {
		box.Text = strings.NewReplacer("(", "", ")", "").Replace(box.Text) // so that it reads as one placeholder
	}
	return box
}

// besideSidebar leaves out the list of sessions, whose edge runs down the whole screen.
func besideSidebar(s screen.Screen) screen.Screen {
	const edge = "│"
	sidebar, _, found := strings.Cut(s.Rows[min(s.Cursor.Y+1, len(s.Rows)-1)].Text, edge)
	width := ansi.StringWidth(sidebar + edge)
	edged := func(row screen.Row) bool { return ansi.Cut(row.Text, width-1, width) == edge }
	if !found || s.Cursor.X < width || !edged(s.Rows[s.Cursor.Y]) {
		return s
	}
	rows := make([]screen.Row, len(s.Rows))
	for y, row := range s.Rows {
		rows[y] = screen.Row{Text: ansi.TruncateLeft(row.Text, width, ""), Solid: ansi.TruncateLeft(row.Solid, width, "")}
	}
	s.Rows = rows
	s.Cursor.X -= width
	return s
}

func footer(s screen.Screen) string { return screen.Join(s.Rows[s.Cursor.Y+1:]) }

// works reports whether the footer offers to interrupt a turn.
func works(s screen.Screen) bool { return strings.Contains(footer(s), " interrupt") }

// Dialog is a menu that has taken the box's place. That of a question has no numbers.
func (a Adapter) Dialog(s screen.Screen) (api.Dialog, bool) {
	if a.Box(s, agent.Rest{}).State != agent.Hidden {
		return api.Dialog{}, false
	}
	if menu, found := s.Menu(); found && strings.Contains(menu.Prompt, "Copilot needs information") {
		return api.Dialog{Kind: api.Question, Detail: menu.Prompt, Options: menu.Options}, true
	}
	return a.Generic.Dialog(s)
}

// OpenAnswer goes to the last option, which takes text.
func (Adapter) OpenAnswer(s screen.Screen) []keys.Key {
	menu, found := s.Menu()
	if !found || !strings.Contains(menu.Options[len(menu.Options)-1], "type your answer") {
		return nil
	}
	return agent.WalkTo(menu, len(menu.Options))
}
