// Package screen reads a captured pane: its text, which of it is faint, and where the cursor is.
package screen

import (
	"hash/fnv"
	"strconv"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/text/unicode/norm"
)

// Row is one line of the screen.
type Row struct {
	Text string
	// Solid is Text with blanks for what is dim or grey, as hints and suggestions are.
	Solid string
	// Plain is Text with blanks for what has a colour.
	Plain  string
	styled string
}

// Cursor is the terminal's cursor. Some programs keep it in place while they hide it.
type Cursor struct {
	X, Y  int
	Shown bool
}

// Screen is a pane's visible content.
type Screen struct {
	Rows   []Row
	Cursor Cursor
}

// Parse reads what `capture-pane -e` prints.
func Parse(styled string, cursor Cursor) Screen {
	s := Screen{Cursor: cursor}
	var pen style
	for line := range strings.Lines(styled) {
		row := pen.row(strings.TrimSuffix(line, "\n"))
		row.styled = line
		s.Rows = append(s.Rows, row)
	}
	if len(s.Rows) == 0 {
		s.Rows = []Row{{}}
	}
	s.Cursor.Y = max(0, min(cursor.Y, len(s.Rows)-1))
	return s
}

type style struct{ dim, grey, coloured, inverse bool }

func (pen *style) row(line string) Row {
	if !strings.ContainsAny(line, "\x1b\x0e\x0f") {
		row := Row{Text: line}
		if !pen.dim && !pen.grey {
			row.Solid = line
		}
		if !pen.coloured {
			row.Plain = line
		}
		return row
	}
	var text, plain strings.Builder
	var solid []string
	// A program that draws its own cursor shows the first letter of a hint in inverse, not faint.
	afterDrawnCursor := false
	for line != "" {
		run := line
		if end := strings.IndexAny(line, "\x1b\x0e\x0f"); end == 0 {
			sequence, _, n, _ := ansi.DecodeSequence(line, 0, nil)
			pen.apply(sequence)
			line = line[max(n, 1):]
			continue
		} else if end > 0 {
			run = line[:end]
		}
		line = line[len(run):]
		text.WriteString(run)
		if pen.coloured {
			plain.WriteString(blanksFor(run))
		} else {
			plain.WriteString(run)
		}
		faint := pen.dim || pen.grey
		if faint && afterDrawnCursor {
			solid[len(solid)-1] = " "
		}
		afterDrawnCursor = pen.inverse && ansi.StringWidth(run) == 1
		if faint {
			run = blanksFor(run)
		}
		solid = append(solid, run)
	}
	return Row{Text: text.String(), Solid: strings.Join(solid, ""), Plain: plain.String()}
}

func blanksFor(text string) string { return strings.Repeat(" ", ansi.StringWidth(text)) }

func (pen *style) apply(sequence string) {
	body, isCSI := strings.CutPrefix(sequence, "\x1b[")
	body, isSGR := strings.CutSuffix(body, "m")
	if !isCSI || !isSGR {
		return
	}
	var params []int
	for field := range strings.SplitSeq(body, ";") {
		n, err := strconv.Atoi(field)
		if err == nil || field == "" {
			params = append(params, n)
		}
	}
	for i := 0; i < len(params); i++ {
		switch p := params[i]; {
		case p == 0:
			*pen = style{}
		case p == 2 || p == 22:
			pen.dim = p == 2
		case p == 7 || p == 27:
			pen.inverse = p == 7
		case p == 38 || p == 48 || p == 58:
			grey, length := extendedColour(params[i+1:])
			if i += length; p == 38 {
				pen.grey, pen.coloured = grey, true
			}
		case p >= 30 && p <= 39 || p >= 90 && p <= 97:
			pen.grey, pen.coloured = p == 90, p != 39
		}
	}
}

// extendedColour reports whether a colour is a middle grey, which is faint on light and dark terminals alike.
func extendedColour(params []int) (grey bool, length int) {
	switch {
	case len(params) >= 2 && params[0] == 5:
		n := params[1]
		return n == 8 || n == 59 || n == 102 || n == 145 || n >= 239 && n <= 249, 2
	case len(params) >= 4 && params[0] == 2:
		low, high := min(params[1], params[2], params[3]), max(params[1], params[2], params[3])
		return low >= 75 && high <= 185 && high-low <= 30, 4
	}
	return false, len(params)
}

// AroundCursor splits the cursor's row into the text before the cursor and the solid text from it on.
func (s Screen) AroundCursor() (before, after string) {
	row := s.Rows[s.Cursor.Y]
	before = ansi.Truncate(row.Text, s.Cursor.X, "")
	before += strings.Repeat(" ", max(0, s.Cursor.X-ansi.StringWidth(before)))
	return before, ansi.TruncateLeft(row.Solid, s.Cursor.X, "")
}

// Text is the whole screen as plain text, without the blank rows around it.
func (s Screen) Text() string { return Join(s.Rows) }

// Join is the plain text of some rows, without the blank ones around them.
func Join(rows []Row) string {
	var out strings.Builder
	for _, row := range rows {
		out.WriteString(strings.TrimRight(row.Text, " "))
		out.WriteByte('\n')
	}
	return strings.Trim(out.String(), "\n")
}

// Squeeze keeps only what survives wrapping, borders, Unicode normalisation and
// a terminal's handling of symbols, so that a text can be recognised on a screen.
func Squeeze(text string) string {
	return strings.Map(func(r rune) rune {
		if r > ' ' && r <= '~' || unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, norm.NFKD.String(text))
}

func isBorder(r rune) bool { return r >= '─' && r <= '▟' }

// IsRule reports whether the row is a horizontal line from the left edge, with or without a label in it.
func (r Row) IsRule() bool { return strings.HasPrefix(r.Text, "──") }

// Sum stands for a text, to tell later whether it has changed.
func Sum(text string) uint32 {
	sum := fnv.New32a()
	sum.Write([]byte(text))
	return sum.Sum32()
}
