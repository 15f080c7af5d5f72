package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// codeBlocks returns a text's code blocks in one language.
func codeBlocks(t *testing.T, text, language string) (blocks []string) {
	t.Helper()
	for _, block := range strings.Split(text, "```"+language+"\n")[1:] {
		code, _, _ := strings.Cut(block, "```")
		blocks = append(blocks, code)
	}
	if len(blocks) == 0 {
		t.Fatalf("there is no %s example", language)
	}
	return blocks
}

// examples returns the code blocks on a page of the manual.
func examples(t *testing.T, page, language string) []string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", page))
	if err != nil {
		t.Fatal(err)
	}
	return codeBlocks(t, string(text), language)
}

// asScript joins examples into a script that stops at the first failure, with a scripted agent for claude.
func asScript(blocks []string, agentFlags string) string {
	return "set -e\n" + strings.ReplaceAll(strings.Join(blocks, ""), "-- claude", "-- baton _agent "+agentFlags)
}

func TestTheReadmesExampleRuns(t *testing.T) {
	newWorld(t).sh(asScript(examples(t, "README.md", "sh"), "")).exits(0).mentions("re: Write a haiku", "re: Now one about trains", "killed w")
}

func TestTheFanOutAndHandOffExamplesRun(t *testing.T) {
	w := newWorld(t)
	lead := w.agent("lead")
	ran := w.in(lead.pane).sh(asScript(examples(t, "docs/waiting.md", "sh"), "")).exits(0)
	for _, part := range []string{"api", "web", "docs"} {
		equal(t, "the replies from "+part, strings.Count(ran.stdout, "re: Review the "+part), 1)
	}
	contains(t, strings.Join(lead.awaitPrompts(2), "\n"), "re: Run the tests.", "Run the backfill.", "re: Migrate the schema.")
}

func TestTheDialogExampleRuns(t *testing.T) {
	script := asScript(examples(t, "docs/delivery.md", "sh"), "-every-prompt '[[run git push]][[say pushed]]'")
	newWorld(t).sh(script).exits(0).prints("w\npushed").mentions("dialog d1-", "1. Yes")
}
