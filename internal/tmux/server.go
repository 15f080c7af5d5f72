// Package tmux is the only code that talks to tmux.
package tmux

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// ErrNoServer means that nothing listens on the server's socket.
var ErrNoServer = errors.New("no tmux server is running")

// ErrSilent means that the caller gave up before the server answered.
var ErrSilent = errors.New("tmux does not answer")

// ErrNotInstalled means that there is no tmux program to start a server with.
var ErrNotInstalled = errors.New("tmux is not installed, or not on PATH")

// TooOldError names a tmux that lacks what baton needs.
type TooOldError struct{ Version string }

func (e *TooOldError) Error() string {
	return "tmux " + e.Version + " is too old: baton needs 3.2 or later"
}

// Command is one tmux command with its arguments.
type Command []string

// Server is a tmux server, running or not, known by its socket.
type Server struct{ Socket string }

// Locate picks the server as tmux does: by path, by name, the caller's own, or the default.
func Locate(path, name string, getenv func(string) string) Server {
	if path == "" && name == "" {
		path, name = OwnSocket(getenv), "default"
	}
	if path == "" {
		base := getenv("TMUX_TMPDIR")
		if base == "" {
			base = "/tmp"
		}
		path = filepath.Join(base, "tmux-"+strconv.Itoa(os.Getuid()), name)
	}
	return Server{Socket: canonical(path)}
}

// OwnSocket is the socket of the server that the caller runs in, if any.
func OwnSocket(getenv func(string) string) string {
	value := getenv("TMUX")
	for range 2 { // "socket,pid,session", and the socket may hold commas
		if i := strings.LastIndexByte(value, ','); i >= 0 {
			value = value[:i]
		}
	}
	return value
}

// Holds reports whether the caller runs inside this server.
func (s Server) Holds(getenv func(string) string) bool {
	own := OwnSocket(getenv)
	return own != "" && (own == s.Socket || canonical(own) == s.Socket)
}

// canonical gives every spelling of a path one form, also before the path exists.
func canonical(path string) string {
	path, _ = filepath.Abs(path)
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(canonical(dir), filepath.Base(path))
	}
	return path
}

// Run runs the commands as one batch and returns what they print.
func (s Server) Run(ctx context.Context, commands ...Command) (string, error) {
	return s.run(ctx, nil, commands...)
}

func (s Server) run(ctx context.Context, stdin []byte, commands ...Command) (string, error) {
	request, err := encodeRequest(commands)
	if err != nil {
		return "", err
	}
	conn, err := s.dial(ctx)
	if err != nil {
		return "", err
	}
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Unix(1, 0)) })()
	var out []byte
	if _, err = conn.Write(request); err == nil {
		out, err = converse(conn, stdin)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		err = fmt.Errorf("%w: %w", ErrSilent, ctx.Err())
	case errors.Is(err, io.EOF), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		err = ErrNoServer
	}
	return string(out), err
}

func (s Server) dial(ctx context.Context) (net.Conn, error) {
	for began := time.Now(); ; {
		conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: s.Socket})
		switch {
		case err == nil:
			return conn, nil
		case errors.Is(err, syscall.ENOENT), errors.Is(err, syscall.ECONNREFUSED):
			return nil, ErrNoServer
		case errors.Is(err, syscall.EMFILE) && time.Since(began) < 5*time.Second:
			// Bounded, as the descriptors may be held by requests that all wait here.
		case !errors.Is(err, syscall.EAGAIN):
			return nil, err
		}
		// A server whose backlog is full is busy or frozen, not gone.
		select {
		case <-time.After(5 * time.Millisecond):
		case <-ctx.Done():
			return nil, fmt.Errorf("%w: %w", ErrSilent, ctx.Err())
		}
	}
}

// Info describes a running server.
type Info struct {
	PID     int
	Version string
	// EscapesPastes is set for a tmux that rewrites control bytes in a paste unless told not to.
	EscapesPastes bool
}

// Info asks the server who it is, and rejects one that is too old.
func (s Server) Info(ctx context.Context) (Info, error) {
	// list-commands has no target, so it also answers while there is no session.
	out, err := s.Run(ctx, Command{"list-commands", "-F", "#{pid}\t#{version}\t#{command_list_usage}", "paste-buffer"})
	var refused *CommandError
	// Before 3.1 tmux sends its output in other messages, so none is seen.
	if errors.As(err, &refused) || err == nil && out == "" {
		return Info{}, &TooOldError{Version: "before 3.2"}
	}
	if err != nil {
		return Info{}, err
	}
	fields := split(out, 3)
	flags, _, _ := strings.Cut(fields[2], "]")
	return Info{PID: number(fields[0]), Version: fields[1], EscapesPastes: strings.Contains(flags, "S")}, checkVersion(fields[1])
}

func checkVersion(version string) error {
	var major, minor int
	// A version that is no number, such as "master", is newer than any release.
	_, err := fmt.Sscanf(strings.TrimPrefix(version, "next-"), "%d.%d", &major, &minor)
	if err == nil && (major < 3 || major == 3 && minor < 2) {
		return &TooOldError{Version: version}
	}
	return nil
}

// Version asks a tmux program for its version, and rejects one that is too old.
func Version(ctx context.Context, program string) (string, error) {
	out, err := exec.CommandContext(ctx, program, "-V").Output()
	if errors.Is(err, exec.ErrNotFound) {
		return "", ErrNotInstalled
	}
	if err != nil {
		return "", fmt.Errorf("%s -V: %w", program, err)
	}
	version := strings.TrimPrefix(strings.TrimSpace(string(out)), "tmux ")
	return version, checkVersion(version)
}

// RunDetached has the server start a shell command, so that it outlives the caller's process tree.
func (s Server) RunDetached(ctx context.Context, shellLine string) error {
	_, err := s.Run(ctx, Command{"run-shell", "-b", Literal(shellLine)})
	return err
}

// Literal protects text in an argument that tmux expands as a format.
func Literal(text string) string {
	var out strings.Builder
	for i := range len(text) {
		out.WriteByte(text[i])
		// tmux leaves a run of "#" before "[" as it is.
		if text[i] == '#' && !strings.HasPrefix(strings.TrimLeft(text[i:], "#"), "[") {
			out.WriteByte('#')
		}
	}
	return out.String()
}

// Quote makes one word of text, for a POSIX shell and for tmux's command parser alike.
func Quote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// ShellLine joins words into a command line that means exactly those words.
func ShellLine(words ...string) string {
	quoted := make([]string, len(words))
	for i, w := range words {
		quoted[i] = Quote(w)
	}
	return strings.Join(quoted, " ")
}

// split cuts one line of output into exactly n tab-separated fields.
func split(line string, n int) []string {
	fields := strings.SplitN(strings.TrimSuffix(line, "\n"), "\t", n)
	return append(fields, make([]string, n-len(fields))...)
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}
