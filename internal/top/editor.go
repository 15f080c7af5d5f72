package top

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// editor is one line of input. The one in Bubbles looks for clipboard programs when the binary starts, which every hook would pay for.
type editor struct {
	text   []rune
	cursor int
}

func (e *editor) String() string { return string(e.text) }

func (e *editor) insert(text string) {
	runes := []rune(text)
	e.text, e.cursor = slices.Insert(e.text, e.cursor, runes...), e.cursor+len(runes)
}

func (e *editor) deleteBackTo(start int) {
	e.text, e.cursor = slices.Delete(e.text, start, e.cursor), start
}

func (e *editor) press(key tea.KeyPressMsg) {
	switch key.String() {
	case "left", "ctrl+b":
		e.cursor = max(0, e.cursor-1)
	case "right", "ctrl+f":
		e.cursor = min(len(e.text), e.cursor+1)
	case "home", "ctrl+a":
		e.cursor = 0
	case "end", "ctrl+e":
		e.cursor = len(e.text)
	case "backspace", "ctrl+h":
		e.deleteBackTo(max(0, e.cursor-1))
	case "delete":
		e.text = slices.Delete(e.text, e.cursor, min(len(e.text), e.cursor+1))
	case "ctrl+u":
		e.deleteBackTo(0)
	case "ctrl+w":
		before := strings.TrimRight(string(e.text[:e.cursor]), " ")
		e.deleteBackTo(len([]rune(before[:strings.LastIndexByte(before, ' ')+1])))
	default:
		e.insert(key.Text)
	}
}

// view is the part of the line around the cursor, and the cursor's column in it.
func (e *editor) view(width int) (line string, column int) {
	show := func(runes []rune) string {
		return strings.Map(func(r rune) rune {
			if r == '\n' || r == '\r' {
				return '↵'
			} else if safe(string(r)) == "" {
				return ' '
			}
			return r
		}, string(runes))
	}
	before, after := show(e.text[max(0, e.cursor-width):e.cursor]), show(e.text[e.cursor:min(len(e.text), e.cursor+width)])
	before = ansi.TruncateLeft(before, ansi.StringWidth(before)-width+1, "")
	return before + after, ansi.StringWidth(before)
}
