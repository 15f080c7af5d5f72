package opencode

import (
	"encoding/json"

	"github.com/tidwall/gjson"

	"baton/internal/api"
	"baton/internal/state"
)

// step is one thing that a plugin reports.
type step struct {
	Event   string `json:"event"`
	Session string `json:"session"`
	Turn    string `json:"turn"`
	// Text is the prompt, the reply, the error or what a dialog asks.
	Text string `json:"text"`

	// These describe a prompt, as in state.Observation.
	Enqueued bool `json:"enqueued"`
	Dequeued bool `json:"dequeued"`
	Resumes  bool `json:"resumes"`

	Task      string `json:"task"`
	OpenEnded bool   `json:"openEnded"`
}

// Hook reads a list of steps. The plugins report opencode's own events, which come after every plugin has had its say.
func (Adapter) Hook(_ string, data []byte) ([]state.Observation, error) {
	var observations []state.Observation
	for _, item := range gjson.ParseBytes(data).Array() {
		var s step
		if err := json.Unmarshal([]byte(item.Raw), &s); err != nil {
			return nil, err
		}
		observations = append(observations, s.observations()...)
	}
	return observations, nil
}

// observations gives a step with the status that follows from it, which also covers work that no prompt began.
func (s step) observations() []state.Observation {
	o := state.Observation{Session: s.Session, Key: s.Turn}
	working := state.Observation{Kind: state.Leveled, Level: state.LevelWorking}
	idle := state.Observation{Kind: state.Leveled, Level: state.LevelIdle}
	switch s.Event {
	case "started":
		o.Kind = state.Started
		return []state.Observation{o}
	case "busy":
		return []state.Observation{working}
	case "idle":
		return []state.Observation{idle}
	case "prompt":
		o.Kind, o.Text = state.Prompted, s.Text
		o.Enqueued, o.Dequeued, o.Resumes = s.Enqueued, s.Dequeued, s.Resumes
		return []state.Observation{o, working}
	case string(api.Permission), string(api.Question):
		o.Kind = state.Asked
		o.Dialog = &api.Dialog{Kind: api.BlockKind(s.Event), Detail: s.Text}
		return []state.Observation{o, {Kind: state.Leveled, Level: state.LevelBlocked, Dialog: o.Dialog}}
	case "answered":
		o.Kind = state.Answered
		return []state.Observation{o, working}
	case "dismissed": // a dialog outside any turn has closed
		o.Kind = state.Answered
		return []state.Observation{o, idle}
	case "task began":
		return []state.Observation{{Kind: state.TaskBegan, Tasks: []state.Task{{ID: s.Task, OpenEnded: s.OpenEnded}}}}
	case "task ended":
		return []state.Observation{{Kind: state.TaskEnded, Tasks: []state.Task{{ID: s.Task}}}}
	case "finished":
		o.Kind, o.Reply = state.Finished, &s.Text
	case "interrupted":
		o.Kind = state.Interrupted
	case "failed":
		o.Kind, o.Text = state.Failed, s.Text
	default:
		return nil
	}
	return []state.Observation{o, idle}
}
