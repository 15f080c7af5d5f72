package agenthome

import (
	"fmt"
	"path/filepath"
)

const piModels = `{"providers": {"scripted": {"baseUrl": %q, "api": "openai-completions", "apiKey": %q, "models": [{"id": "scripted"}]}}}`

// Pi configures pi in home and returns the environment it needs besides HOME. It has no start-up walls, so the options change nothing.
func Pi(home, _, modelURL string, _ Options) (env []string, err error) {
	return []string{"PI_OFFLINE=1"}, write(filepath.Join(home, ".pi", "agent", "models.json"), fmt.Appendf(nil, piModels, modelURL+"/v1", madeUpKey))
}
