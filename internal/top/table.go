package top

import (
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"baton/internal/api"
	"baton/internal/phrase"
)

// column is one of the table's columns. A width of zero leaves it out.
type column struct {
	title string
	width int
	// cell is an agent's entry, styled and of the column's width.
	cell func(a api.Agent, width int) string
}

func textCell(text func(api.Agent) string) func(api.Agent, int) string {
	return func(a api.Agent, width int) string { return fit(text(a), width) }
}

// columns gives a narrow terminal fewer, and the last one all the room that is left.
func (d *dashboard) columns() []column {
	name := len("NAME")
	for _, a := range d.rows {
		name = max(name, ansi.StringWidth(a.Name))
	}
	kind, strip := 0, 0
	switch {
	case d.width >= 110:
		kind, strip = 8, 30
	case d.width >= 70:
		strip = 15
	}
	return []column{
		{"NAME", min(name, max(8, d.width/4)), d.nameCell},
		{"STATE", 8, stateCell},
		{"AGE", 3, textCell(func(a api.Agent) string { return phrase.Age(a.Since) })},
		{"QUEUE", 5, textCell(queued)},
		{"KIND", kind, textCell(func(a api.Agent) string { return string(a.Kind) })},
		{"LAST " + phrase.Span(d.History), strip, d.stripCell},
		{"DETAIL", d.width, textCell(phrase.Doing)},
	}
}

func (d *dashboard) table() []string {
	shown := d.rows[d.first:min(len(d.rows), d.first+d.tableHeight())]
	header, rows := " ", make([]string, len(shown))
	for i := range shown {
		if rows[i] = " "; d.first+i == d.selected {
			rows[i] = bold.on("❯")
		}
	}
	gap := " "
	for _, c := range d.columns() {
		if width := min(c.width, d.width-len(header)-len(gap)); width > 0 {
			header += gap + fit(c.title, width)
			for i, a := range shown {
				rows[i] += gap + c.cell(a, width)
			}
			gap = "  "
		}
	}
	return append([]string{faint.on(header)}, rows...)
}

func (d *dashboard) nameCell(a api.Agent, width int) string {
	if current, _ := d.current(); current.Name == a.Name {
		return inverse.on(fit(a.Name, width))
	}
	return fit(a.Name, width)
}

func stateCell(a api.Agent, width int) string {
	colour, _ := look(a.State)
	return colour.on(fit(string(a.State), width))
}

func queued(a api.Agent) string {
	if a.Queued == 0 {
		return ""
	}
	return strconv.Itoa(a.Queued)
}

func (d *dashboard) stripCell(a api.Agent, width int) string {
	var strip strings.Builder
	for _, state := range d.history.strip(a, time.Now(), width) {
		if state == api.Done {
			state = api.Idle
		}
		colour, mark := look(state)
		strip.WriteString(colour.on(mark))
	}
	return strip.String()
}
