package top

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"baton/internal/api"
)

// fixedLines are the summary, the table's header, the preview's title, the notice and the keys.
const fixedLines = 5

// tableHeight leaves at least half of the room to the preview, unless there is too little for one.
func (d *dashboard) tableHeight() int {
	room := d.height - fixedLines
	if room > 8 {
		room /= 2
	}
	return max(1, min(room, len(d.rows)))
}

func (d *dashboard) View() tea.View {
	view := tea.View{AltScreen: true}
	if d.width == 0 || d.height == 0 {
		return view
	}
	footer, column := d.footer()
	body := []string{d.summary()}
	switch room := d.height - len(footer); {
	case d.showHelp:
		body = append(body, help()...)
	case len(d.agents) == 0:
		body = append(body, "", d.TmuxFlag.Aim("  There are no agents. Start one with `baton spawn -- claude`."))
	case len(d.rows) == 0:
		body = append(body, "", "  No agent matches the filter. Esc clears it.")
	default:
		// A dialog that is being answered gets all the room.
		if d.prompt == nil || d.prompt.purpose != answering {
			body = append(body, d.table()...)
		}
		body = append(body, d.previewLines(room-len(body))...)
	}
	lines := make([]string, d.height)
	copy(lines, body)
	copy(lines[max(0, d.height-len(footer)):], footer[max(0, len(footer)-d.height):])
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, d.width, "")
	}
	if view.Content = strings.Join(lines, "\n"); d.prompt != nil {
		view.Cursor = tea.NewCursor(min(column, d.width-1), d.height-1)
	}
	return view
}

func (d *dashboard) summary() string {
	counts := map[api.State]int{}
	for _, a := range d.agents {
		counts[a.State]++
	}
	parts := []string{bold.on("baton")}
	if d.filter != "" {
		parts = append(parts, inverse.on(" /"+strings.TrimRight(fit(d.filter, 20), " ")+" "))
	}
	if len(d.rows) > d.tableHeight() {
		parts = append(parts, fmt.Sprintf("%d/%d", d.selected+1, len(d.rows)))
	}
	for _, state := range statesByUrgency() {
		if colour, _ := look(state); counts[state] > 0 {
			parts = append(parts, colour.on(strconv.Itoa(counts[state])+" "+string(state)))
		}
	}
	return strings.Join(parts, "  ")
}

func (d *dashboard) previewLines(height int) []string {
	subject, _ := d.current()
	if d.prompt != nil && d.prompt.purpose == answering {
		subject = d.prompt.about
	}
	showing := "screen"
	if d.showReply {
		showing = "last reply"
	}
	title := strings.Join([]string{subject.Name, showing, subject.Window, subject.Cwd}, " · ")
	title = "── " + strings.TrimRight(fit(title, d.width-6), " ") + " "
	lines := []string{faint.on(title + strings.Repeat("─", max(0, d.width-ansi.StringWidth(title))))}
	if subject.Blocked != nil {
		lines = append(lines, d.dialogLines(*subject.Blocked, height-1)...)
	}
	room := height - len(lines)
	switch {
	case room <= 0 || d.preview.of != subject.Name || d.preview.reply != d.showReply:
		return lines
	case d.showReply:
		return append(lines, wrap(d.preview.text, d.width, room)...)
	}
	// The end of a screen is where things happen. Agents pad theirs with blank rows, of which one in a run is enough.
	screen := slices.CompactFunc(strings.Split(safe(d.preview.text), "\n"), func(a, b string) bool { return a == "" && b == "" })
	return append(lines, screen[max(0, len(screen)-room):]...)
}

func (d *dashboard) dialogLines(dialog api.Dialog, height int) (lines []string) {
	for _, line := range wrap(string(dialog.Kind)+": "+dialog.Detail, d.width, max(1, height-len(dialog.Options))) {
		lines = append(lines, alarming.on(line))
	}
	for i, option := range dialog.Options {
		lines = append(lines, fit(fmt.Sprintf("  %d. %s", i+1, option), d.width))
	}
	return append(lines, faint.on(strings.Repeat("╌", d.width)))
}

// footer is the notice and the bottom line, with the cursor's column in that.
func (d *dashboard) footer() (lines []string, column int) {
	colour, shown := plain, cmp.Or(d.notice, d.warning)
	if shown.failed {
		colour = red
	}
	for _, line := range wrap(shown.text, d.width, 3) {
		lines = append(lines, colour.on(line))
	}
	if d.prompt == nil {
		var keys []string
		for _, key := range []string{"enter jump", "s send", "a answer", "i interrupt", "x kill", "/ filter", "? help", "q quit"} {
			name, does, _ := strings.Cut(key, " ")
			keys = append(keys, bold.on(name)+" "+faint.on(does))
		}
		return append(lines, strings.Join(keys, "  ")), 0
	}
	label := strings.TrimRight(fit(d.prompt.label(), d.width*3/4), " ") + " "
	line, column := d.prompt.line.view(max(1, d.width-ansi.StringWidth(label)))
	return append(lines, bold.on(label)+line), ansi.StringWidth(label) + column
}

func (p *prompt) label() string {
	name, dialog := p.about.Name, p.about.Blocked
	switch {
	case p.purpose == filtering:
		return "filter:"
	case p.purpose == sending:
		return "send to " + name + ":"
	case p.purpose == killing && busy(p.about):
		return fmt.Sprintf("%s is %s. Kill it anyway? (y/n)", name, p.about.State)
	case p.purpose == killing:
		return "Kill " + name + "? (y/n)"
	case len(dialog.Options) > 0 && takesText(*dialog):
		return fmt.Sprintf("answer %s (1-%d, or text):", name, len(dialog.Options))
	case len(dialog.Options) > 0:
		return fmt.Sprintf("answer %s (1-%d):", name, len(dialog.Options))
	case takesText(*dialog):
		return "answer " + name + ":"
	}
	return "keys for " + name + " (such as: down enter):"
}

func help() []string {
	legend := "  Strip:"
	for _, state := range []api.State{api.Blocked, api.Working, api.Idle, api.Errored} {
		colour, mark := look(state)
		legend += "  " + colour.on(mark) + " " + string(state)
	}
	return append(strings.Split(`
  ↑ ↓ j k   select; also PgUp, PgDn, g and G
  enter     jump to the agent's pane
  tab       preview the screen, or the last reply
  s         send a message, which queues if the agent is busy
  a         answer its dialog or closing question
  i         interrupt its turn
  x         kill it, after a y
  /         filter by name, state, kind, window or detail
  esc       cancel, clear the filter, or leave
  q         leave
`, "\n"), legend)
}
