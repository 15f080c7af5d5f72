package e2e

import (
	"slices"
	"strings"
	"testing"

	"baton/internal/tmux"
)

func TestSkillExamplesRun(t *testing.T) {
	w := newWorld(t)
	lead := w.agent("lead")
	standIn, prompts := scripted().prepare(w, "reviewer")
	script := strings.ReplaceAll(asScript(codeBlocks(t, w.ok("skill"), "sh"), ""), "-- codex", "-- "+tmux.ShellLine(standIn...))

	w.in(lead.pane).sh(script).exits(0).mentions("re: Review the retry loop in `sync.go`.", "re: Write your full review")
	equal(t, "the number of the reviewer's prompts", len(prompts()), 3)
	for _, pushed := range []string{"re: Check the migration.", "merge it"} {
		w.eventually("the lead is told "+pushed, func() bool {
			return slices.ContainsFunc(lead.prompts(), func(prompt string) bool { return strings.Contains(prompt, pushed) })
		})
	}
}
