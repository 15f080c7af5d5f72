package journal

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"baton/internal/api"
)

func must[T any](t testing.TB) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// filled is a journal with an event and a text an hour, up to now, from three agents in turn.
func filled(t testing.TB, events int, text string) *Journal {
	j := must[*Journal](t)(Open(filepath.Join(t.TempDir(), "a folder?#", "journal.db")))
	t.Cleanup(func() { _ = j.Close() })
	var batch Batch
	for seq := 1; seq <= events; seq++ {
		at := time.Now().Add(time.Duration(seq-events) * time.Hour)
		batch.Events = append(batch.Events, Event{Seq: int64(seq), Agent: AgentID(fmt.Sprint(seq % 3)), Event: api.Event{Time: at, Type: api.EventTypes()[seq%2]}})
		batch.Texts = append(batch.Texts, Text{ID: TextID(seq), Body: text})
		batch.Messages = append(batch.Messages, MessageRow{ID: api.MessageID(fmt.Sprint(seq)), Time: at, Open: seq == 2, Doc: []byte("{}")})
	}
	if err := j.Commit(&batch); err != nil {
		t.Fatal(err)
	}
	return j
}

func pruneAll(t *testing.T, j *Journal, limit Retention, keep ...TextID) (pruned int64) {
	for again := true; again; {
		var err error
		if pruned, again, err = j.Prune(limit, time.Now(), keep); err != nil {
			t.Fatal(err)
		}
	}
	return pruned
}

func TestEventsAreSelectedInOrder(t *testing.T) {
	j := filled(t, 12, "")
	for want, query := range map[string]Query{
		"[3 4 5]":    {After: 2, Through: 12, Limit: 3},
		"[4 7]":      {After: 1, Through: 9, Limit: 9, Agents: []AgentID{"1"}},
		"[4 5 7 8]":  {After: 2, Through: 12, Limit: 4, Agents: []AgentID{"1", "2", "none"}},
		"[2 4 8 10]": {Through: 12, Limit: 9, Agents: []AgentID{"1", "2"}, Types: api.EventTypes()[:1]},
		"[5 6 7]":    {After: 4, Through: 12, Limit: 3, Types: api.EventTypes()[:3]},
		"[]":         {Through: 12, Limit: 9, Agents: []AgentID{"none", "nobody"}},
	} {
		var got []int64
		for _, event := range must[[]Event](t)(j.Events(query)) {
			got = append(got, event.Seq)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%+v selects %v, want %s", query, got, want)
		}
	}
	if seq := must[int64](t)(j.SeqBefore(time.Now().Add(-150 * time.Minute))); seq != 9 {
		t.Errorf("the last event before that time is %d, want 9", seq)
	}
}

func TestRareEventsAreFoundInALongLog(t *testing.T) {
	j := filled(t, 1000, "")
	rare := Event{Seq: 1001, Agent: "rare", Event: api.Event{Type: api.EventExited}}
	if err := j.Commit(&Batch{Events: []Event{rare}}); err != nil {
		t.Fatal(err)
	}
	for _, query := range []Query{{Agents: []AgentID{"rare", "none"}}, {Types: []api.EventType{rare.Type}}, {Agents: []AgentID{"1", "rare"}, Types: []api.EventType{rare.Type}}} {
		query.Through, query.Limit = rare.Seq, 5
		if got := must[[]Event](t)(j.Events(query)); len(got) != 1 || got[0].Seq != rare.Seq {
			t.Errorf("%+v selects %+v", query, got)
		}
	}
}

func TestPruningByAgeKeepsWhatIsRecentOrOpen(t *testing.T) {
	j := filled(t, 500, "text")
	pruned := pruneAll(t, j, Retention{Age: 7*24*time.Hour + time.Minute, Bytes: 1 << 30})
	left := must[[]Event](t)(j.Events(Query{Through: 500, Limit: 500}))
	if pruned != 331 || len(left) != 169 || left[0].Seq != 332 {
		t.Errorf("events up to %d are pruned, and %d left", pruned, len(left))
	}
	if must[[]byte](t)(j.Message("1")) != nil || must[[]byte](t)(j.Message("2")) == nil {
		t.Error("an old message is kept, or an open one pruned")
	}
	if contents := must[Contents](t)(j.Load()); contents.Pruned != 331 || contents.LastSeq != 500 || len(contents.OpenMessages) != 1 {
		t.Errorf("the journal loads as %+v", contents)
	}
}

func TestPruningBySizeKeepsTheTextsInUse(t *testing.T) {
	j := filled(t, 300, strings.Repeat("x", 8000))
	pruneAll(t, j, Retention{Age: 1000 * time.Hour, Bytes: 3 << 19}, 1)
	if must[*string](t)(j.Text(1)) == nil || must[*string](t)(j.Text(2)) != nil || must[*string](t)(j.Text(300)) == nil {
		t.Error("the wrong texts are pruned")
	}
	if err := j.Close(); err != nil {
		t.Fatal(err)
	}
	if size := must[os.FileInfo](t)(os.Stat(j.Path)).Size(); size > 7<<18 {
		t.Errorf("the file still has %d bytes", size)
	}
}

func TestANewerFormatIsLeftAlone(t *testing.T) {
	j := filled(t, 1, "")
	if _, err := j.writer.Exec("PRAGMA user_version=99"); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(j.Path); err == nil || !strings.Contains(err.Error(), "upgrade baton") {
		t.Errorf("opening it gives %v", err)
	}
}

func FuzzCursor(f *testing.F) {
	j := &Journal{id: "0badcafe"}
	for _, seed := range []string{"0badcafe-7", "0badcafe--1", "other-7", "0badcafe-99999999999999999999", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		seq, err := j.Seq(api.Cursor(text), 100)
		if err != nil && api.CodeOf(err) != api.CodeBadCursor || err == nil && (seq < 0 || seq > 100 || !strings.Contains(text, j.id)) {
			t.Fatalf("%q gives %d and %v", text, seq, err)
		}
		if again, err := j.Seq(j.Cursor(seq), 100); err != nil || again != seq {
			t.Fatalf("position %d comes back as %d (%v)", seq, again, err)
		}
	})
}
