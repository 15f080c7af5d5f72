// Package antigravity is the adapter for Antigravity's CLI, agy, which reports by OSC 7501.
package antigravity

import "baton/internal/agent"

// New returns the adapter. It adds no hook: they can be set only for all launches, and name neither prompt nor reply.
func New() agent.Adapter {
	return agent.SelfReporting{
		Kind: "antigravity", Program: "agy", Switch: "AGY_CLI_OSC7501=on",
		HeadlessFlags: []string{"-p", "--print", "--prompt"},
	}
}
