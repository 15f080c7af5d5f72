package claude

import (
	"slices"
	"strconv"
	"strings"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/keys"
	"baton/internal/screen"
)

// spokenMenu is a dialog as it is drawn for a screen reader: a list with no pointer, and a line to type the answer on.
type spokenMenu struct {
	dialog api.Dialog
	// marks holds what to type for each option: its number, or y or n.
	marks []string
	typed string
	// takesText is set once the line takes the text of the option "Other".
	takesText bool
}

// The openings of the line that takes the answer.
const (
	asksNumbers = "Select with numbers"
	// asksSelection is how older versions ask for numbers.
	asksSelection = "Enter selection"
	asksYesOrNo   = "Enter y/n:"
	asksText      = "Enter text for option"
)

// questionHeadings start the line above a question, which names its parts.
func questionHeadings() []string {
	return []string{"Question: ", "Questions: ", "←  ", "☐ ", "☒ ", " ☐ ", " ☒ "}
}

func startsWithAny(text string, starts ...string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(text, start) })
}

func readSpokenMenu(s screen.Screen) (form spokenMenu, found bool) {
	at := lastRowWith(s.Rows[:s.Cursor.Y+1], asksNumbers, asksSelection, asksYesOrNo, asksText)
	// Below an earlier dialog, the conversation has gone on.
	if !s.Cursor.Shown || at < 0 || lastRowWith(s.Rows[:s.Cursor.Y+1], "$", "you: ", "claude: ", "tool: ") > at {
		return form, false
	}
	line := oneLine(linesOf(s.Rows[at : s.Cursor.Y+1]))
	prompt, typed, _ := strings.Cut(line, ":")
	form.typed = strings.TrimSpace(typed)
	form.takesText = strings.HasPrefix(line, asksText)
	top := form.readOptions(s.Rows[:at])
	if top < 0 {
		return form, false
	}
	start := lastRowWith(s.Rows[:top], append(questionHeadings(), "Permission Required:")...)
	if conversation := lastRowWith(s.Rows[:top], "you: ", "claude: ", "tool: "); start <= conversation {
		start = conversation + 1
	}
	form.readPrompt(linesOf(s.Rows[start:top]))
	form.dialog.Multiple = form.dialog.Kind == api.Question && strings.Contains(prompt, "space-separated")
	return form, true
}

func lastRowWith(rows []screen.Row, starts ...string) int {
	for i, row := range slices.Backward(rows) {
		if startsWithAny(row.Text, starts...) {
			return i
		}
	}
	return -1
}

// readOptions reads the list that ends the rows, and returns the row on which it starts.
func (f *spokenMenu) readOptions(rows []screen.Row) int {
	top := lastRowWith(rows, "1. ", "y. ")
	if top < 0 {
		return top
	}
	var labels []string
	for _, line := range linesOf(rows[top:]) {
		mark, label, _ := strings.Cut(line, ". ")
		if mark == strconv.Itoa(len(labels)+1) || mark == "y" || mark == "n" || len(labels) == 0 {
			f.marks = append(f.marks, mark)
			labels = append(labels, label)
		} else {
			labels[len(labels)-1] += " " + line
		}
	}
	f.dialog.Options = labels
	return top
}

func (f *spokenMenu) readPrompt(lines []string) {
	options := f.dialog.Options
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(line, "> ")
	}
	text := strings.Join(lines, "\n")
	switch {
	case startsWithAny(text, questionHeadings()...):
		f.dialog = api.Dialog{Kind: api.Question, Detail: strings.Join(lines[1:], "\n"), Options: options}
	case agent.Mentions(options[len(options)-1], "keep planning"):
		f.dialog = api.Dialog{Kind: api.Plan, Detail: text, Options: options}
	case strings.HasPrefix(text, "Permission Required:") && asksPermission(oneLine(lines)):
		f.dialog = api.Dialog{Kind: api.Permission, Detail: text, Options: options}
		return
	default:
		f.dialog = agent.WallOf(text, options)
	}
	for i, option := range options {
		options[i], _, _ = strings.Cut(option, " — ") // a description follows
	}
}

func (f spokenMenu) Asks() api.Dialog { return f.dialog }

func (f spokenMenu) Part() string { return f.dialog.Detail }

func (f spokenMenu) Pending() (agent.Step, bool) {
	if f.dialog.Options[0] != submitOption || agent.Mentions(f.dialog.Detail, "not answered") {
		return agent.Step{}, false
	}
	return f.enter(f.marks[0]), true
}

func (f spokenMenu) Next(answer agent.Answer) (agent.Step, error) {
	other := len(f.marks)
	if other > 1 && f.dialog.Options[other-1] == chatOption {
		other--
	}
	hasField := f.dialog.Kind == api.Question && f.dialog.Options[other-1] == "Other"
	switch {
	case f.takesText && answer.Pasted:
		return agent.Submit(), nil
	case f.takesText && f.typed != "":
		return agent.Step{}, agent.ErrHoldsText
	case f.takesText && answer.Text != "":
		return agent.Step{Paste: true}, nil
	case f.takesText:
		return agent.Step{Key: keys.Escape}, nil // back to the list
	case hasField && answer.Text != "":
		step := f.enter(f.marks[other-1])
		step.Last = false
		return step, nil
	case hasField && slices.Contains(answer.Options, other):
		return agent.Step{}, agent.ErrOnlyText
	}
	choice, err := answer.Among(f.dialog)
	if err != nil {
		return agent.Step{}, err
	}
	var marks []string
	for _, option := range choice {
		marks = append(marks, f.marks[option-1])
	}
	return f.enter(strings.Join(marks, ",")), nil
}

// enter makes the line hold exactly this, and submits it.
func (f spokenMenu) enter(line string) agent.Step {
	rest, begun := strings.CutPrefix(line, f.typed)
	switch {
	case !begun:
		return agent.Step{Key: keys.Backspace}
	case rest != "":
		return agent.Step{Key: keys.Key(rest[:1])}
	}
	return agent.Submit()
}
