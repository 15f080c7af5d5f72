package agent

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Version is a release number such as "2.1.358". It is empty where it is not known.
type Version string

// ParseVersion finds the release number in a text such as "codex-cli 0.177.4", "v2.2.5" or "0.177.4-linux-x64".
func ParseVersion(text string) Version {
	for word := range strings.FieldsSeq(text) {
		var major, minor, patch uint
		if _, err := fmt.Sscanf(strings.TrimPrefix(word, "v"), "%d.%d.%d", &major, &minor, &patch); err == nil {
			return Version(fmt.Sprintf("%d.%d.%d", major, minor, patch))
		}
	}
	return ""
}

// Before reports whether v is known to be older than other.
func (v Version) Before(other Version) bool {
	return v != "" && slices.Compare(v.numbers(), other.numbers()) < 0
}

func (v Version) numbers() []uint {
	numbers := make([]uint, 3)
	_, _ = fmt.Sscanf(string(v), "%d.%d.%d", &numbers[0], &numbers[1], &numbers[2]) // an empty one is all zeros
	return numbers
}

// Versions is the range of an agent's releases that its adapter is tested on. It is zero if none has been run.
type Versions struct {
	Oldest, Newest Version
	// RefuseOlder is set if older releases lack something that the adapter relies on.
	RefuseOlder bool
}

// Refuses reports whether baton cannot follow this release.
func (r Versions) Refuses(v Version) bool { return r.RefuseOlder && v.Before(r.Oldest) }

// Remark says what a user should know of a release outside the range. It is empty for one inside.
func (r Versions) Remark(v Version) string {
	switch {
	case r.Oldest == "" || v == "":
		return ""
	case r.Refuses(v):
		return fmt.Sprintf("version %s is too old for baton to follow: upgrade to %s or later", v, r.Oldest)
	case v.Before(r.Oldest):
		return fmt.Sprintf("version %s is older than those that baton is tested on, %s to %s", v, r.Oldest, r.Newest)
	case r.Newest.Before(v):
		return fmt.Sprintf("version %s is newer than those that baton is tested on, %s to %s", v, r.Oldest, r.Newest)
	}
	return ""
}

// VersionOf finds the version of the agent that a program file is. It runs no script, as that could be a wrapper that does anything.
func VersionOf(program string, env []string) Version {
	path, err := filepath.EvalSymlinks(program)
	if err != nil {
		return ""
	}
	if filepath.Base(filepath.Dir(path)) == "versions" {
		return ParseVersion(filepath.Base(path))
	}
	// Asking costs a start of the agent, so the package that installed it comes first.
	for dir := filepath.Dir(path); strings.Contains(dir, "/node_modules/"); dir = filepath.Dir(dir) {
		manifest, _ := os.ReadFile(filepath.Join(dir, "package.json")) // most folders have none
		if version := ParseVersion(gjson.GetBytes(manifest, "version").Str); version != "" {
			return version
		}
	}
	if strings.HasPrefix(Head(path), "#!") {
		return ""
	}
	// A link to a version manager or a sandbox passes the question on only under the agent's name.
	return AskVersion(context.Background(), program, env)
}

// AskVersion runs a program for its version.
func AskVersion(ctx context.Context, program string, env []string) Version {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	command := exec.CommandContext(ctx, program, "--version")
	command.Env = env
	command.WaitDelay = time.Second
	out, _ := command.Output() // a program that fails has no version to tell
	return ParseVersion(string(out))
}

// ProgramOf is the file of the agent that a command line runs from this executable: the script, if that is an interpreter.
func ProgramOf(executable string, argv []string, dir string) string {
	arguments, _ := Arguments(argv)
	at := len(argv) - len(arguments) - 1
	switch {
	case at <= 0:
		return executable
	case filepath.IsAbs(argv[at]):
		return argv[at]
	}
	return filepath.Join(dir, argv[at])
}
