// Package pi is the adapter for pi, which reports by OSC 7501.
package pi

import "baton/internal/agent"

// New returns the adapter. Left to itself, pi asks the terminal about OSC 7501, and tmux does not answer.
func New() agent.Adapter {
	return agent.SelfReporting{
		Kind: "pi", Program: "pi", Switch: "PI_PROGRAM_STATUS=1",
		HeadlessFlags: []string{"-p", "--print", "--export", "--list-models"},
	}
}
