package opencode

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"baton/internal/agent"
)

// These hold settings for one launch: the server's, and in opencode 2 the terminal interface's.
const (
	configVariable         = "OPENCODE_CONFIG_CONTENT"
	terminalConfigVariable = "OPENCODE_CLI_CONFIG_CONTENT"
)

// Wire adds a plugin, beside those of the user.
func (Adapter) Wire(launch agent.Launch) (agent.Wiring, error) {
	arguments, _ := argumentsOf(launch.Argv)
	version1, err := isVersion1(launch, launch.Argv[:len(launch.Argv)-len(arguments)])
	switch {
	case err != nil:
		return agent.Wiring{}, err
	case version1:
		return wireVersion1(launch)
	}
	return wireVersion2(launch)
}

func launchPlugin(launch agent.Launch) Plugin {
	return Plugin{ID: "baton.spawn", HookCommand: "exec " + launch.HookLine("opencode")}
}

// wireVersion1 uses the inline config, whose plugins add up with those of every config file.
func wireVersion1(launch agent.Launch) (agent.Wiring, error) {
	wiring := agent.Wiring{Argv: launch.Argv}
	if slices.Contains(launch.Argv, "--pure") || slices.Contains(launch.Argv, "attach") {
		wiring.Notes = []string{"it reports nothing, as opencode loads no plugin with --pure or attach: start it without"}
		return wiring, nil
	}
	dir, err := launch.Install("opencode", agent.Files{"baton.js": launchPlugin(launch).ForVersion1()})
	if err != nil {
		return wiring, err
	}
	config, err := inlineConfig(launch.Env, configVariable)
	if err != nil {
		return wiring, err
	}
	plugins := withPlugin(gjson.Get(config, "plugin"), filepath.Join(dir, "baton.js"), launch.Assets)
	config, err = sjson.Set(config, "plugin", plugins)
	wiring.Env = []string{configVariable + "=" + config, agent.Wired("opencode")}
	return wiring, err
}

// wireVersion2 also gives the launch a server of its own. The background service would not
// see the launch's environment, and would go on with a turn after the agent was killed.
func wireVersion2(launch agent.Launch) (agent.Wiring, error) {
	wiring := agent.Wiring{Argv: launch.Argv}
	arguments, _ := argumentsOf(launch.Argv)
	words := wordsOf(arguments)
	if slices.Contains(words, "mini") {
		wiring.Notes = []string{"it reports nothing, as opencode mini loads no plugin: start opencode without mini"}
		return wiring, nil
	}
	if !slices.Contains(words, "--server") && !slices.Contains(words, "--standalone") {
		wiring.Argv = agent.WithFlags(launch.Argv, arguments, "--standalone")
	}
	dir, err := launch.Install("opencode", agent.Files{TerminalEntry: launchPlugin(launch).ForVersion2()})
	if err != nil {
		return wiring, err
	}
	config, err := inlineConfig(launch.Env, terminalConfigVariable)
	if err != nil {
		return wiring, err
	}
	// An inline list replaces that of the file.
	theirs := gjson.Get(config, "plugins")
	if !theirs.Exists() {
		theirs = terminalSettings(launch.Env).Get("plugins")
	}
	config, err = sjson.Set(config, "plugins", withPlugin(theirs, dir, launch.Assets))
	wiring.Env = []string{terminalConfigVariable + "=" + config, agent.Wired("opencode")}
	return wiring, err
}

func inlineConfig(env []string, variable string) (string, error) {
	standard, err := hujson.Standardize([]byte(cmp.Or(agent.Getenv(env, variable), "{}") + "\n"))
	if err != nil {
		return "", fmt.Errorf("%s is not a JSON object: %w", variable, err)
	}
	return strings.TrimSpace(string(standard)), nil
}

// terminalSettings reads opencode 2's cli.json. Like opencode, it takes a missing or broken file for an empty one.
func terminalSettings(env []string) gjson.Result {
	configs := cmp.Or(agent.Getenv(env, "XDG_CONFIG_HOME"), filepath.Join(agent.Getenv(env, "HOME"), ".config"))
	dir := cmp.Or(agent.Getenv(env, "OPENCODE_CONFIG_DIR"), filepath.Join(configs, "opencode"))
	data, _ := os.ReadFile(filepath.Join(dir, "cli.json"))
	standard, err := hujson.Standardize(append(bytes.TrimPrefix(data, []byte("\ufeff")), '\n'))
	if err != nil {
		return gjson.Result{}
	}
	return gjson.ParseBytes(standard)
}

// withPlugin adds a plugin to a list, in place of one among the assets that a spawned caller has passed on.
func withPlugin(list gjson.Result, plugin, assets string) (plugins []json.RawMessage) {
	address := func(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() }
	for _, entry := range list.Array() {
		if !strings.HasPrefix(entry.Str, address(assets)+"/") {
			plugins = append(plugins, json.RawMessage(entry.Raw))
		}
	}
	ours, _ := json.Marshal(address(plugin)) // a string always encodes
	return append(plugins, ours)
}
