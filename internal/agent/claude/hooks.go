package claude

import (
	"cmp"
	"encoding/json"
	"strings"

	"baton/internal/api"
	"baton/internal/state"
)

type payload struct {
	Event   string `json:"hook_event_name"`
	Session string `json:"session_id"`
	// Subagent is set on the hooks that a subagent fires.
	Subagent string          `json:"agent_id"`
	PromptID string          `json:"prompt_id"`
	Prompt   string          `json:"prompt"`
	Reply    *string         `json:"last_assistant_message"`
	Error    string          `json:"error"`
	Tool     string          `json:"tool_name"`
	Input    json.RawMessage `json:"tool_input"`
	Result   json.RawMessage `json:"tool_response"`
	Tasks    []task          `json:"background_tasks"`
}

type task struct {
	ID     string `json:"id"`
	Type   string `json:"type"`
	Status string `json:"status"`
}

// Hook reads the hooks in HookEvents and ignores any other.
func (Adapter) Hook(_ string, data []byte) ([]state.Observation, error) {
	var p payload
	if err := json.Unmarshal(data, &p); err != nil {
		return nil, err
	}
	if p.Subagent != "" && p.Event != "PermissionRequest" {
		return nil, nil
	}
	o := state.Observation{Session: p.Session, Key: p.PromptID, Keyed: true}
	switch p.Event {
	case "SessionStart":
		o.Kind = state.Started
	case "UserPromptSubmit":
		o.Kind, o.Text, o.Resumes = state.Announced, p.Prompt, isResume(p.Prompt)
		return append([]state.Observation{o}, endedTasks(p.Prompt)...), nil
	case "PostToolUse":
		return taskOf(p.Result), nil
	case "PermissionRequest":
		// A subagent asks under the id of the turn that started it, which may be over.
		o.Kind, o.Keyed, o.Dialog = state.Requested, false, new(dialogFor(p.Tool, p.Input))
	case "Stop":
		o.Kind, o.Reply, o.Tasks = state.Offered, p.Reply, running(p.Tasks)
	case "StopFailure":
		o.Kind, o.Text = state.Failed, p.Error
		if p.Reply != nil {
			o.Text = *p.Reply
		}
	case "Interrupt":
		o.Kind = state.Interrupted
	default:
		return nil, nil
	}
	return []state.Observation{o}, nil
}

// isResume looks at the start alone: a message that quotes the tag begins with its header.
func isResume(prompt string) bool {
	return strings.HasPrefix(strings.TrimSpace(prompt), "<task-notification>")
}

func running(tasks []task) []state.Task {
	var live []state.Task
	for _, t := range tasks {
		if t.Status == "running" || t.Status == "pending" || t.Status == "" {
			live = append(live, state.Task{ID: t.ID, OpenEnded: t.Type != "subagent"})
		}
	}
	return live
}

// dialogFor says what a tool asks. The options are left to the screen, which has more than the payload.
func dialogFor(tool string, input json.RawMessage) api.Dialog {
	var known struct {
		Command   string `json:"command"`
		Path      string `json:"file_path"`
		URL       string `json:"url"`
		Plan      string `json:"plan"`
		Questions []struct {
			Question string `json:"question"`
		} `json:"questions"`
	}
	_ = json.Unmarshal(input, &known) // another tool may use these names for other types
	switch {
	case tool == "AskUserQuestion" && len(known.Questions) > 0:
		return api.Dialog{Kind: api.Question, Detail: known.Questions[0].Question}
	case tool == "ExitPlanMode":
		return api.Dialog{Kind: api.Plan, Detail: known.Plan}
	}
	return api.Dialog{Kind: api.Permission, Detail: tool + ": " + cmp.Or(known.Command, known.Path, known.URL, string(input))}
}
