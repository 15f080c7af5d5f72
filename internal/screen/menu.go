package screen

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Menu is a list of options with a pointer at one of them.
type Menu struct {
	// Prompt is the text above the options.
	Prompt  string
	Options []string
	// Selected is the index of the option that the pointer is at.
	Selected int
	Numbered bool
}

const pointers = "❯›>●"

type menuRow struct {
	pointed bool
	// column is where the label or its number starts.
	column int
	number int
	label  string
}

func readMenuRow(text string) menuRow {
	outside := func(r rune) bool { return unicode.IsSpace(r) || isBorder(r) }
	rest := strings.TrimLeftFunc(text, outside)
	var row menuRow
	if glyph, after, found := strings.Cut(rest, " "); found && glyph != "" && strings.Contains(pointers, glyph) {
		row.pointed, rest = true, strings.TrimLeft(after, " ")
	}
	row.column = ansi.StringWidth(text[:len(text)-len(rest)])
	row.label = strings.TrimRightFunc(rest, outside)
	if digits, label, found := strings.Cut(row.label, ". "); found {
		if n, err := strconv.Atoi(digits); err == nil && n > 0 {
			row.number, row.label = n, label
		}
	}
	// A description beside the label is set off by a wide gap.
	row.label, _, _ = strings.Cut(row.label, "  ")
	return row
}

// Menu finds the lowest menu on the screen. Past prompts can look like one, so
// ask only when there is other evidence that a dialog is open.
func (s Screen) Menu() (Menu, bool) {
	rows := make([]menuRow, len(s.Rows))
	for i, row := range s.Rows {
		rows[i] = readMenuRow(row.Text)
	}
	for at, pointer := range slices.Backward(rows) {
		if !pointer.pointed {
			continue
		}
		members := numberedAround(rows, at)
		if pointer.number == 0 {
			members = alignedAround(rows, at)
		}
		if len(members) < 2 || pointer.label == "" {
			return Menu{}, false
		}
		menu := Menu{Prompt: s.promptAbove(members[0]), Selected: slices.Index(members, at), Numbered: pointer.number > 0}
		for _, i := range members {
			menu.Options = append(menu.Options, rows[i].label)
		}
		return menu, true
	}
	return Menu{}, false
}

// numberedAround finds the rows that count from 1 through the pointer's number and on.
func numberedAround(rows []menuRow, at int) []int {
	members := []int{at}
	for i := at - 1; i >= 0 && rows[members[0]].number > 1; i-- {
		if rows[i].number == rows[members[0]].number-1 {
			members = slices.Insert(members, 0, i)
		}
	}
	if rows[members[0]].number != 1 {
		return nil
	}
	for i := at + 1; i < len(rows); i++ {
		if rows[i].number == len(members)+1 {
			members = append(members, i)
		}
	}
	return members
}

func alignedAround(rows []menuRow, at int) []int {
	aligned := func(i int) bool {
		return i >= 0 && i < len(rows) && rows[i].label != "" && rows[i].column == rows[at].column
	}
	first := at
	for aligned(first - 1) {
		first--
	}
	var members []int
	for i := first; aligned(i); i++ {
		members = append(members, i)
	}
	return members
}

// promptAbove is the dialog's own text: it reaches up to a rule, or to the conversation, which starts at the left edge.
func (s Screen) promptAbove(end int) string {
	var lines []string
	for _, row := range slices.Backward(s.Rows[:end]) {
		text := strings.TrimFunc(row.Text, func(r rune) bool { return unicode.IsSpace(r) || isBorder(r) })
		edge := row.Text != "" && !strings.HasPrefix(row.Text, " ") && !strings.HasPrefix(row.Text, "│") && !strings.HasPrefix(row.Text, "╌")
		if edge && len(lines) > 0 {
			break
		}
		if text != "" {
			lines = append(lines, text)
		}
	}
	slices.Reverse(lines)
	return strings.Join(lines, "\n")
}
