package journal

import (
	"database/sql"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"time"

	"baton/internal/api"
)

// Contents is what the daemon needs in memory to carry on.
type Contents struct {
	Meta         []byte
	Agents       [][]byte
	OpenMessages [][]byte
	LastSeq      int64
	// Pruned is the last event that is no longer there.
	Pruned   int64
	LastText TextID
}

// Load reads the agents and the open messages.
func (j *Journal) Load() (c Contents, err error) {
	err = j.writer.QueryRow(`SELECT doc, pruned, max(pruned, (SELECT coalesce(max(seq), 0) FROM events)),
		(SELECT coalesce(max(id), 0) FROM texts) FROM meta`).Scan(&c.Meta, &c.Pruned, &c.LastSeq, &c.LastText)
	if err == nil {
		c.Agents, err = docs(j.writer, "SELECT doc FROM agents ORDER BY rowid")
	}
	if err == nil {
		c.OpenMessages, err = docs(j.writer, "SELECT doc FROM messages WHERE open")
	}
	return c, err
}

func docs(db *sql.DB, query string, args ...any) ([][]byte, error) {
	rows, err := db.Query(query, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	var all [][]byte
	for rows.Next() {
		var doc []byte
		if err := rows.Scan(&doc); err != nil {
			return nil, err
		}
		all = append(all, doc)
	}
	return all, rows.Err()
}

// Text returns a stored text, or nil if there is none or it was pruned.
func (j *Journal) Text(id TextID) (*string, error) {
	if id == 0 {
		return nil, nil
	}
	var body *string
	err := j.getText.QueryRow(int64(id)).Scan(&body)
	return body, noRowIsNil(err)
}

// Message returns a message's document, or nil.
func (j *Journal) Message(id api.MessageID) ([]byte, error) {
	var doc []byte
	err := j.getMessage.QueryRow(string(id)).Scan(&doc)
	return doc, noRowIsNil(err)
}

// MessageByKey returns the document of the message that was sent under a key, or nil.
func (j *Journal) MessageByKey(key string) ([]byte, error) {
	var doc []byte
	err := j.writer.QueryRow("SELECT doc FROM messages WHERE key = ?", key).Scan(&doc)
	return doc, noRowIsNil(err)
}

func noRowIsNil(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}

// Messages returns the documents of the newest messages to one agent or to any of this machine, newest first.
func (j *Journal) Messages(agent AgentID, limit int) ([][]byte, error) {
	if agent == "" {
		return docs(j.readers, "SELECT doc FROM messages WHERE agent != '' ORDER BY rowid DESC LIMIT ?", limit)
	}
	return docs(j.readers, "SELECT doc FROM messages WHERE agent = ? ORDER BY rowid DESC LIMIT ?", string(agent), limit)
}

// Query selects events in order. Empty lists select all.
type Query struct {
	After, Through int64
	Agents         []AgentID
	Types          []api.EventType
	Limit          int
}

// Events returns the first events that match. It reads the log a stretch at a time, and
// jumps by index over what holds no match, so a long log costs no more than a short one.
func (j *Journal) Events(q Query) (events []Event, err error) {
	stretch := int64(max(256, q.Limit))
	for q.After < q.Through && len(events) < q.Limit && err == nil {
		part := q
		part.Through, part.Limit = min(q.Through, q.After+stretch), q.Limit-len(events)
		var found []Event
		found, err = j.scan(part)
		if events, q.After = append(events, found...), part.Through; len(found) == 0 && q.After < q.Through && err == nil {
			q.After, err = j.skip(q)
		}
	}
	return events, err
}

// skip returns the last event that cannot match.
func (j *Journal) skip(q Query) (int64, error) {
	for column, values := range map[string]string{"agent": jsonList(q.Agents), "type": jsonList(q.Types)} {
		if values == "" {
			continue
		}
		next := "SELECT coalesce(min((SELECT min(seq) FROM events WHERE " + column + " = value AND seq > ?)) - 1, ?) FROM json_each(?)"
		if err := j.readers.QueryRow(next, q.After, q.Through, values).Scan(&q.After); err != nil {
			return 0, err
		}
	}
	return q.After, nil
}

func (j *Journal) scan(q Query) ([]Event, error) {
	rows, err := j.readers.Query(`SELECT seq, agent, doc FROM events NOT INDEXED WHERE seq > ?1 AND seq <= ?2
		AND (?4 = '' OR type IN (SELECT value FROM json_each(?4)))
		AND (?3 = '' OR agent IN (SELECT value FROM json_each(?3))) ORDER BY seq LIMIT ?5`,
		q.After, q.Through, jsonList(q.Agents), jsonList(q.Types), q.Limit)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	var events []Event
	for rows.Next() {
		var event Event
		var doc []byte
		if err := errors.Join(rows.Scan(&event.Seq, &event.Agent, &doc), json.Unmarshal(doc, &event)); err != nil {
			return nil, err
		}
		event.Cursor = j.Cursor(event.Seq)
		events = append(events, event)
	}
	return events, rows.Err()
}

// jsonList is empty for no words.
func jsonList[Word ~string](words []Word) string {
	if len(words) == 0 {
		return ""
	}
	list, _ := json.Marshal(words) // strings always encode
	return string(list)
}

// SeqBefore is the last event before a time, found by bisection as events are stored in order of time.
func (j *Journal) SeqBefore(t time.Time) (int64, error) {
	var low, high int64
	err := j.readers.QueryRow("SELECT pruned, max(pruned, (SELECT coalesce(max(seq), 0) FROM events)) FROM meta").Scan(&low, &high)
	for err == nil && low < high {
		middle := (low + high + 1) / 2
		var at int64
		if err = j.readers.QueryRow("SELECT time FROM events WHERE seq >= ? LIMIT 1", middle).Scan(&at); at < t.UnixMilli() {
			low = middle
		} else {
			high = middle - 1
		}
	}
	return low, err
}

// Cursor names the position after an event. It holds the journal's id, so that it means nothing to another.
func (j *Journal) Cursor(seq int64) api.Cursor {
	return api.Cursor(j.id + "-" + strconv.FormatInt(seq, 10))
}

// Seq reads a cursor, given the last event that there is.
func (j *Journal) Seq(cursor api.Cursor, last int64) (int64, error) {
	id, digits, _ := strings.Cut(strings.TrimSpace(string(cursor)), "-")
	seq, err := strconv.ParseUint(digits, 10, 63)
	var cause string
	switch {
	case err != nil:
		cause = "is not a cursor"
	case id != j.id:
		cause = "is a cursor of another tmux server, or of a journal that has been replaced"
	case int64(seq) > last:
		cause = "is a cursor past the end of the log"
	default:
		return int64(seq), nil
	}
	return 0, api.Errorf(api.CodeBadCursor, "%q %s", cursor, cause).Hintf("take a new one with `baton events`, then check `baton ls` for what you missed")
}
