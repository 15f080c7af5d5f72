package launch

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"baton/internal/agent"
	"baton/internal/agent/known"
	"baton/internal/api"
	"baton/internal/proc"
)

// withoutEnv turns `env A=1 claude` into claude with that variable, so that it can be wired. It leaves any other command alone.
func withoutEnv(program api.Program) api.Program {
	if filepath.Base(program.Args[0]) != "env" {
		return program
	}
	words := program.Args[1:]
	start := slices.IndexFunc(words, func(word string) bool { return !strings.Contains(word, "=") || strings.HasPrefix(word, "-") })
	if start < 0 {
		return program
	}
	inner := api.Program{Args: words[start:], Env: slices.Clone(program.Env), Dir: program.Dir}
	for _, setting := range words[:start] {
		name, _, _ := strings.Cut(setting, "=")
		inner.Env = slices.DeleteFunc(inner.Env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
		inner.Env = append(inner.Env, setting)
	}
	path, err := findProgram(inner.Args[0], inner.Dir, agent.Getenv(inner.Env, "PATH"))
	if _, role := known.ByCommand(inner.Args); role != agent.Interactive || err != nil {
		return program
	}
	inner.Path = path
	return inner
}

// shellScript returns the start of the shell script that a program is or runs, if it does.
func shellScript(program api.Program) (string, bool) {
	if proc.ShellModeOf(program.Args) == proc.Script {
		script := program.Args[slices.IndexFunc(program.Args[1:], func(word string) bool { return !strings.HasPrefix(word, "-") })+1]
		if !filepath.IsAbs(script) {
			script = filepath.Join(program.Dir, script)
		}
		return agent.Head(script), true
	}
	text := agent.Head(program.Path)
	line, _, _ := strings.Cut(text, "\n")
	interpreter, interpreted := strings.CutPrefix(line, "#!")
	isShell := func(word string) bool { return proc.ShellModeOf([]string{word}) != proc.NoShell }
	return text, interpreted && slices.ContainsFunc(strings.Fields(interpreter), isShell)
}

// namesAgent reports whether a command line or script has the name of a known agent's program among its words.
func namesAgent(text string) bool {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"';&|()=`, r) }) {
		if _, role := known.ByCommand([]string{word}); role == agent.Interactive {
			return true
		}
	}
	return false
}
