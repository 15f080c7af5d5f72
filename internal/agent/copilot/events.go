package copilot

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/state"
)

// dialect reads a session's events.jsonl. What that calls a turn is one call of the model, and nothing in it
// says that the agent rests: a hook, autopilot or background work may make it go on. So it keeps the last reply as an offer.
type dialect struct {
	turn
	tasks []state.Task
	// loggedAt is the time of the latest record that is not a subagent's.
	loggedAt time.Time
	// hooks counts the user's hooks that are running.
	hooks int
	// announced is the prompt that the user's hooks are looking at.
	announced state.Observation
}

// turn is what the log has said since a prompt.
type turn struct {
	turning bool
	// reply is the latest message, if it calls no tool. offeredAt is when the model stopped at it.
	reply     *string
	offeredAt time.Time
	// sentBack is what a hook has told the agent to go on with.
	sentBack string
	// compacting is set in a turn that /compact began.
	compacting bool
	// asks is the dialog that a pending request opens unless it is approved by rule, and request that request's id.
	asks    *api.Dialog
	request string
}

func (*dialect) Begins(line []byte) bool {
	if !agent.HoldsAny(line, `"user.message"`) {
		return false
	}
	event := gjson.ParseBytes(line)
	return event.Get("type").Str == "user.message" && !bySubagent(event) && event.Get("data.delivery").Str != "steering"
}

func bySubagent(event gjson.Result) bool {
	return event.Get("agentId").Exists() || event.Get("data.parentToolCallId").Exists()
}

func (d *dialect) Read(line []byte) []state.Observation {
	event := gjson.ParseBytes(line)
	kind, data := event.Get("type").Str, event.Get("data")
	at := event.Get("timestamp").Time()
	steps := slices.Concat(d.readDialog(kind, data), d.readTask(kind, event))
	if !bySubagent(event) {
		d.loggedAt = at
		steps = slices.Concat(steps, d.readHook(kind, event), d.readTurn(kind, data, at))
	}
	for i := range steps {
		steps[i].At = cmp.Or(steps[i].At, at)
	}
	return steps
}

func (d *dialect) readDialog(kind string, data gjson.Result) []state.Observation {
	switch {
	case kind == "permission.requested":
		request := data.Get("permissionRequest")
		detail := cmp.Or(request.Get("fullCommandText").Str, request.Get("fileName").Str, request.Get("path").Str, request.Get("url").Str)
		d.asks, d.request = &api.Dialog{Kind: api.Permission, Detail: detail}, data.Get("requestId").Str
	case kind == "tool.execution_start" && data.Get("toolName").Str == "ask_user":
		d.asks, d.request = &api.Dialog{Kind: api.Question, Detail: data.Get("arguments.message").Str}, data.Get("toolCallId").Str
	case kind == "tool.execution_start" && data.Get("toolName").Str == "exit_plan_mode":
		d.asks, d.request = &api.Dialog{Kind: api.Plan}, data.Get("toolCallId").Str
	case d.asks != nil && (kind == "permission.completed" && data.Get("requestId").Str == d.request ||
		kind == "tool.execution_complete" && data.Get("toolCallId").Str == d.request):
		d.asks = nil
		return []state.Observation{{Kind: state.Answered}}
	}
	return nil
}

func (d *dialect) readHook(kind string, event gjson.Result) []state.Observation {
	data := event.Get("data")
	hook := data.Get("hookType").Str
	switch kind {
	case "hook.start":
		d.hooks++
		if hook == "userPromptSubmitted" {
			return d.announce(event.Get("id").Str, data.Get("input.prompt").Str)
		}
	case "hook.end":
		d.hooks = max(0, d.hooks-1)
		if data.Get("output.decision").Str != "block" {
			return nil
		}
		reason := data.Get("output.reason").Str
		if hook == "agentStop" {
			d.sentBack = reason
		}
		if hook == "userPromptSubmitted" {
			return d.reject(reason)
		}
	}
	return nil
}

// announce tells of a prompt that begins a turn if the hooks let it through. They may take their time.
func (d *dialect) announce(id, prompt string) []state.Observation {
	d.announced = state.Observation{Kind: state.Announced, Text: withPaste(prompt)}
	switch {
	case d.turning:
		return nil
	case strings.HasPrefix(prompt, "<system_notification>"):
		return d.resume()
	}
	d.announced.Key, d.announced.Keyed = id, true
	return []state.Observation{d.announced}
}

func (d *dialect) reject(reason string) []state.Observation {
	prompt := d.announced
	d.announced, d.sentBack = state.Observation{}, ""
	return []state.Observation{{Kind: state.Rejected, Key: prompt.Key, Keyed: prompt.Keyed, Prompt: prompt.Text, Text: reason}}
}

func (d *dialect) readTurn(kind string, data gjson.Result, at time.Time) []state.Observation {
	switch kind {
	case "user.message":
		return d.prompt(data)
	case "system.notification", "assistant.turn_start":
		d.reply, d.offeredAt = nil, time.Time{}
		return d.resume()
	case "assistant.message":
		d.reply = nil
		if data.Get("toolRequests.#").Int() == 0 {
			d.reply = new(strings.Clone(data.Get("content").Str))
		}
	case "session.task_complete":
		d.reply = new(strings.Clone(data.Get("summary").Str))
	case "assistant.turn_end":
		if d.reply != nil {
			d.offeredAt = at
		}
	case "session.compaction_start":
		if !d.turning && data.Get("trigger").Str == "manual" {
			d.turn = turn{turning: true, compacting: true}
			return []state.Observation{{Kind: state.Prompted, Text: "/compact"}}
		}
	case "session.compaction_complete":
		if d.compacting && data.Get("success").Bool() {
			return d.end(state.Observation{Kind: state.Finished})
		}
		if d.compacting {
			return d.end(state.Observation{Kind: state.Failed, Text: data.Get("error").Str})
		}
	case "session.error":
		return d.end(state.Observation{Kind: state.Failed, Text: data.Get("message").Str})
	case "abort":
		// It may come while the hooks are still looking at the prompt.
		d.turning = d.turning || d.announced.Keyed
		d.announced = state.Observation{}
		return d.end(state.Observation{Kind: state.Interrupted})
	}
	return nil
}

func (d *dialect) prompt(data gjson.Result) (steps []state.Observation) {
	content := data.Get("content").Str
	announced := d.announced
	d.announced = state.Observation{}
	goesOn := data.Get("isAutopilotContinuation").Bool() || d.sentBack != "" && strings.Contains(content, d.sentBack)
	switch {
	case goesOn:
		d.reply, d.offeredAt, d.sentBack = nil, time.Time{}, ""
		return d.resume()
	case d.sentBack != "":
		steps = d.end(state.Observation{Kind: state.Lost, Text: "a hook turned its reply down, and another prompt came before it went on"})
	case d.offers():
		steps = d.finish()
	}
	steps = append(steps, state.Observation{Kind: state.Prompted, Text: withPaste(content), Key: announced.Key, Keyed: announced.Keyed, Enqueued: d.turning})
	d.turning, d.reply = true, nil
	return steps
}

// resume begins a turn that nobody asked for, unless one is running.
func (d *dialect) resume() []state.Observation {
	if d.turning {
		return nil
	}
	d.turning = true
	return []state.Observation{{Kind: state.Prompted, Resumes: true}}
}

// offers reports whether the model has stopped at a reply that no hook has turned down so far.
func (d *dialect) offers() bool { return !d.offeredAt.IsZero() && d.sentBack == "" }

// goesOnWithin is how soon the log shows that the agent goes on, if it does.
const goesOnWithin = time.Second

// settle ends the turn once the session's status says that the agent rests. That status may skip
// a quick turn, and stays at working beside a shell that never ends: a quiet log then stands in for it.
func (d *dialect) settle(status session, now time.Time) (steps []state.Observation) {
	rests := !status.working && !status.refreshed.Before(d.loggedAt)
	quiet := now.Sub(d.loggedAt) >= goesOnWithin && (!status.working || len(d.tasks) > 0)
	if rests && len(d.tasks) > 0 {
		steps = []state.Observation{{At: status.refreshed, Source: state.FromTranscript, Kind: state.TaskEnded, Tasks: d.tasks}}
		d.tasks = nil
	}
	if d.offers() && (rests || quiet && d.hooks == 0) {
		steps = append(steps, d.finish()...)
	}
	return steps
}

// finish ends the turn with the reply on offer.
func (d *dialect) finish() []state.Observation {
	return d.end(state.Observation{At: d.offeredAt, Stamp: d.offeredAt, Kind: state.Finished, Reply: d.reply, Tasks: slices.Clone(d.tasks), ListsTasks: true})
}

func (d *dialect) end(o state.Observation) []state.Observation {
	if !d.turning {
		return nil
	}
	d.turn, d.hooks = turn{}, 0
	o.Source = state.FromTranscript
	return []state.Observation{o}
}

// withPaste puts back the start of a long paste, of which the prompt holds only the file.
func withPaste(prompt string) string {
	rest, saved := strings.CutPrefix(prompt, `<pasted_content file="`)
	path, _, _ := strings.Cut(rest, `"`)
	if info, err := os.Stat(path); !saved || err != nil || !info.Mode().IsRegular() {
		return prompt
	}
	file, err := os.Open(path)
	if err != nil {
		return prompt
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, 4096)) // what was read will do
	return string(start)
}
