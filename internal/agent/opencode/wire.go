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
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"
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
	config, err := withPlugin(agent.Getenv(launch.Env, configVariable), filepath.Join(dir, "baton.js"), launch.Assets)
	if err != nil {
		return wiring, fmt.Errorf("%s is not a JSON object: %w", configVariable, err)
	}
	wiring.Env = []string{configVariable + "=" + config, agent.Wired("opencode")}
	return wiring, nil
}

// withPlugin adds a plugin to a config, in place of one among the assets that a spawned caller has passed on.
func withPlugin(config, plugin, assets string) (string, error) {
	standard, err := hujson.Standardize([]byte(cmp.Or(config, "{}") + "\n"))
	if err != nil {
		return "", err
	}
	address := func(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() }
	at := slices.IndexFunc(gjson.GetBytes(standard, "plugin").Array(), func(entry gjson.Result) bool { return strings.HasPrefix(entry.Str, address(assets)+"/") })
	return sjson.Set(strings.TrimSpace(string(standard)), "plugin."+strconv.Itoa(at), address(plugin)) // -1 appends
}
