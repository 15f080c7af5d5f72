// Package journal is baton's durable memory: events, agents, messages and their texts, in SQLite.
package journal

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// AgentID names one agent for good, whatever becomes of its name and pane.
type AgentID string

// TextID names a stored message text, reply or screen. Zero is none.
type TextID int64

// NewAgentID makes a random id.
func NewAgentID() AgentID { return AgentID(strings.ToLower(rand.Text()[:12])) }

// schemas holds the step to each version of the format. A released step is never edited.
func schemas() []string {
	return []string{`
CREATE TABLE meta (id TEXT NOT NULL, pruned INTEGER NOT NULL, doc BLOB);
INSERT INTO meta VALUES (lower(hex(randomblob(4))), 0, NULL);
CREATE TABLE events (seq INTEGER PRIMARY KEY, time INTEGER NOT NULL, agent TEXT NOT NULL, type TEXT NOT NULL, doc BLOB NOT NULL);
CREATE INDEX events_by_agent ON events (agent, seq);
CREATE INDEX events_by_type ON events (type, seq);
CREATE TABLE agents (id TEXT PRIMARY KEY, doc BLOB NOT NULL);
CREATE TABLE messages (id TEXT PRIMARY KEY, time INTEGER NOT NULL, agent TEXT NOT NULL, key TEXT, open INTEGER NOT NULL, doc BLOB NOT NULL);
CREATE INDEX messages_by_agent ON messages (agent);
CREATE INDEX messages_by_key ON messages (key) WHERE key IS NOT NULL;
CREATE INDEX messages_open ON messages (open) WHERE open;
CREATE TABLE texts (id INTEGER PRIMARY KEY, time INTEGER NOT NULL, body TEXT NOT NULL);
`}
}

// Journal is one open journal. Commit and Prune must not run side by side; reads may run at any time.
type Journal struct {
	Path string
	// SetAside is where a corrupt journal was moved to when this one was opened.
	SetAside string

	id      string
	writer  *sql.DB
	readers *sql.DB
	statements
	checkpoints checkpointer
}

// Open opens or creates the journal. One that is corrupt is kept beside a new one.
func Open(path string) (*Journal, error) {
	j, err := open(path)
	if Corrupt(err) {
		return Replace(path)
	}
	return j, err
}

// Replace moves a journal aside and starts an empty one in its place.
func Replace(path string) (*Journal, error) {
	aside := path + ".corrupt-" + time.Now().UTC().Format("20060102T150405.000")
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if err := os.Rename(path+suffix, aside+suffix); err != nil && !os.IsNotExist(err) {
			return nil, err
		}
	}
	j, err := open(path)
	if err == nil {
		j.SetAside = aside
	}
	return j, err
}

// Corrupt reports whether an error means that the journal's file is damaged.
func Corrupt(err error) bool {
	failure, is := errors.AsType[*sqlite.Error](err)
	return is && (failure.Code()&0xff == sqlite3.SQLITE_CORRUPT || failure.Code()&0xff == sqlite3.SQLITE_NOTADB)
}

func connect(path string, pragmas ...string) (*sql.DB, error) {
	source := url.URL{Scheme: "file", Path: path, RawQuery: url.Values{"_pragma": append(pragmas, "busy_timeout(5000)")}.Encode()}
	return sql.Open("sqlite", source.String())
}

func open(path string) (_ *Journal, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	j := &Journal{Path: path}
	// Checkpoints run beside the commits; the automatic one only bounds the log under constant load.
	if j.writer, err = connect(path, "wal_autocheckpoint(16000)", "journal_size_limit(8388608)"); err != nil {
		return nil, err
	}
	j.writer.SetMaxOpenConns(1)
	if j.readers, err = connect(path, "cache_size(-1000)"); err != nil {
		return nil, errors.Join(err, j.writer.Close())
	}
	j.readers.SetMaxOpenConns(4)
	if err = j.migrate(); err == nil {
		err = j.prepare()
	}
	if err != nil {
		return nil, errors.Join(err, j.Close())
	}
	return j, nil
}

func (j *Journal) migrate() error {
	var version int
	if err := j.writer.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	steps := schemas()
	if version > len(steps) {
		return fmt.Errorf("it has format %d, and this baton reads up to %d: upgrade baton", version, len(steps))
	}
	if version == 0 {
		// An empty file has nothing to lose, so it is set up without waiting for the disk.
		if _, err := j.writer.Exec("PRAGMA synchronous=OFF; PRAGMA auto_vacuum=INCREMENTAL; PRAGMA journal_mode=WAL"); err != nil {
			return err
		}
	}
	for ; version < len(steps); version++ {
		if _, err := j.writer.Exec(fmt.Sprintf("BEGIN; %s PRAGMA user_version=%d; COMMIT", steps[version], version+1)); err != nil {
			return err
		}
	}
	if _, err := j.writer.Exec("PRAGMA synchronous=NORMAL"); err != nil {
		return err
	}
	return j.writer.QueryRow("SELECT id FROM meta").Scan(&j.id)
}

// Close waits for a running checkpoint and closes the file.
func (j *Journal) Close() error {
	j.checkpoints.running.Wait()
	return errors.Join(j.readers.Close(), j.writer.Close())
}
