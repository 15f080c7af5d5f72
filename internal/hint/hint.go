// Package hint reads and rewrites the commands in a hint, so that they work as printed for whoever
// gets it: on another tmux server, from another machine, or as tool calls.
//
// A command stands in backticks and starts with "baton". Its words are spelled as a shell needs them.
package hint

import (
	"slices"
	"strings"
	"unicode"
)

const opening = "`baton "

// Command is the words that follow "baton", each as it is printed.
type Command []string

// Of makes a command of plain words.
func Of(words ...string) Command {
	command := make(Command, len(words))
	for i, word := range words {
		command[i] = Quote(word)
	}
	return command
}

// String is the command as it stands in a hint.
func (c Command) String() string { return opening + strings.Join(c, " ") + "`" }

// Quote spells a word so that a shell takes it as it is.
func Quote(word string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && !strings.ContainsRune("_-.,:/@%+", r)
	}
	if word != "" && !strings.ContainsFunc(word, special) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Unquote undoes Quote.
func Unquote(word string) string {
	if len(word) < 2 || word[0] != '\'' || word[len(word)-1] != '\'' {
		return word
	}
	return strings.ReplaceAll(word[1:len(word)-1], `'\''`, "'")
}

// Rewrite replaces each command of a text.
func Rewrite(text string, command func(Command) string) string {
	return RewriteAll(text, func(prose string) string { return prose }, command)
}

// RewriteAll replaces each command of a text, and each stretch of prose around them.
func RewriteAll(text string, prose func(string) string, command func(Command) string) string {
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(text, opening)
		words, after, closed := cutCommand(rest)
		if !closed {
			return out.String() + prose(text)
		}
		out.WriteString(prose(before))
		out.WriteString(command(words))
		text = after
	}
}

// cutCommand reads words up to the closing backtick. Spaces and backticks in quotes belong to their word.
func cutCommand(text string) (words Command, after string, closed bool) {
	start, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\'':
			quoted = !quoted
		case quoted:
		case c == '\\':
			i++
		case c == ' ':
			words = append(words, text[start:i])
			start = i + 1
		case c == '`':
			return append(words, text[start:i]), text[i+1:], true
		}
	}
	return nil, "", false
}

// Server is the flag that picks a tmux server, with its value. It is empty where none is needed.
type Server []string

// Aim makes the commands of a text reach the server. One that names a server already stays as it is.
func (s Server) Aim(text string) string {
	if len(s) == 0 {
		return text
	}
	return Rewrite(text, func(command Command) string {
		if command[0] == "-L" || command[0] == "-S" {
			return command.String()
		}
		return slices.Concat(Of(s...), command).String()
	})
}
