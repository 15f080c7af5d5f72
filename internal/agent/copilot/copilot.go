// Package copilot is the adapter for GitHub Copilot CLI.
//
// It prints no status under tmux, and no hook fires on Esc. Its event log tells every step, and needs no wiring.
package copilot

import (
	"slices"
	"time"

	"baton/internal/agent"
	"baton/internal/keys"
	"baton/internal/state"
)

// Adapter is the adapter for Copilot CLI.
type Adapter struct{ agent.Generic }

// Traits are Copilot CLI's.
func (Adapter) Traits() agent.Traits {
	return agent.Traits{
		Kind:        "copilot",
		Versions:    agent.Versions{Oldest: "1.0.102", Newest: "1.0.102"},
		Markers:     []string{"COPILOT_AGENT_SESSION_ID", "COPILOT_LOADER_PID"},
		KnownScreen: true,
		TakesPastes: true,
		Replies:     state.RepliesYes,
		Recalls:     true,
		Settle:      200 * time.Millisecond,
		WarmUp:      20 * time.Second,
		DialogGap:   100 * time.Millisecond,
		// Esc has to be pressed twice, and then takes the prompt back.
		Interrupt: keys.CtrlC,
	}
}

// Role tells the terminal interface from one-off prompts and the subcommands.
func (Adapter) Role(argv []string) agent.Role {
	arguments, ours := agent.Arguments(argv, "copilot")
	headless := []string{
		"-p", "--prompt", "--acp", "--server", "--headless", "-h", "--help", "-v", "--version",
		"help", "version", "update", "login", "init", "completion", "plugin", "mcp", "skill", "lsp", "sandbox",
	}
	switch {
	case !ours:
		return agent.Stranger
	case slices.ContainsFunc(agent.WithoutValues(arguments, "-i", "--interactive", "--agent"), func(word string) bool { return slices.Contains(headless, word) }):
		return agent.Headless
	}
	return agent.Interactive
}

// StartsWithPrompt reports whether the command line has -i.
func (Adapter) StartsWithPrompt(argv []string) bool {
	arguments, _ := agent.Arguments(argv, "copilot")
	words := agent.WithoutValues(arguments, "-i", "--interactive", "--agent")
	return slices.Contains(words, "-i") || slices.Contains(words, "--interactive")
}

// Protect ends the text with a space, which closes the list of files or issues that a final "@" or "#" opens.
func (Adapter) Protect(text, _ string) string { return text + " " }
