package screen

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// CursorColumn is the part of the screen that holds the cursor, where a program has split the screen with vertical lines.
func (s Screen) CursorColumn() Screen {
	left, right := 0, -1
	for _, x := range s.dividers() {
		if x < s.Cursor.X {
			left = x + 1
		} else if right < 0 {
			right = x
		}
	}
	if left == 0 && right < 0 {
		return s
	}
	column := s.crop(left, right)
	if hasMargin := !slices.ContainsFunc(column.Rows, func(row Row) bool { return row.Text != "" && row.Text[0] != ' ' }); hasMargin {
		return column.crop(1, -1)
	}
	return column
}

// dividers are the columns in which a vertical line runs from the top of the screen to its bottom.
// It may be missing from a few rows, where the terminal and the program disagree on a character's width.
func (s Screen) dividers() (columns []int) {
	const line = "│"
	first, last := s.Rows[0].Text, s.Rows[len(s.Rows)-1].Text
	if !strings.Contains(first, line) || !strings.Contains(last, line) {
		return nil
	}
	var rows []int
	for _, row := range s.Rows {
		x := -1
		parts := strings.Split(row.Text, line)
		for _, part := range parts[:len(parts)-1] {
			x += ansi.StringWidth(part) + 1
			rows = append(rows, make([]int, max(0, x+1-len(rows)))...)
			rows[x]++
		}
	}
	for x, count := range rows {
		if count > len(s.Rows)*3/4 {
			columns = append(columns, x)
		}
	}
	return columns
}

// crop keeps the columns from left up to right, or to the edge if right is negative.
func (s Screen) crop(left, right int) Screen {
	cut := func(text string) string {
		if right >= 0 {
			text = ansi.Truncate(text, right, "")
		}
		return strings.TrimRight(ansi.TruncateLeft(text, left, ""), " ")
	}
	cropped := Screen{Cursor: s.Cursor}
	cropped.Cursor.X = max(0, s.Cursor.X-left)
	for _, row := range s.Rows {
		cropped.Rows = append(cropped.Rows, Row{Text: cut(row.Text), Solid: cut(row.Solid), Plain: cut(row.Plain)})
	}
	return cropped
}
