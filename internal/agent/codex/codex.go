// Package codex is the adapter for Codex.
package codex

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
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
		Kind: "codex",
		Markers: []string{
			"CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_VERSION", "CODEX_CI", "CODEX_TOOL_CALL_ID", "CODEX_PERMISSION_PROFILE",
			"CODEX_SANDBOX*", "CODEX_MANAGED_*", "CODEX_APPLY_PATCH_*",
		},
		TakesPastes:  true,
		Replies:      state.RepliesYes,
		PrintsStatus: true,
		Settle:       30 * time.Millisecond,
		Interrupt:    keys.Escape,
	}
}

// Role tells the terminal interface from the shared daemon and the other subcommands.
func (Adapter) Role(argv []string) agent.Role {
	arguments, ours := agent.Arguments(argv, "codex")
	if !ours {
		return agent.Stranger
	}
	headless := []string{
		"exec", "e", "review", "login", "logout", "mcp", "completion", "sandbox", "debug", "apply", "features", "help",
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

// HookEvents are the hooks that baton listens to. Approvals, questions and errors come by OSC 7501.
func HookEvents() []HookEvent {
	return []HookEvent{
		{"UserPromptSubmit", "user_prompt_submit"}, {"PermissionRequest", "permission_request"}, {"Stop", "stop"},
		{"Interrupt", "interrupt"}, {"SubagentStart", "subagent_start"}, {"SubagentStop", "subagent_stop"},
	}
}

const hookTimeoutSeconds = 3

// Wire adds hooks as settings of this session, and trusts exactly those. It keeps
// Codex out of its shared daemon, whose hooks carry another pane's identity.
func (Adapter) Wire(launch agent.Launch) (agent.Wiring, error) {
	arguments, _ := agent.Arguments(launch.Argv, "codex")
	wiring := agent.Wiring{Words: []string{"--no-daemon", "hooks.", "'-c'"}}
	var flags []string
	if !slices.Contains(arguments, "--no-daemon") {
		flags = append(flags, "--no-daemon")
	}
	if slices.ContainsFunc(arguments, setsHooks) {
		wiring.Notes = []string{"its command line sets hooks, which baton's would replace, so baton added none"}
	} else {
		flags = append(flags, hookFlags(launch.HookLine("codex"))...)
	}
	wiring.Argv = agent.WithFlags(launch.Argv, arguments, flags...)
	return wiring, nil
}

func setsHooks(argument string) bool {
	argument = strings.TrimPrefix(strings.TrimPrefix(argument, "--config="), "-c")
	return strings.HasPrefix(argument, "hooks.") || strings.HasPrefix(argument, "hooks=")
}

func hookFlags(command string) []string {
	var flags, trusted []string
	for _, event := range HookEvents() {
		flags = append(flags, "-c", fmt.Sprintf(`hooks.%s=[{hooks=[{type="command",command=%s,timeout=%d}]}]`, event.Name, quote(command), hookTimeoutSeconds))
		trusted = append(trusted, fmt.Sprintf(`"/<session-flags>/config.toml:%s:0:0"={trusted_hash="%s"}`, event.Key, trustHash(event, command)))
	}
	return append(flags, "-c", "hooks.state={"+strings.Join(trusted, ",")+"}")
}

// trustHash is how Codex identifies a hook that the user has reviewed: a hash of its JSON with sorted keys.
func trustHash(event HookEvent, command string) string {
	identity := fmt.Sprintf(`{"event_name":"%s","hooks":[{"async":false,"command":%s,"timeout":%d,"type":"command"}]}`, event.Key, quote(command), hookTimeoutSeconds)
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(identity)))
}

// quote makes a string that is the same in JSON and in TOML.
func quote(text string) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return bytes.TrimSpace(out.Bytes())
}
