package remote

import (
	"slices"
	"strings"

	"baton/internal/api"
	"baton/internal/hint"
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
	m.Reason = nameInHint(m.Reason, host)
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
func nameInHint(text, host string) string {
	const choose = "use one of: "
	if rest, found := strings.CutPrefix(text, choose); found {
		list, _, _ := strings.Cut(rest, ";")
		choices := strings.Split(list, ", ")
		for i, choice := range choices {
			if name, _, _ := strings.Cut(choice, " ("); !strings.Contains(name, " ") && name != "none" {
				choices[i] = api.OnHost(name, host) + choice[len(name):]
			}
		}
		text = choose + strings.Join(choices, ", ") + rest[len(list):]
	}
	return hint.Rewrite(text, func(command hint.Command) string { return nameInCommand(command, host) })
}

func nameInCommand(command hint.Command, host string) string {
	call := command.Call()
	switch {
	case slices.Contains([]string{"ls", "events", "spawn"}, call.Verb):
		return slices.Insert(command, 1, "--host", host).String()
	case slices.Contains([]string{"doctor", "daemon", "setup", "version"}, call.Verb), call.Verb == "messages" && len(call.Operands) == 0:
		return "`ssh " + host + " baton " + strings.Join(command, " ") + "`"
	case call.Verb == "report", call.Verb == "help":
		return command.String()
	}
	// Other commands have one target, and then a text or a name.
	allTargets := call.Verb == "wait" || call.Verb == "kill"
	first := slices.Index(command.Roles(), hint.Operand)
	for i, role := range command.Roles() {
		isTarget := role == hint.Operand && (allTargets || i == first)
		inFlag := role == hint.Value && (command[i-1] == "--after" || command[i-1] == "--since")
		if word := hint.Unquote(command[i]); (isTarget || inFlag) && word != "self" && word != "TARGET" && word != "ID" {
			command[i] += api.OnHost(word, host)[len(word):]
		}
	}
	return command.String()
}
