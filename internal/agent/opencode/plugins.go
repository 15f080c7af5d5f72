package opencode

import (
	_ "embed"
	"encoding/json"
	"strings"
)

var (
	//go:embed report.js
	reportSource string
	//go:embed plugin1.js
	serverPluginSource string
	//go:embed plugin2.js
	terminalPluginSource string
)

// Plugin reports by running a shell command. Two plugins that are loaded together need different ids.
type Plugin struct{ ID, HookCommand string }

// ForVersion1 is the source of a server plugin: opencode 1 has its server in the pane's own process.
func (p Plugin) ForVersion1() []byte { return p.source(serverPluginSource) }

// ForVersion2 is the source of a plugin for the terminal interface. Its file must be named TerminalEntry.
func (p Plugin) ForVersion2() []byte { return p.source(terminalPluginSource) }

// TerminalEntry is the file that opencode 2's terminal interface loads from a plugin's folder.
const TerminalEntry = "tui.js"

func (p Plugin) source(body string) []byte {
	// Strings always encode.
	id, _ := json.Marshal(p.ID)
	command, _ := json.Marshal(p.HookCommand)
	return []byte(strings.NewReplacer("PLUGIN_ID", string(id), "HOOK_COMMAND", string(command)).Replace(reportSource + "\n" + body))
}
