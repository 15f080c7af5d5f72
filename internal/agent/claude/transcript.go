package claude

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/tidwall/gjson"

	"baton/internal/agent"
	"baton/internal/state"
)

// dialect reads a transcript.
type dialect struct {
	// since hides the records before it: a conversation that has moved begins with a copy of its history.
	since time.Time
	// ranTurn reports whether a command kept the agent busy between these times.
	ranTurn func(typed, ended time.Time) bool

	// latest is the time of the latest record.
	latest time.Time
	// opened is set from the first user record on. Until then early keeps any end: 2.1.217 can write a session's first prompt after its answer.
	opened bool
	early  []state.Observation
	// key is the id of the latest turn.
	key string
	// command is the latest slash or shell command, typed at commandAt.
	command   string
	commandAt time.Time
	// launched is the subagent that it has started.
	launched []state.Task
	turn     progress
}

// progress is how far the running turn has come. It is zero between turns.
type progress struct {
	// at is the time of its latest record.
	at time.Time
	// reply is the text of the model's latest message, which has this id.
	reply   []string
	message string
	// calls is set if that message calls a tool, and final if it is known to be complete without one.
	calls, final bool
}

func (*dialect) Begins(line []byte) bool {
	if !agent.HoldsAny(line, `"type":"user"`) || agent.HoldsAny(line, `"type":"tool_result"`) {
		return false
	}
	r, ok := decode(line)
	return ok && r.prompts()
}

func (d *dialect) Read(line []byte) []state.Observation {
	if !agent.HoldsAny(line, `"type":"user"`, `"type":"assistant"`, `"type":"system"`, `"queue-operation"`, `"queued_command"`) {
		return nil
	}
	r, ok := decode(line)
	if !ok || r.Time.Before(d.since) {
		return nil
	}
	d.latest = r.Time
	var steps []state.Observation
	switch r.Type {
	case "user":
		steps = d.readUser(&r)
	case "assistant":
		steps = d.readAssistant(&r)
	case "system":
		steps = d.readNotice(&r)
	default:
		steps = readQueue(&r)
	}
	steps = d.inOrder(&r, steps)
	for i := range steps {
		steps[i].At = r.Time
		// A blocked prompt leaves no id, and neither it nor an emptied queue belongs to the last turn.
		if steps[i].Kind != state.Rejected && steps[i].Kind != state.Unqueued {
			steps[i].Key, steps[i].Keyed = d.key, true
		}
	}
	return steps
}

// inOrder keeps the end of a first turn back until its prompt has come.
func (d *dialect) inOrder(r *record, steps []state.Observation) []state.Observation {
	answered := len(steps) > 0 && (r.Type == "assistant" || r.Subtype == "turn_duration")
	switch {
	case d.opened || !d.since.IsZero():
	case answered:
		d.early = steps
		return nil
	case r.Type == "user":
		d.opened = true
		return append(steps, d.early...)
	}
	return steps
}

func (d *dialect) readUser(r *record) []state.Observation {
	text := string(r.Message.Content)
	d.key = cmp.Or(r.PromptID, d.key)
	command, isCommand := commandIn(text)
	if isCommand {
		d.command, d.commandAt = command, r.Time
	}
	switch {
	case r.prompts():
		d.launched = nil
		if d.opened || !d.turn.at.After(r.Time) {
			d.turn = progress{at: r.Time}
		}
		if isCommand || strings.HasPrefix(text, "<bash-stdout>") {
			text = d.command
		}
		prompt := state.Observation{Kind: state.Prompted, Text: text, Resumes: isResume(text)}
		return append([]state.Observation{prompt}, endedTasks(text)...)
	case r.interrupts():
		d.turn = progress{}
		return []state.Observation{{Kind: state.Interrupted}}
	case r.Meta && d.turn.final:
		d.turn = progress{at: r.Time} // a stop hook has sent it back to work
		return []state.Observation{{Kind: state.Continued}}
	case strings.HasPrefix(text, "<local-command-std"):
		return d.commandResult(text)
	}
	return taskOf(r.ToolResult)
}

// commandResult makes a turn of a command that ran without a prompt to the model, such as /compact.
func (d *dialect) commandResult(text string) (steps []state.Observation) {
	command, launched := d.command, d.launched
	d.command, d.launched = "", nil
	if text == "<local-command-stdout></local-command-stdout>" {
		return nil // such as /clear, which has no result to wait for
	}
	if fork, forked := tagged(text, "forked-skill-launch"); forked && !d.turn.at.IsZero() {
		// A skill that runs in a subagent is recorded as a prompt, and that turn ends here.
		launched = []state.Task{{ID: gjson.Get(fork, "agentId").Str}}
	} else if command != "" && (len(launched) > 0 || d.ranTurn != nil && d.ranTurn(d.commandAt, d.latest)) {
		steps = append(steps, state.Observation{Kind: state.Prompted, Text: command})
	} else {
		return nil
	}
	d.turn = progress{}
	if failure, failed := tagged(text, "local-command-stderr"); failed {
		return append(steps, state.Observation{Kind: state.Failed, Text: strings.TrimSpace(ansi.Strip(failure))})
	}
	if len(launched) > 0 {
		steps = append(steps, state.Observation{Kind: state.TaskBegan, Tasks: launched})
	}
	output, _ := tagged(text, "local-command-stdout")
	return append(steps, state.Observation{Kind: state.Finished, Reply: new(strings.TrimSpace(ansi.Strip(output)))})
}

func (d *dialect) readAssistant(r *record) []state.Observation {
	text := string(r.Message.Content)
	if r.APIError {
		d.turn = progress{}
		return []state.Observation{{Kind: state.Failed, Text: text}}
	}
	if r.Message.Model == "<synthetic>" {
		return nil // the program's own filler, which no model said
	}
	if r.Message.ID != d.turn.message {
		d.turn = progress{message: r.Message.ID}
	}
	if text != "" {
		d.turn.reply = append(d.turn.reply, text)
	}
	d.turn.at = r.Time
	d.turn.calls = r.Message.StopReason == "tool_use"
	d.turn.final = r.Message.StopReason != "" && !d.turn.calls
	return nil
}

func (d *dialect) readNotice(r *record) []state.Observation {
	text := string(r.Content)
	switch {
	case r.Subtype == "turn_duration" && d.turn.calls:
		d.turn = progress{}
		return []state.Observation{{Kind: state.Interrupted, Text: "it was stopped at a tool call, before its reply"}}
	case r.Subtype == "turn_duration" && d.turn.message != "":
		end := d.finish()
		if r.Subagents > 0 {
			end.Tasks = []state.Task{someSubagent()}
		}
		return []state.Observation{end}
	case r.Subtype == "local_command":
		if command, isCommand := commandIn(text); isCommand {
			d.command, d.commandAt = command, r.Time
			if d.turn.at.IsZero() {
				d.key = r.Time.String() // a notice has no id
			}
			return nil
		}
		return d.commandResult(text)
	case r.Launched != "":
		d.launched = []state.Task{{ID: r.Launched}}
	case r.Subtype == "informational" && r.Stops:
		rejected := state.Observation{Kind: state.Rejected}
		rejected.Text, rejected.Prompt = rejection(text)
		if strings.HasPrefix(text, "Operation stopped") {
			rejected.Key = d.key // this form keeps the prompt in the conversation
		}
		return []state.Observation{rejected}
	}
	return nil
}

// readQueue follows the prompts that come during a turn.
func readQueue(r *record) []state.Observation {
	queued, merged := string(r.Content), string(r.Attachment.Prompt)
	switch {
	case r.Operation == "enqueue" && queued != "" && !isResume(queued):
		return []state.Observation{{Kind: state.Queued, Text: queued}}
	case r.Operation == "popAll":
		return []state.Observation{{Kind: state.Unqueued}}
	case r.Attachment.Type != "queued_command":
		return nil
	case isResume(merged):
		return endedTasks(merged)
	}
	return []state.Observation{{Kind: state.Merged, Text: merged}}
}

// finish ends the turn with the model's latest message.
func (d *dialect) finish() state.Observation {
	end := state.Observation{At: d.turn.at, Stamp: d.turn.at, Source: state.FromTranscript, Kind: state.Finished, Key: d.key, Keyed: true}
	if len(d.turn.reply) > 0 {
		end.Reply = new(strings.TrimSpace(strings.Join(d.turn.reply, "\n")))
	}
	d.turn = progress{}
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
