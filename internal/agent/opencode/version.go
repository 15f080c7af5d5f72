package opencode

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"baton/internal/agent"
)

// isVersion1 asks the program, which prints "1.19.5" or "opencode v2.2.5".
func isVersion1(launch agent.Launch, program []string) (bool, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	// env looks the program up on the launch's own PATH.
	command := exec.CommandContext(ctx, "/usr/bin/env", slices.Concat(program, []string{"--version"})...)
	command.Env = launch.Env
	command.Dir = launch.Dir
	command.WaitDelay = time.Second
	out, err := command.Output()
	if err != nil {
		return false, fmt.Errorf("opencode did not tell its version: %w", err)
	}
	return !strings.HasPrefix(string(out), "opencode v"), nil
}
