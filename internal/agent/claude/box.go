package claude

import (
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"baton/internal/agent"
	"baton/internal/screen"
)

// Box is the prompt between two rules. In shell mode it starts with "!", and whatever is pasted would run.
func (Adapter) Box(s screen.Screen, _ agent.Rest) agent.Box {
	if len(s.Rows) < agent.FewestRows {
		return agent.Box{State: agent.Cramped} // even where the box shows, a paste pushes it off the screen
	}
	box := agent.RuledBox(s, "❯>!")
	if box.State == agent.Empty && strings.HasPrefix(box.Line, "!") {
		box.State = agent.Filled
	}
	return box
}

// Protect ends the text with a space, without which a final "\" or ":smi" swallows
// Enter. It also escapes "@path" where that names a file outside the agent's
// directory, which Claude Code would read without asking anyone.
func (Adapter) Protect(text, cwd string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "@")
		out.WriteString(before)
		if !found {
			return out.String() + " "
		}
		written := out.String()
		startsWord := written == "" || strings.TrimRightFunc(written, unicode.IsSpace) != written
		if startsWord && leavesDirectory(mentionedPath(after), cwd) {
			out.WriteByte('\\')
		}
		out.WriteByte('@')
		text = after
	}
}

func mentionedPath(text string) string {
	const longestPath = 4096
	text = text[:min(len(text), longestPath)]
	if quoted, found := strings.CutPrefix(text, `"`); found {
		path, _, _ := strings.Cut(quoted, `"`)
		return path
	}
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		text = text[:end]
	}
	path, _, _ := strings.Cut(text, "#")
	return strings.TrimRight(path, ".,;:!?)")
}

func leavesDirectory(path, cwd string) bool {
	if strings.HasPrefix(path, "~") {
		return true
	}
	if !filepath.IsAbs(path) {
		if filepath.IsLocal(path) || path == "" {
			return false
		}
		path = filepath.Join(cwd, path)
	}
	inside, err := filepath.Rel(cwd, path)
	_, missing := os.Stat(path)
	return missing == nil && (err != nil || !filepath.IsLocal(inside))
}
