package main

import (
	"context"
	"fmt"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// toolServer is a running `baton mcp`.
type toolServer struct{ session *sdk.ClientSession }

// arguments are a tool's, as the SDK takes them.
type arguments map[string]any

func (l *lab) serveTools() toolServer {
	ctx := context.Background()
	client := sdk.NewClient(&sdk.Implementation{Name: "bench"}, nil)
	return toolServer{must(client.Connect(ctx, &sdk.CommandTransport{Command: l.Command(ctx, "baton", "mcp")}, nil))}
}

func (s toolServer) close() { check(s.session.Close()) }

// call prepares a call that must succeed.
func (s toolServer) call(tool string, with arguments) func() {
	return func() {
		if result := must(s.session.CallTool(context.Background(), &sdk.CallToolParams{Name: tool, Arguments: with})); result.IsError {
			check(fmt.Errorf("%s: %+v", tool, result.Content[0]))
		}
	}
}

// mcp times tool calls on a running server, each beside the command that does the same, which is its unit.
func (b *bench) mcp() {
	l := b.lab()
	defer l.close()
	l.agent("w")
	l.agent("osc", "-report", "osc")
	server := l.serveTools()
	defer server.close()
	compare := func(name string, measure func(func()) time.Duration, byTool func(), command ...string) {
		var byCommand samples
		s := l.sample(l.rounds, func() time.Duration {
			byCommand.times = append(byCommand.times, measure(func() { l.baton(command...) }))
			time.Sleep(3 * time.Millisecond)
			return measure(byTool)
		})
		s.row(name, 0)
		printRatio(name+", against baton "+command[0], s.median(), byCommand.median(), "x", 1)
	}
	compare("MCP round trip", timed, server.call("agent_prompt", arguments{"sessionId": "w", "prompt": "hello", "wait": true}), "ask", "w", "hello")
	wakeUp := func(wait func()) time.Duration { return l.wakeUp("osc", wait) }
	compare("MCP wake-up", wakeUp, server.call("session_monitor", arguments{"sessionIds": []string{"osc"}}), "wait", "osc")
}
