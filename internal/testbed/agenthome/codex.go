package agenthome

import (
	"fmt"
	"path/filepath"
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
	if err := write(filepath.Join(codexHome, "config.toml"), []byte(config)); err != nil {
		return nil, err
	}
	return env, nil
}
