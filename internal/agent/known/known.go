// Package known lists the agents that have an adapter.
package known

import (
	"baton/internal/agent"
	"baton/internal/agent/antigravity"
	"baton/internal/agent/claude"
	"baton/internal/agent/codex"
	"baton/internal/agent/copilot"
	"baton/internal/agent/gemini"
	"baton/internal/agent/opencode"
	"baton/internal/agent/pi"
	"baton/internal/api"
)

// Adapters returns every adapter. A new agent needs one more entry here.
func Adapters() []agent.Adapter {
	return []agent.Adapter{claude.Adapter{}, codex.Adapter{}, gemini.Adapter{}, opencode.Adapter{}, antigravity.New(), pi.New(), copilot.Adapter{}}
}

// ByKind returns the adapter for a kind of agent, or the generic one.
func ByKind(kind api.Kind) (agent.Adapter, bool) {
	for _, adapter := range Adapters() {
		if adapter.Traits().Kind == kind {
			return adapter, true
		}
	}
	return agent.Generic{}, false
}

// ByCommand returns the adapter that claims a command line, or the generic one.
func ByCommand(argv []string) (agent.Adapter, agent.Role) {
	for _, adapter := range Adapters() {
		if role := adapter.Role(argv); role != agent.Stranger {
			return adapter, role
		}
	}
	return agent.Generic{}, agent.Stranger
}
