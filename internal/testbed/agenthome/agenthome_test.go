package agenthome

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOptionsChooseTheWalls(t *testing.T) {
	const url = "http://127.0.0.1:1"
	agents := []struct {
		name, file, trusted string
		setUp               func(home, workdir, modelURL string, opts Options) ([]string, error)
	}{
		{"claude", ".claude.json", `"hasTrustDialogAccepted":true`, Claude},
		{"codex", ".codex/config.toml", `trust_level = "trusted"`, Codex},
	}
	for _, agent := range agents {
		for _, opts := range []Options{{}, {Untrusted: true}, {LoggedOut: true}} {
			home := t.TempDir()
			env, err := agent.setUp(home, t.TempDir(), url, opts)
			if err != nil {
				t.Fatal(err)
			}
			config, err := os.ReadFile(filepath.Join(home, agent.file))
			if err != nil {
				t.Fatal(err)
			}
			all := string(config) + strings.Join(env, "\n")
			got := Options{Untrusted: !strings.Contains(all, agent.trusted), LoggedOut: !strings.Contains(all, "="+madeUpKey)}
			if got.Untrusted != opts.Untrusted || got.LoggedOut != opts.LoggedOut || !strings.Contains(all, url) {
				t.Errorf("%s with %+v:\n%s", agent.name, opts, all)
			}
		}
	}
}
