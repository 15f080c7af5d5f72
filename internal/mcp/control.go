package mcp

import (
	"context"
	"crypto/rand"
	"path/filepath"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"baton/internal/api"
	"baton/internal/delivery"
)

type startInput struct {
	Command  []string `json:"command" jsonschema:"the program and its arguments, such as [\"codex\"] or [\"claude\", \"--model\", \"opus\"]"`
	Name     string   `json:"name,omitempty" jsonschema:"default claude-1 and so on"`
	Cwd      string   `json:"cwd,omitempty" jsonschema:"default your own folder"`
	Worktree string   `json:"worktree,omitempty" jsonschema:"a branch to work on, in a git worktree of its own"`
	Host     string   `json:"host,omitempty" jsonschema:"a configured host to start on; default this machine"`
	Prompt   string   `json:"prompt,omitempty" jsonschema:"its first task, delivered once it is ready"`
}

type startOutput struct {
	session
	Message *api.Message `json:"message,omitempty" jsonschema:"the receipt of the prompt"`
	Hint    string       `json:"hint"`
}

func startTool() *sdk.Tool {
	return &sdk.Tool{
		Name: "agent_start", Annotations: acts(),
		Description: "Start a coding agent in a background tmux window, with your environment. It returns at once, and you can prompt at once.",
		InputSchema: schemaOf[startInput](map[string]rule{"command": notEmpty}),
	}
}

func (c *call) start(ctx context.Context, in startInput) (out startOutput, err error) {
	if err := delivery.CheckText(in.Prompt); err != nil {
		return out, badArgument("prompt", err)
	}
	if err := api.CheckName(in.Name); err != nil && in.Name != "" {
		return out, badArgument("name", err)
	}
	request := api.SpawnRequest{Token: rand.Text(), Command: in.Command, Name: in.Name, Cwd: in.Cwd, Worktree: in.Worktree, Host: in.Host}
	if in.Host == "" {
		if request.Cwd, err = filepath.Abs(in.Cwd); err != nil {
			return out, err
		}
		request.Env = c.environment(ctx)
	}
	response, err := c.do(ctx, api.Request{Spawn: &request}, nil)
	if err != nil {
		return out, err
	}
	out.session = sessionOf(*response.Agent)
	if delivery.Clean(in.Prompt) == "" {
		out.Hint = toolCall("agent_prompt", argument{"sessionId", out.SessionID}, argument{"prompt", "TEXT"}, argument{"wait", true}) + " gives it work"
		return out, nil
	}
	sent, err := c.prompt(ctx, promptInput{SessionID: out.SessionID, Prompt: in.Prompt})
	if err != nil {
		failure := api.AsError(err)
		failure.Message = out.SessionID + " was started, but its prompt did not arrive: " + failure.Message
		return out, failure
	}
	out.Message, out.Hint = &sent.Message, sent.Hint
	return out, nil
}

type interruptInput struct {
	SessionID string `json:"sessionId" jsonschema:"the agent"`
}

func interruptTool() *sdk.Tool {
	return &sdk.Tool{
		Name: "agent_interrupt", Annotations: acts(),
		Description: "Stop an agent's turn, or decline its open dialog. Its queue pauses until your next prompt.",
		InputSchema: schemaOf[interruptInput](map[string]rule{"sessionId": notEmpty}),
	}
}

func (c *call) interrupt(ctx context.Context, in interruptInput) (session, error) {
	response, err := c.do(ctx, api.Request{Interrupt: &api.TargetRequest{Target: in.SessionID}}, nil)
	if err != nil {
		return session{}, err
	}
	return sessionOf(*response.Agent), nil
}

type killInput struct {
	SessionID  string   `json:"sessionId,omitempty" jsonschema:"the agent"`
	SessionIDs []string `json:"sessionIds,omitempty" jsonschema:"several agents"`
	Force      bool     `json:"force,omitempty" jsonschema:"also if it is working or blocked"`
}

func killTool() *sdk.Tool {
	return &sdk.Tool{
		Name: "agent_kill", Annotations: acts(),
		Description: "End agents and close their panes. Their queued prompts fail, and their files stay.",
		InputSchema: schemaOf[killInput](nil),
	}
}

func (c *call) kill(ctx context.Context, in killInput) (listOutput, error) {
	if in.SessionID != "" {
		in.SessionIDs = append(in.SessionIDs, in.SessionID)
	}
	if len(in.SessionIDs) == 0 {
		return listOutput{}, api.Errorf(api.CodeUsage, "sessionId or sessionIds is needed").Hintf("give an agent from session_list")
	}
	response, err := c.do(ctx, api.Request{Kill: &api.KillRequest{Targets: in.SessionIDs, Force: in.Force}}, nil)
	if err != nil {
		return listOutput{}, err
	}
	return listOf(response.List), nil
}
