package copilot

import (
	"cmp"
	"io"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/state"
)

// dialect reads a session's events.jsonl. What that calls a turn is one call of the model.
type dialect struct {
	turning bool
	// reply is the latest message, if it calls no tool.
	reply *string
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
	data := event.Get("data")
	o := state.Observation{At: event.Get("timestamp").Time(), Key: event.Get("id").Str}
	switch kind := event.Get("type").Str; {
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
		o.Kind, d.asks = state.Answered, nil
	case bySubagent(event):
	case kind == "user.message":
		o.Kind, o.Text, o.Enqueued = state.Prompted, withPaste(data.Get("content").Str), d.turning
		d.turning, d.reply = true, nil
	case kind == "assistant.turn_start" && !d.turning:
		o.Kind, o.Resumes, d.turning = state.Prompted, true, true
	case kind == "assistant.message":
		if d.reply = nil; data.Get("toolRequests.#").Int() == 0 {
			d.reply = new(strings.Clone(data.Get("content").Str))
		}
	case kind == "assistant.turn_end" && d.reply != nil:
		o.Kind, o.Reply, *d = state.Finished, d.reply, dialect{}
	case kind == "session.error" && d.turning:
		o.Kind, o.Text, *d = state.Failed, data.Get("message").Str, dialect{}
	case kind == "abort" && d.turning:
		o.Kind, *d = state.Interrupted, dialect{}
	}
	if o.Kind == "" {
		return nil
	}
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
