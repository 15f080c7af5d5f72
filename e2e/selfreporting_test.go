package e2e

import (
	"path/filepath"
	"testing"

	"baton/internal/api"
	"baton/internal/scripted/term"
)

// The programs are stand-ins, which report only once their variable is set.
func TestSpawnTurnsOnTheReportsOfAgentsThatPrintTheirStatus(t *testing.T) {
	w := newWorld(t)
	for _, known := range []struct {
		program, condition string
		kind               api.Kind
	}{
		{"agy", `"$AGY_CLI_OSC7501" = on`, "antigravity"}, {"pi", `"$PI_PROGRAM_STATUS" = 1`, "pi"},
	} {
		w.write(filepath.Join(w.Bin, known.program), "#!/bin/sh\ntest "+known.condition+" && exec baton "+term.Command+"\n")
		w.ok("spawn", "--wait", "--name", known.program, "--", known.program)
		w.baton("ask", known.program, "hello").exits(0).prints("re: hello")
		equal(t, "the kind", w.show(known.program).Kind, known.kind)
	}
}

func TestTheDocumentedReportingAgentAnswers(t *testing.T) {
	newWorld(t).sh(examples(t, "docs/agents.md", "sh")[0]).exits(0).mentions("HELLO")
}
