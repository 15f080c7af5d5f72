// Package codex is the adapter for Codex.
package codex

import (
	"slices"
	"strings"
	"time"

	"baton/internal/agent"
	"baton/internal/keys"
	"baton/internal/state"
)

// Adapter is the adapter for Codex.
type Adapter struct{ agent.Generic }

// Traits are Codex's.
func (Adapter) Traits() agent.Traits {
	return agent.Traits{
		Kind:     "codex",
		Versions: agent.Versions{Oldest: "0.142.5", Newest: "0.177.4", RefuseOlder: true},
		Markers: []string{
			"CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_VERSION", "CODEX_CI", "CODEX_TOOL_CALL_ID", "CODEX_PERMISSION_PROFILE",
			"CODEX_SANDBOX*", "CODEX_MANAGED_*", "CODEX_APPLY_PATCH_*",
		},
		KnownScreen:  true,
		TakesPastes:  true,
		Replies:      state.RepliesYes,
		PrintsStatus: true,
		HoldsForced:  true,
		Recalls:      true,
		Settle:       30 * time.Millisecond,
		Interrupt:    keys.Escape,
	}
}

// Role tells the terminal interface from the shared daemon and the other subcommands.
func (Adapter) Role(argv []string) agent.Role {
	arguments, ours := agent.Arguments(argv, "codex",
		"codex-x86_64-unknown-linux-musl", "codex-aarch64-unknown-linux-musl", "codex-x86_64-apple-darwin", "codex-aarch64-apple-darwin")
	if !ours {
		return agent.Stranger
	}
	headless := []string{
		"exec", "e", "review", "login", "logout", "mcp", "completion", "sandbox", "debug", "apply", "features", "help",
		"plugin", "remote-control", "update", "doctor", "queue", "archive", "unarchive", "delete", "exec-server",
		"-h", "--help", "-V", "--version",
	}
	takesValue := []string{"-c", "--config", "-m", "--model", "-p", "--profile", "-C", "--cd", "-s", "--sandbox", "-a", "--ask-for-approval"}
	for i := 0; i < len(arguments); i++ {
		switch argument := arguments[i]; {
		case argument == "app-server":
			return agent.Shared
		case slices.Contains(headless, argument):
			return agent.Headless
		case slices.Contains(takesValue, argument):
			i++
		case !strings.HasPrefix(argument, "-"):
			return agent.Interactive
		}
	}
	return agent.Interactive
}

// HookEvent is a hook under its two spellings.
type HookEvent struct{ Name, Key string }

// HookEvents are the hooks that baton listens to. Turns come from the rollout, and dialogs by the status.
func HookEvents() []HookEvent {
	return []HookEvent{
		{Name: "UserPromptSubmit", Key: "user_prompt_submit"}, {Name: "PermissionRequest", Key: "permission_request"},
		{Name: "Interrupt", Key: "interrupt"}, {Name: "SubagentStart", Key: "subagent_start"}, {Name: "SubagentStop", Key: "subagent_stop"},
	}
}
