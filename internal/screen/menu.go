package screen

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Menu is a list of options with a pointer at one of them.
type Menu struct {
	// Prompt is the text above the options.
	Prompt  string
	Options []string
	// Labels are the options with the rows that they wrap onto, and with any description that is aligned with them.
	Labels []string
	// Selected is the index of the option that the pointer is at.
	Selected int
	Numbered bool
	// Top is the row of the first option, End the row after the last, and Column where each starts.
	Top, End, Column int
}

const pointers = "❯›>●"

type menuRow struct {
	pointed bool
	// column is where the label or its number starts.
	column int
	// labelColumn is where the label starts.
	labelColumn int
	number      int
	label       string
}

func readMenuRow(text string) menuRow {
	outside := func(r rune) bool { return unicode.IsSpace(r) || isBorder(r) }
	rest := strings.TrimLeftFunc(text, outside)
	var row menuRow
	if glyph, after, found := strings.Cut(rest, " "); found && glyph != "" && strings.Contains(pointers, glyph) {
		row.pointed, rest = true, strings.TrimLeft(after, " ")
	}
	// The current setting has its mark before the column of the labels.
	rest = strings.TrimPrefix(rest, "✔ ")
	row.column = ansi.StringWidth(text[:len(text)-len(rest)])
	row.label = strings.TrimRightFunc(rest, outside)
	row.labelColumn = row.column
	if digits, label, found := strings.Cut(row.label, ". "); found {
		if n, err := strconv.Atoi(digits); err == nil && n > 0 {
			row.number, row.label = n, label
			row.labelColumn += len(digits + ". ")
		}
	}
	// A description beside the label is set off by a wide gap.
	row.label, _, _ = strings.Cut(row.label, "  ")
	return row
}

// From is the screen from a row on. The cursor's row is negative if it lies above.
func (s Screen) From(top int) Screen {
	s.Rows = s.Rows[top:]
	s.Cursor.Y -= top
	return s
}

func (s Screen) menuRows() []menuRow {
	rows := make([]menuRow, len(s.Rows))
	for i, row := range s.Rows {
		rows[i] = readMenuRow(row.Text)
	}
	return rows
}

// Menu finds the menu that a screen ends in. A past prompt can look like one, so
// ask only when there is other evidence that a dialog is open.
func (s Screen) Menu() (Menu, bool) {
	rows := s.menuRows()
	for at, pointer := range slices.Backward(rows) {
		if !pointer.pointed {
			continue
		}
		members := s.numberedAround(rows, at)
		if pointer.number == 0 {
			members = alignedAround(rows, at)
		}
		// A lone dot below a menu marks a setting.
		if len(members) < 2 && strings.HasPrefix(strings.TrimLeft(s.Rows[at].Text, " "), "●") && !s.Rows[at].atEdge() {
			continue
		}
		if len(members) < 2 || pointer.label == "" || s.goesOnBelow(members[len(members)-1]) {
			return Menu{}, false
		}
		return s.menuOf(rows, members), true
	}
	return Menu{}, false
}

// NumberedList finds the lowest numbered list, in a screen that holds nothing but a dialog. Selected is -1 if no option has the pointer.
func (s Screen) NumberedList() (Menu, bool) {
	rows := s.menuRows()
	for at, row := range slices.Backward(rows) {
		if row.number == 0 {
			continue
		}
		if members := s.numberedAround(rows, at); len(members) >= 2 && !s.goesOnBelow(members[len(members)-1]) {
			return s.menuOf(rows, members), true
		}
	}
	return Menu{}, false
}

func (s Screen) menuOf(rows []menuRow, members []int) Menu {
	first := rows[members[0]]
	menu := Menu{Prompt: s.promptAbove(members[0]), Numbered: first.number > 0, Top: members[0], Column: first.column}
	menu.Selected = slices.IndexFunc(members, func(i int) bool { return rows[i].pointed })
	for _, i := range members {
		label := rows[i].label
		for menu.End = i + 1; menu.Numbered && menu.End < len(rows); menu.End++ {
			next := rows[menu.End]
			if next.label == "" || next.column < rows[i].labelColumn {
				break
			}
			if next.column == rows[i].labelColumn {
				label += " " + next.label
			}
		}
		menu.Options = append(menu.Options, rows[i].label)
		menu.Labels = append(menu.Labels, label)
	}
	return menu
}

// atEdge reports whether text starts in the first column, as a conversation's does.
func (r Row) atEdge() bool {
	first, _ := utf8.DecodeRuneInString(r.Text)
	return r.Text != "" && !unicode.IsSpace(first) && !isBorder(first)
}

// goesOnBelow reports whether more than help on keys follows a row. What looks like a menu is then part of the conversation.
func (s Screen) goesOnBelow(last int) bool {
	return slices.ContainsFunc(s.Rows[last+1:], func(row Row) bool {
		text := strings.ToLower(strings.TrimSpace(row.Text))
		mentions := func(phrases ...string) bool {
			return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
		}
		if mentions("y/n", "yes/no", "any key") {
			return true
		}
		return row.atEdge() && !strings.HasPrefix(row.Text, "❯") && !mentions("enter", "esc", "↑", "↓", "arrow", "select", "choose", "choice", "number", "cancel")
	})
}

// numberedAround finds the rows that count from 1 through a row's number and on. Their labels are aligned, or their numbers.
func (s Screen) numberedAround(rows []menuRow, at int) []int {
	aligned := func(i int) bool {
		return rows[i].column == rows[at].column || rows[i].labelColumn == rows[at].labelColumn
	}
	apart := func(i int) bool { return s.Rows[i].atEdge() && rows[i].number == 0 && !rows[i].pointed }
	members := []int{at}
	for i := at - 1; i >= 0 && rows[members[0]].number > 1 && !apart(i); i-- {
		if rows[i].number == rows[members[0]].number-1 && aligned(i) {
			members = slices.Insert(members, 0, i)
		}
	}
	if rows[members[0]].number != 1 {
		return nil
	}
	for i := at + 1; i < len(rows) && !apart(i); i++ {
		if rows[i].number == len(members)+1 && aligned(i) {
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
		if i != at && rows[i].pointed {
			return nil // a menu has one pointer, and a conversation one for each speaker
		}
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
