// Package claude is the adapter for Claude Code.
package claude

import (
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
		Kind:     "claude",
		Versions: agent.Versions{Oldest: "2.1.201", Newest: "2.1.358", RefuseOlder: true},
		Markers: []string{
			"CLAUDECODE", "CLAUDE_PID", "CLAUDE_EFFORT", "CLAUDE_PROJECT_DIR", "CLAUDE_ENV_FILE", "CLAUDE_PLUGIN_*", "AI_AGENT",
			"CLAUDE_CODE_SESSION_*", "CLAUDE_CODE_CHILD_*", "CLAUDE_CODE_MESSAGING_*", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_EXECPATH",
			"CLAUDE_JOB_DIR", "CLAUDE_BG_*", "CLAUDE_CODE_SSE_PORT", "CLAUDE_CODE_PERSONS_*", "CLAUDE_CODE_STARTER_*",
		},
		KnownScreen:       true,
		TakesPastes:       true,
		ReportsFormsSince: "2.1.289",
		Recalls:           true,
		Replies:           state.RepliesYes,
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
	if program := len(argv) - len(arguments) - 1; !ours && program >= 0 {
		// The installers' own files, which a link of any name may lead to.
		ours = strings.Contains(argv[program], "/claude/versions/") || strings.HasSuffix(argv[program], "/claude-code/cli.js")
	}
	subcommands := []string{
		"mcp", "plugin", "plugins", "config", "doctor", "update", "upgrade", "install", "auth", "setup-token",
		"agents", "gateway", "import", "logs", "purge", "ultrareview", "accept-program", "auto-mode", "respawn", "rm", "stop", "kill",
	}
	flags := []string{"-p", "--print", "--bg", "--background", "-h", "--help", "-v", "--version"}
	switch {
	case !ours:
		return agent.Stranger
	case len(arguments) > 0 && arguments[0] == "daemon", slices.Contains(arguments, "--bg-pty-host"):
		return agent.Shared
	case len(arguments) > 0 && slices.Contains(subcommands, arguments[0]),
		slices.ContainsFunc(arguments, func(argument string) bool { return slices.Contains(flags, argument) }):
		return agent.Headless
	}
	return agent.Interactive
}

// InterruptSince is the first version known to have the Interrupt hook.
const InterruptSince agent.Version = "2.1.335"

// HookEvents are the hooks that baton listens to. PostToolUse tells which turn began a background
// task, which a turn that is interrupted never says itself.
func HookEvents() []string {
	return []string{"SessionStart", "UserPromptSubmit", "PermissionRequest", "PostToolUse", "Stop", "StopFailure", "Interrupt"}
}

func configDir(env []string) string {
	if dir := agent.Getenv(env, "CLAUDE_CONFIG_DIR"); dir != "" {
		return dir
	}
	return strings.TrimSuffix(agent.Getenv(env, "HOME"), "/") + "/.claude"
}
