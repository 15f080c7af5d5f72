package claude

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/keys"
	"baton/internal/screen"
)

// The options that Claude Code adds to a question's own.
const (
	textOption   = "Type something"
	chatOption   = "Chat about this"
	submitOption = "Submit answers"
)

// menuForm is a dialog with numbered options: a permission prompt, a plan, a part of a question, or the review of its answers.
type menuForm struct {
	dialog api.Dialog
	// selected is the index of the pointer's option, or -1 on the button below a list of check boxes.
	selected int
	// editing is set while the pointer's option takes digits as text.
	editing bool
	// field is the index of a question's text field, or -1.
	field   int
	checked []bool
	// complete is set for a review in which every part has its answer.
	complete bool
}

func readMenuForm(frame screen.Screen) (menuForm, bool) {
	menu, found := frame.NumberedList()
	if !found || menu.Selected < 0 && !pointsAtButton(frame.Rows[menu.Top:]) {
		return menuForm{}, false
	}
	form := menuForm{dialog: api.Dialog{Detail: menu.Prompt, Options: menu.Options}, selected: menu.Selected, field: -1}
	form.editing = frame.Cursor.Y >= menu.Top && frame.Cursor.Y < menu.End && frame.Cursor.X > menu.Column
	above := linesOf(frame.Rows[:menu.Top])
	last := menu.Labels[len(menu.Labels)-1]
	switch {
	case menu.Options[0] == submitOption:
		form.dialog.Kind = api.Question
		form.dialog.Detail = strings.Join(withoutTabs(frame.Rows[:menu.Top]), "\n")
		form.complete = !agent.Mentions(form.dialog.Detail, "not answered")
	case len(above) > 0 && isTabs(above[0]), slices.Contains(menu.Options, chatOption), strings.Contains(menu.Options[len(menu.Options)-1], textOption):
		form.readQuestion(frame.Rows[:menu.Top])
	case agent.Mentions(last, "tell claude what to change", "keep planning"), strings.HasSuffix(oneLine(above), "Would you like to proceed?"):
		form.dialog.Kind = api.Plan
		form.dialog.Options = append(slices.Clone(menu.Labels[:len(menu.Labels)-1]), menu.Options[len(menu.Options)-1])
	case asksPermission(oneLine(above)):
		form.dialog.Kind = api.Permission
		form.dialog.Options = menu.Labels
		form.dialog.Detail = withoutCount(menu.Prompt)
	default:
		return menuForm{}, false
	}
	return form, true
}

func oneLine(lines []string) string { return strings.Join(lines, " ") }

// withoutCount rewords the "2 of 3" beside a prompt's title, which changes as more requests come. Its place in line does not.
func withoutCount(prompt string) string {
	title, rest, _ := strings.Cut(prompt, "\n")
	name, count, _ := strings.Cut(title, "  ")
	var place, pending int
	if _, err := fmt.Sscanf(strings.TrimSpace(count), "%d of %d", &place, &pending); err != nil {
		return prompt
	}
	if place > 1 {
		name += fmt.Sprintf(" (request %d)", place)
	}
	return name + "\n" + rest
}

func asksPermission(prompt string) bool {
	return agent.Mentions(prompt, "do you want to") && !agent.Mentions(prompt, "use this api key")
}

func pointsAtButton(rows []screen.Row) bool {
	return slices.ContainsFunc(linesOf(rows), func(line string) bool {
		words := oneLine(strings.Fields(line))
		return words == "❯ Next" || words == "❯ Submit"
	})
}

// isTabs recognises the line above a question, which names its parts.
func isTabs(line string) bool {
	return slices.ContainsFunc([]string{"Ask ·", "Ask  ", "←  ", "☐ ", "☒ "}, func(start string) bool { return strings.HasPrefix(line, start) })
}

// withoutTabs drops the names of the parts, whose marks change as boxes are checked.
func withoutTabs(rows []screen.Row) []string {
	lines := linesOf(rows)
	blank := slices.IndexFunc(rows, func(row screen.Row) bool { return strings.TrimSpace(row.Text) == "" })
	if len(lines) > 0 && isTabs(lines[0]) {
		return lines[min(max(blank, 1), len(lines)):]
	}
	return lines
}

func (f *menuForm) readQuestion(above []screen.Row) {
	options := f.dialog.Options
	f.dialog.Kind = api.Question
	f.dialog.Detail = strings.Join(withoutTabs(above), "\n")
	f.field = len(options) - 1
	if options[f.field] == chatOption {
		f.field--
	}
	f.editing = f.selected == f.field
	f.dialog.Multiple = strings.HasPrefix(options[0], "[") && !slices.ContainsFunc(options[:f.field+1], func(option string) bool {
		_, _, boxed := cutCheckBox(option)
		return !boxed
	})
	if !f.dialog.Multiple {
		return
	}
	f.checked = make([]bool, f.field+1)
	for i := range f.checked {
		options[i], f.checked[i], _ = cutCheckBox(options[i])
	}
}

func cutCheckBox(option string) (label string, checked, found bool) {
	for _, mark := range []string{" ", "✔", "✓", "√", "x"} {
		if label, found := strings.CutPrefix(option, "["+mark+"] "); found {
			return label, mark != " ", true
		}
	}
	return option, false, false
}

func (f menuForm) Asks() api.Dialog { return f.dialog }

func (f menuForm) Part() string { return f.dialog.Detail }

func (f menuForm) Pending() (agent.Step, bool) {
	return agent.Pick(f.selected, 1, keys.Enter), f.complete
}

func (f menuForm) fieldIsEmpty() bool {
	return f.field >= 0 && strings.HasPrefix(f.dialog.Options[f.field], textOption)
}

func (f menuForm) Next(answer agent.Answer) (agent.Step, error) {
	if answer.Text != "" && f.field >= 0 {
		return f.nextForText(answer)
	}
	choice, err := answer.Among(f.dialog)
	switch {
	case err != nil:
		return agent.Step{}, err
	case slices.Contains(choice, f.field+1) && f.fieldIsEmpty():
		return agent.Step{}, agent.ErrOnlyText
	case f.dialog.Multiple && choice[0] <= len(f.checked):
		return f.nextForBoxes(choice), nil
	case !f.editing && f.selected >= 0:
		return agent.Pick(f.selected, choice[0], keys.Enter), nil
	case f.selected != choice[0]-1:
		return agent.Towards(f.selected, choice[0]-1), nil
	case agent.Mentions(f.dialog.Options[f.selected], "tell claude"):
		return agent.Submit(), nil // the field is empty, and shows what it is for
	}
	return agent.Step{}, agent.ErrHoldsText
}

func (f menuForm) nextForText(answer agent.Answer) (agent.Step, error) {
	switch {
	case answer.Pasted && f.dialog.Multiple:
		return f.nextForBoxes(api.Choice{f.field + 1}), nil
	case answer.Pasted:
		return agent.Submit(), nil
	case !f.fieldIsEmpty():
		return agent.Step{}, agent.ErrHoldsText
	case f.editing:
		return agent.Step{Paste: true}, nil
	case f.selected < 0:
		return agent.Step{Key: keys.Up}, nil
	}
	return agent.Towards(f.selected, f.field), nil
}

// nextForBoxes checks exactly the chosen boxes, and then presses the button below them.
func (f menuForm) nextForBoxes(choice api.Choice) agent.Step {
	for i, checked := range f.checked {
		if checked == slices.Contains(choice, i+1) {
			continue
		}
		if f.editing || f.selected < 0 {
			return agent.Step{Key: keys.Up}
		}
		return agent.Step{Key: keys.Key(strconv.Itoa(i + 1))}
	}
	switch {
	case f.selected < 0:
		return agent.Submit()
	case f.selected > f.field:
		return agent.Step{Key: keys.Up}
	}
	return agent.Step{Key: keys.Down}
}
