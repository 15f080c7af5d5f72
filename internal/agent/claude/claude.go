// Package claude is the adapter for Claude Code.
package claude

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"baton/internal/agent"
	"baton/internal/keys"
	"baton/internal/state"
)

// Adapter is the adapter for Claude Code.
type Adapter struct{ agent.Generic }

// Traits are Claude Code's.
func (Adapter) Traits() agent.Traits {
	return agent.Traits{
		Kind: "claude",
		Markers: []string{
			"CLAUDECODE", "CLAUDE_PID", "CLAUDE_EFFORT", "CLAUDE_PROJECT_DIR", "CLAUDE_ENV_FILE", "CLAUDE_PLUGIN_*", "AI_AGENT",
			"CLAUDE_CODE_SESSION_*", "CLAUDE_CODE_CHILD_*", "CLAUDE_CODE_MESSAGING_*", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_EXECPATH",
			"CLAUDE_CODE_SSE_PORT", "CLAUDE_CODE_PERSONS_*", "CLAUDE_CODE_STARTER_*",
		},
		TakesPastes: true,
		Replies:     state.RepliesYes,
		// A wall can come up to 150 ms after the start hook, over a box that already shows.
		Settle: 200 * time.Millisecond,
		// Measured at 150 ms.
		DialogGap: 300 * time.Millisecond,
		Interrupt: keys.Escape,
	}
}

// Role tells the terminal interface from print mode and the subcommands.
func (Adapter) Role(argv []string) agent.Role {
	arguments, ours := agent.Arguments(argv, "claude")
	subcommands := []string{"mcp", "plugin", "config", "doctor", "update", "install", "auth", "setup-token"}
	flags := []string{"-p", "--print", "-h", "--help", "-v", "--version"}
	switch {
	case !ours:
		return agent.Stranger
	case len(arguments) > 0 && slices.Contains(subcommands, arguments[0]),
		slices.ContainsFunc(arguments, func(argument string) bool { return slices.Contains(flags, argument) }):
		return agent.Headless
	}
	return agent.Interactive
}

// HookEvents are the hooks that baton listens to. None runs per tool call: the status file tells of approvals.
func HookEvents() []string {
	return []string{"SessionStart", "UserPromptSubmit", "PermissionRequest", "Stop", "StopFailure", "Interrupt"}
}

type hookGroup struct {
	Hooks []hookCommand `json:"hooks"`
}

type hookCommand struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

// Wire adds a plugin. Unlike --settings, plugins add up with the user's own, and a
// version that lacks one of the events ignores it.
func (Adapter) Wire(launch agent.Launch) (agent.Wiring, error) {
	events := map[string][]hookGroup{}
	for _, event := range HookEvents() {
		events[event] = []hookGroup{{Hooks: []hookCommand{{Type: "command", Command: "exec " + launch.HookLine("claude"), Timeout: 5}}}}
	}
	hooks, err := json.Marshal(map[string]map[string][]hookGroup{"hooks": events})
	if err != nil {
		return agent.Wiring{}, err
	}
	plugin, err := launch.Install("claude", agent.Files{
		".claude-plugin/plugin.json": []byte(`{"name":"baton"}`),
		"hooks/hooks.json":           hooks,
	})
	if err != nil {
		return agent.Wiring{}, err
	}
	arguments, _ := agent.Arguments(launch.Argv, "claude")
	// With "=", the flag cannot take the user's prompt for a second directory.
	return agent.Wiring{Argv: agent.WithFlags(launch.Argv, arguments, "--plugin-dir="+plugin), Words: []string{"--plugin-dir"}}, nil
}

func configDir(env []string) string {
	if dir := agent.Getenv(env, "CLAUDE_CONFIG_DIR"); dir != "" {
		return dir
	}
	return strings.TrimSuffix(agent.Getenv(env, "HOME"), "/") + "/.claude"
}
