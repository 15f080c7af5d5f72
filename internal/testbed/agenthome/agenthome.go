// Package agenthome sets up a temporary HOME in which a real coding agent
// talks to a scripted model and to nothing else.
package agenthome

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// madeUpKey opens nothing: the scripted model accepts any key.
const madeUpKey = "made-up-key-for-tests"

// Options chooses the start-up walls and the user's own settings. The zero value has none.
type Options struct {
	// Untrusted makes the agent ask whether to trust the working directory.
	Untrusted bool
	// LoggedOut makes the agent ask for a login.
	LoggedOut bool
	// Hooks maps an event, such as "Stop", to the user's shell command for it. Claude Code and Codex take them.
	Hooks map[string]string
}

// hookTimeoutSeconds outlasts any hook that a test makes dawdle.
const hookTimeoutSeconds = 60

type hookGroup struct {
	Hooks []hookCommand `json:"hooks"`
}

type hookCommand struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

// hooksJSON spells the user's hooks as Claude Code and Codex both read them.
func (o Options) hooksJSON() []byte {
	events := map[string][]hookGroup{}
	for event, command := range o.Hooks {
		events[event] = []hookGroup{{Hooks: []hookCommand{{Type: "command", Command: command, Timeout: hookTimeoutSeconds}}}}
	}
	data, _ := json.Marshal(events) // strings and numbers always encode
	return data
}

// resolve follows links, because agents record trust by the real path.
func resolve(workdir string) (string, error) {
	dir, err := filepath.Abs(workdir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", fmt.Errorf("resolve working directory: %w", err)
	}
	return dir, nil
}

func write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}
