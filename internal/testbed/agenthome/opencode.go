package agenthome

import (
	"errors"
	"fmt"
	"path/filepath"
)

const opencodeConfig = `{
  "$schema": "https://opencode.ai/config.json",
  "model": "scripted/scripted",
  "enabled_providers": ["scripted"],
  "share": "disabled",
  "permission": {"bash": "ask"},
  "provider": {
    "scripted": {
      "npm": "@ai-sdk/openai-compatible",
      "options": {"baseURL": %q, "apiKey": %q},
      "models": {"scripted": {}}
    }
  }
}
`

// opencodeLock says that the plugin library is installed, which opencode would otherwise fetch at start.
const opencodeLock = `{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}`

// Opencode configures opencode in home and returns the environment it needs besides
// HOME. It asks before every command. It has no start-up walls, so the options change nothing.
func Opencode(home, _, modelURL string, _ Options) (env []string, err error) {
	dir := filepath.Join(home, ".config", "opencode")
	env = []string{
		"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
		"npm_config_offline=true",
		// Two that start at once on a new database file race to create its tables.
		"OPENCODE_DB=:memory:",
		// It unpacks its native libraries there at every start.
		"TMPDIR=" + filepath.Join(home, "tmp"),
	}
	return env, errors.Join(
		write(filepath.Join(dir, "opencode.json"), fmt.Appendf(nil, opencodeConfig, modelURL+"/v1", madeUpKey)),
		write(filepath.Join(dir, "package-lock.json"), []byte(opencodeLock)),
		write(filepath.Join(dir, "node_modules", ".keep"), nil),
		write(filepath.Join(home, "tmp", ".keep"), nil),
	)
}
