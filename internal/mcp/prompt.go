package mcp

import (
	"context"
	"errors"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"baton/internal/api"
	"baton/internal/keys"
)

type promptInput struct {
	SessionID string   `json:"sessionId" jsonschema:"the agent"`
	Prompt    string   `json:"prompt,omitempty" jsonschema:"the text"`
	Wait      bool     `json:"wait,omitempty" jsonschema:"wait for the turn that this starts or resumes, and return its reply"`
	TimeoutMs int      `json:"timeoutMs,omitempty" jsonschema:"bounds the wait, never the agent; default 45000"`
	Until     []string `json:"until,omitempty" jsonschema:"with wait, the outcomes to end on, such as done to wait past dialogs"`
	Notify    bool     `json:"notify,omitempty" jsonschema:"have the reply sent to you as a message, so that you can end your turn"`
	After     []string `json:"after,omitempty" jsonschema:"hold it until these agents have finished; needed to prompt self"`
	Answer    bool     `json:"answer,omitempty" jsonschema:"answer the open dialog; text answers only a question"`
	Choose    int      `json:"choose,omitempty" jsonschema:"answer with this one of blocked.options, counted from 1"`
	Choices   []int    `json:"choices,omitempty" jsonschema:"answer with several of them, where blocked.multiple is set"`
	Dialog    string   `json:"dialog,omitempty" jsonschema:"refuse unless this blocked.id is the open dialog"`
	Keys      []string `json:"keys,omitempty" jsonschema:"keys to press in place of Enter, such as down, enter or esc"`
	If        []string `json:"if,omitempty" jsonschema:"send now if the agent is in one of these states, else refuse"`
	Queue     bool     `json:"queue,omitempty" jsonschema:"queue behind an open dialog instead of refusing"`
	Force     bool     `json:"force,omitempty" jsonschema:"write into a running turn"`
	NoEnter   bool     `json:"noEnter,omitempty" jsonschema:"type the text without submitting it"`
	Raw       bool     `json:"raw,omitempty" jsonschema:"leave out the header, so that a slash command runs"`
	ID        string   `json:"id,omitempty" jsonschema:"your own key: a retry sends nothing again, and another request with it is refused"`
	TTL       string   `json:"ttl,omitempty" jsonschema:"how long it may stay queued, such as 10m; default 24h"`
}

// receipt is a message, and after a wait what came of it.
type receipt struct {
	SessionID string `json:"sessionId"`
	api.Message
	replyPage
	TimedOut bool        `json:"timedOut,omitempty"`
	State    api.State   `json:"state,omitempty"`
	Blocked  *api.Dialog `json:"blocked,omitempty"`
	ExitCode *int        `json:"exitCode,omitempty"`
	Screen   string      `json:"screen,omitempty"`
	Detail   string      `json:"detail,omitempty"`
	Asked    *happening  `json:"asked,omitempty" jsonschema:"a question to you, which ended the wait"`
	Hint     string      `json:"hint,omitempty"`
}

func promptTool() *sdk.Tool {
	const mostOptions = 100
	return &sdk.Tool{
		Name: "agent_prompt", Annotations: acts(),
		Description: "Send a prompt to an agent, or answer its dialog. It is queued if the agent is busy. " +
			"With wait it returns the reply to this very prompt; after timedOut, give the id to session_monitor and do not send again.",
		InputSchema: schemaOf[promptInput](map[string]rule{
			"sessionId": notEmpty, "timeoutMs": between(shortestPollMs, longestPollMs), "choose": between(1, mostOptions),
		}),
	}
}

func (in promptInput) request() (r api.SendRequest, err error) {
	r = api.SendRequest{
		ID: api.NewMessageID(), Target: in.SessionID, Text: in.Prompt, Keys: in.Keys, Key: in.ID, Answer: in.Answer, Choose: in.Choices, Dialog: in.Dialog,
		Queue: in.Queue, Force: in.Force, NoEnter: in.NoEnter, Raw: in.Raw, After: in.After, Notify: in.Notify, Wait: in.Wait, Timeout: new(pollTimeout(in.TimeoutMs)),
	}
	if in.Choose != 0 {
		r.Choose = append(r.Choose, in.Choose)
	}
	if r.If, err = api.ParseStates(in.If...); err != nil {
		return r, badArgument("if", err)
	}
	if r.Until, err = api.ParseOutcomes(in.Until...); err != nil {
		return r, badArgument("until", err)
	}
	if len(r.Until) > 0 && !r.Wait {
		return r, api.Errorf(api.CodeUsage, "until says when a wait ends, and this does not wait").Hintf("set wait to true")
	}
	for _, name := range in.Keys {
		if _, err := keys.Parse(name); err != nil {
			return r, badArgument("keys", err)
		}
	}
	if in.TTL != "" {
		if r.TTL, err = api.ParseDuration(in.TTL); err != nil {
			return r, badArgument("ttl", err)
		}
		r.TTL = max(r.TTL, 1)
	}
	return r, nil
}

func (c *call) prompt(ctx context.Context, in promptInput) (receipt, error) {
	request, err := in.request()
	if err != nil {
		failure := api.AsError(err)
		failure.Input = api.InputNone
		return receipt{}, failure
	}
	response, err := c.poll(ctx, api.Request{Send: &request}, *request.Timeout, "waiting for message "+string(request.ID))
	if errors.Is(err, errLate) {
		if _, host := api.SplitHost(in.SessionID); host != "" {
			request.ID += api.MessageID("@" + host)
		}
		return receipt{}, &api.Error{Code: api.CodeDaemon, Message: err.Error(), Input: api.InputMaybe, Hint: "do not send it again yet: " + follow(request.ID)}
	}
	if err != nil {
		return receipt{}, err
	}
	sent := response.Send
	if sent.Outcome == api.OutcomeRejected && !sent.Outcome.Named(request.Until) {
		failure := rejection(api.Result{Name: sent.To, Message: sent.ID, Outcome: sent.Outcome, Detail: sent.Detail})
		failure.Input = sent.Input
		return receipt{}, failure
	}
	if failure := sent.Failure(); failure != nil && sent.Outcome != api.OutcomeRejected {
		failure.Message = "message " + string(sent.ID) + " is " + string(sent.Status) + ": " + failure.Message
		return receipt{}, failure
	}
	out := receiptOf(sent)
	awaitsReply := sent.Outcome == "" && !in.Notify && len(in.After) == 0 && (sent.Status == api.Queued || sent.Status == api.Delivered)
	if awaitsReply {
		out.Hint = follow(sent.ID)
	}
	return out, nil
}

// rejection makes a failure of a message that was turned down, so that no model takes it for one without a reply.
func rejection(r api.Result) *api.Error {
	return api.Errorf(api.CodeRejected, "message %s was rejected: %s", r.Message, r.Detail).Hintf("%s", r.Hint())
}

func follow(id api.MessageID) string {
	return toolCall("session_monitor", argument{"sessionIds", []string{string(id)}}) + " waits for the reply"
}

func receiptOf(sent *api.SendResult) receipt {
	out := receipt{
		SessionID: sent.To, Message: sent.Message, replyPage: pageOf(sent.Reply, 0, pageBytes), TimedOut: sent.Outcome == api.OutcomeTimeout,
		State: sent.State, Blocked: sent.Blocked, ExitCode: sent.ExitCode, Screen: tail(sent.Screen, pageBytes), Detail: sent.Detail,
	}
	if sent.Asked != nil {
		out.Asked = new(happeningOf(*sent.Asked, pageBytes))
	}
	out.Hint = joinHints(out.hint(sent.ID, sent.To), reword(sent.Hint))
	return out
}

type replyInput struct {
	MessageID api.MessageID `json:"messageId" jsonschema:"the id of the question"`
	Text      string        `json:"text" jsonschema:"your answer"`
}

func replyTool() *sdk.Tool {
	return &sdk.Tool{
		Name: "message_reply", Annotations: &sdk.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(true)},
		Description: "Answer a question that another agent has queued for you (the event or outcome \"message\"), without ending your turn.",
		InputSchema: schemaOf[replyInput](map[string]rule{"messageId": notEmpty, "text": notEmpty}),
	}
}

func (c *call) reply(ctx context.Context, in replyInput) (api.Message, error) {
	response, err := c.do(ctx, api.Request{Reply: &api.ReplyRequest{ID: in.MessageID, Text: in.Text}}, nil)
	if err != nil {
		return api.Message{}, err
	}
	return response.Send.Message, nil
}
