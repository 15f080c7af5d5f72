// Package demo shows baton at work on scripted agents, by running its real commands.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"baton/internal/api"
	"baton/internal/sandbox"
	"baton/internal/tmux"
)

type step struct {
	comment string
	line    string
	// exit is the code that the command must end with.
	exit int
}

// Text in [[double brackets]] tells a scripted agent what to do.
func steps() []step {
	return []step{
		{comment: "Start two workers. With a real agent this would end in `-- claude` or `-- codex`.", line: "baton spawn --name writer -- baton _agent"},
		{line: "baton spawn --name reviewer -- baton _agent"},
		{comment: "Ask at once: the message waits until the worker is ready, and the reply is to this very message.",
			line: `baton ask writer "Write a haiku about ships. [[say Grey hulls leave at dawn / gulls argue over the wake / the quay keeps the rope]]"`},
		{comment: "Hand off without waiting: the reviewer is woken with the writer's reply when that is done.",
			line: `baton send writer "Now one about trains. [[sleep 500ms]] [[say Night freight on the ridge / counting its own iron ribs / all the way to sea]]"`},
		{line: `baton send reviewer --after writer "Review the haiku. [[say Five, seven, five. Approved.]]"`},
		{line: "baton wait writer reviewer"},
		{line: "baton read reviewer --reply"},
		{comment: "A dialog ends the wait, and no message can answer it by accident.",
			line: `baton ask writer "Publish it. [[run git push]] [[say Published.]]"`, exit: 5},
		{line: `baton send writer "no, wait"`, exit: 3},
		{line: "baton ask writer --answer --choose 1"},
		{line: "baton ls"},
		{line: "baton kill writer reviewer"},
	}
}

// Run plays the demo in a private tmux server.
func Run(ctx context.Context, out io.Writer) (err error) {
	if _, err := tmux.Version(ctx, "tmux"); err != nil {
		return api.Errorf(api.CodeTmux, "%v", err).Hintf("install tmux 3.2 or later, or run `make demo`, which does")
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	box, err := sandbox.New(self, "tmux")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, box.Close()) }()
	for _, s := range steps() {
		var shown strings.Builder
		if s.comment != "" {
			shown.WriteString("\n# " + s.comment + "\n")
		}
		if _, err := fmt.Fprintf(out, "%s$ %s\n", &shown, s.line); err != nil {
			return err
		}
		command := box.Command(ctx, "/bin/sh", "-c", s.line)
		command.Stdout, command.Stderr = out, out
		if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
			return err
		}
		if code := command.ProcessState.ExitCode(); code != s.exit {
			return fmt.Errorf("`%s` exited with %d, not %d", s.line, code, s.exit)
		}
	}
	return nil
}
