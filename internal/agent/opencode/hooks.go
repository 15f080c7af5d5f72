package opencode

import (
	"encoding/json"

	"baton/internal/api"
	"baton/internal/state"
)

// payload is what plugin.js reports.
type payload struct {
	Event   string `json:"event"`
	Session string `json:"session"`
	Turn    string `json:"turn"`
	// Text is the prompt, the reply, the error or what a dialog asks.
	Text string `json:"text"`
}

// Hook gives each step of a turn with the status that follows from it, which
// also covers work that no prompt began, such as a compaction.
func (Adapter) Hook(_ string, data []byte) ([]state.Observation, error) {
	var p payload
	if err := json.Unmarshal(data, &p); err != nil {
		return nil, err
	}
	step := state.Observation{Session: p.Session, Key: p.Turn}
	status := state.Observation{Kind: state.Leveled, Level: state.LevelWorking}
	switch p.Event {
	case "started":
		return []state.Observation{{Kind: state.Started}}, nil
	case "busy":
		return []state.Observation{status}, nil
	case "prompt":
		step.Kind, step.Text = state.Prompted, p.Text
	case string(api.Permission), string(api.Question):
		step.Kind, step.Dialog = state.Asked, &api.Dialog{Kind: api.BlockKind(p.Event), Detail: p.Text}
		status.Level, status.Dialog = state.LevelBlocked, step.Dialog
	case "answered":
		step.Kind = state.Answered
	case "finished":
		step.Kind, step.Reply, status.Level = state.Finished, &p.Text, state.LevelIdle
	case "interrupted":
		step.Kind, status.Level = state.Interrupted, state.LevelIdle
	case "failed":
		step.Kind, step.Text, status.Level = state.Failed, p.Text, state.LevelIdle
	default:
		return nil, nil
	}
	return []state.Observation{step, status}, nil
}
