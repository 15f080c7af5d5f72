package claude

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/keys"
	"baton/internal/screen"
)

// control is what has the focus in an MCP server's form.
type control int

const (
	textField control = iota
	// switchField is a yes or no, which the space bar turns over.
	switchField
	closedList
	openList
	buttons
)

const leftArrow keys.Key = "\x1b[D"

// elicitation is an MCP server's form. All its fields are on one screen, and the one with the focus is the part that it asks.
type elicitation struct {
	// message is what the server asks, and body the fields below it.
	message, body string
	focus         control
	label, value  string
	// remark is the field's description, or what is wrong with its value.
	remark string

	// options are those of an open list, or the buttons.
	options  []string
	selected int
	checked  []bool
	multiple bool
	// enterCancels is set if the user has bound Enter so. No other key accepts a form.
	enterCancels bool
}

// unseenOption stands for an option that a long list has scrolled out of view.
const unseenOption = "(not in view)"

func readElicitation(frame screen.Screen) (form elicitation, found bool) {
	top, bottom := -1, -1
	for i, row := range frame.Rows {
		if strings.HasPrefix(strings.TrimSpace(row.Text), "MCP server “") {
			top = i
		}
		if _, isButtons := readButtons(row.Text); isButtons {
			bottom = i
		}
	}
	if top < 0 || bottom < top {
		return form, false
	}
	rows := frame.Rows[top:bottom]
	fields := slices.IndexFunc(rows[1:], startsFields) + 1
	if fields == 0 {
		fields = len(rows)
	}
	footer := oneLine(linesOf(frame.Rows[bottom+1:]))
	form.enterCancels = agent.Mentions(footer, "enter to cancel")
	form.message = strings.Join(linesOf(rows[:fields]), "\n")
	if selected, _ := readButtons(frame.Rows[bottom].Text); selected >= 0 {
		form.focus, form.selected, form.options = buttons, selected, []string{"Accept", "Decline"}
		form.body = strings.Join(linesOf(rows[fields:]), "\n")
		return form, true
	}
	at := slices.IndexFunc(rows[fields:], func(row screen.Row) bool { return strings.HasPrefix(strings.TrimSpace(row.Text), "❯") })
	if at < 0 {
		return form, false
	}
	form.readField(rows[fields+at:], footer, frame.Cursor.Y == top+fields+at)
	return form, true
}

// readButtons returns the index of the button that has the focus, or -1.
func readButtons(text string) (selected int, found bool) {
	switch oneLine(strings.Fields(text)) {
	case "Accept Decline":
		return -1, true
	case "❯ Accept Decline", "Accept (selected) Decline":
		return 0, true
	case "Accept ❯ Decline", "Accept Decline (selected)":
		return 1, true
	}
	return -1, false
}

func indentOf(text string) int {
	return ansi.StringWidth(text) - ansi.StringWidth(strings.TrimLeft(text, " "))
}

// startsFields recognises a field's row, which is set in from the message or has the pointer. A screen reader's has a space before its colon.
func startsFields(row screen.Row) bool {
	const messageIndent = 2
	text := strings.TrimSpace(row.Text)
	spoken := indentOf(row.Text) == messageIndent && (strings.Contains(text, " :") || strings.Contains(text, " *:"))
	return strings.HasPrefix(text, "❯") || text != "" && indentOf(row.Text) > messageIndent || spoken
}

// readField reads the field on the first row. footer names the keys that it takes.
func (f *elicitation) readField(rows []screen.Row, footer string, hasCursor bool) {
	row := strings.TrimLeft(rows[0].Text, " ❯✔⚠")
	label, value, _ := strings.Cut(row, ":")
	f.label, f.value = strings.Trim(label, "* "), strings.TrimSpace(value)
	// Older versions draw a box for yes and no, and tell one that is not set only by the lack of a mark before its label.
	if value, isBox := map[string]string{"☒": "Yes", "☐": "No"}[f.value]; isBox {
		f.value = "not set"
		if strings.Contains(strings.TrimSuffix(rows[0].Text, row), "✔") {
			f.value = value
		}
	}
	labelColumn := ansi.StringWidth(rows[0].Text) - ansi.StringWidth(row)
	var below []string
	for _, next := range rows[1:] {
		text := strings.TrimSpace(next.Text)
		inside := indentOf(next.Text) > labelColumn || strings.HasPrefix(text, f.label+": ")
		if text == "" || !f.readListRow(text) && !inside {
			break
		}
		f.readUnseen(text)
		if len(f.options) == 0 {
			below = append(below, text)
		}
	}
	// In a narrow pane the value stands below its label.
	if f.value == "" && len(below) > 0 && labelColumn > len("  ") {
		f.value, below = below[0], below[1:]
	}
	f.remark = oneLine(below)
	// For a screen reader, a space follows the label, and the footer names the keys of all the fields.
	switch spoken := strings.HasSuffix(strings.TrimSuffix(label, "*"), " "); {
	case len(f.options) > 0:
		f.focus = openList
		f.multiple = agent.Mentions(footer, "to toggle") && !agent.Mentions(footer, "or select")
	case startsWithAny(f.value, "▸", "(collapsed)"):
		f.focus = closedList
	case spoken && !hasCursor && slices.Contains([]string{"not set", "Yes", "No"}, f.value), !spoken && agent.Mentions(footer, "to toggle"):
		f.focus = switchField
	case slices.Contains([]string{"Type something…", "not set"}, f.value):
		f.value = ""
	}
}

// readUnseen keeps the places of the options that a row such as "↓ 27 more" stands for.
func (f *elicitation) readUnseen(text string) {
	const most = 1000
	var count int
	if _, err := fmt.Sscanf(strings.TrimLeft(text, "↑↓ "), "%d more", &count); err == nil && startsWithAny(text, "↑", "↓") {
		count = max(0, min(count, most))
		f.options = append(f.options, slices.Repeat([]string{unseenOption}, count)...)
		f.checked = append(f.checked, make([]bool, count)...)
	}
}

// readListRow takes a row if it is an option of an open list.
func (f *elicitation) readListRow(text string) bool {
	label, pointed := strings.CutPrefix(text, "❯ ")
	mark, rest, _ := strings.Cut(label, " ")
	var checked bool
	switch {
	case slices.Contains([]string{"◯", "☐", "◉", "☒"}, mark):
		label, checked = rest, mark == "◉" || mark == "☒"
	case strings.HasSuffix(label, " (not checked)"):
		label = strings.TrimSuffix(label, " (not checked)")
	case strings.HasSuffix(label, " (checked)"):
		label, checked = strings.TrimSuffix(label, " (checked)"), true
	default:
		return false
	}
	if pointed {
		f.selected = len(f.options)
	}
	f.options = append(f.options, label)
	f.checked = append(f.checked, checked)
	return true
}

func (f elicitation) Part() string { return f.message + "\n" + f.label }

func (f elicitation) Asks() api.Dialog {
	dialog := api.Dialog{Kind: api.Question, Detail: f.Part(), Options: f.options, Multiple: f.multiple}
	switch f.focus {
	case buttons:
		dialog.Detail = strings.TrimSpace(f.message + "\n" + f.body)
		if f.body == "" {
			dialog.Kind = api.Permission // with nothing to fill in, it asks for consent
		}
		return dialog
	case closedList:
		dialog.Detail += " (its choices are hidden)"
		dialog.Options = []string{"Show the choices"}
	case switchField:
		dialog.Options = []string{"Yes", "No"}
	case textField:
		if f.value != "" {
			dialog.Detail += " (now: " + f.value + ")"
		}
	case openList:
	}
	if f.remark != "" && f.focus != openList {
		dialog.Detail += ": " + f.remark
	}
	return dialog
}

func (f elicitation) Pending() (agent.Step, bool) {
	if f.focus == closedList {
		return agent.Step{Key: keys.Right}, true
	}
	return agent.Submit(), f.focus == buttons && f.selected == 0 && f.body != "" && !f.enterCancels
}

func (f elicitation) Next(answer agent.Answer) (agent.Step, error) {
	if f.enterCancels {
		return agent.Step{}, agent.ErrNoEnter
	}
	if f.focus == textField {
		return f.nextForText(answer)
	}
	choice, err := answer.Among(f.Asks())
	if errors.Is(err, agent.ErrNoText) && slices.Contains(f.options[f.selected:], unseenOption) {
		return agent.Step{Key: keys.Down}, nil // it may come into view
	}
	if err != nil {
		return agent.Step{}, err
	}
	want := choice[0] - 1
	switch {
	case f.focus == closedList:
		return agent.Step{Key: keys.Right, Last: true}, nil
	case f.focus == switchField && f.value != f.Asks().Options[want]:
		return agent.Step{Key: " "}, nil
	case f.focus == buttons && want < f.selected:
		return agent.Step{Key: leftArrow}, nil
	case f.focus == buttons && want > f.selected:
		return agent.Step{Key: keys.Right}, nil
	case f.multiple:
		return f.nextForBoxes(choice), nil
	case f.focus == openList && want != f.selected:
		return agent.Towards(f.selected, want), nil
	}
	return agent.Submit(), nil
}

// nextForText replaces what the field holds, which is its default or a value that was turned down.
func (f elicitation) nextForText(answer agent.Answer) (agent.Step, error) {
	switch {
	case answer.Text == "":
		return agent.Step{}, agent.ErrOnlyText
	case answer.Pasted:
		return agent.Submit(), nil
	case f.value != "":
		return agent.Step{Key: keys.CtrlU}, nil
	}
	return agent.Step{Paste: true, Verbatim: true}, nil
}

func (f elicitation) nextForBoxes(choice api.Choice) agent.Step {
	for i, checked := range f.checked {
		switch {
		case checked == slices.Contains(choice, i+1):
		case i == f.selected:
			return agent.Step{Key: " "}
		default:
			return agent.Towards(f.selected, i)
		}
	}
	// Enter would check the box under the pointer.
	if !f.checked[f.selected] {
		return agent.Towards(f.selected, choice[0]-1)
	}
	return agent.Submit()
}
