package e2e

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"baton/internal/site"
)

func TestTheSocketAndJournalAreTheUsersAloneAndHoldNoEnvironment(t *testing.T) {
	w := newWorld(t)
	const secret = "a-made-up-secret"
	w.sh("umask 0; API_KEY=" + secret + " baton spawn --name w -- baton _agent").exits(0)
	w.baton("ask", "w", "a stored message").exits(0)
	runtime, journal := site.For(w.Tmux).Runtime, filepath.Dir(w.daemon().Journal)
	for _, dir := range []string{runtime, journal} {
		info, err := os.Stat(dir)
		w.must(err)
		equal(t, "the mode of "+dir, info.Mode().Perm(), fs.FileMode(0o700))
	}
	w.sh("grep -rqs 'a stored message' " + journal).exits(0)
	w.sh("grep -rls " + secret + " " + runtime + " " + journal).prints("")
}

func TestASocketFolderThatSomeoneElsePreparedIsRefused(t *testing.T) {
	ways := map[string]func(w *world, dir string) error{
		"open to others": func(_ *world, dir string) error { return errors.Join(os.Mkdir(dir, 0o700), os.Chmod(dir, 0o777)) },
		"a link":         func(w *world, dir string) error { return os.Symlink(w.Work, dir) },
		"another user's": func(w *world, dir string) error {
			if os.Getuid() != 0 {
				w.t.Skip("only root can give a folder away")
			}
			return errors.Join(os.Mkdir(dir, 0o700), os.Chown(dir, 65534, 65534))
		},
	}
	for name, prepare := range ways {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.shell()
			at := site.For(w.Tmux)
			w.must(prepare(w, at.Runtime))
			w.baton("spawn", "--", "cat").exits(1).mentions(at.Runtime, "only you can enter", "remove it")
			if _, err := os.Lstat(at.Socket()); !errors.Is(err, fs.ErrNotExist) {
				t.Fatalf("a socket was made there: %v", err)
			}
			w.must(os.RemoveAll(at.Runtime))
			w.agent("w").ask("hello").exits(0)
		})
	}
}
