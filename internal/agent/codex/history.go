package codex

import (
	"strings"
	"unicode"

	"baton/internal/agent"
	"baton/internal/screen"
	"baton/internal/state"
)

// history is the end of the conversation as a pane shows it, in letters and digits alone, which
// wrapping and Markdown leave as they are. It never gives a state: it only tells one thread from another.
type history struct {
	// prompt is the first paragraph of the last prompt in sight, and reply the agent's last words after it.
	prompt, reply string
	// pinned is set if the prompt is on the top row, where Codex keeps the start of one that has scrolled away.
	pinned bool
}

func readHistory(s screen.Screen) (h history) {
	rows := s.Rows
	if top, found := boxTop(s); found {
		rows = rows[:top]
	}
	// A long reply begins above the screen.
	cell := &h.reply
	for i, row := range rows {
		switch text := row.Text; {
		case strings.HasPrefix(text, "› ") && i == 0:
			h.prompt, h.pinned = letters(text), true
			continue
		case strings.HasPrefix(text, "› ") && !isOption(text):
			h, cell = history{}, &h.prompt
		case strings.HasPrefix(text, "• "):
			h.reply, cell = "", &h.reply
		case strings.HasPrefix(text, "  Worked for "), text != "" && text[0] != ' ', cell == &h.prompt && strings.TrimSpace(text) == "":
			cell = nil
		}
		if cell != nil {
			*cell += letters(row.Text)
		}
	}
	return h
}

func isOption(row string) bool {
	rest := strings.TrimPrefix(row, "› ")
	label := strings.TrimLeft(rest, "0123456789")
	return label != rest && strings.HasPrefix(label, ". ")
}

func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
}

// telling is how many bytes of letters make a text its own.
const telling = 48

// shows reports whether the pane ends with this turn. turning says that the pane is in one.
func (h history) shows(turn agent.Turn, turning bool) bool {
	prompt, _ := turn.Prompt()
	opening, _, _ := strings.Cut(strings.TrimSpace(prompt.Text), "\n\n")
	samePrompt := h.prompt != "" && (h.prompt == letters(opening) || h.pinned && strings.HasPrefix(letters(prompt.Text), h.prompt))
	end, over := turn.End()
	switch {
	case end.Kind == state.Proposed:
		return samePrompt
	case !over:
		return turning && samePrompt
	case end.Reply == nil:
		return !turning && samePrompt
	}
	reply := letters(*end.Reply)
	if len(reply) < telling {
		return h.reply == reply && (samePrompt || h.prompt == "" && reply != "")
	}
	// Links and code fences are not drawn as they are written, so any of the last few stretches will do.
	const stretches = 8
	for end := len(reply); end >= max(telling, len(reply)-stretches*telling); end -= telling {
		if strings.Contains(h.reply, reply[end-telling:end]) {
			return samePrompt || !turning
		}
	}
	return false
}
