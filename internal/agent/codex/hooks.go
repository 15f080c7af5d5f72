package codex

import (
	"cmp"
	"encoding/json"

	"baton/internal/api"
	"baton/internal/state"
)

type payload struct {
	Event   string `json:"hook_event_name"`
	Session string `json:"session_id"`
	// Subagent is set on the hooks that a subagent fires.
	Subagent string          `json:"agent_id"`
	Tool     string          `json:"tool_name"`
	Input    json.RawMessage `json:"tool_input"`
}

// Hook reads the hooks in HookEvents and ignores any other. The rollout tells the turns, and
// sooner than a hook would, so a prompt's hook only says which rollout that is.
func (Adapter) Hook(_ string, data []byte) ([]state.Observation, error) {
	var p payload
	if err := json.Unmarshal(data, &p); err != nil {
		return nil, err
	}
	var o state.Observation
	// Nothing tells of a subagent that is closed before it stops, so it counts as open-ended.
	subagent := []state.Task{{ID: p.Subagent, OpenEnded: true}}
	switch {
	case p.Event == "PermissionRequest":
		var known struct {
			Command string `json:"command"`
		}
		_ = json.Unmarshal(p.Input, &known) // another tool may use the name for another type
		o.Kind, o.Dialog = state.Requested, &api.Dialog{Kind: api.Permission, Detail: p.Tool + ": " + cmp.Or(known.Command, string(p.Input))}
	case p.Event == "SubagentStart":
		o.Kind, o.Tasks = state.TaskBegan, subagent
	case p.Event == "SubagentStop", p.Event == "Interrupt" && p.Subagent != "":
		o.Kind, o.Tasks = state.TaskEnded, subagent
	case p.Event == "UserPromptSubmit" && p.Subagent == "":
		o.Kind, o.Session = state.Identified, p.Session
	default:
		return nil, nil
	}
	return []state.Observation{o}, nil
}
