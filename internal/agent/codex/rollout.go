package codex

import (
	"bufio"
	"cmp"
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
		// Message is the prompt or the model's message, in rollouts of the older form.
		Message string  `json:"message"`
		Reply   *string `json:"last_agent_message"`
		Error   *struct {
			Message string `json:"message"`
		} `json:"error"`
		Item struct {
			Type    string `json:"type"`
			Text    string `json:"text"`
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

// step is what an event tells, under the name that current rollouts give it.
func (e *event) step() string {
	switch e.Payload.Type {
	case "item_completed":
		return e.Payload.Item.Type
	case "user_message":
		return "UserMessage"
	case "agent_message":
		return "AgentMessage"
	case "exited_review_mode":
		return "ExitedReviewMode"
	}
	return e.Payload.Type
}

func (e *event) text() string {
	var text strings.Builder
	text.WriteString(e.Payload.Message + e.Payload.Item.Text)
	for _, part := range e.Payload.Item.Content {
		text.WriteString(part.Text)
	}
	return text.String()
}

// dialect reads a rollout. Its fields are those of the latest turn.
type dialect struct {
	key string
	// prompted is set once the turn has taken a prompt, and worked once it has done what needs none, such as a compaction.
	prompted, worked bool
	// sentBack is set while a stop hook has turned the model's last message down.
	sentBack bool
	// pursues is set if the turn began by itself, to go on with a goal.
	pursues bool
	// reviewed is set once a review is over. Its result is the next message, which the turn's end does not repeat.
	reviewed bool
	review   *string
	plan     *string
}

func (*dialect) Begins(line []byte) bool {
	e, ok := decode(line, `"task_started"`)
	return ok && e.Payload.Type == "task_started"
}

func (d *dialect) Read(line []byte) []state.Observation {
	// A quotation mark inside a text is escaped, so no text can look like these.
	if agent.HoldsAny(line, `"type":"compacted"`, `"text":"<user_shell_command>`, `"source":"user_shell"`, `"type":"function_call"`, `"role":"assistant"`) {
		d.worked = true
	}
	if agent.HoldsAny(line, `"text":"<hook_prompt `) {
		d.sentBack, d.plan = true, nil
	}
	if agent.HoldsAny(line, `"text":"<codex_internal_context source=\"goal\"`) && !d.prompted {
		d.pursues = true
	}
	e, ok := decode(line, `"task_started"`, `"task_complete"`, `"turn_aborted"`, `"UserMessage"`, `"user_message"`, `"AgentMessage"`, `"agent_message"`,
		`"Plan"`, `"ExitedReviewMode"`, `"exited_review_mode"`, `"SubAgentActivity"`)
	if !ok {
		return nil
	}
	o := d.observe(&e)
	if o.Kind == "" {
		return nil
	}
	o.At = e.Time
	o.Resumes = o.Resumes || d.pursues && o.Kind.Outcome() != ""
	if len(o.Tasks) == 0 {
		o.Key, o.Keyed = d.key, true // a subagent outlives its turn
	}
	return []state.Observation{o}
}

func (d *dialect) observe(e *event) state.Observation {
	switch e.step() {
	case "task_started":
		*d = dialect{key: e.Payload.Turn}
	case "UserMessage":
		d.prompted, d.plan = true, nil
		return state.Observation{Kind: state.Prompted, Text: e.text(), Resumes: carriesOutPlan(e.text())}
	case "AgentMessage":
		d.worked, d.sentBack = true, false
		if d.reviewed {
			d.review = new(e.text())
		}
	case "ExitedReviewMode":
		d.reviewed = true
	case "Plan":
		d.plan, d.sentBack = new(strings.TrimSpace(e.text())), false
	case "task_complete":
		return d.end(e)
	case "turn_aborted":
		return state.Observation{Kind: state.Interrupted, Resumes: !d.prompted && !d.worked}
	case "SubAgentActivity":
		return subagentStep(e)
	}
	return state.Observation{}
}

// end says how a turn ended. What the rollout leaves open, the screen may say: see explain.
func (d *dialect) end(e *event) state.Observation {
	reply := cmp.Or(d.review, e.Payload.Reply)
	switch {
	case e.Payload.Error != nil:
		return state.Observation{Kind: state.Failed, Text: e.Payload.Error.Message}
	case d.plan != nil:
		return state.Observation{Kind: state.Proposed, Reply: d.plan}
	case d.sentBack, d.prompted && reply == nil:
		return state.Observation{Kind: state.Lost, Text: "the turn ended with no answer from the model"}
	case !d.prompted && !d.worked && reply == nil:
		return state.Observation{Kind: state.Rejected}
	}
	return state.Observation{Kind: state.Finished, Reply: reply}
}

func subagentStep(e *event) state.Observation {
	subagent := []state.Task{{ID: e.Payload.Item.Subagent, OpenEnded: true}}
	switch e.Payload.Item.Activity {
	case "started":
		return state.Observation{Kind: state.TaskBegan, Tasks: subagent}
	case "completed", "interrupted":
		return state.Observation{Kind: state.TaskEnded, Tasks: subagent}
	}
	return state.Observation{}
}

// carriesOutPlan recognises the prompts that Codex itself sends when its plan is approved.
func carriesOutPlan(prompt string) bool {
	return prompt == "Implement the plan." || strings.HasPrefix(prompt, "Read the approved plan at ") ||
		strings.HasPrefix(prompt, "A previous agent produced the plan below")
}

// interactive reports whether a rollout can be a pane's, unlike that of a subagent, a side conversation or `codex exec`.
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
			Side   bool   `json:"attached_thread"`
		} `json:"payload"`
	}
	return json.Unmarshal(line, &meta) == nil && meta.Payload.Source != "exec" && !meta.Payload.Side, err
}
