package codex

import (
	"fmt"
	"slices"
	"strings"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/keys"
	"baton/internal/screen"
)

// form is a numbered menu, a text field, or a question's menu with the field for notes below it.
type form struct {
	dialog   api.Dialog
	selected int
	confirm  keys.Key
	// notes is set if the last option takes text.
	notes bool
	// editing is set while a field has the cursor, and draft if that holds text.
	editing, draft bool
}

// fieldPrompt starts a dialog's text field, and the row of its pointer. An approval's pointer stands at the edge.
const fieldPrompt = "  ›"

// readQuestion reads one part of the model's question, or one field of an MCP server's form.
func readQuestion(s screen.Screen) (f form, found bool) {
	top := headingOf(s)
	if top < 0 {
		return f, false
	}
	part := s.From(top)
	var footer []screen.Row
	for i, row := range slices.Backward(part.Rows[:max(0, part.Cursor.Y+1)]) {
		if part.Cursor.Shown && strings.HasPrefix(row.Text, fieldPrompt) {
			f.editing = true
			f.draft = part.Cursor.Y > i || part.Cursor.X > len([]rune(fieldPrompt))+1
			footer = part.Rows[part.Cursor.Y+1:]
			part.Rows = part.Rows[:i]
			break
		}
	}
	menu, hasMenu := part.Menu()
	if hasMenu && menu.Numbered {
		if !f.editing {
			footer = part.Rows[menu.End:]
		}
		part.Rows = part.Rows[:menu.Top]
		f.dialog.Options, f.selected = menu.Labels, menu.Selected
	} else if !f.editing {
		return f, false
	}
	f.confirm = agent.ConfirmKey(footer)
	f.dialog.Kind, f.dialog.Detail = api.Question, questionIn(part.Rows)
	f.notes = strings.HasPrefix(f.dialog.Detail, "Question") && len(f.dialog.Options) > 0
	// A request for consent has the form of a field, but not the line that names its server.
	if !f.notes && len(f.dialog.Options) > 0 && !strings.Contains(f.dialog.Detail, "\nServer: ") && strings.HasPrefix(f.dialog.Options[0], "Allow") {
		f.dialog.Kind = api.Permission
	}
	return f, true
}

// headingOf finds the row "Question 1/3" or "Field 1/3" of the open dialog, or returns -1. The conversation starts at the left edge.
func headingOf(s screen.Screen) int {
	for i, row := range slices.Backward(s.Rows) {
		var word string
		var part, parts int
		_, err := fmt.Sscanf(row.Text, "%s %d/%d", &word, &part, &parts)
		switch {
		case row.Text != "" && row.Text[0] != ' ':
			return -1
		case err == nil && (word == "Question" || word == "Field"):
			return i
		}
	}
	return -1
}

// questionIn leaves out the count of what is unanswered, which changes as one types.
func questionIn(rows []screen.Row) string {
	heading, _, _ := strings.Cut(strings.TrimSpace(rows[0].Text), " (")
	lines := []string{heading}
	for _, row := range rows[1:] {
		if text := strings.Trim(row.Text, " ─"); text != "" {
			lines = append(lines, text)
		}
	}
	return strings.Join(lines, "\n")
}

func (f form) Asks() api.Dialog { return f.dialog }

func (f form) Part() string { return f.dialog.Detail }

// Pending has nothing to do: Codex shows every choice, and submits with the last part.
func (form) Pending() (agent.Step, bool) { return agent.Step{}, false }

func (f form) Next(answer agent.Answer) (agent.Step, error) {
	last := len(f.dialog.Options) - 1
	switch takesText := answer.Text != "" && (f.notes || last < 0); {
	case answer.Pasted:
		return agent.Step{Key: f.confirm, Last: true}, nil
	case f.draft:
		return agent.Step{}, agent.ErrHoldsText
	case takesText && f.editing && (last < 0 || f.selected == last):
		return agent.Step{Paste: true}, nil
	case last < 0:
		return agent.Step{}, agent.ErrOnlyText
	case f.editing, takesText && f.selected == last:
		return agent.Step{Key: keys.Tab}, nil // it opens the notes, or leaves them
	case takesText:
		return agent.Towards(f.selected, last), nil
	}
	choice, err := answer.Among(f.dialog)
	if err != nil {
		return agent.Step{}, err
	}
	return agent.Pick(f.selected, choice[0], f.confirm), nil
}
