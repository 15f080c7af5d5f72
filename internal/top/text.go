package top

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"baton/internal/api"
	"baton/internal/delivery"
)

// style is a list of SGR parameters. Only the terminal's own palette is used, which its theme keeps readable on light and dark.
type style string

const (
	plain    style = ""
	bold     style = "1"
	faint    style = "2"
	inverse  style = "7"
	red      style = "31"
	green    style = "32"
	cyan     style = "36"
	alarming style = "1;35"
)

func (s style) on(text string) string {
	if s == plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + ansi.ResetStyle
}

// look is a state's colour, and its mark in a strip, which tells it apart without colour.
func look(state api.State) (colour style, mark string) {
	switch state {
	case api.Blocked:
		return alarming, "█"
	case api.Errored:
		return red, "x"
	case api.Working:
		return cyan, "▄"
	case api.Done:
		return green, "▁"
	case api.Idle, api.Starting:
		return faint, "▁"
	}
	return faint, " "
}

// safe is text from an agent with nothing left that a terminal acts on but newlines. All such text passes through here.
func safe(text string) string { return strings.ReplaceAll(delivery.Clean(text), "\t", "    ") }

// fit makes any text one line of exactly this width.
func fit(text string, width int) string {
	text = ansi.Truncate(strings.ReplaceAll(safe(text), "\n", " "), max(width, 0), "…")
	return text + strings.Repeat(" ", max(0, width-ansi.StringWidth(text)))
}

// wrap breaks the start of any text into at most this many lines, and says so if there is more.
func wrap(text string, width, most int) []string {
	if most <= 0 {
		return nil
	}
	const bytesPerCell = 8
	start := text[:min(len(text), bytesPerCell*width*most)]
	lines := strings.Split(ansi.Wrap(safe(start), max(width, 1), ""), "\n")
	if len(lines) > most || len(start) < len(text) {
		lines = lines[:min(len(lines), most)]
		lines[len(lines)-1] = ansi.Truncate(lines[len(lines)-1], width-2, "") + " …"
	}
	return lines
}
