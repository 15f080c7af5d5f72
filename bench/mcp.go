package main

import (
	"context"
	"fmt"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// mcp times tool calls on a running server, each beside the command that does the same, which is its unit.
func (b *bench) mcp() {
	l := b.lab()
	defer l.close()
	l.agent("w")
	l.agent("osc", "-report", "osc")
	ctx := context.Background()
	client := sdk.NewClient(&sdk.Implementation{Name: "bench"}, nil)
	session := must(client.Connect(ctx, &sdk.CommandTransport{Command: l.Command(ctx, "baton", "mcp")}, nil))
	defer func() { check(session.Close()) }()
	tool := func(name string, arguments map[string]any) func() {
		return func() {
			if result := must(session.CallTool(ctx, &sdk.CallToolParams{Name: name, Arguments: arguments})); result.IsError {
				check(fmt.Errorf("%s: %+v", name, result.Content[0]))
			}
		}
	}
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
	compare("MCP round trip", timed, tool("agent_prompt", map[string]any{"sessionId": "w", "prompt": "hello", "wait": true}), "ask", "w", "hello")
	wakeUp := func(wait func()) time.Duration { return l.wakeUp("osc", wait) }
	compare("MCP wake-up", wakeUp, tool("session_monitor", map[string]any{"sessionIds": []string{"osc"}}), "wait", "osc")
}
