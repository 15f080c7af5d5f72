package codex

import (
	"cmp"
	"encoding/json"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/state"
)

type payload struct {
	Event   string `json:"hook_event_name"`
	Session string `json:"session_id"`
	// Subagent is set on the hooks that a subagent fires.
	Subagent string          `json:"agent_id"`
	Turn     string          `json:"turn_id"`
	Rollout  string          `json:"transcript_path"`
	Prompt   string          `json:"prompt"`
	Reply    *string         `json:"last_assistant_message"`
	Tool     string          `json:"tool_name"`
	Input    json.RawMessage `json:"tool_input"`
}

// Hook reads the hooks in HookEvents and ignores any other.
func (Adapter) Hook(_ string, data []byte) ([]state.Observation, error) {
	var p payload
	if err := json.Unmarshal(data, &p); err != nil {
		return nil, err
	}
	o := state.Observation{Session: p.Session, Key: p.Turn}
	// Nothing tells of a subagent that is closed before it stops, so it counts as open-ended.
	subagent := []state.Task{{ID: p.Subagent, OpenEnded: true}}
	switch {
	case p.Event == "PermissionRequest":
		var known struct {
			Command string `json:"command"`
		}
		_ = json.Unmarshal(p.Input, &known) // another tool may use the name for another type
		o.Kind, o.Dialog = state.Asked, &api.Dialog{Kind: api.Permission, Detail: p.Tool + ": " + cmp.Or(known.Command, string(p.Input))}
	case p.Event == "SubagentStart":
		o.Kind, o.Tasks = state.TaskBegan, subagent
	case p.Event == "SubagentStop", p.Event == "Interrupt" && p.Subagent != "":
		o.Kind, o.Tasks = state.TaskEnded, subagent
	case p.Subagent != "":
		return nil, nil
	case p.Event == "PostToolUse":
		return latestSubagent(p.Rollout, p.Turn), nil
	case p.Event == "UserPromptSubmit":
		o.Kind, o.Text = state.Prompted, p.Prompt
	case p.Event == "Stop":
		o.Kind, o.Reply = state.Finished, p.Reply
	case p.Event == "Interrupt":
		o.Kind = state.Interrupted
	default:
		return nil, nil
	}
	return []state.Observation{o}, nil
}

// latestSubagent finds the subagent that a turn has just spawned. Only the rollout has its id so early.
func latestSubagent(rollout, turn string) []state.Observation {
	steps := (&agent.Transcript{Bookmark: agent.Bookmark{Path: rollout}, Dialect: dialect{}}).LastTurn()
	if last := len(steps) - 1; last >= 0 && steps[last].Kind == state.TaskBegan && steps[last].Key == turn {
		return steps[last:]
	}
	return nil
}
