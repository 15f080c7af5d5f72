package keys

import "testing"

func FuzzParse(f *testing.F) {
	for name, want := range map[string]Key{
		"Enter": Enter, "ESC": Escape, "C-c": CtrlC, "Ctrl+C": CtrlC, "^c": CtrlC, "BSpace": Backspace, "M-x": "\x1bx", "Y": "Y", "+": "+", "é": "é",
		"": "", "yes": "", "ctrl-": "", "\x1b": "",
	} {
		if got, err := Parse(name); got != want || (err == nil) != (want != "") {
			f.Errorf("%q is %q (%v), want %q", name, got, err, want)
		}
		f.Add(name)
	}
	if got := string(Down.Bytes(true)); got != "\x1bOB" {
		f.Errorf("down is %q for a program that asks for application keys", got)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if key, err := Parse(name); err == nil && (key == "" || len(key) > 20) {
			t.Fatalf("%q is the key %q", name, key)
		}
	})
}
