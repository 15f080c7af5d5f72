// Package agenthome sets up a temporary HOME in which a real coding agent
// talks to a scripted model and to nothing else.
package agenthome

import (
	"fmt"
	"os"
	"path/filepath"
)

// madeUpKey opens nothing: the scripted model accepts any key.
const madeUpKey = "made-up-key-for-tests"

// Options chooses the start-up walls. The zero value shows none.
type Options struct {
	// Untrusted makes the agent ask whether to trust the working directory.
	Untrusted bool
	// LoggedOut makes the agent ask for a login.
	LoggedOut bool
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
