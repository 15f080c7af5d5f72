package agent

import (
	"strings"

	"baton/internal/api"
	"baton/internal/screen"
)

const suspendedDetail = "It is suspended (Ctrl-Z), and its pane has no shell for `fg`."

// Suspended recognises the note that an agent leaves on Ctrl-Z, as a wall. A shell that is there to take `fg` prompts below it.
func Suspended(s screen.Screen) (api.Dialog, bool) {
	lines := strings.Split(s.Text(), "\n")
	last := strings.Join(lines[max(0, len(lines)-2):], " ")
	noted := Mentions(last, "suspended") && Mentions(last, "`fg`") && strings.TrimSpace(s.Rows[s.Cursor.Y].Text) == ""
	return api.Dialog{Kind: api.Wall, Detail: suspendedDetail, Options: []string{"Bring it back"}}, noted
}

// Suspends reports whether a dialog is that wall. Any answer to it resumes the agent.
func Suspends(dialog api.Dialog) bool { return dialog.Detail == suspendedDetail }
