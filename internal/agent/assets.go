package agent

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// Files maps relative paths to their content.
type Files map[string][]byte

// Install returns a directory that holds exactly these files. It is named after
// their content, so an agent that still runs never sees its files change.
func (l Launch) Install(name string, files Files) (string, error) {
	sum := sha256.New()
	for _, path := range slices.Sorted(maps.Keys(files)) {
		sum.Write([]byte(path))
		sum.Write(files[path])
	}
	dir := filepath.Join(l.Assets, name+"-"+hex.EncodeToString(sum.Sum(nil)[:6]))
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	if err := os.MkdirAll(l.Assets, 0o700); err != nil {
		return "", err
	}
	draft, err := os.MkdirTemp(l.Assets, "draft-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	for path, content := range files {
		path = filepath.Join(draft, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return "", err
		}
		if err := os.WriteFile(path, content, 0o600); err != nil {
			return "", err
		}
	}
	// A launch beside this one may have got there first.
	if err := os.Rename(draft, dir); err != nil && !os.IsExist(err) {
		return "", err
	}
	return dir, nil
}
