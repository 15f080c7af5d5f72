package agenthome

import (
	"errors"
	"fmt"
	"path/filepath"
)

const piModels = `{"providers": {"scripted": {"baseUrl": %q, "api": "openai-completions", "apiKey": %q, "models": [{"id": "scripted"}]}}}`

// Pi configures pi in home and returns the environment it needs besides HOME. It has no start-up walls, so the options change nothing.
func Pi(home, _, modelURL string, _ Options) (env []string, err error) {
	dir := filepath.Join(home, ".pi", "agent")
	return []string{"PI_OFFLINE=1"}, errors.Join(
		write(filepath.Join(dir, "models.json"), fmt.Appendf(nil, piModels, modelURL+"/v1", madeUpKey)),
		// Otherwise it prefers any real provider for which the environment has a key, such as another agent's made-up one.
		write(filepath.Join(dir, "settings.json"), []byte(`{"defaultProvider": "scripted", "defaultModel": "scripted"}`)),
	)
}
