package opencode

import (
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/keys"
	"baton/internal/screen"
)

// bar runs down the left side of the input box, of a dialog and of each past prompt.
const bar = "┃"

// textIndent is how far right of the bar a panel's text starts.
const textIndent = 3

// panel is the rows beside one bar.
type panel struct {
	top, column int
	// right is the column at which it ends.
	right int
	lines []string
}

// panelAt finds the panel that holds a row. It leaves out the sidebar and the list of tabs, which share its rows.
func panelAt(s screen.Screen, y int) (panel, bool) {
	margin, _, found := strings.Cut(s.Rows[y].Text, bar)
	if !found {
		return panel{}, false
	}
	p := panel{top: y, column: ansi.StringWidth(margin)}
	barred := func(y int) bool {
		return y >= 0 && y < len(s.Rows) && ansi.Cut(s.Rows[y].Text, p.column, p.column+1) == bar
	}
	end := y
	for barred(p.top - 1) {
		p.top--
	}
	for barred(end) {
		end++
	}
	p.right = min(sidebarColumn(s), borderEnd(s, end))
	for _, row := range s.Rows[p.top:end] {
		p.lines = append(p.lines, strings.TrimSpace(ansi.Cut(row.Text, p.column+1, p.right)))
	}
	return p, true
}

// beyondAnyRow is the right edge of a panel that has nothing beside it.
const beyondAnyRow = 1 << 16

// borderEnd is where the line below the input box ends, if a row is that. opencode 2 can show a terminal beside it.
func borderEnd(s screen.Screen, y int) int {
	if y >= len(s.Rows) {
		return beyondAnyRow
	}
	row := s.Rows[y].Text
	_, border, found := strings.Cut(row, "╹▀")
	if !found {
		return beyondAnyRow
	}
	return ansi.StringWidth(strings.TrimSuffix(row, strings.TrimLeft(border, "▀")))
}

// sidebarColumn finds the sidebar by its foot: the version in opencode 1, and in opencode 2 the folder,
// to the right of other text. Without a sidebar, it is beyond any row's end.
func sidebarColumn(s screen.Screen) int {
	for _, row := range s.Rows[max(0, len(s.Rows)-3):] {
		if before, _, found := strings.Cut(row.Text, "• OpenCode "); found {
			return ansi.StringWidth(before)
		}
	}
	const gap = "   "
	foot := strings.TrimRight(s.Rows[max(0, len(s.Rows)-2)].Text, " ")
	if at := strings.LastIndex(foot, gap); at >= 0 && strings.TrimSpace(foot[:at]) != "" && isFolder(foot[at+len(gap):]) {
		return ansi.StringWidth(foot[:at] + gap)
	}
	return beyondAnyRow
}

// isFolder allows for a long path whose start is left out.
func isFolder(text string) bool { return strings.IndexAny(text, "/~….") == 0 }

// Box is the panel that holds the cursor and ends in the name of the agent and model. In
// shell mode that is "Shell", and whatever is pasted would run.
func (Adapter) Box(s screen.Screen, _ agent.Rest) agent.Box {
	if len(s.Rows) < agent.FewestRows {
		return agent.Box{State: agent.Cramped}
	}
	p, found := panelAt(s, s.Cursor.Y)
	last := len(p.lines) - 1
	focused := s.Cursor.Shown && s.Cursor.X > p.column && s.Cursor.X < p.right
	if !found || !focused || last < 3 || p.lines[last] == "" {
		return agent.Box{State: agent.Hidden}
	}
	box := agent.Box{State: agent.Filled, Bounded: true, Text: strings.TrimSpace(strings.Join(p.lines[:last], "\n")), Line: p.lines[s.Cursor.Y-p.top]}
	placeholder := s.Cursor.X == p.column+textIndent && strings.HasPrefix(box.Text, "Ask anything")
	// Blanks are no draft: the space that follows a slow Enter can land in the box after it was emptied.
	if s.Cursor.Y == p.top+1 && (box.Text == "" || placeholder) && p.lines[last] != "Shell" {
		box.State = agent.Empty
	}
	return box
}

// form is a dialog as it is drawn.
type form struct {
	api.Dialog
	// buttons is the row of options, in a dialog that has them side by side.
	buttons screen.Row
}

// readForm reads the lowest panel, if that ends in a dialog's key hints.
func readForm(s screen.Screen) (form, bool) {
	var p panel
	for y, found := len(s.Rows)-1, false; y >= 0 && !found; y-- {
		p, found = panelAt(s, y)
	}
	hints := len(p.lines) - 2
	switch {
	case hints < 0 || p.lines[hints+1] != "":
	case agent.Mentions(p.lines[hints], "esc dismiss", "esc close"):
		return questionIn(p.lines[:hints]), true
	case agent.Mentions(p.lines[hints], "enter confirm", "⇆ select"):
		// At 80 columns the hints are cut short, and in a narrower pane they stand below the buttons.
		for at := hints; at >= max(0, hints-2); at-- {
			if options := buttonsIn(p.lines[at]); len(options) > 0 {
				return form{api.Dialog{Kind: api.Permission, Detail: prose(p.lines[:at]), Options: options}, s.Rows[p.top+at]}, true
			}
		}
	}
	return form{}, false
}

func buttonsIn(line string) []string {
	return slices.DeleteFunc([]string{"Allow once", "Allow always", "Always allow", "Reject", "Confirm", "Cancel"}, func(label string) bool { return !strings.Contains(line, label) })
}

func questionIn(lines []string) form {
	question := form{Dialog: api.Dialog{Kind: api.Question, Detail: prose(lines)}}
	for at, line := range lines {
		if label, found := strings.CutPrefix(line, "1. "); found {
			question.Detail, question.Options = prose(lines[:at]), []string{label}
		} else if label, found := strings.CutPrefix(line, strconv.Itoa(len(question.Options)+1)+". "); found {
			question.Options = append(question.Options, label)
		}
	}
	return question
}

func prose(lines []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return line == "" }), "\n")
}

// Dialog is a permission or question that has taken the box's place.
func (Adapter) Dialog(s screen.Screen) (api.Dialog, bool) {
	f, found := readForm(s)
	return f.Dialog, found
}

// Choose types a question's number, or walks along the buttons from the one that is lit.
func (Adapter) Choose(s screen.Screen, _ api.BlockKind, option int) []keys.Key {
	f, _ := readForm(s)
	if f.Kind == api.Question {
		return []keys.Key{keys.Key(strconv.Itoa(option))}
	}
	// Whatever the theme, the lit button alone has a background that differs from the one before the buttons.
	lit := slices.IndexFunc(f.Options, func(label string) bool {
		return f.buttons.BackgroundOf(label) != f.buttons.BackgroundOf(bar+" ")
	})
	if lit < 0 {
		return nil
	}
	steps := (option - 1 - lit + len(f.Options)) % len(f.Options)
	return append(slices.Repeat([]keys.Key{keys.Right}, steps), keys.Enter)
}

// OpenAnswer goes to the last option, which takes text and then shows the cursor.
func (Adapter) OpenAnswer(s screen.Screen) []keys.Key {
	f, _ := readForm(s)
	if s.Cursor.Shown || len(f.Options) == 0 || !strings.Contains(f.Options[len(f.Options)-1], "your own answer") {
		return nil
	}
	return []keys.Key{keys.Key(strconv.Itoa(len(f.Options)))}
}

// Protect ends the text with a space, without which a final "@file" swallows Enter.
func (Adapter) Protect(text, _ string) string { return text + " " }
