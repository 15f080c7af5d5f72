package codex

import (
	"bufio"
	"encoding/json"
	"os"
	"strings"
	"time"

	"baton/internal/agent"
	"baton/internal/state"
)

// event is one line of a rollout, which is Codex's transcript.
type event struct {
	Time    time.Time `json:"timestamp"`
	Type    string    `json:"type"`
	Payload struct {
		Type string `json:"type"`
		Turn string `json:"turn_id"`
		// Message is the prompt, in rollouts of the older form.
		Message string  `json:"message"`
		Reply   *string `json:"last_agent_message"`
		Error   *struct {
			Message string `json:"message"`
		} `json:"error"`
		Item struct {
			Type    string `json:"type"`
			Content []struct {
				Text string `json:"text"`
			} `json:"content"`
			Activity string `json:"kind"`
			Subagent string `json:"agent_thread_id"`
		} `json:"item"`
	} `json:"payload"`
}

func decode(line []byte, marks ...string) (e event, ok bool) {
	ok = agent.HoldsAny(line, marks...) && json.Unmarshal(line, &e) == nil && e.Type == "event_msg"
	return e, ok
}

// dialect reads a rollout.
type dialect struct{}

func (dialect) Begins(line []byte) bool {
	e, ok := decode(line, `"task_started"`)
	return ok && e.Payload.Type == "task_started"
}

func (dialect) Read(line []byte) []state.Observation {
	e, ok := decode(line, `"UserMessage"`, `"user_message"`, `"task_complete"`, `"turn_aborted"`, `"SubAgentActivity"`)
	if !ok {
		return nil
	}
	p := e.Payload
	o := state.Observation{At: e.Time, Key: p.Turn}
	subagent := []state.Task{{ID: p.Item.Subagent, OpenEnded: true}}
	switch item := p.Item.Type; {
	case p.Type == "user_message":
		o.Kind, o.Text = state.Prompted, p.Message
	case p.Type == "task_complete" && p.Error != nil:
		o.Kind, o.Text = state.Failed, p.Error.Message
	case p.Type == "task_complete":
		o.Kind, o.Reply = state.Finished, p.Reply
	case p.Type == "turn_aborted":
		o.Kind = state.Interrupted
	case p.Type != "item_completed":
		return nil
	case item == "UserMessage":
		var text strings.Builder
		for _, part := range p.Item.Content {
			text.WriteString(part.Text)
		}
		o.Kind, o.Text = state.Prompted, text.String()
	case item == "SubAgentActivity" && p.Item.Activity == "started":
		o.Kind, o.Tasks = state.TaskBegan, subagent
	case item == "SubAgentActivity" && (p.Item.Activity == "completed" || p.Item.Activity == "interrupted"):
		o.Kind, o.Tasks = state.TaskEnded, subagent
	default:
		return nil
	}
	return []state.Observation{o}
}

// interactive reports whether a rollout can be a pane's, unlike that of a subagent or of `codex exec`.
// It fails while the first line is unwritten.
func interactive(path string) (bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer func() { _ = file.Close() }()
	line, err := bufio.NewReader(file).ReadBytes('\n')
	var meta struct {
		Payload struct {
			// Source is an object for a subagent, which does not decode.
			Source string `json:"source"`
		} `json:"payload"`
	}
	return json.Unmarshal(line, &meta) == nil && meta.Payload.Source != "exec", err
}
