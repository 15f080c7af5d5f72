package codex

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"baton/internal/agent"
)

func TestWireLeavesTheUsersOwnServerAlone(t *testing.T) {
	const own = "[mcp_servers.baton]\ncommand = \"theirs\""
	for name, c := range map[string]struct {
		path, config string
		flags        []string
		adds         bool
	}{
		"none":             {adds: true},
		"another server":   {path: "home/.codex/config.toml", config: "[mcp_servers.other]\ncommand = \"x\"\n# " + strings.ReplaceAll(own, "\n", "\n# "), adds: true},
		"user":             {path: "home/.codex/config.toml", config: own},
		"BOM and CRLF":     {path: "home/.codex/config.toml", config: "\ufeff" + strings.ReplaceAll(own, "\n", "\r\n")},
		"project":          {path: "project/.codex/config.toml", config: "mcp_servers = { baton = { url = 'x' } }"},
		"flag":             {flags: []string{"-c", "mcp_servers.baton.command=theirs"}},
		"table in a flag":  {flags: []string{`--config=mcp_servers.baton={url="x"}`}},
		"only an approval": {flags: []string{"-c", "mcp_servers.baton.default_tools_approval_mode=approve"}, adds: true},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			if path := filepath.Join(root, c.path); c.path != "" {
				if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(c.config), 0o600)); err != nil {
					t.Fatal(err)
				}
			}
			wiring, err := Adapter{}.Wire(agent.Launch{
				Argv: append([]string{"codex"}, c.flags...), Env: []string{"HOME=" + root + "/home"}, Dir: root + "/project/src", Baton: "/bin/baton",
			})
			if adds := slices.Contains(wiring.Argv, `mcp_servers.baton.command="/bin/baton"`); err != nil || adds != c.adds {
				t.Fatalf("the server is added: %v, want %v (%v)", adds, c.adds, err)
			}
		})
	}
}
