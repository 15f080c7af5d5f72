package cli

import (
	"baton/internal/api"
	"baton/internal/hint"
)

// serverFlag is how this run picked its tmux server, for the commands that it prints.
func (a *app) serverFlag() hint.Server {
	switch {
	case a.socketPath != "":
		return hint.Server{"-S", a.server().Socket}
	case a.socketName != "":
		return hint.Server{"-L", a.socketName}
	}
	return nil
}

// aimHints makes every command in a response reach the server that gave it.
func aimHints(r api.Response, server hint.Server) {
	if len(server) == 0 {
		return
	}
	var agents []api.Agent
	var unreachable []api.HostFailure
	switch {
	case r.Agent != nil:
		agents = []api.Agent{*r.Agent}
	case r.Show != nil:
		agents = []api.Agent{r.Show.Agent}
	case r.List != nil:
		agents, unreachable = r.List.Agents, r.List.Unreachable
	case r.Events != nil:
		unreachable = r.Events.Unreachable
	case r.Wait != nil:
		r.Wait.Hint = server.Aim(r.Wait.Hint)
		unreachable = r.Wait.Unreachable
	case r.Send != nil:
		r.Send.Hint = server.Aim(r.Send.Hint)
		r.Send.Reason = server.Aim(r.Send.Reason)
	}
	for _, agent := range agents {
		for i, note := range agent.Notes {
			agent.Notes[i] = server.Aim(note)
		}
	}
	for _, failure := range unreachable {
		failure.Error.Hint = server.Aim(failure.Error.Hint)
	}
}
