package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"baton/internal/scripted/script"
)

// messages is the Anthropic Messages format, with Claude Code's tools.
type messages struct{}

func (m messages) parse(header http.Header, body string) request {
	fields := gjson.Parse(body).Map()
	r := request{origin: fromSide, stream: fields["stream"].Bool()}
	for _, name := range fields["tools"].Get("#.name").Array() {
		r.tools = append(r.tools, tool{name: name.Str})
	}
	if len(r.tools) == 0 {
		return r
	}
	r.planFile = planFileIn(fields["messages"].Raw)
	prompts := 0
	for _, message := range fields["messages"].Array() {
		content := message.Get("content")
		// Older versions pass on a prompt typed during a turn as a system message.
		if role := message.Get("role").Str; role == "user" || role == "system" && startsWithAny(textOf(content), midTurnNote) {
			prompts += m.readUser(&r, content)
		}
	}
	r.conversation = header.Get("X-Claude-Code-Session-Id")
	r.turnKey = fmt.Sprint(r.conversation, "/", prompts)
	return r
}

// readUser applies one user message to r and returns how many prompts it held.
func (m messages) readUser(r *request, content gjson.Result) (prompts int) {
	afterResult := false
	for _, block := range content.Array() {
		if block.Get("type").Str == "tool_result" {
			r.Results = append(r.Results, m.result(textOf(block.Get("content"))))
			afterResult = true
			continue
		}
		text := block.Str
		if block.IsObject() {
			text = block.Get("text").Str
		}
		switch {
		case isStopFeedback(text):
			r.Revisions++
		case startsWithAny(text, "<task-notification>", "<system-reminder>", "[SYSTEM NOTIFICATION"):
			// A notification that rides along with a tool result joins the running turn.
			if !afterResult && strings.Contains(text, "<task-notification>") && strings.Contains(text, "<task-id>") {
				r.begin(text, fromBackground)
			}
		case text == "", startsWithAny(text, "[Request interrupted", "<local-command-", "<command-name>", "Base directory for this skill"):
		case startsWithAny(text, "This session is being continued from a previous conversation"):
		case startsWithAny(text, "[SUGGESTION MODE", "The user stepped away", "Describe your most recent action", "CRITICAL: Respond with TEXT ONLY"):
			r.begin(text, fromSide)
		default:
			r.begin(unwrapMidTurn(text), fromUser)
			prompts++
		}
	}
	return prompts
}

// isStopFeedback recognises a Stop hook's reason. Newer versions put it in a reminder.
func isStopFeedback(text string) bool {
	const heading = "Stop hook feedback:"
	return startsWithAny(text, heading) || startsWithAny(text, "<system-reminder>") && strings.Contains(text, "\n"+heading)
}

const midTurnNote = "The user sent a new message while you were working:\n"

// unwrapMidTurn removes the note that Claude Code puts around a prompt typed during a turn.
func unwrapMidTurn(text string) string {
	prompt, wrapped := strings.CutPrefix(text, midTurnNote)
	if wrapped {
		prompt, _, _ = strings.Cut(prompt, "\n\nThis is how Claude Code surfaces")
		prompt, _, _ = strings.Cut(prompt, "\n\nIMPORTANT: After completing your current task")
	}
	return prompt
}

// result unwraps an answer or a tool's output from what Claude Code puts around it.
func (messages) result(text string) string {
	text, _, _ = strings.Cut(text, "<system-reminder>")
	if startsWithAny(text, "Your questions have been answered:", "The user answered:") {
		_, answer, _ := strings.Cut(text, `"="`)
		if end := strings.LastIndex(answer, `". `); end >= 0 {
			return answer[:end]
		}
	}
	return strings.TrimSpace(text)
}

// planFileIn finds the last plan file that a conversation names. Claude Code
// gives the path only in the prose of a reminder.
func planFileIn(conversation string) string {
	at := strings.LastIndex(conversation, "/.claude/plans/")
	if at < 0 {
		return ""
	}
	start := strings.LastIndexAny(conversation[:at], ` "`) + 1
	name, _, _ := strings.Cut(conversation[at:], ".md")
	return conversation[start:at] + name + ".md"
}

func (messages) calls(r request, step script.Step) []Call {
	switch step.Verb {
	case script.Run, script.Background:
		return []Call{{"Bash", object{"command": step.Arg, "run_in_background": step.Verb == script.Background}.String()}}
	case script.Question:
		text, options := questionOf(step)
		question := object{"question": text, "header": "Question", "options": options, "multiSelect": false}
		return []Call{{"AskUserQuestion", object{"questions": []object{question}}.String()}}
	case script.Plan:
		return []Call{
			{"EnterPlanMode", "{}"},
			{"Write", object{"file_path": r.planFile, "content": step.Arg}.String()},
			{"ExitPlanMode", "{}"},
		}
	case script.Subagent:
		return []Call{{"Agent", object{"description": "Scripted task", "prompt": subagentPrompt(step)}.String()}}
	}
	return nil
}

func (messages) respond(w http.ResponseWriter, r request, out output) {
	whole := object{"type": "text", "text": out.text}
	empty := object{"type": "text", "text": ""}
	delta := object{"type": "text_delta", "text": out.text}
	stop := "end_turn"
	if out.tool.name != "" {
		id := "toolu_" + out.id
		whole = object{"type": "tool_use", "id": id, "name": out.tool.name, "input": json.RawMessage(out.input)}
		empty = object{"type": "tool_use", "id": id, "name": out.tool.name, "input": object{}}
		delta = object{"type": "input_json_delta", "partial_json": out.input}
		stop = "tool_use"
	}
	usage := object{"input_tokens": tokens, "output_tokens": tokens}
	message := object{
		"id": "msg_" + out.id, "type": "message", "role": "assistant", "model": "scripted",
		"content": []object{}, "usage": usage,
	}
	if !r.stream {
		message["content"], message["stop_reason"] = []object{whole}, stop
		writeJSON(w, http.StatusOK, message)
		return
	}
	writeEvents(w,
		object{"type": "message_start", "message": message},
		object{"type": "content_block_start", "index": 0, "content_block": empty},
		object{"type": "content_block_delta", "index": 0, "delta": delta},
		object{"type": "content_block_stop", "index": 0},
		object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		object{"type": "message_stop"},
	)
}
