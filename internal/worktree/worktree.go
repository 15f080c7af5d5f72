// Package worktree gives a branch a git worktree of its own. Nothing here ever deletes one.
package worktree

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"baton/internal/api"
)

// Ensure returns the worktree of a branch in the repository that holds dir. A new one
// is made beside the repository, in REPO.worktrees/BRANCH, and a new branch starts at HEAD.
func Ensure(ctx context.Context, dir, branch string, env []string) (string, error) {
	git := func(args ...string) (string, error) {
		command := exec.CommandContext(ctx, "git", args...)
		command.Dir, command.Env = dir, env
		out, err := command.Output()
		if failed, is := errors.AsType[*exec.ExitError](err); is {
			lines := strings.Split(strings.TrimSpace(string(failed.Stderr)), "\n")
			err = errors.New(strings.TrimPrefix(lines[len(lines)-1], "fatal: "))
		}
		return string(out), err
	}
	list, err := git("worktree", "list", "--porcelain")
	if err != nil {
		return "", api.Errorf(api.CodeNotFound, "--worktree needs a git repository at %s: %v", dir, err).Hintf("run it inside one, or point --cwd at one")
	}
	if _, err := git("check-ref-format", "refs/heads/"+branch); err != nil || strings.HasPrefix(branch, "-") {
		return "", api.Errorf(api.CodeUsage, "%q cannot be a branch's name", branch).Hintf("use a name such as fix-login")
	}
	var repository, current string
	for line := range strings.Lines(list) {
		line = strings.TrimSuffix(line, "\n")
		if path, found := strings.CutPrefix(line, "worktree "); found {
			if current = path; repository == "" {
				repository = path
			}
		}
		if line != "branch refs/heads/"+branch {
			continue
		}
		if current == repository {
			return "", api.Errorf(api.CodeRefused, "the branch %s is checked out in %s itself", branch, repository).Hintf("give --worktree another branch")
		}
		if _, err := os.Stat(current); err == nil {
			return current, nil
		}
	}
	path := filepath.Join(repository+".worktrees", branch)
	// --force only lets a worktree whose folder was deleted be made again.
	args := []string{"worktree", "add", "--force", path, branch}
	if known, _ := git("for-each-ref", "refs/heads/"+branch, "refs/remotes/*/"+branch); known == "" {
		args = []string{"worktree", "add", "--force", "-b", branch, path}
	}
	if _, err := git(args...); err != nil {
		return "", api.Errorf(api.CodeFailure, "git cannot make a worktree for %s: %v", branch, err).Hintf("see `git worktree list`, or pick another branch")
	}
	return path, nil
}
