//go:build agents

package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"baton/internal/testbed/agenthome"
)

// builder runs a shell script with the caller's Go and its caches, which a sandbox lacks. baton itself never runs here.
func builder(t *testing.T, dir, script string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "/bin/sh", append([]string{"-ec", script, "sh"}, args...)...)
	command.Dir, command.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null", "MAKEFLAGS=")
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// clone commits the working tree to a repository of its own, and clones that by its URL.
func clone(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	builder(t, "..", `git init -q "$1/origin"
		git --git-dir "$1/origin/.git" --work-tree . add -A
		git -C "$1/origin" -c user.name=test -c user.email= commit -qm test
		git clone -q "file://$1/origin" "$1/baton"`, dir)
	return filepath.Join(dir, "baton")
}

// tryInstalled removes the source, and uses what is under prefix as a new user would.
func tryInstalled(w *world, source, prefix, zshFunctions string) {
	w.t.Helper()
	if err := errors.Join(os.RemoveAll(source), os.Remove(w.Bin+"/baton"), w.Link("baton", prefix+"/bin/baton")); err != nil {
		w.t.Fatal(err)
	}
	for _, file := range []string{
		"man/man1/baton.1.gz", "man/man1/baton-ask.1.gz",
		"bash-completion/completions/baton", "zsh/" + zshFunctions + "/_baton", "fish/vendor_completions.d/baton.fish",
	} {
		if _, err := os.Stat(filepath.Join(prefix, "share", file)); err != nil {
			w.t.Error(err)
		}
	}
	w.baton("demo").exits(0).mentions("Five, seven, five. Approved.")
	claude(agenthome.Options{}).ready(w, "worker").ask("[[say It is installed.]]").exits(0).prints("It is installed.")
	equal(w.t, "the daemon's binary", w.daemon().Binary, prefix+"/bin/baton")
}

func TestRealInstallFromAClone(t *testing.T) {
	w := newLoadedWorld(t)
	source, prefix := clone(t), w.Root+"/my programs"
	builder(t, source, `make install PREFIX="$1"`, prefix)
	commit := builder(t, source, "git rev-parse HEAD")
	tryInstalled(w, source, prefix, "site-functions")
	w.baton("version").exits(0).mentions(commit[:12])
}

func TestRealInstallFromTheDeb(t *testing.T) {
	w := newLoadedWorld(t)
	source := clone(t)
	settings := filepath.Join(source, ".goreleaser.yaml")
	all, err := os.ReadFile(settings)
	if err != nil {
		t.Fatal(err)
	}
	w.write(settings, regexp.MustCompile(`targets: .*`).ReplaceAllString(string(all), "targets: [linux_"+runtime.GOARCH+"]"))
	builder(t, source, `make packages; dpkg-deb --extract dist/*.deb "$1"`, w.Root+"/system")
	equal(t, "the dependencies", builder(t, source, "dpkg-deb --field dist/*.deb Depends"), "tmux (>= 3.2)\n")
	version := strings.TrimSpace(builder(t, source, "dpkg-deb --field dist/*.deb Version"))
	tryInstalled(w, source, w.Root+"/system/usr", "vendor-completions")
	w.baton("version").exits(0).mentions(strings.Replace(version, "~", "-", 1))
}
