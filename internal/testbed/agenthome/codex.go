package agenthome

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"baton/internal/agent/codex"
)

// codexConfig names a model that Codex does not know. That gets plain function
// tools, where the known ones get a JavaScript runner, and no migration screen.
const codexConfig = `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
suppress_unstable_features_warning = true
cli_auth_credentials_store = "file"
web_search = "disabled"

[analytics]
enabled = false

[feedback]
enabled = false

[tui]
show_tooltips = false

[features]
default_mode_request_user_input = true
multi_agent_v2 = true
apps = false
plugins = false
daemon_auto_start = false
daemon_updates = false

[model_providers.scripted]
name = "scripted"
base_url = %q
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`

const codexKeyVariable = "SCRIPTED_API_KEY"

// Codex configures Codex in home and returns the environment it needs besides
// HOME. Its sandbox and approval policy stay at their defaults.
func Codex(home, workdir, modelURL string, opts Options) (env []string, err error) {
	dir, err := resolve(workdir)
	if err != nil {
		return nil, err
	}
	codexHome := filepath.Join(home, ".codex")
	env = []string{"CODEX_HOME=" + codexHome}
	config := fmt.Sprintf(codexConfig, modelURL+"/v1")
	if opts.LoggedOut {
		config += "requires_openai_auth = true\n"
	} else {
		config += fmt.Sprintf("env_key = %q\n", codexKeyVariable)
		env = append(env, codexKeyVariable+"="+madeUpKey)
	}
	if !opts.Untrusted {
		config += fmt.Sprintf("\n[projects.%q]\ntrust_level = \"trusted\"\n", dir)
	}
	if len(opts.Hooks) > 0 {
		hooks := filepath.Join(codexHome, "hooks.json")
		if err := write(hooks, fmt.Appendf(nil, `{"hooks":%s}`, opts.hooksJSON())); err != nil {
			return nil, err
		}
		config += codexTrust(hooks, opts.Hooks)
	}
	if err := write(filepath.Join(codexHome, "config.toml"), []byte(config)); err != nil {
		return nil, err
	}
	return env, nil
}

// codexTrust is what Codex adds to its config once the user has reviewed the hooks in a file.
func codexTrust(file string, hooks map[string]string) (config string) {
	for event, command := range hooks {
		key := strings.ToLower(regexp.MustCompile(`\B[A-Z]`).ReplaceAllString(event, "_$0"))
		hash := codex.TrustHash(codex.HookEvent{Name: event, Key: key}, command, hookTimeoutSeconds)
		config += fmt.Sprintf("\n[hooks.state.%q]\ntrusted_hash = %q\n", file+":"+key+":0:0", hash)
	}
	return config
}
