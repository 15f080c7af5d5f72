package journal

import (
	"encoding/json"
	"time"
)

// Retention says how much history to keep.
type Retention struct {
	Age   time.Duration
	Bytes int64
}

// Prune deletes a slice of the oldest history that is over the retention, small
// enough not to hold up a commit for long. Open messages and the texts in keep
// stay. It returns the last event that is gone, and whether to call it again.
func (j *Journal) Prune(limit Retention, now time.Time, keep []TextID) (pruned int64, again bool, err error) {
	const slice = 100
	var used int64
	if err := j.writer.QueryRow(`SELECT (page_count - freelist_count) * page_size
		FROM pragma_page_count, pragma_freelist_count, pragma_page_size`).Scan(&used); err != nil {
		return 0, false, err
	}
	kept, err := json.Marshal(append(keep, 0))
	if err != nil {
		return 0, false, err
	}
	const (
		// The newest text stays, as the next id is counted from it.
		oldTexts    = "SELECT id, time FROM texts WHERE id NOT IN (SELECT value FROM json_each(?1)) AND id < (SELECT max(id) FROM texts) ORDER BY id LIMIT ?3"
		oldMessages = "SELECT rowid AS id, time FROM messages WHERE NOT open ORDER BY rowid LIMIT ?3"
		oldEvents   = "SELECT seq AS id, time / 1000 AS time FROM events ORDER BY seq LIMIT ?3"
	)
	before := now.Add(-limit.Age).Unix()
	if used > limit.Bytes {
		// Over size, whatever is oldest goes, from all tables alike.
		var oldest int64
		if err := j.writer.QueryRow(`SELECT coalesce(min(time), ?2) FROM (SELECT * FROM (`+oldTexts+`) UNION ALL SELECT * FROM (`+oldMessages+
			`) UNION ALL SELECT * FROM (`+oldEvents+`))`, string(kept), before, 1).Scan(&oldest); err != nil {
			return 0, false, err
		}
		before = max(before, oldest+1)
	}
	tx, err := j.writer.Begin()
	if err != nil {
		return 0, false, err
	}
	defer func() { _ = tx.Rollback() }()
	for _, step := range []struct {
		statement string
		deletes   bool
	}{
		{"UPDATE meta SET pruned = coalesce((SELECT max(id) FROM (" + oldEvents + ") WHERE time < ?2), pruned)", false},
		{"DELETE FROM events WHERE seq <= (SELECT pruned FROM meta) AND ?3", true},
		{"DELETE FROM messages WHERE rowid IN (SELECT id FROM (" + oldMessages + ") WHERE time < ?2)", true},
		{"DELETE FROM texts WHERE id IN (SELECT id FROM (" + oldTexts + ") WHERE time < ?2)", true},
	} {
		result, err := tx.Exec(step.statement, string(kept), before, slice)
		if err != nil {
			return 0, false, err
		}
		rows, _ := result.RowsAffected()
		again = again || step.deletes && rows > 0
	}
	if err := tx.QueryRow("SELECT pruned FROM meta").Scan(&pruned); err != nil {
		return 0, false, err
	}
	if _, err := tx.Exec("PRAGMA incremental_vacuum(1000)"); err != nil {
		return 0, false, err
	}
	return pruned, again, tx.Commit()
}
