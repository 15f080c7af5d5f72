package model

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"baton/internal/scripted/script"
)

// chat is OpenAI's streamed chat-completions format, with opencode's tools.
type chat struct{}

func (chat) parse(header http.Header, body string) request {
	fields := gjson.Parse(body).Map()
	r := request{origin: fromSide}
	for _, name := range fields["tools"].Get("#.function.name").Array() {
		r.tools = append(r.tools, tool{name: name.Str})
	}
	if len(r.tools) == 0 {
		return r
	}
	prompts := 0
	for _, message := range fields["messages"].Array() {
		switch text := textOf(message.Get("content")); message.Get("role").Str {
		case "user":
			// Copilot CLI puts the time before each prompt.
			if _, prompt, timed := strings.Cut(text, "</current_datetime>\n\n"); timed {
				text = prompt
			}
			if startsWithAny(text, "<shell id=", "<subagent sessionID=", "<system_notification>") {
				r.begin(text, fromBackground)
				continue
			}
			r.begin(strings.TrimPrefix(text, "You are a subagent spawned by another session.\n"), fromUser)
			prompts++
		case "tool":
			r.Results = append(r.Results, strings.TrimSpace(text))
		}
	}
	r.turnKey = fmt.Sprint(header.Get("X-Session-Affinity"), "/", prompts)
	return r
}

func (chat) calls(r request, step script.Step) []Call {
	// opencode 2 has renamed its tools.
	renamed := slices.Contains(r.tools, tool{name: "shell"})
	switch step.Verb {
	case script.Run:
		if renamed {
			return []Call{{"shell", object{"command": step.Arg}.String()}}
		}
		return []Call{{"bash", object{"command": step.Arg, "description": "Scripted command"}.String()}}
	case script.Background:
		if renamed {
			return []Call{{"shell", object{"command": step.Arg, "background": true}.String()}}
		}
		return []Call{{"bash", object{"command": step.Arg, "description": "Scripted command", "mode": "async"}.String()}}
	case script.Question:
		text, options := questionOf(step)
		question := object{"question": text, "header": "Question", "options": options}
		return []Call{{"question", object{"questions": []object{question}}.String()}}
	case script.Subagent:
		if renamed {
			return []Call{{"subagent", object{"description": "Scripted task", "prompt": subagentPrompt(step), "agent": "general", "background": true}.String()}}
		}
		return []Call{{"task", object{"description": "Scripted task", "prompt": subagentPrompt(step), "subagent_type": "general"}.String()}}
	}
	return nil
}

func (chat) respond(w http.ResponseWriter, _ request, out output) {
	delta, finish := object{"role": "assistant", "content": out.text}, "stop"
	if out.tool.name != "" {
		call := object{"index": 0, "id": "call_" + out.id, "type": "function", "function": object{"name": out.tool.name, "arguments": out.input}}
		delta["content"], delta["tool_calls"], finish = preamble, []object{call}, "tool_calls"
	}
	chunk := object{
		"id": "chatcmpl-" + out.id, "object": "chat.completion.chunk", "model": "scripted",
		"choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}},
		"usage":   object{"prompt_tokens": tokens, "completion_tokens": tokens, "total_tokens": 2 * tokens},
	}
	writeData(w, chunk.String(), "[DONE]")
}
