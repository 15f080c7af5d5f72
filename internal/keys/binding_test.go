package keys

import (
	"slices"
	"testing"
)

func TestParseBinding(t *testing.T) {
	for _, test := range []struct {
		binding, joiner string
		want            Chord
	}{
		{"enter", "+", Chord{Enter}},
		{"Ctrl+Q", "+", Chord{"\x1b[113;5u"}},
		{"shift+ctrl+return", "+", Chord{"\x1b[13;6u"}},
		{"cmd+enter", "+", Chord{"\x1b[13;9u"}},
		{"ctrl+x  enter", "+", Chord{"\x1b[120;5u", Enter}},
		{"ctrl++", "+", Chord{"\x1b[43;5u"}},
		{"ctrl--", "-", Chord{"\x1b[45;5u"}},
		{"alt-page-down", "-", Chord{"\x1b[6;3~"}},
		{"shift-f1", "-", Chord{"\x1b[1;2P"}},
		{"ctrl-up", "-", Chord{"\x1b[1;5A"}},
		{"ctl+q", "+", nil},
		{"ctrl+", "+", nil},
		{" ", "+", nil},
	} {
		if got, ok := ParseBinding(test.binding, test.joiner); !slices.Equal(got, test.want) || ok != (test.want != nil) {
			t.Errorf("%q gives %q and %v, want %q", test.binding, got, ok, test.want)
		}
	}
}

func FuzzParseBinding(f *testing.F) {
	f.Add("ctrl+x shift+f5")
	f.Fuzz(func(t *testing.T, binding string) {
		if chord, ok := ParseBinding(binding, "+"); ok == (len(chord) == 0) || slices.Contains(chord, "") {
			t.Errorf("%q gives %q and %v", binding, chord, ok)
		}
	})
}
