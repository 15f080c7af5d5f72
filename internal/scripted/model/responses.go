package model

import (
	"crypto/rand"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"baton/internal/scripted/script"
)

// responses is the OpenAI Responses format, with Codex's function tools.
type responses struct{}

func (f responses) parse(header http.Header, body string) request {
	fields := gjson.Parse(body).Map()
	meta := gjson.Parse(header.Get("X-Codex-Turn-Metadata"))
	r := request{origin: fromSide, turnKey: meta.Get("turn_id").Str, conversation: meta.Get("thread_id").Str}
	f.readTools(&r, "", fields["tools"])
	source := meta.Get("thread_source").Str
	if kind := meta.Get("request_kind").Str; (kind != "" && kind != "turn") || source == "thread_title" {
		return r
	}
	for _, item := range fields["input"].Array() {
		f.readItem(&r, item)
	}
	if len(r.tools) == 0 {
		r.origin = fromSide
	}
	return r
}

func (f responses) readTools(r *request, namespace string, tools gjson.Result) {
	for _, t := range tools.Array() {
		switch name := t.Get("name").Str; t.Get("type").Str {
		case "namespace":
			f.readTools(r, name, t.Get("tools"))
		case "function":
			r.tools = append(r.tools, tool{namespace, name})
		}
	}
}

func (f responses) readItem(r *request, item gjson.Result) {
	switch item.Get("type").Str {
	case "additional_tools":
		f.readTools(r, "", item.Get("tools"))
	case "function_call_output":
		r.Results = append(r.Results, f.result(textOf(item.Get("output"))))
	case "agent_message":
		// A subagent gets its task as a message from its parent.
		for _, part := range item.Get("content").Array() {
			text := part.Get("text").Str + part.Get("encrypted_content").Str
			if _, task, ok := strings.Cut(text, subagentMark); ok {
				r.begin(task, fromSubagent)
			}
		}
	case "message":
		if item.Get("role").Str != "user" {
			return
		}
		switch text := textOf(item.Get("content")); {
		case startsWithAny(text, "<environment_context>", "<turn_aborted>", "<skill>", "<user_shell_command>", "# AGENTS.md"):
		case startsWithAny(text, "Another language model started to solve this problem"):
		case startsWithAny(text, "<hook_prompt"):
			r.Revisions++
		case startsWithAny(text, "<subagent_notification>"):
			r.begin(text, fromBackground)
		default:
			r.begin(text, fromUser)
		}
	}
}

// result unwraps an answer or a command's output from what Codex puts around it.
func (responses) result(text string) string {
	if answers := gjson.Get(text, "answers.question.answers").Array(); len(answers) > 0 {
		return strings.TrimPrefix(answers[len(answers)-1].Str, "user_note: ")
	}
	if head, output, ok := strings.Cut(text, "\nOutput:"); ok && strings.Contains(head, "Wall time:") {
		text = output
	}
	return strings.TrimSpace(text)
}

func (responses) calls(_ request, step script.Step) []Call {
	switch step.Verb {
	case script.Run:
		return []Call{{"exec_command", object{
			"cmd": step.Arg, "sandbox_permissions": "require_escalated", "justification": "Run the scripted command?",
		}.String()}}
	case script.Background:
		return []Call{{"exec_command", object{"cmd": step.Arg, "yield_time_ms": 250}.String()}}
	case script.Question:
		text, options := questionOf(step)
		question := object{"id": "question", "header": "Question", "question": text, "options": options}
		return []Call{{"request_user_input", object{"questions": []object{question}}.String()}}
	case script.Subagent:
		// Codex refuses a task name that the conversation has used before.
		name := "task_" + strings.ToLower(rand.Text()[:8])
		return []Call{{"spawn_agent", object{"task_name": name, "message": subagentPrompt(step), "fork_turns": "none"}.String()}}
	}
	// Codex has no tool that asks for a plan's approval.
	return nil
}

func (responses) respond(w http.ResponseWriter, _ request, out output) {
	item := object{
		"type": "message", "id": "msg_" + out.id, "role": "assistant", "phase": "final_answer",
		"content": []object{{"type": "output_text", "text": out.text}},
	}
	if out.tool.name != "" {
		item = object{"type": "function_call", "call_id": "call_" + out.id, "name": out.tool.name, "arguments": out.input}
		if out.tool.namespace != "" {
			item["namespace"] = out.tool.namespace
		}
	}
	id := "resp_" + out.id
	usage := object{"input_tokens": tokens, "output_tokens": tokens, "total_tokens": 2 * tokens}
	writeEvents(w,
		object{"type": "response.created", "response": object{"id": id}},
		object{"type": "response.output_item.done", "item": item},
		object{"type": "response.completed", "response": object{"id": id, "usage": usage}},
	)
}
