//go:build agents

package e2e

import (
	"regexp"
	"strings"

	"baton/internal/testbed/agenthome"
)

// agentInterface is what a person knows of an agent's screens and keys. It shares nothing with baton's adapters.
type agentInterface struct {
	program   string
	configure configure
	// boxMark starts the input box.
	boxMark string
	// reboundKeys, added to keysFile, makes reboundSubmit the key that submits.
	keysFile, reboundKeys, reboundSubmit string
	// newConversation is the slash command that starts one.
	newConversation string
	views           []agentView
}

// agentView is a screen that takes the place of the input box.
type agentView struct {
	// It opens on a slash command, or else on a key.
	command, key string
	// mark is on screen while it is open, and closeKey leaves it.
	mark     *regexp.Regexp
	closeKey string
	move     personMove
}

func agentInterfaces() []agentInterface {
	return []agentInterface{{
		program:         "claude",
		configure:       agenthome.Claude,
		boxMark:         "\n❯\u00a0",
		keysFile:        ".claude/keybindings.json",
		reboundKeys:     `{"bindings":[{"context":"Chat","bindings":{"enter":"chat:newline","ctrl+q":"chat:submit"}}]}`,
		reboundSubmit:   "C-q",
		newConversation: "/clear",
		views: []agentView{
			{command: "/status", mark: regexp.MustCompile(`(?i)esc to (close|cancel)`), closeKey: "Escape"},
			{command: "/model", mark: regexp.MustCompile(`Select model`), closeKey: "Escape"},
			{key: "C-o", mark: regexp.MustCompile(`Showing detailed transcript`), closeKey: "C-o"},
			{key: "Left", mark: regexp.MustCompile(`describe a task for a new session`), closeKey: "Escape", move: opensAgentsView},
		},
	}, {
		program:         "codex",
		configure:       agenthome.Codex,
		boxMark:         "\n› ",
		keysFile:        ".codex/config.toml",
		reboundKeys:     "\n[tui.keymap.composer]\nsubmit = \"ctrl-j\"\n\n[tui.keymap.editor]\ninsert_newline = \"enter\"\n",
		reboundSubmit:   "C-j",
		newConversation: "/new",
		views: []agentView{
			{command: "/status", mark: regexp.MustCompile(`esc close`), closeKey: "Escape"},
			{command: "/model", mark: regexp.MustCompile(`Select Model`), closeKey: "Escape"},
		},
	}}
}

// agentScreen is what the person makes of the pane.
type agentScreen struct {
	text string
	// box is the input box and all below it, if hasBox.
	box    string
	hasBox bool
	dialog bool
	busy   bool
}

var firstOption = regexp.MustCompile(`[❯›] 1\. (Yes|red)`)

func (ui agentInterface) read(text string) agentScreen {
	s := agentScreen{text: text, dialog: firstOption.MatchString(text), busy: strings.Contains(text, "esc to interrupt")}
	if at := strings.LastIndex(text, ui.boxMark); at >= 0 && !s.dialog {
		s.box = text[at+len(ui.boxMark):]
		s.hasBox = true
	}
	return s
}

var typedByPerson = regexp.MustCompile(`^.*(own|draft)\d\d`)

func (s agentScreen) holdsPersonsText() bool { return typedByPerson.MatchString(s.box) }

// boxIsFree reports whether the box shows nobody's text. It may show a hint.
func (s agentScreen) boxIsFree() bool {
	return s.hasBox && !s.holdsPersonsText() && !strings.HasPrefix(s.box, "[") && !strings.HasPrefix(s.box, "/")
}
