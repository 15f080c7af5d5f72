package gemini

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	// mostMentions bounds Gemini CLI's own work, which searches the folder once for each "@word" that is not escaped.
	mostMentions = 100
	mostFiles    = 50_000
)

// Protect escapes each "@" that could be a mention: Gemini CLI replaces the word after one with any file
// whose name is like it, and attaches that. The final space keeps a "\" from swallowing Enter.
func (Adapter) Protect(text, cwd string) string {
	pieces := strings.Split(text, "@")
	if len(pieces) == 1 {
		return text + " "
	}
	harmless := harmlessAfterAt(cwd)
	var out strings.Builder
	at := 0
	for _, piece := range pieces[:len(pieces)-1] {
		at += len(piece) + 1
		out.WriteString(piece)
		if !strings.HasSuffix(piece, `\`) && (len(pieces) > mostMentions+1 || !harmless(text[at:])) {
			out.WriteByte('\\')
		}
		out.WriteByte('@')
	}
	return out.String() + text[at:] + " "
}

// harmlessAfterAt returns a test of what follows an "@": it is no word, or a plain one that is part of no path in the folder.
func harmlessAfterAt(dir string) func(rest string) bool {
	const wordEnds = " \t\n,;!?()[]{}'`"
	plain := regexp.MustCompile(`^[\pL\pN_@][\pL\pN_@+=-]*([./][\pL\pN_@+=-]+)*$`)
	list := sync.OnceValues(func() (string, bool) { return listPaths(dir) })
	return func(rest string) bool {
		word := rest
		if end := strings.IndexAny(rest, wordEnds); end >= 0 {
			word = rest[:end]
		}
		if word == "" {
			return true
		}
		if word = strings.TrimRight(word, `."`); !plain.MatchString(word) {
			return false
		}
		paths, whole := list()
		_, err := os.Lstat(filepath.Join(dir, word))
		return errors.Is(err, fs.ErrNotExist) && whole && !strings.Contains(paths, strings.ToLower(word))
	}
}

// listPaths gives the paths that Gemini CLI would search, in lower case, and whether that is all of them.
func listPaths(dir string) (string, bool) {
	var paths strings.Builder
	count := 0
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		switch count++; {
		case err != nil:
			return err
		case count > mostFiles:
			return fs.SkipAll
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules"}, entry.Name()):
			return fs.SkipDir
		}
		paths.WriteString(strings.ToLower(path) + "\n")
		return nil
	})
	return paths.String(), err == nil && count <= mostFiles
}
