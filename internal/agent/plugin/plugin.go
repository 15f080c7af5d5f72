// Package plugin is for agents that load JavaScript into their own process. Such a plugin sees what the
// agent has decided, calls report with each step of a turn, and that runs `baton hook` with a list of steps.
package plugin

import (
	_ "embed"
	"encoding/json"
	"strings"
)

//go:embed report.js
var reportSource string

// Config is what differs between the copies of a plugin. Two that are loaded together need different ids.
type Config struct{ ID, HookCommand string }

// Source completes the body of a plugin, in which PLUGIN_ID stands for the id.
func (c Config) Source(body string) []byte {
	// Strings always encode.
	id, _ := json.Marshal(c.ID)
	command, _ := json.Marshal(c.HookCommand)
	return []byte(strings.NewReplacer("PLUGIN_ID", string(id), "HOOK_COMMAND", string(command)).Replace(reportSource + "\n" + body))
}
