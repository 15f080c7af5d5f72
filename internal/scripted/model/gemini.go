package model

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"baton/internal/scripted/script"
)

// gemini is the Gemini API's format, with Gemini CLI's tools.
type gemini struct{ stream bool }

func (g gemini) parse(_ http.Header, body string) request {
	fields := gjson.Parse(body).Map()
	r := request{origin: fromSide, stream: g.stream}
	for _, name := range fields["tools"].Get("#.functionDeclarations.#.name|@flatten").Array() {
		r.tools = append(r.tools, tool{name: name.Str})
	}
	if len(r.tools) == 0 {
		return r
	}
	prompts := 0
	for _, part := range fields["contents"].Get(`#(role=="user")#.parts|@flatten`).Array() {
		if result := part.Get("functionResponse.response"); result.Exists() {
			r.Results = append(r.Results, strings.TrimSpace(result.Get("output").Str+result.Get("error").Str))
		} else if text := part.Get("text").Str; text != "" && !startsWithAny(text, "<session_context>", "<hook_context>") {
			r.begin(text, fromUser)
			prompts++
		}
	}
	r.turnKey = strconv.Itoa(prompts)
	return r
}

func (gemini) calls(_ request, step script.Step) []Call {
	switch step.Verb {
	case script.Run, script.Background:
		return []Call{{"run_shell_command", object{"command": step.Arg, "is_background": step.Verb == script.Background}.String()}}
	case script.Question:
		text, options := questionOf(step)
		question := object{"question": text, "header": "Question", "type": "choice", "options": options}
		return []Call{{"ask_user", object{"questions": []object{question}}.String()}}
	}
	return nil
}

func (gemini) respond(w http.ResponseWriter, r request, out output) {
	parts := []object{{"text": out.text}}
	if out.tool.name != "" {
		parts = []object{{"text": preamble}, {"functionCall": object{"name": out.tool.name, "args": json.RawMessage(out.input)}}}
	}
	response := object{
		"candidates":    []object{{"content": object{"role": "model", "parts": parts}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": tokens, "candidatesTokenCount": tokens, "totalTokenCount": 2 * tokens},
	}
	if r.stream {
		writeData(w, response.String())
	} else {
		writeJSON(w, http.StatusOK, response)
	}
}
