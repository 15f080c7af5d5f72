package remote

import (
	"strings"

	"baton/internal/api"
)

// This file rewrites a host's answers, so that every name in them is a target from here.

func nameAgent(a *api.Agent, host string) {
	a.Host, a.Name, a.Pane, a.Window = host, api.OnHost(a.Name, host), api.OnHost(a.Pane, host), api.OnHost(a.Window, host)
	for i, name := range a.WaitsOn {
		a.WaitsOn[i] = api.OnHost(name, host)
	}
	for i, note := range a.Notes {
		a.Notes[i] = nameInHint(note, host)
	}
}

func nameAgents(agents []api.Agent, host string) {
	for i := range agents {
		nameAgent(&agents[i], host)
	}
}

func nameMessage(m *api.Message, host string) {
	m.ID, m.From, m.To, m.Cursor = api.OnHost(m.ID, host), api.OnHost(m.From, host), api.OnHost(m.To, host), api.OnHost(m.Cursor, host)
}

func nameMessages(messages []api.Message, host string) {
	for i := range messages {
		nameMessage(&messages[i], host)
	}
}

func nameResult(r *api.Result, host string) {
	r.Name, r.Pane, r.Message = api.OnHost(r.Name, host), api.OnHost(r.Pane, host), api.OnHost(r.Message, host)
}

func nameProgress(p api.Progress, host string) api.Progress {
	if nameAgents(p.Targets, host); p.Receipt != nil {
		nameMessage(p.Receipt, host)
	}
	return p
}

// nameResponse leaves the cursors of lists, waits and events to those who merge them.
func nameResponse(r api.Response, host string) api.Response {
	for i, warning := range r.Warnings {
		r.Warnings[i] = explainFrom(*warning, host)
	}
	if r.Agent != nil {
		nameAgent(r.Agent, host)
	}
	if r.List != nil {
		nameAgents(r.List.Agents, host)
	}
	if r.Send != nil {
		nameMessage(&r.Send.Message, host)
		r.Send.Hint = nameInHint(r.Send.Hint, host)
	}
	if r.Wait != nil {
		for i := range r.Wait.Results {
			nameResult(&r.Wait.Results[i], host)
		}
	}
	if r.Read != nil {
		if r.Read.Name = api.OnHost(r.Read.Name, host); r.Read.Message != nil {
			nameMessage(r.Read.Message, host)
		}
	}
	if r.Show != nil {
		nameAgent(&r.Show.Agent, host)
		nameMessages(r.Show.Queue, host)
	}
	if r.Events != nil {
		for i := range r.Events.Events {
			e := &r.Events.Events[i]
			e.Host, e.Name, e.Pane, e.Message = host, api.OnHost(e.Name, host), api.OnHost(e.Pane, host), api.OnHost(e.Message, host)
		}
	}
	if r.Messages != nil {
		nameMessages(r.Messages.Messages, host)
	}
	return r
}

func explainFrom(failure api.Error, host string) *api.Error {
	failure.Message, failure.Hint = "on "+host+", "+failure.Message, nameInHint(failure.Hint, host)
	return &failure
}

// nameInHint covers the two ways in which a hint names things: in a list of choices, and in commands.
func nameInHint(hint, host string) string {
	const choose = "use one of: "
	if rest, found := strings.CutPrefix(hint, choose); found {
		list, _, _ := strings.Cut(rest, ";")
		choices := strings.Split(list, ", ")
		for i, choice := range choices {
			if name, _, _ := strings.Cut(choice, " ("); !strings.Contains(name, " ") && name != "none" {
				choices[i] = api.OnHost(name, host) + choice[len(name):]
			}
		}
		hint = choose + strings.Join(choices, ", ") + rest[len(list):]
	}
	pieces := strings.Split(hint, "`")
	for i := 1; i < len(pieces); i += 2 {
		if strings.HasPrefix(pieces[i], "baton ") {
			pieces[i] = nameInCommand(strings.Split(pieces[i], " "), host)
		}
	}
	return strings.Join(pieces, "`")
}

func nameInCommand(words []string, host string) string {
	switch verb := words[1]; {
	case verb == "ls" || verb == "events" || verb == "spawn":
		words[1] += " --host " + host
	case verb == "doctor" || verb == "daemon" || verb == "setup" || verb == "messages" && len(words) == 2:
		words[0] = "ssh " + host + " baton"
	case len(words) > 2 && words[2] != "self" && words[2] != "TARGET" && !strings.HasPrefix(words[2], "-"):
		words[2] = api.OnHost(words[2], host)
	}
	return strings.Join(words, " ")
}
