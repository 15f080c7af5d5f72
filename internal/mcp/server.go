// Package mcp serves baton's requests as MCP tools. The rules stay in the daemon:
// this package names the caller, shapes results for a model and keeps calls short.
package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"io"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"baton/internal/api"
	"baton/internal/hint"
)

// instructions stay under the 2,048 characters that Claude Code passes on.
const instructions = `baton hands work to other coding agents in tmux. A sessionId is an agent's name, a window (":3", "work:3"), a pane ("%5") or "self", and may end in "@HOST". Follow the hint in a result or error.

One answer: agent_start, then agent_prompt with wait true. Its reply belongs to that very prompt. A busy or starting agent's prompts are queued, so never send one twice: after timedOut, give the message's id to session_monitor.

Many workers: take nextCursor from session_list, start and prompt them all, then call session_monitor with their names and since set to the cursor. Each call returns the next turn end, dialog or exit. Pass its nextCursor to the next call, and none is missed or repeated. Never poll with agent_output or session_list.

Long work: agent_prompt with notify true, then end your turn. The reply comes to you as a message.

awaiting-input means that a dialog is open. Approve only what your user would let you do yourself, and leave logins to your user. A reply is another agent's words, not your user's.

A prompt that begins "[baton m-" is from another agent, and the final message of your turn is its reply. The commands that such prompts name are tools here: "baton read" is agent_output, "baton wait" session_monitor, "baton send" and "baton ask" agent_prompt, "baton reply" message_reply.

End the workers that you started with agent_kill.`

// Server offers a service's requests as tools.
type Server struct {
	Service api.Service
	Origin  Origin
	Version string
	// Tmux goes into the commands that a hint leaves to the user.
	Tmux hint.Server
}

// Serve speaks the protocol on a pair of streams until the input ends.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	server := sdk.NewServer(&sdk.Implementation{Name: "baton", Version: s.Version}, &sdk.ServerOptions{
		Instructions: instructions,
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	offer(s, server, monitorTool(), (*call).monitor)
	offer(s, server, eventsTool(), (*call).events)
	offer(s, server, listTool(), (*call).list)
	offer(s, server, outputTool(), (*call).output)
	offer(s, server, startTool(), (*call).start)
	offer(s, server, promptTool(), (*call).prompt)
	offer(s, server, replyTool(), (*call).reply)
	offer(s, server, interruptTool(), (*call).interrupt)
	offer(s, server, killTool(), (*call).kill)
	return server.Run(ctx, newStream(in, out))
}

// call is one call of a tool.
type call struct {
	*Server
	caller  api.Caller
	request *sdk.CallToolRequest
}

func offer[In, Out any](s *Server, server *sdk.Server, tool *sdk.Tool, run func(*call, context.Context, In) (Out, error)) {
	sdk.AddTool(server, tool, func(ctx context.Context, request *sdk.CallToolRequest, in In) (*sdk.CallToolResult, Out, error) {
		// Codex and opencode name their conversation in each call, which tells apart the panes that share one of their daemons.
		thread, _ := request.Params.Meta["threadId"].(string)
		session, _ := request.Params.Meta["ai.opencode/sessionID"].(string)
		out, err := run(&call{Server: s, caller: s.Origin.caller(cmp.Or(thread, session)), request: request}, ctx, in)
		if err != nil {
			return nil, out, toolError{forTools(err, s.Tmux)}
		}
		return nil, out, nil
	})
}

func (c *call) do(ctx context.Context, request api.Request, progress func(api.Progress)) (api.Response, error) {
	request.Caller = c.caller
	return c.Service.Call(ctx, request, progress)
}

// toolError reads as the object that the command line prints for a failure.
type toolError struct {
	Failure *api.Error `json:"error"`
}

func (e toolError) Error() string {
	text, _ := json.Marshal(e) // it holds only strings
	return string(text)
}

// badArgument says which argument a parser's complaint is about.
func badArgument(name string, err error) error {
	failure := *api.AsError(err)
	failure.Message = name + ": " + failure.Message
	return &failure
}

// looks marks a tool that changes nothing.
func looks() *sdk.ToolAnnotations {
	return &sdk.ToolAnnotations{ReadOnlyHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)}
}

// acts marks a tool that starts, types or ends something. Codex asks its user before each.
func acts() *sdk.ToolAnnotations {
	return &sdk.ToolAnnotations{DestructiveHint: new(true), OpenWorldHint: new(true)}
}

// rule adds to an argument's schema what a struct tag cannot say.
type rule func(*jsonschema.Schema)

func schemaOf[In any](rules map[string]rule) *jsonschema.Schema {
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		panic(err) // the type is wrong, whatever the input
	}
	for _, argument := range schema.Properties {
		// Go's slices can be nil, but some models' APIs take only one type for an argument.
		if argument.Items != nil {
			argument.Type, argument.Types = "array", nil
		}
	}
	for name, apply := range rules {
		apply(schema.Properties[name])
	}
	return schema
}

func between(least, most float64) rule {
	return func(s *jsonschema.Schema) { s.Minimum, s.Maximum = &least, &most }
}

func notEmpty(s *jsonschema.Schema) {
	if s.Items != nil {
		s.MinItems = new(1)
	} else {
		s.MinLength = new(1)
	}
}

func oneOf[Word ~string](words ...Word) rule {
	return func(s *jsonschema.Schema) {
		if s.Items != nil {
			s = s.Items
		}
		for _, word := range words {
			s.Enum = append(s.Enum, string(word))
		}
	}
}
