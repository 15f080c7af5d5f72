package mcp

import (
	"cmp"
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"baton/internal/api"
)

// session is an agent, with the target that stands for it in later calls.
type session struct {
	SessionID string `json:"sessionId"`
	api.Agent
}

func sessionOf(agent api.Agent) session {
	for i, note := range agent.Notes {
		agent.Notes[i] = reword(note)
	}
	return session{SessionID: agent.Name, Agent: agent}
}

type reachInput struct {
	AllHosts bool `json:"allHosts,omitempty" jsonschema:"cover the configured hosts too"`
}

type listOutput struct {
	Agents      []session         `json:"agents"`
	NextCursor  api.Cursor        `json:"nextCursor,omitempty" jsonschema:"a cursor for now"`
	Unreachable []api.HostFailure `json:"unreachable,omitempty"`
}

func listOf(list *api.AgentList) listOutput {
	out := listOutput{Agents: make([]session, len(list.Agents)), NextCursor: list.Cursor, Unreachable: list.Unreachable}
	for i, agent := range list.Agents {
		out.Agents[i] = sessionOf(agent)
	}
	return out
}

func listTool() *sdk.Tool {
	return &sdk.Tool{
		Name: "session_list", Annotations: looks(),
		Description: "List the agents with their state, queue and open dialog, and get a cursor for now.",
	}
}

func (c *call) list(ctx context.Context, in reachInput) (listOutput, error) {
	response, err := c.do(ctx, api.Request{List: &api.ListRequest{Reach: api.Reach{AllHosts: in.AllHosts}}}, nil)
	if err != nil {
		return listOutput{}, err
	}
	return listOf(response.List), nil
}

const defaultEvents, mostEvents = 200, 1000

type eventsInput struct {
	Since      api.Cursor      `json:"since,omitempty" jsonschema:"a nextCursor; without it you get no events, and a cursor for now"`
	SessionIDs []string        `json:"sessionIds,omitempty" jsonschema:"only these agents"`
	Types      []api.EventType `json:"types,omitempty" jsonschema:"only these types"`
	Limit      int             `json:"limit,omitempty" jsonschema:"default 200"`
	reachInput
}

type loggedEvent struct {
	SessionID string `json:"sessionId"`
	api.Event
}

type eventsOutput struct {
	Events      []loggedEvent     `json:"events"`
	NextCursor  api.Cursor        `json:"nextCursor"`
	Gap         bool              `json:"gap" jsonschema:"some events after since were pruned"`
	More        bool              `json:"more" jsonschema:"the limit cut the page short: call again with nextCursor"`
	Unreachable []api.HostFailure `json:"unreachable,omitempty"`
}

func eventsTool() *sdk.Tool {
	return &sdk.Tool{
		Name: "session_events_poll", Annotations: looks(),
		Description: "Read the events after a cursor, in order and each once. It returns at once: to wait, use session_monitor.",
		InputSchema: schemaOf[eventsInput](map[string]rule{"types": oneOf(api.EventTypes()...), "limit": between(1, mostEvents)}),
	}
}

func (c *call) events(ctx context.Context, in eventsInput) (eventsOutput, error) {
	request := api.EventsRequest{Since: in.Since, Targets: in.SessionIDs, Types: in.Types, Limit: cmp.Or(in.Limit, defaultEvents)}
	request.AllHosts = in.AllHosts
	response, err := c.do(ctx, api.Request{Events: &request}, nil)
	if err != nil {
		return eventsOutput{}, err
	}
	page := response.Events
	out := eventsOutput{Events: make([]loggedEvent, len(page.Events)), NextCursor: page.NextCursor, Gap: page.Gap, More: page.More, Unreachable: page.Unreachable}
	for i, event := range page.Events {
		out.Events[i] = loggedEvent{SessionID: event.Name, Event: event}
	}
	return out, nil
}

const mostLines = 2000

type outputInput struct {
	SessionID string `json:"sessionId,omitempty" jsonschema:"an agent, or the id of a message"`
	MessageID string `json:"messageId,omitempty" jsonschema:"the id of a message, in place of sessionId"`
	LastN     int    `json:"lastN,omitempty" jsonschema:"lines of screen and history; default the visible screen"`
	Page      string `json:"page,omitempty" jsonschema:"a nextPage, to read on in a reply that was cut"`
}

type outputOutput struct {
	SessionID string    `json:"sessionId"`
	State     api.State `json:"state"`
	replyPage
	Screen  *string      `json:"screen,omitempty"`
	Message *api.Message `json:"message,omitempty"`
	Hint    string       `json:"hint,omitempty"`
}

func outputTool() *sdk.Tool {
	return &sdk.Tool{
		Name: "agent_output", Annotations: looks(),
		Description: "Read an agent's last reply, screen and state, also after it has exited; or a message's reply and receipt. It does not wait.",
		InputSchema: schemaOf[outputInput](map[string]rule{"lastN": between(1, mostLines)}),
	}
}

func (c *call) output(ctx context.Context, in outputInput) (outputOutput, error) {
	if (in.SessionID == "") == (in.MessageID == "") {
		return outputOutput{}, api.Errorf(api.CodeUsage, "exactly one of sessionId and messageId is needed").Hintf("give an agent from session_list, or an id from agent_prompt")
	}
	target := cmp.Or(in.SessionID, in.MessageID)
	response, err := c.do(ctx, api.Request{Read: &api.ReadRequest{Target: target, Reply: true}}, nil)
	if err != nil {
		return outputOutput{}, err
	}
	read := response.Read
	out := outputOutput{SessionID: read.Name, State: read.State, Message: read.Message, replyPage: pageOf(read.Reply, 0, pageBytes)}
	if in.Page != "" {
		out.replyPage, err = pageAt(read.Reply, in.Page)
	} else if read.Message == nil {
		if response, err = c.do(ctx, api.Request{Read: &api.ReadRequest{Target: target, Lines: in.LastN}}, nil); err == nil {
			out.Screen = new(tail(*response.Read.Screen, pageBytes))
		}
	}
	out.Hint = out.hint("", target)
	return out, err
}
