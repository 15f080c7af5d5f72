package known

import (
	"strings"
	"testing"

	"baton/internal/agent"
	"baton/internal/api"
)

func TestCommandLinesFindTheirAdapter(t *testing.T) {
	for _, test := range []struct {
		line string
		kind api.Kind
		role agent.Role
	}{
		{"node --max-old-space-size=8192 /usr/bin/gemini -m flash", "gemini", agent.Interactive},
		{"gemini -i -p", "gemini", agent.Interactive},
		{"gemini --prompt=hello", "gemini", agent.Headless},
		{"gemini mcp list", "gemini", agent.Headless},
		{"/lib/opencode-ai/bin/opencode.exe --agent run", "opencode", agent.Interactive},
		{"opencode --print-logs run hello", "opencode", agent.Headless},
		{"agy", "antigravity", agent.Interactive},
		{"agy -p hello", "antigravity", agent.Headless},
		{"node /usr/bin/pi", "pi", agent.Interactive},
		{"copilot --prompt hello", "copilot", agent.Headless},
		{"pip install x", "", agent.Stranger},
	} {
		if adapter, role := ByCommand(strings.Fields(test.line)); adapter.Traits().Kind != test.kind || role != test.role {
			t.Errorf("%q is %q in role %d, want %q in role %d", test.line, adapter.Traits().Kind, role, test.kind, test.role)
		}
	}
}
