package config

import (
	"os"
	"reflect"
	"testing"

	"baton/internal/api"
)

func FuzzABrokenFileGivesTheDefaultsAndAHint(f *testing.F) {
	for _, seed := range []string{"", "[notify]\ncommand = 'x'\non = ['done', 'nope']", "[notify]\ntimeout = 0", "background_after = 90", "[notify", "x = 1"} {
		f.Add([]byte(seed))
	}
	defaults, _ := Load(f.TempDir())
	f.Fuzz(func(t *testing.T, data []byte) {
		dir := t.TempDir()
		if err := os.WriteFile(Path(dir), data, 0o600); err != nil {
			t.Fatal(err)
		}
		config, err := Load(dir)
		if err != nil && (!reflect.DeepEqual(config, defaults) || api.CodeOf(err) != api.CodeUsage || api.AsError(err).Hint == "") {
			t.Errorf("%q gave %+v with %v", data, config, err)
		}
	})
}
