package claude

import (
	"slices"
	"strings"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/screen"
)

// Dialog is a form or a menu that has taken the box's place.
func (a Adapter) Dialog(s screen.Screen) (api.Dialog, bool) {
	if dialog, suspended := agent.Suspended(s); suspended {
		return dialog, true
	}
	return agent.DialogOf(a, s)
}

// Form reads a permission prompt, a plan, a question, an MCP server's form or a wall.
func (a Adapter) Form(s screen.Screen) (agent.Form, bool) {
	if form, found := readSpokenMenu(s); found {
		return form, true
	}
	if a.Box(s, agent.Rest{}).State != agent.Hidden {
		return nil, false
	}
	frame := frameOf(withoutJobRule(s))
	if form, found := readMenuForm(frame); found {
		return form, true
	}
	if form, found := readElicitation(frame); found {
		return form, true
	}
	if menu, found := frame.Menu(); found {
		return agent.Wall{Menu: menu, TakesDigits: menu.Numbered, Confirm: agent.ConfirmKey(frame.Rows[menu.End:])}, true
	}
	return nil, false
}

// frameOf cuts the conversation off a screen, as past prompts look like menus. A dialog starts below a rule.
func frameOf(s screen.Screen) screen.Screen {
	for i, row := range slices.Backward(s.Rows) {
		if !row.IsRule() && !strings.HasPrefix(row.Text, "▔▔") {
			continue
		}
		// Older versions set a question's last option off by a rule of its own.
		if i+1 < len(s.Rows) && !strings.HasSuffix(strings.TrimSpace(s.Rows[i+1].Text), ". "+chatOption) {
			return s.From(i + 1)
		}
	}
	return s
}

// linesOf is the text of some rows, without indents and blank lines.
func linesOf(rows []screen.Row) (lines []string) {
	for _, row := range rows {
		if text := strings.TrimSpace(row.Text); text != "" {
			lines = append(lines, text)
		}
	}
	return lines
}
