package claude

import (
	"encoding/json"
	"strings"
	"time"

	"baton/internal/agent"
	"baton/internal/state"
)

// record is one line of a transcript.
type record struct {
	Type    string    `json:"type"`
	Subtype string    `json:"subtype"`
	Time    time.Time `json:"timestamp"`
	// Sidechain marks a subagent's record, and Meta and Summary text that the program gave the model.
	Sidechain bool `json:"isSidechain"`
	Meta      bool `json:"isMeta"`
	Summary   bool `json:"isCompactSummary"`
	APIError  bool `json:"isApiErrorMessage"`

	PromptID     string `json:"promptId"`
	PromptSource string `json:"promptSource"`
	TurnOrigin   string `json:"turnOrigin"`
	Message      struct {
		ID         string  `json:"id"`
		Content    content `json:"content"`
		StopReason string  `json:"stop_reason"`
	} `json:"message"`
	ToolResult json.RawMessage `json:"toolUseResult"`

	// Operation is done to the queue of prompts that came during a turn, and Queued is the prompt.
	Operation  string  `json:"operation"`
	Queued     content `json:"content"`
	Attachment struct {
		Type   string  `json:"type"`
		Prompt content `json:"prompt"`
	} `json:"attachment"`
	Subagents int `json:"pendingBackgroundAgentCount"`
}

// content is the text of a message, which is written as a string or as a list of blocks.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(c))
	}
	var blocks []struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
	err := json.Unmarshal(data, &blocks)
	var texts []string
	for _, block := range blocks {
		if block.Type == "text" {
			texts = append(texts, block.Text)
		}
	}
	*c = content(strings.Join(texts, "\n"))
	return err
}

func decode(line []byte) (r record, ok bool) {
	err := json.Unmarshal(line, &r)
	return r, err == nil && !r.Sidechain
}

func (r *record) interrupts() bool {
	return r.TurnOrigin == "" && strings.HasPrefix(string(r.Message.Content), "[Request interrupted by user")
}

// prompts tells a prompt from what else goes under the user's name, such as a local command and its output.
func (r *record) prompts() bool {
	text := string(r.Message.Content)
	plain := text != "" && !r.Meta && !r.interrupts() && !strings.HasPrefix(text, "<command-name>") &&
		!strings.HasPrefix(text, "<local-command-") && !strings.HasPrefix(text, "<bash-")
	return r.Type == "user" && r.ToolResult == nil && !r.Summary && (r.TurnOrigin != "" || plain)
}

// dialect reads a transcript.
type dialect struct {
	// reply is the text of the model's latest message, and final says that this message ends the turn.
	reply   []string
	message string
	final   bool
	// at is the time of the latest record of the running turn, or zero between turns.
	at time.Time
}

func (*dialect) Begins(line []byte) bool {
	if !agent.HoldsAny(line, `"type":"user"`) || agent.HoldsAny(line, `"type":"tool_result"`) {
		return false
	}
	r, ok := decode(line)
	return ok && r.prompts()
}

func (d *dialect) Read(line []byte) []state.Observation {
	if !agent.HoldsAny(line, `"type":"user"`, `"type":"assistant"`, `"turn_duration"`, `"enqueue"`, `"queued_command"`) {
		return nil
	}
	r, ok := decode(line)
	if !ok {
		return nil
	}
	steps := d.steps(&r)
	for i := range steps {
		steps[i].At = r.Time
	}
	return steps
}

func (d *dialect) steps(r *record) []state.Observation {
	text := string(r.Message.Content)
	switch {
	case r.prompts():
		*d = dialect{at: r.Time}
		prompt := state.Observation{Kind: state.Prompted, Key: r.PromptID, Text: text, Resumes: isResume(text), Dequeued: r.PromptSource == "queued"}
		return append([]state.Observation{prompt}, endedTasks(text)...)
	case r.Type == "user" && r.interrupts():
		*d = dialect{}
		return []state.Observation{{Kind: state.Interrupted}}
	case r.Type == "user":
		return taskOf(r.ToolResult)
	case r.Type == "assistant" && r.APIError:
		*d = dialect{}
		return []state.Observation{{Kind: state.Failed, Text: text}}
	case r.Type == "assistant":
		if r.Message.ID != d.message {
			d.message, d.reply = r.Message.ID, nil
		}
		if text != "" {
			d.reply = append(d.reply, text)
		}
		d.final, d.at = r.Message.StopReason != "" && r.Message.StopReason != "tool_use", r.Time
	case r.Subtype == "turn_duration" && d.message != "":
		end := d.finish()
		if r.Subagents > 0 {
			end.Tasks = []state.Task{someSubagent()}
		}
		return []state.Observation{end}
	case r.Operation == "enqueue" && !d.at.IsZero() && r.Queued != "" && !isResume(string(r.Queued)):
		return []state.Observation{{Kind: state.Prompted, Text: string(r.Queued), Enqueued: true}}
	case r.Attachment.Type == "queued_command":
		return endedTasks(string(r.Attachment.Prompt))
	}
	return nil
}

// finish ends the turn with the model's latest message.
func (d *dialect) finish() state.Observation {
	end := state.Observation{At: d.at, Source: state.FromTranscript, Kind: state.Finished}
	if len(d.reply) > 0 {
		end.Reply = new(strings.TrimSpace(strings.Join(d.reply, "\n")))
	}
	*d = dialect{}
	return end
}

// taskOf reads a tool's result for background work that it began or stopped.
func taskOf(result json.RawMessage) []state.Observation {
	var known struct {
		Shell    string `json:"backgroundTaskId"`
		Subagent string `json:"agentId"`
		Async    bool   `json:"isAsync"`
		Stopped  string `json:"task_id"`
		Message  string `json:"message"`
	}
	_ = json.Unmarshal(result, &known) // each tool has a form of its own
	switch {
	case known.Shell != "":
		return []state.Observation{{Kind: state.TaskBegan, Tasks: []state.Task{{ID: known.Shell, OpenEnded: true}}}}
	case known.Async && known.Subagent != "":
		return []state.Observation{{Kind: state.TaskBegan, Tasks: []state.Task{{ID: known.Subagent}}}}
	case known.Stopped != "" && agent.Mentions(known.Message, "stopped"):
		return []state.Observation{{Kind: state.TaskEnded, Tasks: []state.Task{{ID: known.Stopped}}}}
	}
	return nil
}

// endedTasks reads the notifications in a prompt. A task counts until the model is told of its end, as a turn is due until then.
func endedTasks(prompt string) (steps []state.Observation) {
	if !isResume(prompt) {
		return nil
	}
	for _, rest := range strings.Split(prompt, "<task-id>")[1:] {
		id, _, _ := strings.Cut(rest, "</task-id>")
		steps = append(steps, state.Observation{Kind: state.TaskEnded, Tasks: []state.Task{{ID: id}}})
	}
	return steps
}
