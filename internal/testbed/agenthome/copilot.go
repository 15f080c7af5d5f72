package agenthome

import (
	"fmt"
	"path/filepath"
)

// Copilot configures Copilot CLI in home and returns the environment it needs besides HOME.
func Copilot(home, workdir, modelURL string, opts Options) (env []string, err error) {
	dir, err := resolve(workdir)
	if err != nil {
		return nil, err
	}
	trusted := ""
	if !opts.Untrusted {
		trusted = fmt.Sprintf("%q", dir)
	}
	env = []string{
		"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_MODEL=scripted",
		"COPILOT_PROVIDER_BASE_URL=" + modelURL + "/v1", "COPILOT_PROVIDER_API_KEY=" + madeUpKey,
	}
	return env, write(filepath.Join(home, ".copilot", "config.json"), []byte(`{"trustedFolders": [`+trusted+"]}\n"))
}
