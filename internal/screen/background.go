package screen

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// BackgroundOf stands for the colour behind the end of a text in the row. It is good only for comparing within the row.
func (r Row) BackgroundOf(text string) (background string) {
	var plain strings.Builder
	for rest := r.styled; rest != "" && !strings.HasSuffix(plain.String(), text); {
		sequence, _, n, _ := ansi.DecodeSequence(rest, 0, nil)
		rest = rest[max(n, 1):]
		// tmux sets a background in a sequence of its own.
		switch params, isCSI := strings.CutPrefix(sequence, "\x1b["); {
		case !isCSI:
			plain.WriteString(sequence)
		case strings.HasPrefix(params, "0"), params == "49m":
			background = ""
		case len(params) > 2 && params[0] == '4' && params[1] != ':', strings.HasPrefix(params, "10"):
			background = params
		}
	}
	return background
}
