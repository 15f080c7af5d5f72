package tmux

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Launch is a program to start in a new pane. Argv must have at least two
// words, or tmux would hand it to a shell.
type Launch struct {
	Argv       []string
	Dir        string
	WindowName string
}

func (l Launch) command(start ...string) Command {
	command := append(Command(start), "-d", "-P", "-F", paneFormat, "-c", Literal(l.Dir), "--")
	return append(command, l.Argv...)
}

// Title is the window's name, without what some versions of tmux expand and others do not.
func (l Launch) Title() string { return strings.ReplaceAll(l.WindowName, "#", "_") }

// A session made for workers is wide enough that agents draw their full interface.
func (l Launch) newSession(name string) Command {
	return l.command("new-session", "-s", name, "-n", l.Title(), "-x", "160", "-y", "48")
}

// NewSession starts the program in a new detached session.
func (s Server) NewSession(ctx context.Context, name string, l Launch) (Pane, error) {
	return s.open(ctx, l.newSession(name))
}

// NewWindow starts the program in a background window of a session, or with
// none named, of the one last used. Without such a session it fails with ErrNoPane.
func (s Server) NewWindow(ctx context.Context, session string, l Launch) (Pane, error) {
	if session != "" {
		session = "=" + session
	}
	pane, err := s.open(ctx, l.command("new-window", "-t", session+":", "-n", l.Title()))
	return pane, missing(err)
}

// Respawn starts another program in a dead pane.
func (s Server) Respawn(ctx context.Context, id PaneID, l Launch) (Pane, error) {
	respawn := append(Command{"respawn-pane", "-t", string(id), "--"}, l.Argv...)
	return s.open(ctx, respawn, display(id, paneFormat))
}

// Split starts the program beside a pane, without taking the focus. With tile, the
// window is laid out again so that there is room for the next one.
func (s Server) Split(ctx context.Context, beside PaneID, tile bool, l Launch) (Pane, error) {
	commands := []Command{l.command("split-window", "-t", string(beside))}
	if tile {
		commands = append(commands, Command{"select-layout", "-t", string(beside), "tiled"})
	}
	return s.open(ctx, commands...)
}

func (s Server) open(ctx context.Context, commands ...Command) (Pane, error) {
	out, err := s.Run(ctx, commands...)
	return opened(out, err)
}

func opened(out string, err error) (Pane, error) {
	for line := range strings.Lines(out) {
		if pane := parsePane(line); pane.PID > 0 {
			return pane, nil
		}
	}
	if err == nil {
		err = fmt.Errorf("tmux opened no pane: %s", strings.TrimSpace(out))
	}
	return Pane{}, err
}

// Start starts the server itself, with the program in its first session.
func (s Server) Start(ctx context.Context, program string, env []string, session string, l Launch) (Pane, error) {
	if err := os.MkdirAll(filepath.Dir(s.Socket), 0o700); err != nil {
		return Pane{}, err
	}
	args := []string{"-u", "-S", s.Socket}
	for _, arg := range l.newSession(session) {
		args = append(args, wholeArgument(arg))
	}
	client := exec.CommandContext(ctx, program, args...)
	client.Env, client.Dir, client.WaitDelay = env, l.Dir, time.Second
	out, err := client.Output()
	var failed *exec.ExitError
	if errors.As(err, &failed) {
		err = &CommandError{strings.TrimSpace(string(failed.Stderr))}
	}
	return opened(string(out), err)
}

// KeepOnExit makes the pane outlive its process, so that its exit code and last output can be read.
func (s Server) KeepOnExit(ctx context.Context, id PaneID) error {
	_, err := s.Run(ctx, Command{"set-option", "-p", "-t", string(id), "remain-on-exit", "on"})
	return missing(err)
}
