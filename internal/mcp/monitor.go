package mcp

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"baton/internal/api"
)

// event is what session_monitor waits for and reports.
type event string

const (
	anyEvent      event = "any"
	turnEnd       event = "turn-end"
	awaitingInput event = "awaiting-input"
	exited        event = "exited"
)

type monitorInput struct {
	SessionIDs []string   `json:"sessionIds" jsonschema:"agents, or ids of messages"`
	Event      event      `json:"event,omitempty" jsonschema:"default any; an exit ends every wait, and a dialog one for turn-end"`
	Until      []string   `json:"until,omitempty" jsonschema:"in place of event, the outcomes to end on, such as done to wait past dialogs"`
	Since      api.Cursor `json:"since,omitempty" jsonschema:"a nextCursor: report only what happened after it, once, even if already over"`
	All        bool       `json:"all,omitempty" jsonschema:"wait until all have finished, or one needs attention"`
	TimeoutMs  int        `json:"timeoutMs,omitempty" jsonschema:"default 45000"`
}

// happening is how a wait ended for one target.
type happening struct {
	SessionID string        `json:"sessionId,omitempty"`
	Event     event         `json:"event,omitempty" jsonschema:"turn-end, awaiting-input or exited; message if an agent asks you something; else the outcome"`
	Outcome   api.Outcome   `json:"outcome,omitempty"`
	State     api.State     `json:"state,omitempty"`
	Blocked   *api.Dialog   `json:"blocked,omitempty"`
	MessageID api.MessageID `json:"messageId,omitempty"`
	replyPage
	Shared   bool   `json:"shared,omitempty" jsonschema:"the turn also held another prompt"`
	Text     string `json:"text,omitempty" jsonschema:"what the agent asks you"`
	ExitCode *int   `json:"exitCode,omitempty"`
	Screen   string `json:"screen,omitempty"`
	Detail   string `json:"detail,omitempty"`
	Hint     string `json:"hint,omitempty"`
}

type monitorOutput struct {
	happening
	Others      []happening       `json:"others,omitempty" jsonschema:"the other sessions that nextCursor accounts for"`
	TimedOut    bool              `json:"timedOut,omitempty"`
	NextCursor  api.Cursor        `json:"nextCursor"`
	Gap         bool              `json:"gap,omitempty" jsonschema:"some events after since were pruned"`
	Unreachable []api.HostFailure `json:"unreachable,omitempty"`
}

func monitorTool() *sdk.Tool {
	return &sdk.Tool{
		Name: "session_monitor", Annotations: looks(),
		Description: "Wait until one of these agents ends a turn, needs input or exits, and get its reply. Without since, all that have already " +
			"finished are reported at once, the rest of them in others. Loop with since set to nextCursor. timedOut is no error: call again.",
		InputSchema: schemaOf[monitorInput](map[string]rule{
			"sessionIds": notEmpty, "event": oneOf(turnEnd, awaitingInput, exited, anyEvent), "timeoutMs": between(shortestPollMs, longestPollMs),
		}),
	}
}

func (c *call) monitor(ctx context.Context, in monitorInput) (monitorOutput, error) {
	request := api.WaitRequest{Targets: in.SessionIDs, Any: !in.All, Since: in.Since}
	var err error
	if request.Until, err = api.ParseOutcomes(in.Until...); err != nil {
		return monitorOutput{}, badArgument("until", err)
	}
	if len(request.Until) > 0 && in.Event != "" {
		return monitorOutput{}, api.Errorf(api.CodeUsage, "event and until both say what to wait for").Hintf("leave out one of them")
	}
	switch in.Event {
	case awaitingInput:
		request.Until = []api.Outcome{api.OutcomeBlocked}
	case exited:
		request.Until = []api.Outcome{api.OutcomeExited}
	}
	deadline := time.Now().Add(pollTimeout(in.TimeoutMs))
	for {
		request.Timeout = new(max(0, time.Until(deadline)))
		response, err := c.poll(ctx, api.Request{Wait: &request}, *request.Timeout, "waiting for "+head(strings.Join(in.SessionIDs, ", "), 200))
		if errors.Is(err, errLate) {
			err = api.Errorf(api.CodeDaemon, "%v", err).Hintf("nothing is lost: make the same call again")
		}
		if err != nil {
			return monitorOutput{}, err
		}
		waited := response.Wait
		// Among several targets it stays an outcome, as a failure would lose the cursor.
		if waited.Outcome == api.OutcomeRejected && len(in.SessionIDs) == 1 && len(waited.Results) == 1 && !waited.Outcome.Named(request.Until) {
			return monitorOutput{}, rejection(waited.Results[0])
		}
		if in.Event == turnEnd && !in.All && request.Since == "" && len(waited.Results) > 0 {
			// An agent that was never asked anything has ended no turn.
			if waited.Results = slices.DeleteFunc(waited.Results, neverAsked); len(waited.Results) == 0 {
				request.Since = waited.Cursor
				continue
			}
		}
		return report(waited, in), nil
	}
}

func neverAsked(r api.Result) bool { return r.Outcome == api.OutcomeIdle && r.Turn == 0 }

func report(waited *api.WaitResult, in monitorInput) monitorOutput {
	out := monitorOutput{NextCursor: waited.Cursor, Gap: waited.Gap, Unreachable: waited.Unreachable, TimedOut: waited.Outcome == api.OutcomeTimeout}
	for _, result := range waited.Results {
		found := happeningOf(result, pageBytes/len(waited.Results))
		if result.Outcome == api.OutcomeFollowup && in.Event == awaitingInput {
			found.Event = awaitingInput
		}
		out.Others = append(out.Others, found)
	}
	if out.TimedOut {
		out.Hint = timeoutHint(waited.Hint)
	} else if len(out.Others) > 0 {
		first := max(0, slices.IndexFunc(out.Others, func(h happening) bool { return h.Outcome == waited.Outcome }))
		out.happening = out.Others[first]
		if out.Others = slices.Delete(out.Others, first, first+1); len(out.Others) > 0 {
			out.Hint = joinHints(out.Hint, "read others too: no later call reports them")
		}
	}
	return out
}

// timeoutHint keeps what a hint says of the targets. Its last command is the wait again, which is here this call.
func timeoutHint(text string) string {
	if at := strings.LastIndex(text, "`baton wait "); at >= 0 {
		text = text[:at]
	}
	return reword(text) + "make the same call with since set to nextCursor to wait on"
}

// happeningOf fits a result into size bytes of text.
func happeningOf(r api.Result, size int) happening {
	h := happening{
		SessionID: r.Name, Event: eventOf(r), Outcome: r.Outcome, State: r.State, Blocked: r.Blocked, MessageID: r.Message,
		replyPage: pageOf(r.Reply, 0, size), Shared: r.Shared, Text: head(r.Text, size), ExitCode: r.ExitCode, Screen: tail(r.Screen, size), Detail: r.Detail,
	}
	if h.Hint = joinHints(h.hint(r.Message, r.Name), reword(r.Hint())); len(h.Text) < len(r.Text) {
		h.Hint = joinHints("the text is cut: end your turn without answering, and it comes whole as your next prompt", h.Hint)
	}
	return h
}

func eventOf(r api.Result) event {
	switch r.Outcome {
	case api.OutcomeBlocked, api.OutcomeParked:
		return awaitingInput
	case api.OutcomeDone, api.OutcomeIdle, api.OutcomeFollowup, api.OutcomeInterrupted, api.OutcomeError, api.OutcomeBackground, api.OutcomeGap:
		if !neverAsked(r) {
			return turnEnd
		}
	}
	return event(r.Outcome)
}
