// Package sandbox is a private world for the demo, the tests and the benchmark:
// its own tmux server, HOME and XDG folders, and an environment built from nothing.
package sandbox

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"baton/internal/agent"
	"baton/internal/client"
	"baton/internal/proc"
	"baton/internal/tmux"
)

// Sandbox is one private world. Its tmux server is the default one for commands that run in it, and is not started.
type Sandbox struct {
	Root, Home, Work string
	// Bin is first on PATH, and holds baton and tmux.
	Bin  string
	Env  []string
	Tmux tmux.Server
}

// New makes a sandbox in which baton and tmux are these programs.
func New(baton, tmuxProgram string) (*Sandbox, error) {
	// Not under TMPDIR, which can be too long for a socket's path.
	root, err := os.MkdirTemp("/tmp", "baton-")
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return nil, err
	}
	s := &Sandbox{Root: root, Home: root + "/home", Work: root + "/work", Bin: root + "/bin"}
	s.Env = []string{
		"HOME=" + s.Home, "PATH=" + s.Bin + ":/usr/bin:/bin", "SHELL=/bin/sh", "LANG=C.UTF-8", "TERM=xterm-256color",
		"TMUX_TMPDIR=" + root, "XDG_RUNTIME_DIR=" + root + "/run", "XDG_STATE_HOME=" + s.Home + "/.local/state",
		"XDG_CONFIG_HOME=" + s.Home + "/.config", "XDG_CACHE_HOME=" + s.Home + "/.cache", "XDG_DATA_HOME=" + s.Home + "/.local/share",
	}
	s.Tmux = tmux.Locate("", "", s.Getenv)
	for _, dir := range []string{s.Home, s.Work, s.Bin, root + "/run"} {
		err = errors.Join(err, os.Mkdir(dir, 0o700))
	}
	// The real ssh finds the user's keys and config whatever HOME is.
	if err = errors.Join(err, s.Link("baton", baton), s.Link("tmux", tmuxProgram), s.Link("ssh", "false")); err != nil {
		return nil, errors.Join(err, os.RemoveAll(root))
	}
	return s, nil
}

// Link puts a program on the sandbox's PATH. program is a path, or a name on the real PATH.
func (s *Sandbox) Link(name, program string) error {
	path, err := exec.LookPath(program)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return err
	}
	return os.Symlink(path, filepath.Join(s.Bin, name))
}

// Getenv looks a variable up in the sandbox's environment.
func (s *Sandbox) Getenv(name string) string { return agent.Getenv(s.Env, name) }

// Command prepares one of the programs in Bin, or one given by its path, to run inside.
func (s *Sandbox) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	if !filepath.IsAbs(program) {
		program = filepath.Join(s.Bin, program)
	}
	command := exec.CommandContext(ctx, program, args...)
	command.Env, command.Dir, command.WaitDelay = s.Env, s.Work, time.Second
	return command
}

// Client reaches the sandbox's daemon, and starts it from the sandbox's baton.
func (s *Sandbox) Client() (*client.Client, error) {
	c, err := client.New(s.Tmux, s.Getenv)
	if err == nil {
		c.Build.Time = 0
		c.Build.Path, err = filepath.EvalSymlinks(filepath.Join(s.Bin, "baton"))
	}
	return c, err
}

// Close ends every process that was started in the sandbox, and removes its files.
func (s *Sandbox) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	if info, err := s.Tmux.Info(ctx); err == nil {
		kill(ctx, proc.Tree(info.PID))
	}
	c, err := s.Client()
	if err == nil {
		if _, err = c.Status(ctx, true); errors.Is(err, client.ErrDown) {
			err = nil
		}
	}
	// An agent's own daemon leaves tmux's tree, and replaces the workers that it loses.
	for left := s.processes(); len(left) > 0 && ctx.Err() == nil; left = s.processes() {
		kill(ctx, left)
	}
	// A hook that was on its way out can still add a file.
	for os.RemoveAll(s.Root) != nil && ctx.Err() == nil {
		time.Sleep(20 * time.Millisecond)
	}
	return errors.Join(err, ctx.Err())
}

// processes lists those that have the sandbox's own HOME.
func (s *Sandbox) processes() (inside []proc.Process) {
	for _, pid := range proc.All() {
		if pid == os.Getpid() || agent.Getenv(proc.Environ(pid), "HOME") != s.Home {
			continue
		}
		if p, running := proc.Get(pid); running {
			inside = append(inside, p)
		}
	}
	return inside
}

func kill(ctx context.Context, processes []proc.Process) {
	for _, p := range processes {
		_ = syscall.Kill(p.PID, syscall.SIGKILL) // it may have exited meanwhile
	}
	for _, p := range processes {
		_ = proc.AwaitExit(ctx, p.ID)
	}
}
