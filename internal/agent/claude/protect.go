package claude

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// Protect ends the text with a space, without which a final "\" or ":smi" swallows Enter,
// and keeps Claude Code from reading files that the text names without asking anyone.
func (Adapter) Protect(text, cwd string) string {
	return escapeMentions(quoteImages(text), cwd) + " "
}

var imagePath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^["']?([/~].*\.(?:png|jpe?g|gif|webp))["']?$`)
})

// quoteImages puts backticks around each line that is the path of an image. Claude Code would
// take the line out of the text and attach the file.
func quoteImages(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if path := strings.TrimSpace(line); strings.IndexAny(path, `/~"'`) == 0 && imagePath().MatchString(path) {
			line = strings.Replace(line, path, "`"+path+"`", 1)
		}
		out.WriteString(line)
	}
	return out.String()
}

// escapeMentions escapes "@path" where that names a file outside the agent's directory.
func escapeMentions(text, cwd string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "@")
		out.WriteString(before)
		if !found {
			return out.String()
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
