package claude

import (
	"encoding/json"
	"strings"
	"time"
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

	PromptID   string `json:"promptId"`
	TurnOrigin string `json:"turnOrigin"`
	Message    struct {
		ID         string  `json:"id"`
		Model      string  `json:"model"`
		Content    content `json:"content"`
		StopReason string  `json:"stop_reason"`
	} `json:"message"`
	ToolResult json.RawMessage `json:"toolUseResult"`

	// Operation is done to the queue of prompts that came during a turn.
	Operation string `json:"operation"`
	// Content is that prompt, or the text of a notice.
	Content content `json:"content"`
	// Launched is the subagent that a command has started.
	Launched string `json:"launchedAgentId"`
	// Stops marks the notice of a hook that turned a prompt down.
	Stops      bool `json:"preventContinuation"`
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

// tagged is the text inside the first element of this name.
func tagged(text, name string) (string, bool) {
	_, rest, found := strings.Cut(text, "<"+name+">")
	inner, _, _ := strings.Cut(rest, "</"+name+">")
	return inner, found
}

// commandIn gives a slash or shell command as it was typed, if the text is the record of one.
func commandIn(text string) (string, bool) {
	if strings.HasPrefix(text, "<bash-input>") {
		line, _ := tagged(text, "bash-input")
		return "!" + line, true
	}
	if !strings.HasPrefix(text, "<command-name>") && !strings.HasPrefix(text, "<command-message>") {
		return "", false
	}
	name, _ := tagged(text, "command-name")
	arguments, _ := tagged(text, "command-args")
	return strings.TrimSpace(name + " " + arguments), true
}

// rejection reads the notice of a hook that blocked a prompt, or that stopped the turn at it.
func rejection(notice string) (reason, prompt string) {
	reason, prompt, _ = strings.Cut(notice, "\n\nOriginal prompt: ")
	if _, said, found := strings.Cut(reason, "by hook:"); found {
		reason = strings.TrimSpace(said)
	}
	// A hook that exits with an error is named by its command, in brackets.
	if _, said, found := strings.Cut(reason, "]: "); found && strings.HasPrefix(reason, "[") {
		reason = said
	}
	return reason, prompt
}
