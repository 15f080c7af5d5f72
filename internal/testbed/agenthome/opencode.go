package agenthome

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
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
      "models": {"scripted": {"limit": {"context": 10000000, "output": 32000}}}
    }
  }
}
`

// opencodeLock says that the plugin library is installed, which opencode would otherwise fetch at start.
const opencodeLock = `{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}`

// Opencode configures opencode 1 or 2 in home and returns the environment it needs besides
// HOME. It asks before every command. It has no start-up walls, so the options change nothing.
func Opencode(home, _, modelURL string, _ Options) (env []string, err error) {
	port, err := freePort()
	if err != nil {
		return nil, err
	}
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
		// opencode 2's background service has one port for the whole machine, unless it is given another.
		write(filepath.Join(dir, "service.json"), fmt.Appendf(nil, `{"port": %d}`, port)),
		write(filepath.Join(dir, "package-lock.json"), []byte(opencodeLock)),
		write(filepath.Join(dir, "node_modules", ".keep"), nil),
		write(filepath.Join(home, "tmp", ".keep"), nil),
	)
}

func freePort() (uint16, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	address, err := netip.ParseAddrPort(listener.Addr().String())
	return address.Port(), errors.Join(err, listener.Close())
}
