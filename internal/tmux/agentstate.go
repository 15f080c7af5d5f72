package tmux

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// AgentState is a value of the window option @agent_state. Empty stands for unset.
type AgentState string

// The values that baton writes.
const (
	StateIdle       AgentState = "idle"
	StateDone       AgentState = "done"
	StateRunning    AgentState = "running"
	StateNeedsInput AgentState = "needs-input"
)

// Two options of baton's own let tmux decide by itself, with no process, what is worth telling baton.
const (
	// ownOption is what baton last wrote to a window, or "theirs" once someone else has written there.
	ownOption = "@baton_wrote"
	// markOption holds a PaneMark.
	markOption = "@baton_pane"
)

const (
	// isOwn holds while nobody else writes the window's option. Turning "done" to "idle" only says that it was seen.
	isOwn = "#{||:#{==:#{@agent_state},#{" + ownOption + "}},#{==:#{" + ownOption + "}>#{@agent_state},done>idle}}"
	// stateWord is the option's value, cut down to what is safe on a command line.
	stateWord    = "#{=20:#{s/[^a-zA-Z_-]//:@agent_state}}"
	foreignState = "#{?" + isOwn + ",," + stateWord + "}"
)

// PaneMark says of an agent's pane which window baton knows it to be in, and whether it has yet to be looked at.
type PaneMark struct {
	Window WindowID
	Unseen bool
}

// SetMarks marks panes. The zero mark removes one.
func (s Server) SetMarks(ctx context.Context, marks map[PaneID]PaneMark) error {
	var commands []Command
	for pane, mark := range marks {
		command := Command{"set-option", "-pq", "-t", string(pane), markOption, string(mark.Window) + ":"}
		if mark.Unseen {
			command[5] += "unseen"
		} else if mark.Window == "" {
			command = Command{"set-option", "-pqu", "-t", string(pane), markOption}
		}
		commands = append(commands, command)
	}
	return s.runInBatches(ctx, commands)
}

// SetAgentStates writes the option of each window where nobody else does. It uses
// set-window-option, which fires no hook: neither baton's nor the user's.
func (s Server) SetAgentStates(ctx context.Context, states map[WindowID]AgentState) error {
	var commands []Command
	for window, value := range states {
		set, word, theirs := "setw -q -t "+string(window)+" ", " "+string(value), " theirs"
		if value == "" {
			set, theirs = "setw -qu -t "+string(window)+" ", ""
		}
		write := set + "@agent_state" + word + " ; " + set + ownOption + word
		commands = append(commands, Command{"if-shell", "-F", "-t", string(window), isOwn, write, set + ownOption + theirs})
	}
	return s.runInBatches(ctx, commands)
}

// runInBatches keeps each call well under tmux's limit on a command's size.
func (s Server) runInBatches(ctx context.Context, commands []Command) error {
	for batch := range slices.Chunk(commands, 40) {
		if _, err := s.Run(ctx, batch...); err != nil {
			return err
		}
	}
	return nil
}

// Watched lists the panes that have a user's focus.
func (s Server) Watched(ctx context.Context) ([]PaneID, error) {
	out, err := s.Run(ctx, Command{"list-clients", "-F", "#{?#{m:*focused*,#{client_flags}},#{pane_id},}"})
	var panes []PaneID
	for _, pane := range strings.Fields(out) {
		panes = append(panes, PaneID(pane))
	}
	return panes, err
}

// Notice is what one of baton's hooks tells.
type Notice string

// The notices.
const (
	// WroteForPane and WroteForWindow come with the value that someone else gave @agent_state, and say how they aimed it.
	WroteForPane   Notice = "wrote-for-pane"
	WroteForWindow Notice = "wrote-for-window"
	LookedAt       Notice = "looked"
	Moved          Notice = "moved"
)

// hookIndex is baton's place in each list of hooks, far from where tmux appends the user's.
const hookIndex = "[22866]"

const (
	writeHook = "after-set-option"
	// hooked holds while baton's hooks are in place. Setting a hook without an index, as a reloaded config may, erases them.
	hooked = "#{?#{&&:#{" + writeHook + hookIndex + "},#{&&:#{session-window-changed" + hookIndex + "},#{client-attached" + hookIndex + "}}},1,0}"
)

// hooks maps each hook to its command, which runs program with a notice, a pane and perhaps a value.
func hooks(program []string) map[string]string {
	tell := func(flags string, notice Notice, value string) string {
		// Output or a failure would be shown over the user's pane.
		return "run-shell " + flags + Quote(Literal(ShellLine(program...))+" "+string(notice)+" '#{pane_id}' "+value+" >/dev/null 2>&1; true")
	}
	when := func(condition, command string) string {
		return "if-shell -F " + Quote(condition) + " { " + command + " }"
	}

	// Without -b the writer waits until baton has heard, which keeps a quick turn's writes in order.
	aim := "#{?#{m:%*,#{hook_flag_t}}," + WroteForPane + "," + WroteForWindow + "}"
	wrote := when("#{?#{hook_flag_g},0,#{==:#{hook_argument_0},@agent_state}}",
		when("#{?"+isOwn+",0,#{"+ownOption+"}}", "setw -q "+ownOption+" theirs")+" ; "+tell("", aim, stateWord))
	looked := when("#{&&:#{window_active_clients},#{m:*:unseen,#{"+markOption+"}}}", tell("-b ", LookedAt, ""))
	moved := when("#{P:#{?#{"+markOption+"},#{?#{m:#{window_id}:*,#{"+markOption+"}},,1},}}", tell("-b ", Moved, ""))
	return map[string]string{
		writeHook:       wrote,
		"window-linked": moved, "window-layout-changed": moved,
		"client-attached": looked, "client-session-changed": looked, "session-window-changed": looked,
		"window-pane-changed": looked, "pane-focus-in": looked,
	}
}

// AddHooks makes the server run program for each Notice. The user's own hooks stay.
func (s Server) AddHooks(ctx context.Context, program ...string) (err error) {
	for name, command := range hooks(program) {
		_, failure := s.Run(ctx, Command{"set-hook", "-g", name + hookIndex, command})
		err = errors.Join(err, failure)
	}
	return err
}

// RemoveHooks undoes AddHooks.
func (s Server) RemoveHooks(ctx context.Context) error {
	var commands []Command
	for name := range hooks(nil) {
		commands = append(commands, Command{"set-hook", "-gu", name + hookIndex})
	}
	return s.runInBatches(ctx, commands)
}
