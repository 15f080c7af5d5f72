package e2e

import (
	"path/filepath"
	"testing"

	"baton/internal/api"
	"baton/internal/scripted/term"
)

// The program is a stand-in with a wall, and reports only once its variable is set.
func TestSpawnTurnsOnAntigravitysReports(t *testing.T) {
	w := newWorld(t)
	w.write(filepath.Join(w.Bin, "agy"), "#!/bin/sh\nprintf 'Trust this folder?\\n> 1. Yes\\n  2. No\\n'; read answer; clear\n"+
		`test "$AGY_CLI_OSC7501" = on && exec baton `+term.Command)
	w.baton("spawn", "--wait", "--name", "w", "--", "agy").exits(5).mentions("Trust")
	w.send("w", "--choose", "1")
	w.baton("ask", "w", "hello").exits(0).prints("re: hello")
	equal(t, "the kind", w.show("w").Kind, api.Kind("antigravity"))
}

func TestTheDocumentedReportingAgentAnswers(t *testing.T) {
	newWorld(t).sh(examples(t, "docs/agents.md", "sh")[0]).exits(0).mentions("HELLO")
}
