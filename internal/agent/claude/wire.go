package claude

import (
	"encoding/json"

	"baton/internal/agent"
	"baton/internal/skill"
)

type hookGroup struct {
	Hooks []hookCommand `json:"hooks"`
}

type hookCommand struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

type mcpServer struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

// Wire adds a plugin with the hooks, the MCP server and the skill. Unlike --settings, plugins add up
// with the user's own and keep their names apart, and an event that a version lacks does not stop its start.
func (Adapter) Wire(launch agent.Launch) (agent.Wiring, error) {
	events := map[string][]hookGroup{}
	for _, event := range HookEvents() {
		if event == "Interrupt" && launch.Version.Before(InterruptSince) {
			continue // an event that it does not know can cost the plugin all its hooks
		}
		events[event] = []hookGroup{{Hooks: []hookCommand{{Type: "command", Command: "exec " + launch.HookLine("claude"), Timeout: 5}}}}
	}
	hooks, err := json.Marshal(map[string]map[string][]hookGroup{"hooks": events})
	if err != nil {
		return agent.Wiring{}, err
	}
	servers, err := json.Marshal(map[string]map[string]mcpServer{"mcpServers": {"baton": {Command: launch.Baton, Args: []string{"mcp"}}}})
	if err != nil {
		return agent.Wiring{}, err
	}
	plugin, err := launch.Install("claude", agent.Files{
		".claude-plugin/plugin.json": []byte(`{"name":"baton"}`),
		"hooks/hooks.json":           hooks,
		".mcp.json":                  servers,
		"skills/baton/SKILL.md":      []byte(skill.Markdown()),
	})
	if err != nil {
		return agent.Wiring{}, err
	}
	arguments, _ := agent.Arguments(launch.Argv, "claude")
	// With "=", the flag cannot take the user's prompt for a second directory.
	argv := agent.WithFlags(launch.Argv, arguments, "--plugin-dir="+plugin)
	return agent.Wiring{Argv: argv, Env: []string{agent.Wired("claude")}, Words: []string{"--plugin-dir"}}, nil
}
