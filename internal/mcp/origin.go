package mcp

import (
	"context"
	"slices"
	"strings"

	"baton/internal/agent"
	"baton/internal/agent/known"
	"baton/internal/api"
	"baton/internal/proc"
)

// Origin is where the calls come from.
type Origin struct {
	// Env is the environment of the agent that runs the server.
	Env []string
	// Shared is set if that is a daemon for many panes, whose environment is not a caller's.
	Shared bool
	// Caller is the server's own process and pane.
	Caller api.Caller
}

// OriginUnder completes the server's environment from that of its parent, if that is an agent.
// Codex passes on a handful of variables: too few to find the tmux server or to start a worker.
func OriginUnder(parent int, own []string) Origin {
	_, role := known.ByCommand(proc.Args(parent))
	if role == agent.Stranger {
		return Origin{Env: own}
	}
	inherited := slices.DeleteFunc(proc.Environ(parent), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.ContainsFunc(own, func(other string) bool { return strings.HasPrefix(other, name+"=") })
	})
	return Origin{Env: append(inherited, own...), Shared: role == agent.Shared}
}

func (o Origin) caller(thread string) api.Caller {
	return api.Caller{AgentsOnly: true, Pane: o.Caller.Pane, PID: o.Caller.PID, Session: thread}
}

// environment is the calling agent's own, for a worker to start with.
func (c *call) environment(ctx context.Context) []string {
	if c.Origin.Shared {
		if self, err := c.do(ctx, api.Request{Show: &api.TargetRequest{Target: "self"}}, nil); err == nil {
			if env := proc.Environ(self.Show.PID); len(env) > 0 {
				return env
			}
		}
	}
	return c.Origin.Env
}
