package copilot

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"baton/internal/state"
)

// readTask keeps the list of background shells and subagents, each of which resumes the agent when it ends.
func (d *dialect) readTask(kind string, event gjson.Result) []state.Observation {
	data := event.Get("data")
	switch {
	case kind == "subagent.started" && data.Get("executionMode").Str == "background":
		d.tasks = append(d.tasks, state.Task{ID: event.Get("agentId").Str})
	case kind == "subagent.completed", kind == "subagent.failed":
		return d.endTask(event.Get("agentId").Str)
	case bySubagent(event):
	case kind == "system.notification":
		return d.endTask(data.Get("kind.shellId").Str)
	case kind == "hook.start" && strings.HasPrefix(data.Get("input.prompt").Str, "<system_notification>"):
		return d.endTask(shellIn(data.Get("input.prompt").Str))
	case kind == "tool.execution_complete":
		return d.readShellResult(data.Get("result.content").Str)
	}
	return nil
}

// readShellResult goes by the note in angle brackets that ends the output of a shell tool.
func (d *dialect) readShellResult(output string) []state.Observation {
	note := output[max(0, strings.LastIndexByte(output, '<')):]
	shell := shellIn(note)
	switch {
	case shell == "" || !strings.HasSuffix(note, ">"):
	case !strings.Contains(note, "in background") && !strings.Contains(note, "still running"):
		return d.endTask(shell)
	case !slices.ContainsFunc(d.tasks, func(task state.Task) bool { return task.ID == shell }):
		d.tasks = append(d.tasks, state.Task{ID: shell, OpenEnded: true})
	}
	return nil
}

// shellIn finds the id of the shell that a text names.
func shellIn(text string) string {
	_, rest, _ := strings.Cut(text, "shellId: ")
	end := strings.IndexAny(rest, " >)")
	return strings.Clone(rest[:max(0, end)])
}

func (d *dialect) endTask(id string) []state.Observation {
	at := slices.IndexFunc(d.tasks, func(task state.Task) bool { return task.ID == id })
	if at < 0 {
		return nil
	}
	ended := d.tasks[at]
	d.tasks = slices.Delete(d.tasks, at, at+1)
	return []state.Observation{{Kind: state.TaskEnded, Tasks: []state.Task{ended}}}
}
