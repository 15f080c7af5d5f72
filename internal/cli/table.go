package cli

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// table writes aligned columns with a header on a terminal, and bare tab-separated ones in a pipe.
func (a *app) table(header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	var lines []string
	if width, _, err := term.GetSize(int(a.Out.Fd())); err == nil {
		lines = align(slices.Insert(rows, 0, header), width)
		if a.getenv("NO_COLOR") == "" && a.getenv("TERM") != "dumb" {
			lines[0] = ansi.Style{}.Faint().Styled(lines[0])
		}
	} else {
		for _, row := range rows {
			lines = append(lines, strings.Join(row, "\t"))
		}
	}
	a.line(strings.Join(lines, "\n"))
}

// align pads cells by their width on the screen. To fit the terminal, it cuts the columns of
// free text, widest first; those of single words, such as names and ids, stay whole.
func align(rows [][]string, terminalWidth int) (lines []string) {
	const gap, narrowest = 2, 12
	widths, free := make([]int, len(rows[0])), make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			if widths[i] = max(widths[i], ansi.StringWidth(cell)); free[i] > 0 || strings.Contains(cell, " ") {
				free[i] = widths[i]
			}
		}
	}
	excess := gap*(len(widths)-1) - terminalWidth
	for _, width := range widths {
		excess += width
	}
	for ; terminalWidth > 0 && excess > 0 && slices.Max(free) > narrowest; excess-- {
		widest := slices.Index(free, slices.Max(free))
		free[widest]--
		widths[widest]--
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			cell = ansi.Truncate(cell, widths[i], "…")
			line.WriteString(cell + strings.Repeat(" ", widths[i]+gap-ansi.StringWidth(cell)))
		}
		lines = append(lines, strings.TrimRight(line.String(), " "))
	}
	return lines
}
