package codex

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"baton/internal/agent"
)

// serverFlags add baton's MCP server key by key, so that the user's other settings for it still count.
func serverFlags(baton string) []string {
	return []string{
		"-c", fmt.Sprintf("mcp_servers.baton.command=%s", quote(baton)),
		"-c", `mcp_servers.baton.args=["mcp"]`,
		"-c", `mcp_servers.baton.env_vars=["TMUX","TMUX_PANE"]`,
	}
}

// hasServer reports whether the user has a server named baton. Codex would merge it with
// baton's: that replaces their program and inherits its approvals, or stops the start.
func hasServer(launch agent.Launch, arguments []string) bool {
	inFlag := func(argument string) bool {
		// Codex takes a value that is not TOML for a string.
		key, _, _ := strings.Cut(setting(argument), "=")
		return definesServer([]byte(setting(argument))) || definesServer([]byte(key+`="text"`))
	}
	inFile := func(path string) bool {
		config, _ := os.ReadFile(path) // most are not there
		return definesServer(config)
	}
	return slices.ContainsFunc(arguments, inFlag) || slices.ContainsFunc(configFiles(launch), inFile)
}

func configFiles(launch agent.Launch) []string {
	files := []string{filepath.Join(homeDir(launch.Env), "config.toml"), "/etc/codex/config.toml"}
	for dir := launch.Dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		files = append(files, filepath.Join(dir, ".codex", "config.toml"))
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			break // a project's settings end at its root
		}
	}
	return files
}

func definesServer(config []byte) bool {
	var settings struct {
		Servers struct {
			Baton struct{ Command, URL string } `toml:"baton"`
		} `toml:"mcp_servers"`
	}
	err := toml.Unmarshal(bytes.TrimPrefix(config, []byte("\ufeff")), &settings)
	return err == nil && settings.Servers.Baton.Command+settings.Servers.Baton.URL != ""
}
