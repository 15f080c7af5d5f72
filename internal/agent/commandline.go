package agent

import (
	"io"
	"os"
	"slices"
	"strings"
)

// Prompter is an adapter whose agent takes a first prompt on its command line.
type Prompter interface {
	// StartsWithPrompt reports whether the command line gives one.
	StartsWithPrompt(argv []string) bool
}

// StartsWithPrompt reports whether an agent will begin a turn by itself, so that its first rest is none.
func StartsWithPrompt(adapter Adapter, argv []string) bool {
	prompter, takesOne := adapter.(Prompter)
	return takesOne && prompter.StartsWithPrompt(argv)
}

// Flags says which of a program's flags take values. Any other takes none.
type Flags struct {
	// One take the next word unless that is a flag, and Many all the words up to the next flag.
	One, Many []string
}

// Operands lists the arguments that are neither flags nor their values.
func (f Flags) Operands(arguments []string) (operands []string) {
	flag := ""
	for i, argument := range arguments {
		switch {
		case argument == "--":
			return append(operands, arguments[i+1:]...)
		case strings.HasPrefix(argument, "-"):
			flag = argument
		case slices.Contains(f.One, flag):
			flag = ""
		case !slices.Contains(f.Many, flag):
			operands = append(operands, argument)
		}
	}
	return operands
}

// Head is the start of a regular file, or empty if that cannot be read.
func Head(path string) string {
	const most = 16 << 10
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, most)) // what was read will do
	return string(start)
}
