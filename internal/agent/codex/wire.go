package codex

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"baton/internal/agent"
)

const hookTimeoutSeconds = 3

// Wire adds hooks and the MCP server as settings of this session, and trusts exactly those hooks. It keeps
// Codex out of its shared daemon, whose hooks carry another pane's identity.
func (Adapter) Wire(launch agent.Launch) (agent.Wiring, error) {
	arguments, _ := agent.Arguments(launch.Argv, "codex")
	wiring := agent.Wiring{Words: []string{"--no-daemon", "hooks.", "mcp_servers.baton", "'-c'"}}
	var flags []string
	if !slices.Contains(arguments, "--no-daemon") && !launch.Version.Before("0.156.0") {
		flags = append(flags, "--no-daemon")
	}
	if slices.ContainsFunc(arguments, setsHooks) {
		wiring.Notes = []string{"its command line sets hooks, which baton's would replace, so baton added none"}
	} else {
		flags = append(flags, hookFlags(launch.HookLine("codex"))...)
		wiring.Env = append(wiring.Env, agent.Wired("codex"))
	}
	if !hasServer(launch, arguments) {
		flags = append(flags, serverFlags(launch.Baton)...)
	}
	wiring.Argv = agent.WithFlags(launch.Argv, arguments, flags...)
	return wiring, nil
}

// setting is the KEY=VALUE of an argument that is, or follows, -c.
func setting(argument string) string {
	return strings.TrimPrefix(strings.TrimPrefix(argument, "--config="), "-c")
}

func setsHooks(argument string) bool {
	argument = setting(argument)
	return strings.HasPrefix(argument, "hooks.") || strings.HasPrefix(argument, "hooks=")
}

func hookFlags(command string) []string {
	var flags, trusted []string
	for _, event := range HookEvents() {
		group := fmt.Sprintf(`hooks=[{type="command",command=%s,timeout=%d}]`, quote(command), hookTimeoutSeconds)
		flags = append(flags, "-c", "hooks."+event.Name+"=[{"+group+"}]")
		trusted = append(trusted, fmt.Sprintf(`"/<session-flags>/config.toml:%s:0:0"={trusted_hash="%s"}`, event.Key, TrustHash(event, command, hookTimeoutSeconds)))
	}
	return append(flags, "-c", "hooks.state={"+strings.Join(trusted, ",")+"}")
}

// TrustHash is how Codex identifies a hook that the user has reviewed: a hash of its JSON with sorted keys.
func TrustHash(event HookEvent, command string, timeoutSeconds int) string {
	identity := fmt.Sprintf(`"event_name":"%s","hooks":[{"async":false,"command":%s,"timeout":%d,"type":"command"}]`, event.Key, quote(command), timeoutSeconds)
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte("{"+identity+"}")))
}

// quote makes a string that is the same in JSON and in TOML.
func quote(text string) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return bytes.TrimSpace(out.Bytes())
}
