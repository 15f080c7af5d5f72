package plugin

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
	// Turn is the agent's id for the turn that a prompt begins.
	Turn string `json:"turn"`
	// Text is the prompt, the reply, the error or what a dialog asks.
	Text string `json:"text"`
	// Resumes marks a prompt that the agent made itself.
	Resumes   bool   `json:"resumes"`
	Task      string `json:"task"`
	OpenEnded bool   `json:"openEnded"`
}

// Read turns a list of steps into observations.
func Read(payload []byte) ([]state.Observation, error) {
	var observations []state.Observation
	for _, item := range gjson.ParseBytes(payload).Array() {
		var s step
		if err := json.Unmarshal([]byte(item.Raw), &s); err != nil {
			return nil, err
		}
		if o := s.observation(); o.Kind != "" {
			observations = append(observations, o)
		}
	}
	return observations, nil
}

func (s step) observation() state.Observation {
	o := state.Observation{Session: s.Session, Key: s.Turn, Text: s.Text}
	switch s.Event {
	case "started":
		o.Kind = state.Started
	case "prompt":
		o.Kind, o.Resumes = state.Prompted, s.Resumes
	case "queued":
		o.Kind = state.Queued
	case "merged":
		o.Kind = state.Merged
	case "unqueued":
		o.Kind = state.Unqueued
	case string(api.Permission), string(api.Question):
		o.Kind = state.Asked
		o.Dialog = &api.Dialog{Kind: api.BlockKind(s.Event), Detail: s.Text}
	case "answered":
		o.Kind = state.Answered
	case "task began":
		o.Kind = state.TaskBegan
		o.Tasks = []state.Task{{ID: s.Task, OpenEnded: s.OpenEnded}}
	case "task ended":
		o.Kind = state.TaskEnded
		o.Tasks = []state.Task{{ID: s.Task}}
	case "finished":
		o.Kind, o.Reply, o.Text = state.Finished, &s.Text, ""
	case "interrupted":
		o.Kind = state.Interrupted
	case "failed":
		o.Kind = state.Failed
	case "lost":
		o.Kind = state.Lost
	}
	return o
}
