package journal

import (
	"database/sql"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"baton/internal/api"
)

// Event is an event as it is stored.
type Event struct {
	api.Event
	Seq   int64   `json:"-"`
	Agent AgentID `json:"-"`
	// Text is where the reply is stored, or after an exit the last screen.
	Text TextID `json:"textId,omitempty"`
	// More is set if the agent was not finished, as it had another prompt to take.
	More   bool `json:"more,omitempty"`
	Shared bool `json:"shared,omitempty"`
}

// Text is a message text, reply or screen.
type Text struct {
	ID   TextID
	Body string
}

// MessageRow is a message: the fields that it is looked up by, and a document with the rest.
type MessageRow struct {
	ID    api.MessageID
	Time  time.Time
	Agent AgentID
	Key   string
	Open  bool
	Doc   []byte
}

// AgentRow is an agent's document. A nil document forgets the agent.
type AgentRow struct {
	ID  AgentID
	Doc []byte
}

// Batch is changes that are stored all together or not at all.
type Batch struct {
	Events   []Event
	Texts    []Text
	Agents   []AgentRow
	Messages []MessageRow
	// Meta replaces the journal's own document, if set.
	Meta []byte
}

type statements struct {
	begin, commit, addEvent, addText, putAgent, putMessage *sql.Stmt
	getText, getMessage                                    *sql.Stmt
}

func (j *Journal) prepare() error {
	var err error
	prepare := func(query string) *sql.Stmt {
		statement, failure := j.writer.Prepare(query)
		err = errors.Join(err, failure)
		return statement
	}
	j.statements = statements{
		begin:    prepare("BEGIN IMMEDIATE"),
		commit:   prepare("COMMIT"),
		addEvent: prepare("INSERT INTO events VALUES (?, ?, ?, ?, ?)"),
		addText:  prepare("INSERT INTO texts VALUES (?, ?, ?)"),
		putAgent: prepare("INSERT INTO agents VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET doc = excluded.doc"),
		putMessage: prepare(`INSERT INTO messages VALUES (?, ?, ?, nullif(?, ''), ?, ?)
			ON CONFLICT (id) DO UPDATE SET key = excluded.key, open = excluded.open, doc = excluded.doc`),
		// These two are on the path of every ask, and the writer's connection has their pages at hand.
		getText:    prepare("SELECT body FROM texts WHERE id = ?"),
		getMessage: prepare("SELECT doc FROM messages WHERE id = ?"),
	}
	return err
}

// Commit stores the batch. Once it returns, the batch survives the death of the process.
func (j *Journal) Commit(b *Batch) error {
	var err error
	run := func(statement *sql.Stmt, args ...any) {
		if err == nil {
			_, err = statement.Exec(args...)
		}
	}
	now, pages := time.Now().Unix(), 8
	run(j.begin)
	for _, event := range b.Events {
		doc, failure := json.Marshal(event)
		err = errors.Join(err, failure)
		run(j.addEvent, event.Seq, event.Time.UnixMilli(), string(event.Agent), string(event.Type), doc)
	}
	for _, text := range b.Texts {
		run(j.addText, int64(text.ID), now, text.Body)
		pages += len(text.Body) / 4096
	}
	for _, row := range b.Agents {
		if row.Doc != nil {
			run(j.putAgent, string(row.ID), row.Doc)
		} else if err == nil {
			_, err = j.writer.Exec("DELETE FROM agents WHERE id = ?", string(row.ID))
		}
	}
	for _, row := range b.Messages {
		run(j.putMessage, string(row.ID), row.Time.Unix(), string(row.Agent), row.Key, row.Open, row.Doc)
	}
	if b.Meta != nil && err == nil {
		_, err = j.writer.Exec("UPDATE meta SET doc = ?", b.Meta)
	}
	if run(j.commit); err != nil {
		_, _ = j.writer.Exec("ROLLBACK") // fails if SQLite has rolled back by itself
		return err
	}
	j.checkpoints.wrote(j.readers, pages)
	return nil
}

// checkpointer moves the log into the database off the committing goroutine, as that waits for the disk.
type checkpointer struct {
	pages   int
	busy    atomic.Bool
	running sync.WaitGroup
}

func (c *checkpointer) wrote(db *sql.DB, pages int) {
	const every = 2000
	if c.pages += pages; c.pages < every || !c.busy.CompareAndSwap(false, true) {
		return
	}
	c.pages = 0
	c.running.Go(func() {
		defer c.busy.Store(false)
		// The second one takes what was committed during the first, so that the log can start over.
		for range 2 {
			_, _ = db.Exec("PRAGMA wal_checkpoint(PASSIVE)") // the automatic checkpoint backs this up
		}
	})
}
