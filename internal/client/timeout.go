package client

import (
	"context"
	"slices"
	"time"

	"baton/internal/api"
)

// explainTimeout corrects the hint of a wait that timed out. One that named its outcomes
// may have waited past a dialog or a question, and is then not "still going".
func (c *Client) explainTimeout(ctx context.Context, request api.Request, response api.Response) {
	switch wait, send := response.Wait, response.Send; {
	case wait != nil && wait.Outcome == api.OutcomeTimeout && len(wait.Unreachable) == 0:
		if r := request.Wait; len(r.Until) > 0 || r.Since != "" && len(r.Targets) == 1 {
			wait.Hint = c.timeoutHint(ctx, request.Caller, r.Targets, wait.Hint)
		}
	case send != nil && send.Outcome == api.OutcomeTimeout && len(request.Send.Until) > 0:
		send.Hint = c.timeoutHint(ctx, request.Caller, []string{send.To}, send.Hint)
	}
}

func (c *Client) timeoutHint(ctx context.Context, caller api.Caller, targets []string, hint string) string {
	// The wait is over, so neither many targets nor a slow host may keep its caller much longer.
	const mostTargets, patience = 8, time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var agents []api.Agent
	for _, target := range targets[:min(len(targets), mostTargets)] {
		if agent, err := c.agentOf(ctx, caller, target); err == nil {
			agents = append(agents, agent)
		}
	}
	if at := slices.IndexFunc(agents, func(a api.Agent) bool { return a.Blocked != nil }); at >= 0 {
		return agents[at].CorrectTimeoutHint(hint)
	}
	if len(targets) == 1 && len(agents) == 1 {
		return agents[0].CorrectTimeoutHint(hint)
	}
	return hint
}

// agentOf finds the agent that a target stands for, or that a message went to.
func (c *Client) agentOf(ctx context.Context, caller api.Caller, target string) (api.Agent, error) {
	if id, _ := api.SplitHost(target); api.IsMessageID(id) {
		listed, err := c.Try(ctx, api.Request{Caller: caller, Messages: &api.TargetRequest{Target: target}})
		if err != nil {
			return api.Agent{}, err
		}
		for _, m := range listed.Messages.Messages {
			target = m.To
		}
	}
	shown, err := c.Try(ctx, api.Request{Caller: caller, Show: &api.TargetRequest{Target: target}})
	if err != nil {
		return api.Agent{}, err
	}
	return shown.Show.Agent, nil
}
