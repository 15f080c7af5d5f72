package top

import (
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"baton/internal/api"
	"baton/internal/tmux"
)

// acted is what came of a request. unsent is a text that did not reach the target.
type acted struct {
	notice         notice
	target, unsent string
}

func failed(err error) notice { return notice{text: err.Error(), failed: true} }

func (d *dashboard) submit(p *prompt) tea.Cmd {
	target, text := p.about.Name, p.line.String()
	// An exited agent's name can be taken again.
	if !slices.ContainsFunc(d.agents, func(a api.Agent) bool { return a.Name == target && a.Pane == p.about.Pane }) {
		d.notice, d.unsent[target] = notice{text: target + " is gone, and nothing was done", failed: true}, text
		return nil
	}
	switch p.purpose {
	case killing:
		// Only what the user was warned of is forced.
		request := api.KillRequest{Targets: []string{target}, Force: busy(p.about)}
		return d.request(api.Request{Kill: &request}, "killed "+target)
	case answering:
		return d.send(answer(target, *p.about.Blocked, text))
	}
	return d.send(api.SendRequest{Target: target, Text: text})
}

func busy(a api.Agent) bool { return a.State == api.Working || a.State == api.Blocked }

func takesText(dialog api.Dialog) bool {
	return dialog.Kind == api.Question || dialog.Kind == api.Followup
}

// answer reads what was typed as an option's number, or as keys for a dialog that takes neither that nor text.
func answer(target string, dialog api.Dialog, typed string) api.SendRequest {
	request := api.SendRequest{Target: target, Answer: true, Dialog: dialog.ID}
	number, err := strconv.Atoi(strings.TrimSpace(typed))
	choice, notChoice := api.ParseChoice(typed)
	switch {
	case err == nil && number >= 1 && (number <= len(dialog.Options) || len(dialog.Options) > 0 && !takesText(dialog)):
		request.Choose = api.Choice{number}
	case dialog.Multiple && notChoice == nil:
		request.Choose = choice
	case len(dialog.Options) == 0 && !takesText(dialog):
		request.Keys = strings.Fields(typed)
	default:
		request.Text = typed
	}
	return request
}

func (d *dashboard) send(request api.SendRequest) tea.Cmd {
	request.ID = api.NewMessageID()
	d.notice = notice{text: "sending to " + request.Target + "…"}
	return func() tea.Msg {
		response, err := d.Service.Call(d.ctx, api.Request{Send: &request}, nil)
		if err != nil {
			return acted{notice: failed(err), target: request.Target, unsent: request.Text}
		}
		receipt := response.Send
		text := string(receipt.Status) + " " + string(receipt.ID) + " " + request.Target
		if receipt.Reason != "" {
			text += ": " + receipt.Reason
		}
		return acted{notice: notice{text: text, failed: receipt.Failure() != nil}}
	}
}

func (d *dashboard) interrupt(a api.Agent) tea.Cmd {
	return d.request(api.Request{Interrupt: &api.TargetRequest{Target: a.Name}}, "interrupted "+a.Name)
}

func (d *dashboard) request(request api.Request, success string) tea.Cmd {
	return func() tea.Msg {
		_, err := d.Service.Call(d.ctx, request, nil)
		return outcome(err, success)
	}
}

func outcome(err error, success string) acted {
	if err != nil {
		return acted{notice: failed(err)}
	}
	return acted{notice: notice{text: success}}
}

// jump shows the agent's pane: inside tmux by switching to it, and outside by attaching until the user detaches.
func (d *dashboard) jump(a api.Agent) tea.Cmd {
	pane := tmux.PaneID(a.Pane)
	if own, host := api.SplitHost(a.Pane); host != "" {
		d.notice = notice{text: "its pane is on " + host + ": there, run `tmux attach -t " + own + "`", failed: true}
		return nil
	}
	if !d.Tmux.Holds(d.getenv) {
		return tea.ExecProcess(d.Tmux.Attach(pane, d.Environ), func(err error) tea.Msg { return outcome(err, "") })
	}
	return func() tea.Msg {
		err := d.Tmux.Focus(d.ctx, pane)
		// A popup is in no pane, and would cover the one jumped to.
		if inPopup := d.getenv("TMUX_PANE") == ""; inPopup && err == nil {
			return tea.Quit()
		}
		return outcome(err, "")
	}
}
