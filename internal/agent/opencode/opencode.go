// Package opencode is the adapter for opencode.
package opencode

import (
	"slices"
	"time"

	"baton/internal/agent"
	"baton/internal/state"
)

// Adapter is the adapter for opencode.
type Adapter struct{ agent.Generic }

// Traits are opencode's.
func (Adapter) Traits() agent.Traits {
	return agent.Traits{
		Kind:        "opencode",
		Markers:     []string{"OPENCODE", "OPENCODE_PID"},
		KnownScreen: true,
		TakesPastes: true,
		Replies:     state.RepliesYes,
		Settle:      100 * time.Millisecond,
		// Plugins load before the interface does, and the rest loads with the first prompt.
		WarmUp:      20 * time.Second,
		PerKilobyte: 30 * time.Millisecond,
		// Esc twice, in the kitty protocol's spelling: two bare ones in a row read as Alt-Esc.
		Interrupt: "\x1b[27u\x1b[27u",
	}
}

// Role tells the terminal interface from the subcommands.
func (Adapter) Role(argv []string) agent.Role {
	arguments, ours := agent.Arguments(argv, "opencode", ".opencode")
	headless := []string{
		"run", "serve", "web", "acp", "mcp", "auth", "providers", "agent", "models", "stats", "export", "import", "github",
		"session", "plugin", "db", "debug", "completion", "upgrade", "uninstall", "-h", "--help", "-v", "--version",
	}
	takesValue := []string{"-m", "--model", "-s", "--session", "--agent", "--prompt", "--log-level"}
	if !ours {
		return agent.Stranger
	}
	if slices.ContainsFunc(agent.WithoutValues(arguments, takesValue...), func(word string) bool { return slices.Contains(headless, word) }) {
		return agent.Headless
	}
	return agent.Interactive
}
