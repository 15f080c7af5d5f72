package hint

import (
	"slices"
	"strings"
)

// Role is what a word is to its command.
type Role int

// The roles of a word.
const (
	Verb Role = iota
	Operand
	Flag
	// Value belongs to the flag before it.
	Value
)

func takesValue(flag string) bool {
	return slices.Contains([]string{
		"--after", "--choose", "--cwd", "--dialog", "--file", "--host", "--id", "--if", "--key",
		"--kind", "--lines", "--name", "--prompt", "--since", "--timeout", "--until",
	}, flag)
}

// Roles gives the role of each word.
func (c Command) Roles() []Role {
	roles := make([]Role, len(c))
	flagsEnded := false
	for i, word := range c {
		switch {
		case i == 0:
			roles[i] = Verb
		case roles[i-1] == Flag && takesValue(c[i-1]):
			roles[i] = Value
		case !flagsEnded && strings.HasPrefix(word, "--"):
			roles[i] = Flag
			flagsEnded = word == "--"
		default:
			roles[i] = Operand
		}
	}
	return roles
}

// Call is a command taken apart, with its words unquoted.
type Call struct {
	Verb     string
	Operands []string
	// Flags holds each flag's values by its name without the dashes. A switch has none.
	Flags map[string][]string
}

// Call takes the command apart.
func (c Command) Call() Call {
	call := Call{Flags: map[string][]string{}}
	var flag string
	for i, role := range c.Roles() {
		switch word := Unquote(c[i]); role {
		case Verb:
			call.Verb = word
		case Operand:
			call.Operands = append(call.Operands, word)
		case Flag:
			flag = strings.TrimPrefix(word, "--")
			if !call.Has(flag) {
				call.Flags[flag] = nil
			}
		case Value:
			call.Flags[flag] = append(call.Flags[flag], word)
		}
	}
	return call
}

// Has reports whether the call has a flag.
func (c Call) Has(flag string) bool {
	_, found := c.Flags[flag]
	return found
}
