// Package copilot is the adapter for GitHub Copilot CLI, which is followed by OSC 7501 where it prints that.
package copilot

import "baton/internal/agent"

// New returns the adapter. No variable is known to turn Copilot CLI's reports on.
func New() agent.Adapter {
	return agent.SelfReporting{Kind: "copilot", Program: "copilot", HeadlessFlags: []string{"-p", "--prompt", "--acp"}}
}
