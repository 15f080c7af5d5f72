// Package pi is the adapter for pi, which gives its status by OSC 7501, and its turns through an extension.
package pi

import (
	_ "embed"
	"path/filepath"
	"slices"
	"strings"

	"baton/internal/agent"
	"baton/internal/agent/plugin"
	"baton/internal/api"
	"baton/internal/keys"
	"baton/internal/screen"
	"baton/internal/state"
)

//go:embed extension.js
var extension string

// Adapter is the adapter for pi.
type Adapter struct{ agent.SelfReporting }

// New returns the adapter. Left to itself, pi asks the terminal about OSC 7501, and tmux does not answer.
func New() Adapter {
	return Adapter{agent.SelfReporting{
		Kind: "pi", Program: "pi", Switch: "PI_PROGRAM_STATUS=1",
		HeadlessFlags: []string{"-p", "--print", "--mode", "--export", "--list-models", "install", "remove", "uninstall", "update", "list", "config", "auth", "mcp"},
	}}
}

// Traits are pi's.
func (a Adapter) Traits() agent.Traits {
	traits := a.SelfReporting.Traits()
	traits.KnownScreen = true
	traits.TakesPastes = true
	traits.Versions = agent.Versions{Oldest: "1.11.0", Newest: "1.11.0"}
	return traits
}

// StartsWithPrompt reports whether the command line has a message or a file.
func (a Adapter) StartsWithPrompt(argv []string) bool {
	arguments, _ := agent.Arguments(argv, a.Program)
	flags := agent.Flags{One: []string{
		"--provider", "--model", "--models", "--api-key", "--system-prompt", "--append-system-prompt", "--session", "--session-id", "--fork",
		"--session-dir", "--agent-dir", "-n", "--name", "-t", "--tools", "-xt", "--exclude-tools", "--thinking", "-e", "--extension",
		"--skill", "--prompt-template", "--theme", "--use-theme", "--tui-mode",
	}}
	return len(flags.Operands(arguments)) > 0
}

// Box is the rows between the two rules around the cursor. It has no prompt.
func (Adapter) Box(s screen.Screen, _ agent.Rest) agent.Box {
	isRule := func(row screen.Row) bool { return strings.HasPrefix(row.Text, "─") }
	top, below := s.Cursor.Y, slices.IndexFunc(s.Rows[s.Cursor.Y:], isRule)
	for top > 0 && !isRule(s.Rows[top-1]) {
		top--
	}
	if top == 0 || below <= 0 {
		return agent.Box{State: agent.Hidden}
	}
	box := agent.Box{State: agent.Filled, Bounded: true, Text: screen.Join(s.Rows[top : s.Cursor.Y+below]), Line: s.Rows[s.Cursor.Y].Text}
	if box.Text == "" {
		box.State = agent.Empty
	}
	return box
}

// menuOn finds the options of an extension's dialog, which have an arrow for a pointer and no numbers.
func menuOn(s screen.Screen) (screen.Menu, bool) {
	hints := slices.IndexFunc(s.Rows, func(row screen.Row) bool { return strings.HasPrefix(row.Text, " ↑↓ navigate") })
	if hints < 0 {
		return screen.Menu{}, false
	}
	s.Rows = slices.Clone(s.Rows[:hints+1])
	for y, row := range s.Rows {
		if label, pointed := strings.CutPrefix(row.Text, " → "); pointed {
			s.Rows[y] = screen.Row{Text: " > " + label}
		}
	}
	return s.Menu()
}

// Dialog is an extension's menu, or any program's wall.
func (a Adapter) Dialog(s screen.Screen) (api.Dialog, bool) {
	if menu, found := menuOn(s); found {
		return agent.WallOf(menu.Prompt, menu.Options), true
	}
	return a.SelfReporting.Dialog(s)
}

// Choose walks to the option.
func (a Adapter) Choose(s screen.Screen, kind api.BlockKind, option int) []keys.Key {
	if menu, found := menuOn(s); found {
		return agent.WalkTo(menu, option, keys.Enter)
	}
	return a.SelfReporting.Choose(s, kind, option)
}

// Protect ends the text with a space, without which a final "\" turns Enter into a line break.
func (Adapter) Protect(text, _ string) string { return text + " " }

// Wire adds an extension that reports each prompt and reply, which OSC 7501 cannot carry.
func (a Adapter) Wire(launch agent.Launch) (agent.Wiring, error) {
	reporter := plugin.Config{HookCommand: "exec " + launch.HookLine(a.Kind)}
	dir, err := launch.Install("pi", agent.Files{"baton.js": reporter.Source(extension)})
	if err != nil {
		return agent.Wiring{}, err
	}
	arguments, _ := agent.Arguments(launch.Argv, a.Program)
	launch.Argv = agent.WithFlags(launch.Argv, arguments, "--extension", filepath.Join(dir, "baton.js"))
	return a.SelfReporting.Wire(launch)
}

// Hook reads what the extension reports.
func (Adapter) Hook(_ string, payload []byte) ([]state.Observation, error) {
	return plugin.Read(payload)
}
