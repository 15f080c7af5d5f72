package opencode

import (
	_ "embed"

	"baton/internal/agent/plugin"
	"baton/internal/state"
)

var (
	//go:embed plugin1.js
	version1Body string
	//go:embed plugin2.js
	version2Body string
)

// TerminalEntry is the file that opencode 2's terminal interface loads from a plugin's folder.
const TerminalEntry = "tui.js"

// Version1Plugin is the source of a server plugin: opencode 1 has its server in the pane's own process.
func Version1Plugin(config plugin.Config) []byte { return config.Source(version1Body) }

// Version2Plugin is the source of a plugin for the terminal interface. Its file must be named TerminalEntry.
func Version2Plugin(config plugin.Config) []byte { return config.Source(version2Body) }

// Hook reads what either plugin reports.
func (Adapter) Hook(_ string, payload []byte) ([]state.Observation, error) {
	return plugin.Read(payload)
}
