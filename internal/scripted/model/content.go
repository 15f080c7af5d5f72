package model

import (
	"strings"

	"github.com/tidwall/gjson"
)

// textOf flattens content that is either a string or a list of text parts.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.String()
	}
	var parts []string
	for _, part := range content.Array() {
		if text := part.Get("text"); text.Exists() {
			parts = append(parts, text.Str)
		}
	}
	return strings.Join(parts, "\n")
}

func startsWithAny(text string, prefixes ...string) bool {
	text = strings.TrimSpace(text)
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

// begin starts a new turn while a conversation is read from the top.
func (r *request) begin(prompt string, from origin) {
	if from == fromUser && strings.HasPrefix(prompt, subagentMark) {
		from = fromSubagent
	}
	r.Turn = Turn{Prompt: prompt}
	r.origin = from
	if from == fromUser {
		r.history = append(r.history, prompt)
	}
}
