package e2e

import (
	"slices"
	"strings"
	"testing"

	"baton/internal/tmux"
)

// shellExamples joins a page's sh blocks.
func shellExamples(page string) (script string) {
	for _, block := range strings.Split(page, "```sh\n")[1:] {
		code, _, _ := strings.Cut(block, "```")
		script += code
	}
	return script
}

func TestSkillExamplesRun(t *testing.T) {
	w := newWorld(t)
	lead := w.agent("lead")
	standIn, prompts := scripted().prepare(w, "reviewer")
	script := strings.ReplaceAll(shellExamples(w.ok("skill")), "-- codex", "-- "+tmux.ShellLine(standIn...))

	w.in(lead.pane).sh("set -e\n"+script).exits(0).mentions("re: Review the retry loop in `sync.go`.", "re: Write your full review")
	equal(t, "the number of the reviewer's prompts", len(prompts()), 3)
	for _, pushed := range []string{"re: Check the migration.", "merge it"} {
		w.eventually("the lead is told "+pushed, func() bool {
			return slices.ContainsFunc(lead.prompts(), func(prompt string) bool { return strings.Contains(prompt, pushed) })
		})
	}
}
