package opencode

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"

	"github.com/tailscale/hujson"
	"github.com/tidwall/sjson"

	"baton/internal/agent"
)

//go:embed plugin.js
var pluginTemplate string

// Plugin is the source of a plugin that reports by running a shell command.
func Plugin(hookCommand string) []byte {
	quoted, _ := json.Marshal(hookCommand) // a string always encodes
	return bytes.Replace([]byte(pluginTemplate), []byte("HOOK_COMMAND"), quoted, 1)
}

const configVariable = "OPENCODE_CONFIG_CONTENT"

// Wire adds a plugin through the inline config, whose plugins add up with those of every config file.
func (Adapter) Wire(launch agent.Launch) (agent.Wiring, error) {
	wiring := agent.Wiring{Argv: launch.Argv}
	if slices.Contains(launch.Argv, "--pure") || slices.Contains(launch.Argv, "attach") {
		wiring.Notes = []string{"it reports nothing, as opencode loads no plugin with --pure or attach: start it without"}
		return wiring, nil
	}
	dir, err := launch.Install("opencode", agent.Files{"baton.js": Plugin("exec " + launch.HookLine("opencode"))})
	if err != nil {
		return wiring, err
	}
	config, err := hujson.Standardize([]byte(cmp.Or(agent.Getenv(launch.Env, configVariable), "{}") + "\n"))
	if err == nil {
		plugin := url.URL{Scheme: "file", Path: filepath.Join(dir, "baton.js")}
		config, err = sjson.SetBytes(bytes.TrimSpace(config), "plugin.-1", plugin.String())
	}
	if err != nil {
		return wiring, fmt.Errorf("%s is not a JSON object: %w", configVariable, err)
	}
	wiring.Env = []string{configVariable + "=" + string(config)}
	return wiring, nil
}
