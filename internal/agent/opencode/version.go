package opencode

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"

	"baton/internal/agent"
)

// versionOf is the version that a launch will run. A script of the user's that is named opencode is asked for it.
func versionOf(launch agent.Launch) agent.Version {
	program := agent.ProgramOf(executableOf(launch), launch.Argv, launch.Dir)
	if version := agent.VersionOf(program, launch.Env); version != "" {
		return version
	}
	return agent.AskVersion(context.Background(), program, launch.Env)
}

// executableOf looks the command up on the launch's own PATH.
func executableOf(launch agent.Launch) string {
	dirs := filepath.SplitList(agent.Getenv(launch.Env, "PATH"))
	if strings.Contains(launch.Argv[0], "/") {
		dirs = []string{""}
	}
	for _, dir := range dirs {
		path := filepath.Join(dir, launch.Argv[0])
		if !filepath.IsAbs(path) {
			path = filepath.Join(launch.Dir, path)
		}
		if _, err := exec.LookPath(path); err == nil {
			return path
		}
	}
	return ""
}
