// Package gemini is the adapter for Gemini CLI.
//
// Gemini CLI takes hooks from its settings alone, and none fires on Esc or an approval. So its
// window title leads, and its transcript says how each turn ended. Neither needs any wiring.
package gemini

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"baton/internal/agent"
	"baton/internal/keys"
	"baton/internal/state"
)

// Adapter is the adapter for Gemini CLI.
type Adapter struct{ agent.Generic }

// Traits are Gemini CLI's.
func (Adapter) Traits() agent.Traits {
	return agent.Traits{
		Kind:     "gemini",
		Versions: agent.Versions{Oldest: "0.44.0", Newest: "0.72.0"},
		Markers: []string{
			"GEMINI_CLI", "GEMINI_CLI_IN_SHELL", "GEMINI_CLI_NESTED_SESSION", "GEMINI_CLI_NO_RELAUNCH", "GEMINI_CLI_WORKTREE_HANDLED",
			"GEMINI_CLI_ACTIVE_APPROVAL_MODE", "GEMINI_SESSION_ID", "GEMINI_PROJECT_DIR", "GEMINI_PLANS_DIR", "GEMINI_CWD",
		},
		KnownScreen:  true,
		TakesPastes:  true,
		Replies:      state.RepliesYes,
		PrintsStatus: true,
		Recalls:      true,
		Settle:       200 * time.Millisecond,
		// It shows its box while it still initialises, and holds a prompt until that is done.
		WarmUp: 20 * time.Second,
		// It draws the whole prompt before it takes it, which lasts most of a minute for 1 MB.
		PerKilobyte: 200 * time.Millisecond,
		// Until a timer of 40 ms has fired and been drawn, Enter after a paste is a line break.
		EnterGap:   60 * time.Millisecond,
		SpaceFirst: true,
		DialogGap:  100 * time.Millisecond,
		Interrupt:  keys.Escape,
	}
}

// Role tells the terminal interface from one-off prompts and the subcommands.
func (Adapter) Role(argv []string) agent.Role {
	arguments, ours := agent.Arguments(argv, "gemini")
	if !ours {
		return agent.Stranger
	}
	subcommands := []string{"mcp", "extensions", "extension", "skills", "skill", "hooks", "hook", "gemma", "models"}
	flags := []string{
		"-p", "--prompt", "--acp", "--experimental-acp", "-l", "--list-extensions", "--list-models", "--list-sessions", "--delete-session",
		"-h", "--help", "-v", "--version",
	}
	if len(arguments) > 0 && slices.Contains(subcommands, arguments[0]) ||
		slices.ContainsFunc(agent.WithoutValues(arguments, "-i", "--prompt-interactive"), func(word string) bool { return slices.Contains(flags, word) }) {
		return agent.Headless
	}
	return agent.Interactive
}

// StartsWithPrompt reports whether the command line has a query, or -i.
func (Adapter) StartsWithPrompt(argv []string) bool {
	arguments, _ := agent.Arguments(argv, "gemini")
	flags := agent.Flags{One: []string{
		"-m", "--model", "-w", "--worktree", "--approval-mode", "-r", "--resume", "--session-file", "--session-id", "-o", "--output-format",
		"--policy", "--admin-policy", "--allowed-mcp-server-names", "--allowed-tools", "-e", "--extensions", "--include-directories",
	}}
	joined := func(argument string) bool { return strings.HasPrefix(argument, "--prompt-interactive=") }
	return len(flags.Operands(arguments)) > 0 || slices.ContainsFunc(arguments, joined)
}

// Wire has nothing to add: the settings file that a variable can name counts only if root owns
// it. It says so if the user's settings keep the state out of the title.
func (Adapter) Wire(launch agent.Launch) (agent.Wiring, error) {
	wiring := agent.Wiring{Argv: launch.Argv}
	path := filepath.Join(configDir(launch.Env), "settings.json")
	if ui := agent.ReadSettings(path).Get("ui"); ui.Get("hideWindowTitle").Bool() || ui.Get("dynamicWindowTitle").Type == gjson.False {
		wiring.Notes = []string{"its title will not show its state, so baton cannot follow it: remove ui.hideWindowTitle and ui.dynamicWindowTitle from " + path}
	}
	return wiring, nil
}

func configDir(env []string) string {
	return filepath.Join(cmp.Or(agent.Getenv(env, "GEMINI_CLI_HOME"), agent.Getenv(env, "HOME")), ".gemini")
}

// HookEvents are the hooks worth installing: they make a Gemini CLI known, and name its transcript.
func HookEvents() []string { return []string{"SessionStart"} }

// Hook takes only the session from a payload, and leaves the state to the title.
func (Adapter) Hook(_ string, data []byte) ([]state.Observation, error) {
	var payload struct {
		Session string `json:"session_id"`
	}
	if err := json.Unmarshal(data, &payload); err != nil || payload.Session == "" {
		return nil, err
	}
	return []state.Observation{{Kind: state.Identified, Session: payload.Session}}, nil
}
