package setup

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// memo is what an undo must know of a file and cannot see in it.
type memo struct {
	// Made lists the file and its folders, innermost first, as far as baton made them.
	Made []string `json:"made,omitempty"`
	// Blank is the whole text of a JSON file that had no value yet.
	Blank *string `json:"blank,omitempty"`
	// Empty holds the inside of each object or list that the user had left empty, by its path.
	Empty map[string]string `json:"empty,omitempty"`
	// Sum stands for the text of a file that is all baton's.
	Sum string `json:"sum,omitempty"`
}

// revision is a file as it is and as it is to be.
type revision struct {
	path          string
	before, after []byte
	memo          memo
	memoPath      string
}

const (
	byteOrderMark = "\ufeff"
	// maxFileBytes has room for a ~/.claude.json that has grown for years.
	maxFileBytes = 256 << 20
)

func sum(text []byte) string { return fmt.Sprintf("%x", sha256.Sum256(text)) }

func revise(p part, memos string, undo bool) (r revision, err error) {
	r = revision{path: p.path, memoPath: filepath.Join(memos, sum([]byte(p.path))[:16]+".json")}
	if r.before, err = read(p.path); err != nil {
		return r, err
	}
	if stored, err := os.ReadFile(r.memoPath); err == nil && r.before != nil {
		_ = json.Unmarshal(stored, &r.memo) // without it, an undo only leaves an empty file behind
	}
	change := p.edit.add
	if undo {
		change = p.edit.remove
	}
	text, marked := bytes.CutPrefix(r.before, []byte(byteOrderMark))
	if r.after, err = change(bytes.Clone(text), &r.memo); marked {
		r.after = append([]byte(byteOrderMark), r.after...)
	}
	if err != nil || bytes.Equal(r.before, r.after) {
		return r, err
	}
	return r, checkWritable(p.path)
}

// read returns nil for a file that is not there.
func read(path string) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > maxFileBytes:
		return nil, errors.New("it is over the limit of 256 MiB")
	}
	return os.ReadFile(path)
}

// missing lists a path and its folders, innermost first, as far as they do not exist, and then the first that does.
func missing(path string) (absent []string, present string) {
	for ; ; path = filepath.Dir(path) {
		if _, err := os.Lstat(path); err == nil || path == filepath.Dir(path) {
			return absent, path
		}
		absent = append(absent, path)
	}
}

func checkWritable(path string) error {
	_, present := missing(path)
	info, err := os.Stat(present)
	if err != nil {
		return fmt.Errorf("%s is a link that leads nowhere", present)
	}
	// The mode counts for root too: it says that the file is not to be changed.
	if info.Mode().Perm()&0o200 == 0 || unix.Access(present, unix.W_OK) != nil {
		return fmt.Errorf("%s is read-only", present)
	}
	return nil
}

func (r revision) save(undo bool) error {
	if undo {
		err := r.saveUndone()
		if err == nil {
			_ = os.Remove(r.memoPath) // there may be none
		}
		return err
	}
	if r.before == nil {
		r.memo.Made, _ = missing(r.path)
	}
	stored, err := json.Marshal(r.memo)
	if err == nil {
		err = write(r.memoPath, stored)
	}
	if err != nil {
		return err
	}
	return write(r.path, r.after)
}

func (r revision) saveUndone() error {
	if info, err := os.Lstat(r.path); err != nil {
		return nil // it was reached by two paths, and is gone already
	} else if len(r.after) > 0 || len(r.memo.Made) == 0 || !info.Mode().IsRegular() {
		return write(r.path, r.after)
	}
	err := os.Remove(r.path)
	for _, dir := range r.memo.Made[1:] {
		_ = syscall.Rmdir(dir) // one that holds anything stays
	}
	return err
}

// write replaces a file's text in one step. Links to it, its mode and its owner stay.
func write(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	mode, uid, gid := fs.FileMode(0o600), -1, -1
	var old unix.Stat_t
	if target, err := filepath.EvalSymlinks(path); err == nil && unix.Stat(target, &old) == nil {
		path, mode, uid, gid = target, fs.FileMode(old.Mode).Perm(), int(old.Uid), int(old.Gid)
	}
	if old.Nlink > 1 || unix.Access(filepath.Dir(path), unix.W_OK) != nil {
		return os.WriteFile(path, text, mode) // a rename would part hard links, or is not allowed
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".baton-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_ = draft.Chown(uid, gid) // only root can keep another user's
	_, err = draft.Write(text)
	if err = errors.Join(err, draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// newline is the line ending that a text uses.
func newline(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// ownFile is a file that is all baton's, for as long as the user has not written or changed it.
type ownFile struct{ text, summary string }

func (f ownFile) preview() string { return f.summary }

func (f ownFile) add(text []byte, m *memo) ([]byte, error) {
	if len(text) > 0 && sum(text) != m.Sum && string(text) != f.text {
		return nil, errTheirs
	}
	m.Sum = sum([]byte(f.text))
	return []byte(f.text), nil
}

func (ownFile) remove(text []byte, m *memo) ([]byte, error) {
	if len(text) > 0 && sum(text) != m.Sum {
		return nil, errTheirs
	}
	return nil, nil
}
