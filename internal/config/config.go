// Package config reads the user's config.toml.
package config

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/pelletier/go-toml/v2"

	"baton/internal/api"
	"baton/internal/state"
)

// Config is the user's settings. Every one has a default.
type Config struct {
	Notify Notify `toml:"notify"`
	// BackgroundAfter is how long open-ended background work may keep a turn from counting as finished.
	BackgroundAfter Duration `toml:"background_after"`
	// Hosts are the machines that --all-hosts covers, and the only ones that the MCP tools reach.
	Hosts []string `toml:"hosts"`
}

// Duration is a time such as "90s".
type Duration struct{ time.Duration }

// UnmarshalText reads a duration as the command line does.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	d.Duration, err = api.ParseDuration(string(text))
	return err
}

// Path is the file in baton's config directory.
func Path(dir string) string { return filepath.Join(dir, "config.toml") }

// Load reads the settings. On an error it returns the defaults with it.
func Load(dir string) (Config, error) {
	defaults := Config{BackgroundAfter: Duration{state.DefaultPatience}, Notify: defaultNotify()}
	data, err := os.ReadFile(Path(dir))
	if os.IsNotExist(err) {
		return defaults, nil
	}
	config := defaults
	config.Notify = defaultNotify() // with a list of its own to decode into
	if err == nil {
		err = toml.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff")))).DisallowUnknownFields().Decode(&config)
	}
	if err == nil {
		err = config.Notify.check()
	}
	if err == nil {
		return config, nil
	}
	failure := api.Errorf(api.CodeUsage, "%s: %v", Path(dir), err)
	if unknown, is := errors.AsType[*toml.StrictMissingError](err); is {
		failure = api.Errorf(api.CodeUsage, "%s: %q is not a setting", Path(dir), api.Join(unknown.Errors[0].Key(), "."))
	} else if malformed, is := errors.AsType[*toml.DecodeError](err); is {
		line, _ := malformed.Position()
		failure = api.Errorf(api.CodeUsage, "%s, line %d: %v", Path(dir), line, err)
	}
	return defaults, failure.Hintf("correct the file (see `baton help configuration`); until then none of its settings apply")
}
