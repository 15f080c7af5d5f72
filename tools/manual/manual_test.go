package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"baton/internal/cli"
)

func TestTheCommandReferenceIsCurrent(t *testing.T) {
	written, err := os.ReadFile("../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	if string(written) != reference(cli.Commands()) {
		t.Error("docs/commands.md is stale: run `make docs`")
	}
}

func TestManShowsCommandsAndTopics(t *testing.T) {
	share := t.TempDir()
	if err := writeShare(cli.Commands(), share); err != nil {
		t.Fatal(err)
	}
	for page, phrases := range map[string][]string{
		"baton":            {"baton-send(1)", "baton-states(1)"},
		"baton-send":       {"baton send TARGET [TEXT] [-]", "--no-enter", "--notify - < task.md"},
		"baton-exit-codes": {"3    refused: nothing was sent\n"},
	} {
		man := exec.Command("man", "-M", filepath.Join(share, "man"), page)
		man.Env = []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "MANWIDTH=1000"}
		shown, err := man.CombinedOutput()
		for _, phrase := range phrases {
			if err != nil || !strings.Contains(string(shown), phrase) {
				t.Fatalf("man %s lacks %q: %v\n%s", page, phrase, err, shown)
			}
		}
	}
}
