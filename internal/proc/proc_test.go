package proc

import (
	"strings"
	"testing"
)

func TestShellModes(t *testing.T) {
	for line, want := range map[string]ShellMode{
		"-zsh": Interactive, "/bin/bash --norc -i": Interactive, "bash --rcfile rc": Interactive, "bash -o vi": Interactive,
		"sh -s one two": Interactive, "busybox ash": Interactive, "fish -l": Interactive,
		"bash -lc agent": Inline, "sh -c agent": Inline, "bash -eo pipefail run.sh": Script, "/bin/sh ./agent": Script,
		"python3 -i": NoShell, "ssh host": NoShell, "": NoShell,
	} {
		if got := ShellModeOf(strings.Fields(line)); got != want {
			t.Errorf("%q is mode %d, want %d", line, got, want)
		}
	}
}
