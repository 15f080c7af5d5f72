// Package e2e tests the baton binary against a real tmux. Every test has a sandbox of its own.
package e2e

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"baton/internal/api"
	"baton/internal/sandbox"
	"baton/internal/scripted/model"
	"baton/internal/site"
)

// patience bounds every wait in the tests. Nothing is expected to take this long.
const patience = 4 * time.Minute

// binaries is the folder that TestMain builds into, passed to the tests through the environment.
const binaries = "BATON_TEST_BINARIES"

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "baton-e2e-")
	if err == nil {
		err = errors.Join(os.Setenv(binaries, dir), build(dir))
	}
	code := 1
	if err == nil {
		code = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

// build makes "baton", with the race detector if the tests have it, and "release", which never does.
// BATON_TEST_BINARY names a baton to test in their place, such as an earlier release.
func build(dir string) error {
	if other := os.Getenv("BATON_TEST_BINARY"); other != "" {
		release := filepath.Join(dir, "release")
		return errors.Join(os.Mkdir(release, 0o700), os.Symlink(other, filepath.Join(release, "baton")), os.Symlink("release", filepath.Join(dir, "baton")))
	}
	goBuild := func(name string, flags ...string) error {
		command := exec.Command("go", slices.Concat([]string{"build", "-o", filepath.Join(dir, name, "baton")}, flags, []string{"../cmd/baton"})...)
		command.Stderr = os.Stderr
		return command.Run()
	}
	if err := goBuild("release"); err != nil {
		return err
	}
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return goBuild("baton", "-race")
	}
	return os.Symlink("release", filepath.Join(dir, "baton"))
}

// world is one test's sandbox, seen from one caller.
type world struct {
	*sandbox.Sandbox
	t *testing.T
	// extra is added to the environment, and stdin is the next command's input.
	extra []string
	stdin io.Reader
	// models holds the scripted model of each real agent that is installed.
	models map[string]*model.Server
}

// newWorld makes a sandbox for a test that runs beside others.
func newWorld(t *testing.T) *world {
	t.Parallel()
	return newWorldWith(t, "baton")
}

// newLoadedWorld is for tests that start thousands of processes. It runs alone, and without the race detector.
func newLoadedWorld(t *testing.T) *world { return newWorldWith(t, "release") }

func newWorldWith(t *testing.T, binary string) *world {
	t.Helper()
	box, err := sandbox.New(filepath.Join(os.Getenv(binaries), binary, "baton"), cmp.Or(os.Getenv("BATON_TEST_TMUX"), "tmux"))
	if err != nil {
		t.Fatal(err)
	}
	races := filepath.Join(t.TempDir(), "race")
	box.Env = append(box.Env, "GORACE=atexit_sleep_ms=0 log_path="+races)
	w := &world{Sandbox: box, t: t, models: map[string]*model.Server{}}
	t.Cleanup(func() {
		log, _ := os.ReadFile(site.For(box.Tmux).Log())
		if bytes.Contains(log, []byte("panic")) || bytes.Contains(log, []byte("fatal error")) {
			t.Error("the daemon crashed")
		}
		if t.Failed() {
			t.Logf("daemon log:\n%s\n%s", log, w.postMortem())
		}
		if err := box.Close(); err != nil {
			t.Error(err)
		}
		reports, _ := filepath.Glob(races + "*")
		for _, path := range reports {
			report, _ := os.ReadFile(path)
			t.Errorf("%s", report)
		}
	})
	return w
}

// postMortem shows the first few agents and their screens.
func (w *world) postMortem() string {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	out, _ := w.Command(ctx, "/bin/sh", "-c", `for a in $(baton ls --all | cut -f1 | head -4); do baton show "$a"; baton read "$a" --lines 60 | cat -s; done`).CombinedOutput()
	return string(out)
}

// paint makes the panes like those of an attached terminal, which tells its colours. Agents then draw themselves otherwise.
func (w *world) paint() {
	w.Env = append(w.Env, "COLORTERM=truecolor")
	w.write(filepath.Join(w.Home, ".tmux.conf"), "set-option -g window-style fg=#eeeeee,bg=#101010\n")
}

// with returns the world as a caller with more variables sees it.
func (w world) with(variables ...string) *world {
	w.extra = slices.Concat(w.extra, variables)
	return &w
}

// in returns the world as a caller inside a pane sees it.
func (w *world) in(pane string) *world {
	return w.with("TMUX="+w.Tmux.Socket+",0,0", "TMUX_PANE="+pane)
}

// fed returns the world with text on the next command's stdin.
func (w world) fed(text string) *world {
	w.stdin = strings.NewReader(text)
	return &w
}

// result is a finished command.
type result struct {
	t              *testing.T
	line           string
	stdout, stderr string
	code           int
}

// output is what a running command has printed so far.
type output struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.Write(data)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.String()
}

// running is a command that has been started.
type running struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr output
	done           chan struct{}
}

func (w *world) startProgram(program string, args ...string) *running {
	w.t.Helper()
	r := &running{Cmd: w.Command(w.t.Context(), program, args...), t: w.t, done: make(chan struct{})}
	r.Env, r.Stdin, r.Stdout, r.Stderr = slices.Concat(r.Env, w.extra), w.stdin, &r.stdout, &r.stderr
	if err := r.Start(); err != nil {
		w.t.Fatal(err)
	}
	go func() {
		_ = r.Wait() // the exit code says it all
		close(r.done)
	}()
	return r
}

func (r *running) ended() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

func (r *running) result() result {
	r.t.Helper()
	line := strings.Join(r.Args[1:], " ")
	line = filepath.Base(r.Path) + " " + line[:min(len(line), 300)]
	select {
	case <-r.done:
	case <-time.After(patience):
		r.t.Fatalf("%s hangs; stdout: %s; stderr: %s", line, r.stdout.String(), r.stderr.String())
	}
	return result{t: r.t, line: line, stdout: r.stdout.String(), stderr: r.stderr.String(), code: r.ProcessState.ExitCode()}
}

// start runs baton in the background.
func (w *world) start(args ...string) *running {
	w.t.Helper()
	return w.startProgram("baton", args...)
}

// baton runs baton to its end.
func (w *world) baton(args ...string) result {
	w.t.Helper()
	return w.start(args...).result()
}

// ok runs baton, requires success, and returns its output without the final newline.
func (w *world) ok(args ...string) string {
	w.t.Helper()
	return w.baton(args...).exits(0).text()
}

func (w *world) tmux(args ...string) string {
	w.t.Helper()
	return w.startProgram("tmux", args...).result().exits(0).text()
}

func (w *world) sh(script string) result {
	w.t.Helper()
	return w.startProgram("/bin/sh", "-c", script).result()
}

func (r result) text() string { return strings.TrimSuffix(r.stdout, "\n") }

func (r result) exits(code int) result {
	r.t.Helper()
	if r.code != code {
		r.t.Fatalf("%s exited with %d, want %d\nstdout: %.2000s\nstderr: %.2000s", r.line, r.code, code, r.stdout, r.stderr)
	}
	return r
}

// prints requires that stdout is exactly this, less the final newline.
func (r result) prints(want string) result {
	r.t.Helper()
	if r.text() != want {
		r.t.Fatalf("%s printed %.2000q, want %.2000q\nstderr: %.2000s", r.line, r.text(), want, r.stderr)
	}
	return r
}

// mentions requires each of the phrases on stdout or stderr.
func (r result) mentions(phrases ...string) result {
	r.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(r.stdout+r.stderr, phrase) {
			r.t.Fatalf("%s does not mention %q\nstdout: %.2000s\nstderr: %.2000s", r.line, phrase, r.stdout, r.stderr)
		}
	}
	return r
}

func decode[T any](r result) (value T) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.stdout), &value); err != nil {
		r.t.Fatalf("%s printed no JSON: %v\nstdout: %.2000s\nstderr: %.2000s", r.line, err, r.stdout, r.stderr)
	}
	return value
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s is %.2000s, want %.2000s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

// eventually retries a condition until it holds.
func (w *world) eventually(what string, holds func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (w *world) write(path, content string) string {
	w.t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(w.Work, path)
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o700)); err != nil {
		w.t.Fatal(err)
	}
	return path
}

func (w *world) exists(name string) bool {
	_, err := os.Stat(filepath.Join(w.Work, name))
	return err == nil
}

func (w *world) show(target string) api.AgentDetail {
	w.t.Helper()
	return decode[api.AgentDetail](w.baton("show", target, "--json").exits(0))
}

func (w *world) awaitState(target string, state api.State) {
	w.t.Helper()
	w.eventually(target+" is "+string(state), func() bool { return w.show(target).State == state })
}

func (w *world) screen(pane string) string {
	w.t.Helper()
	return w.tmux("capture-pane", "-p", "-J", "-t", pane)
}

func (w *world) awaitScreen(pane, text string) {
	w.t.Helper()
	w.eventually(pane+" shows "+text, func() bool { return strings.Contains(w.screen(pane), text) })
}

// send returns the receipt of a send that must be accepted.
func (w *world) send(args ...string) api.SendResult {
	w.t.Helper()
	return decode[api.SendResult](w.baton(append([]string{"send", "--json"}, args...)...).exits(0))
}

func (w *world) message(id api.MessageID) api.Message {
	w.t.Helper()
	return decode[api.MessageList](w.baton("messages", string(id), "--json").exits(0)).Messages[0]
}

func (w *world) cursor() string {
	w.t.Helper()
	return string(decode[api.EventPage](w.baton("events", "--json").exits(0)).NextCursor)
}

func (w *world) daemon() api.DaemonStatus {
	w.t.Helper()
	return decode[api.DaemonStatus](w.baton("daemon", "status", "--json").exits(0))
}

// awaitWaits returns once this many waits are under way.
func (w *world) awaitWaits(n int) {
	w.t.Helper()
	w.eventually(fmt.Sprint(n, " waits are under way"), func() bool { return w.daemon().Waits == n })
}

// shell opens a window with an interactive shell, as a person would, and returns its pane.
func (w *world) shell(program ...string) string {
	w.t.Helper()
	if len(program) == 0 {
		program = []string{"bash", "--norc"}
	}
	open := []string{"new-window", "-d"}
	if w.startProgram("tmux", "has-session").result().code != 0 {
		open = []string{"new-session", "-d", "-s", "work", "-x", "120", "-y", "40"}
	}
	pane := w.tmux(slices.Concat(open, []string{"-P", "-F", "#{pane_id}", "env", "PS1=$ "}, program)...)
	w.awaitScreen(pane, "$")
	return pane
}

// typeLine types a line into a pane, as a person would.
func (w *world) typeLine(pane, line string) {
	w.t.Helper()
	w.tmux("send-keys", "-t", pane, "-l", line)
	w.tmux("send-keys", "-t", pane, "Enter")
}
