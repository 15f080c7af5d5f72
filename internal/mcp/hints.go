package mcp

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"baton/internal/api"
)

// The daemon's hints name commands and flags. This file rewords them as tool calls and arguments.

// argument is one argument of a call that a hint proposes.
type argument struct {
	name  string
	value any
}

func toolCall(tool string, arguments ...argument) string {
	if len(arguments) == 0 {
		return "`" + tool + "`"
	}
	fields := make([]string, len(arguments))
	for i, a := range arguments {
		value, _ := json.Marshal(a.value) // strings, numbers and lists of strings
		fields[i] = a.name + ": " + string(value)
	}
	return "`" + tool + " {" + strings.Join(fields, ", ") + "}`"
}

// forTools is a failure as a caller with only the tools needs it.
func forTools(err error) *api.Error {
	failure := *api.AsError(err)
	if failure.Hint = reword(failure.Hint); failure.Code == api.CodeUsage || failure.Code == api.CodeRefused && strings.Contains(failure.Message, " needs --") {
		failure.Message = reword(failure.Message)
	}
	if failure.Code == api.CodeBadCursor {
		failure.Message = "since: " + failure.Message
	}
	return &failure
}

func joinHints(hints ...string) string {
	return strings.Join(slices.DeleteFunc(hints, func(hint string) bool { return hint == "" }), "; ")
}

// reword replaces each command in backticks, and each flag beside them.
func reword(hint string) string {
	var out strings.Builder
	for hint != "" {
		prose, rest, _ := strings.Cut(hint, "`baton ")
		out.WriteString(rewordFlags(prose))
		command, after, closed := strings.Cut(rest, "`")
		if !closed {
			return out.String() + hint[len(prose):]
		}
		out.WriteString(rewordCommand(command))
		hint = after
	}
	return out.String()
}

func rewordFlags(prose string) string {
	return strings.NewReplacer(
		"--no-enter", "noEnter", "--key", "keys", "--after", "after", "--answer", "answer", "--choose", "choose", "--cwd", "cwd",
		"--force", "force", "--if", "if", "--notify", "notify", "--queue", "queue", "--raw", "raw", "--ttl", "ttl", "--wait", "wait", "--worktree", "worktree",
		"as an argument, or - to read it from stdin", "as prompt or text",
	).Replace(prose)
}

// commandLine is a command in a hint, taken apart.
type commandLine struct {
	operands []string
	// flags are those that have an argument of the same meaning.
	flags []argument
}

func parseCommand(words []string) (line commandLine) {
	for i := 0; i < len(words); i++ {
		name, isFlag := strings.CutPrefix(words[i], "--")
		switch {
		case !isFlag:
			line.operands = append(line.operands, words[i])
		case slices.Contains([]string{"answer", "force", "notify", "queue", "raw", "wait"}, name):
			line.flags = append(line.flags, argument{name, true})
		case i+1 == len(words):
		case name == "dialog", name == "name", name == "since":
			i++
			line.flags = append(line.flags, argument{name, words[i]})
		case name == "key":
			i++
			line.flags = append(line.flags, argument{"keys", words[i : i+1]})
		case name == "after":
			i++
			line.flags = append(line.flags, argument{name, words[i : i+1]})
		case name == "choose":
			i++
			var option any = words[i]
			if n, err := strconv.Atoi(words[i]); err == nil {
				option = n
			}
			line.flags = append(line.flags, argument{name, option})
		case name == "until", name == "lines":
			i++
		}
	}
	return line
}

// call gives the operands these names, and adds the flags.
func (l commandLine) call(tool string, names ...string) string {
	var arguments []argument
	for i, operand := range l.operands[:min(len(l.operands), len(names))] {
		arguments = append(arguments, argument{names[i], operand})
	}
	return toolCall(tool, append(arguments, l.flags...)...)
}

func rewordCommand(command string) string {
	verb, rest, _ := strings.Cut(command, " ")
	line := parseCommand(strings.Fields(rest))
	switch verb {
	case "ls", "show":
		return toolCall("session_list")
	case "events":
		return toolCall("session_events_poll")
	case "messages":
		return toolCall("session_events_poll", argument{"since", "CURSOR"}, argument{"types", []string{"message"}})
	case "read":
		return line.call("agent_output", "sessionId")
	case "ask":
		line.flags = append(line.flags, argument{"wait", true})
		fallthrough
	case "send":
		return line.call("agent_prompt", "sessionId", "prompt")
	case "wait":
		if len(line.operands) > 0 {
			line.flags = slices.Insert(line.flags, 0, argument{"sessionIds", line.operands})
		}
		return line.call("session_monitor")
	case "spawn":
		return line.call("agent_start")
	case "reply":
		return line.call("message_reply", "messageId", "text")
	case "interrupt":
		return line.call("agent_interrupt", "sessionId")
	case "kill":
		return line.call("agent_kill", "sessionId")
	}
	return "`baton " + command + "` (no tool does this: ask your user to run it)"
}
