package codex

import (
	"slices"
	"strings"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/screen"
)

// Dialog is a form or a menu that has taken the box's place.
func (a Adapter) Dialog(s screen.Screen) (api.Dialog, bool) { return agent.DialogOf(a, s) }

// Form reads an approval, the offer to implement a plan, a question, a field of an MCP server's form or a wall.
func (a Adapter) Form(s screen.Screen) (agent.Form, bool) {
	if state := a.Box(s, agent.Rest{}).State; state != agent.Hidden && state != agent.Cramped {
		return nil, false
	}
	if form, found := readQuestion(s); found {
		return form, true
	}
	menu, found := s.Menu()
	if !found || !menu.Numbered {
		return nil, false
	}
	confirm := agent.ConfirmKey(s.Rows[menu.End:])
	dialog := api.Dialog{Detail: withoutConversation(menu.Prompt), Options: menu.Labels}
	if at := approvalStart(dialog.Detail); at >= 0 {
		dialog.Kind, dialog.Detail = api.Permission, dialog.Detail[at:]
	}
	switch first := menu.Labels[0]; {
	case strings.HasPrefix(first, "Yes, implement"):
		dialog = api.Dialog{Kind: api.Plan, Detail: "Implement this plan?", Options: menu.Labels}
	case first == "Proceed" && strings.Contains(dialog.Detail, "unanswered question"), strings.HasPrefix(first, "Decline and continue"):
		dialog.Kind = api.Question
	case strings.HasPrefix(first, "Yes,") && strings.HasSuffix(first, "(y)"):
		dialog.Kind = api.Permission
	case dialog.Kind == "" || !strings.HasPrefix(first, "Yes"):
		menu.Prompt = dialog.Detail
		return agent.Wall{Menu: menu, Confirm: confirm}, true // there a digit may only move the pointer
	}
	return form{dialog: dialog, selected: menu.Selected, confirm: confirm}, true
}

// approvalStart finds the line that opens an approval, or returns -1.
func approvalStart(prompt string) int {
	for _, opening := range []string{"Would you like to ", "Do you want to approve "} {
		if at := strings.Index("\n"+prompt, "\n"+opening); at >= 0 {
			return at
		}
	}
	return -1
}

// withoutConversation drops what stands above a dialog, such as the running step, whose line keeps changing.
func withoutConversation(prompt string) string {
	lines := strings.Split(prompt, "\n")
	// What a command holds must not cut its own start off.
	if at := approvalStart(prompt); at >= 0 {
		return prompt[at:]
	}
	for i, line := range slices.Backward(lines[:len(lines)-1]) {
		if strings.HasPrefix(line, "▸ ") || strings.HasPrefix(line, "Worked for ") {
			return strings.Join(lines[i+1:], "\n")
		}
	}
	return prompt
}
