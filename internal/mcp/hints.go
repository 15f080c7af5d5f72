package mcp

import (
	"encoding/json"
	"slices"
	"strings"

	"baton/internal/api"
	"baton/internal/hint"
)

// The daemon's hints name commands and flags. This file rewords them as tool calls and arguments.

// argument is one argument of a call that a hint proposes.
type argument struct {
	name  string
	value any
}

// bare is a value that is written without quotes: a number, or the N that stands for one.
type bare string

func toolCall(tool string, arguments ...argument) string {
	if len(arguments) == 0 {
		return "`" + tool + "`"
	}
	fields := make([]string, len(arguments))
	for i, a := range arguments {
		value, _ := json.Marshal(a.value) // strings, numbers and lists of strings
		if text, isBare := a.value.(bare); isBare {
			value = []byte(text)
		}
		fields[i] = a.name + ": " + string(value)
	}
	return "`" + tool + " {" + strings.Join(fields, ", ") + "}`"
}

// forTools is a failure as a caller with only the tools needs it.
func forTools(err error, server hint.Server) *api.Error {
	failure := *api.AsError(err)
	failure.Hint = server.Aim(reword(failure.Hint))
	if failure.Code == api.CodeUsage || failure.Code == api.CodeRefused && strings.Contains(failure.Message, " needs --") {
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
func reword(text string) string { return hint.RewriteAll(text, rewordFlags, rewordCommand) }

func rewordFlags(prose string) string {
	return strings.NewReplacer(
		// No tool waits for a file, or picks a server.
		" or `--file PATH`", "", ", or give --file PATH", "", "; -L NAME or -S PATH picks another server", "",
		"--no-enter", "noEnter", "--key", "keys", "--after", "after", "--answer", "answer", "--choose", "choose", "--cwd", "cwd",
		"--force", "force", "--id", "id", "--if", "if", "--notify", "notify", "--queue", "queue", "--raw", "raw", "--ttl", "ttl",
		"--until", "until", "--wait", "wait", "--worktree", "worktree",
		"as an argument, or - to read it from stdin", "as prompt or text",
	).Replace(prose)
}

func rewordCommand(command hint.Command) string {
	call := command.Call()
	switch call.Verb {
	case "ls", "show":
		return toolCall("session_list", reachOf(call)...)
	case "events":
		return toolCall("session_events_poll", reachOf(call)...)
	case "messages":
		return messagesCall(call)
	case "read":
		return toolCall("agent_output", operandsOf(call, "sessionId")...)
	case "ask", "send":
		// Forced text is proposed for panes that nothing reports for, and the tools refuse those.
		if !call.Has("force") || len(call.Operands) < 2 {
			return promptCall(call)
		}
	case "wait":
		if !call.Has("file") {
			return monitorCall(call)
		}
	case "spawn":
		return startCall(call)
	case "reply":
		return toolCall("message_reply", operandsOf(call, "messageId", "text")...)
	case "interrupt":
		return toolCall("agent_interrupt", operandsOf(call, "sessionId")...)
	case "kill":
		return toolCall("agent_kill", slices.Concat(operandsOf(call, "sessionId"), switchesOf(call, "force"))...)
	}
	return command.String() + " (no tool does this: ask your user to run it)"
}

// operandsOf names a call's operands. The first is a target, which every tool needs.
func operandsOf(call hint.Call, names ...string) (arguments []argument) {
	if len(call.Operands) == 0 {
		return []argument{{names[0], "TARGET"}}
	}
	for i, operand := range call.Operands[:min(len(call.Operands), len(names))] {
		arguments = append(arguments, argument{names[i], operand})
	}
	return arguments
}

func switchesOf(call hint.Call, names ...string) (arguments []argument) {
	for _, name := range names {
		if call.Has(name) {
			arguments = append(arguments, argument{name, true})
		}
	}
	return arguments
}

func valuesOf(call hint.Call, names ...string) (arguments []argument) {
	for _, name := range names {
		for _, value := range call.Flags[name] {
			arguments = append(arguments, argument{name, value})
		}
	}
	return arguments
}

func untilOf(call hint.Call) []argument {
	if !call.Has("until") {
		return nil
	}
	return []argument{{"until", strings.Split(strings.Join(call.Flags["until"], ","), ",")}}
}

func reachOf(call hint.Call) []argument {
	if call.Has("host") || call.Has("all-hosts") || slices.ContainsFunc(call.Operands, api.HasHost) {
		return []argument{{"allHosts", true}}
	}
	return nil
}

func messagesCall(call hint.Call) string {
	if len(call.Operands) == 1 {
		if id, _ := api.SplitHost(call.Operands[0]); api.IsMessageID(id) {
			return toolCall("agent_output", argument{"messageId", call.Operands[0]})
		}
	}
	return toolCall("session_events_poll", append([]argument{{"since", "CURSOR"}, {"types", []string{"message"}}}, reachOf(call)...)...)
}

func promptCall(call hint.Call) string {
	if call.Verb == "ask" {
		call.Flags["wait"] = nil
	}
	arguments := slices.Concat(operandsOf(call, "sessionId", "prompt"), switchesOf(call, "answer"), valuesOf(call, "dialog"),
		switchesOf(call, "force", "notify", "queue", "raw", "wait"), untilOf(call))
	if call.Has("after") {
		arguments = append(arguments, argument{"after", call.Flags["after"]})
	}
	if call.Has("key") {
		arguments = append(arguments, argument{"keys", call.Flags["key"]})
	}
	for _, options := range call.Flags["choose"] {
		if strings.Contains(options, ",") {
			arguments = append(arguments, argument{"choices", bare("[" + options + "]")})
		} else {
			arguments = append(arguments, argument{"choose", bare(options)})
		}
	}
	return toolCall("agent_prompt", arguments...)
}

func monitorCall(call hint.Call) string {
	if len(call.Operands) == 0 {
		return toolCall("session_monitor")
	}
	arguments := slices.Concat([]argument{{"sessionIds", call.Operands}}, untilOf(call), valuesOf(call, "since"))
	if len(call.Operands) > 1 && !call.Has("any") {
		arguments = append(arguments, argument{"all", true})
	}
	return toolCall("session_monitor", arguments...)
}

func startCall(call hint.Call) string {
	command := call.Operands
	if len(command) == 0 {
		command = []string{"COMMAND"}
	}
	return toolCall("agent_start", append([]argument{{"command", command}}, valuesOf(call, "name", "host")...)...)
}
