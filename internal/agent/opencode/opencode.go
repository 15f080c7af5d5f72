// Package opencode is the adapter for opencode 1 and 2.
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
		Versions:    agent.Versions{Oldest: "1.18.32", Newest: "2.2.5"},
		Markers:     []string{"OPENCODE", "OPENCODE_PID", "OPENCODE_SESSION_ID", "OPENCODE_TERMINAL"},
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

// Role tells the terminal interface from the subcommands, and from opencode 2's background service.
func (Adapter) Role(argv []string) agent.Role {
	arguments, ours := argumentsOf(argv)
	words := wordsOf(arguments)
	headless := []string{
		"run", "serve", "web", "acp", "mcp", "auth", "providers", "agent", "models", "stats", "export", "import", "github",
		"session", "plugin", "db", "debug", "completion", "upgrade", "update", "uninstall", "api", "service", "reload", "pair",
		"-h", "--help", "-v", "--version", "--completions",
	}
	switch {
	case !ours:
		return agent.Stranger
	case slices.Contains(words, "serve") && slices.Contains(words, "--service"):
		return agent.Shared
	case slices.ContainsFunc(words, func(word string) bool { return slices.Contains(headless, word) }):
		return agent.Headless
	}
	return agent.Interactive
}

// StartsWithPrompt reports whether the command line has --prompt.
func (Adapter) StartsWithPrompt(argv []string) bool {
	arguments, _ := argumentsOf(argv)
	return slices.Contains(wordsOf(arguments), "--prompt")
}

func argumentsOf(argv []string) ([]string, bool) {
	return agent.Arguments(argv, "opencode", ".opencode", "opencode2")
}

// wordsOf leaves the subcommands and the names of the flags.
func wordsOf(arguments []string) []string {
	return agent.WithoutValues(arguments, "-m", "--model", "-s", "--session", "--agent", "--prompt", "--log-level", "--server")
}
