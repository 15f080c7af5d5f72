//go:build agents

package e2e

import (
	"testing"

	"baton/internal/api"
)

func TestRealAgentsAreWorkingWhileAnApprovedCommandRuns(t *testing.T) {
	everyAgent(t, func(w *world, r rig) {
		held, release := w.gate()
		w.write("slow", "#!/bin/sh\ntouch began\n"+held+"\n")
		asked := decode[api.SendResult](r.launch(w, "w").ask("[[run ./slow]][[say ran]]", "--json").exits(5))
		w.send("w", "--choose", "1")
		w.eventually("the command has begun", func() bool { return w.exists("began") })
		w.baton("wait", "w", "--timeout", "1s").exits(124) // Codex stops waiting for a command after a while
		equal(w.t, "the state", w.show("w").State, api.Working)
		release()
		w.baton("wait", string(asked.ID)).exits(0)
		equal(w.t, "the reply", w.ok("read", string(asked.ID)), "ran")
	})
}
