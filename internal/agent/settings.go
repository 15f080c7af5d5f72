package agent

import (
	"bytes"
	"os"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"baton/internal/keys"
)

// ReadSettings reads a JSON file that may have comments. Like the agents, it takes a missing or broken one for empty.
func ReadSettings(path string) gjson.Result {
	data, _ := os.ReadFile(path)
	standard, err := hujson.Standardize(append(bytes.TrimPrefix(data, []byte("\ufeff")), '\n'))
	if err != nil {
		return gjson.Result{}
	}
	return gjson.ParseBytes(standard)
}

// Chords reads bindings such as "ctrl+q", and leaves out those that name no key.
func Chords(bindings ...string) (chords []keys.Chord) {
	for _, binding := range bindings {
		if chord, ok := keys.ParseBinding(binding, "+"); ok {
			chords = append(chords, chord)
		}
	}
	return chords
}
