package gemini

import (
	"slices"
	"strings"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/keys"
	"baton/internal/screen"
)

// indent is the width of the prompt, such as " > ", and of the margin of the box's other rows.
const indent = "   "

// Box is the prompt that holds the hidden cursor; past prompts look the same. The prompt is
// "*" when all is approved, and "!" in shell mode, where whatever is pasted would run.
func (Adapter) Box(s screen.Screen, _ agent.Rest) agent.Box {
	if len(s.Rows) < agent.FewestRows {
		return agent.Box{State: agent.Cramped}
	}
	line := func(y int) string { return strings.TrimRight(s.Rows[y].Text, " ") + indent }
	top, end := s.Cursor.Y, s.Cursor.Y+1
	for top > 0 && strings.HasPrefix(line(top), indent) {
		top--
	}
	for end < len(s.Rows) && strings.HasPrefix(line(end), indent) && line(end) != indent {
		end++
	}
	prompt := line(top)[:len(indent)]
	if s.Cursor.X < len(indent) || !slices.Contains([]string{" > ", " * ", " ! "}, prompt) {
		// An answered trust wall stays on screen through the restart: it is no dialog, and nothing may be typed.
		if text := s.Text(); strings.LastIndex(text, "is restarting to apply") > strings.LastIndex(text, "╯") {
			return agent.Box{State: agent.Restarting, Bounded: true}
		}
		return agent.Box{State: agent.Hidden}
	}
	box := agent.Box{State: agent.Filled, Bounded: true, Line: s.Rows[s.Cursor.Y].Text}
	for y := top; y < end; y++ {
		box.Text += line(y)[len(indent):] + "\n"
	}
	box.Vim = vimMode(s.Rows[end:], box.Text)
	// The placeholder's colour depends on the theme.
	placeholder := strings.HasPrefix(box.Text, "  Type your message") || strings.HasPrefix(box.Text, insertPlaceholder)
	if strings.HasPrefix(box.Text, normalPlaceholder) {
		box.Text = "" // it holds nothing, but ignores a paste until the keymap's Insert is pressed
	}
	if placeholder && prompt != " ! " && s.Cursor.X == len(indent) && s.Cursor.Y == top {
		box.State = agent.Empty
	}
	return box
}

// The placeholders of an empty box in vim's modes.
const (
	insertPlaceholder = "  Press 'Esc' for NORMAL"
	normalPlaceholder = "  Press 'i' for INSERT"
)

// vimMode also goes by the placeholder, as settings can hide the footer.
func vimMode(footer []screen.Row, text string) agent.VimMode {
	switch below := screen.Join(footer); {
	case strings.HasPrefix(text, normalPlaceholder), strings.Contains(below, "[NORMAL]"):
		return agent.VimNormal
	case strings.HasPrefix(text, insertPlaceholder), strings.Contains(below, "[INSERT]"):
		return agent.VimEditing
	}
	return agent.VimUnseen
}

// Dialog is a frame with a menu or a field in it that has taken the box's place.
func (a Adapter) Dialog(s screen.Screen) (api.Dialog, bool) {
	if a.Box(s, agent.Rest{}).State != agent.Hidden {
		return api.Dialog{}, false
	}
	frame := lowestFrame(s)
	menu, found := frame.Menu()
	if !found {
		// A question without options, or the field for an API key.
		prompt, _, found := strings.Cut(frame.Text(), " > ")
		menu.Prompt = strings.TrimSpace(prompt)
		if !found || !agent.Mentions(frame.Text(), "enter to submit") {
			return api.Dialog{}, false
		}
	}
	for i, option := range menu.Options {
		menu.Options[i] = strings.TrimSpace(option)
	}
	dialog := agent.WallOf(menu.Prompt, menu.Options)
	switch {
	case len(menu.Options) > 0 && menu.Options[0] == "Allow once":
		dialog.Kind = api.Permission
	case strings.HasPrefix(menu.Prompt, "Ready to start implementation"):
		dialog.Kind = api.Plan
	case strings.HasPrefix(menu.Prompt, "Answer Questions"):
		dialog.Kind = api.Question
	}
	return dialog, true
}

// lowestFrame is the inside of the last frame on the screen.
func lowestFrame(s screen.Screen) screen.Screen {
	var rows []screen.Row
	for _, row := range slices.Backward(s.Rows) {
		if inside, framed := strings.CutPrefix(strings.TrimSpace(row.Text), "│"); framed {
			rows = append(rows, screen.Row{Text: strings.TrimSuffix(inside, "│")})
		} else if len(rows) > 0 {
			break
		}
	}
	slices.Reverse(rows)
	return screen.Screen{Rows: rows}
}

// OpenAnswer goes to the last option, which is a text field.
func (Adapter) OpenAnswer(s screen.Screen) []keys.Key {
	frame := lowestFrame(s)
	menu, found := frame.Menu()
	if !found {
		return nil
	}
	// The end of a list that scrolls is out of sight, and one step above its start.
	if strings.Contains(frame.Text(), "▼") {
		return slices.Repeat([]keys.Key{keys.Up}, menu.Selected+1)
	}
	return agent.WalkTo(menu, len(menu.Options))
}
