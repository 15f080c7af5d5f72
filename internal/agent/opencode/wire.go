package opencode

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"baton/internal/agent"
	"baton/internal/agent/plugin"
)

// These hold settings for one launch: the server's, and in opencode 2 the terminal interface's.
const (
	configVariable         = "OPENCODE_CONFIG_CONTENT"
	terminalConfigVariable = "OPENCODE_CLI_CONFIG_CONTENT"
)

// Wire adds a plugin, beside those of the user.
func (Adapter) Wire(launch agent.Launch) (agent.Wiring, error) {
	switch version := versionOf(launch); {
	case version == "":
		return agent.Wiring{}, errors.New("opencode --version did not tell which plugin it takes: run `baton setup opencode`, which installs both")
	case version.Before("2.0.0"):
		return wireVersion1(launch)
	}
	return wireVersion2(launch)
}

func launchPlugin(launch agent.Launch) plugin.Config {
	return plugin.Config{ID: "baton.spawn", HookCommand: "exec " + launch.HookLine("opencode")}
}

// wireVersion1 uses the inline config, whose plugins add up with those of every config file.
func wireVersion1(launch agent.Launch) (agent.Wiring, error) {
	wiring := agent.Wiring{Argv: launch.Argv}
	if slices.Contains(launch.Argv, "--pure") || slices.Contains(launch.Argv, "attach") {
		wiring.Notes = []string{"it reports nothing, as opencode loads no plugin with --pure or attach: start it without"}
		return wiring, nil
	}
	dir, err := launch.Install("opencode", agent.Files{"baton.js": Version1Plugin(launchPlugin(launch))})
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
	dir, err := launch.Install("opencode", agent.Files{TerminalEntry: Version2Plugin(launchPlugin(launch))})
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
		theirs = agent.ReadSettings(filepath.Join(configDir(launch.Env), "cli.json")).Get("plugins")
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

func configDir(env []string) string {
	configs := cmp.Or(agent.Getenv(env, "XDG_CONFIG_HOME"), filepath.Join(agent.Getenv(env, "HOME"), ".config"))
	return cmp.Or(agent.Getenv(env, "OPENCODE_CONFIG_DIR"), filepath.Join(configs, "opencode"))
}

// withPlugin adds a plugin to a list, in place of one among the assets that a spawned caller has passed on.
func withPlugin(list gjson.Result, path, assets string) (plugins []json.RawMessage) {
	address := func(file string) string { return (&url.URL{Scheme: "file", Path: file}).String() }
	for _, entry := range list.Array() {
		if !strings.HasPrefix(entry.Str, address(assets)+"/") {
			plugins = append(plugins, json.RawMessage(entry.Raw))
		}
	}
	ours, _ := json.Marshal(address(path)) // a string always encodes
	return append(plugins, ours)
}
