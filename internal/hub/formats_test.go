package hub

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"baton/internal/api"
)

// Each file in testdata is the same story, stored by a release with another format. None is ever edited.
func TestJournalsOfEveryFormatOpenWhole(t *testing.T) {
	dumps, _ := filepath.Glob("testdata/format-*.sql")
	if len(dumps) == 0 {
		t.Fatal("there is no stored journal")
	}
	for _, dump := range dumps {
		h := openAlone(t, func(journal string) {
			statements, err := os.ReadFile(dump)
			db, openErr := sql.Open("sqlite", journal)
			if err = errors.Join(err, openErr, os.MkdirAll(filepath.Dir(journal), 0o700)); err == nil {
				_, err = db.Exec(string(statements))
				err = errors.Join(err, db.Close())
			}
			if err != nil {
				t.Fatal(err)
			}
		})
		call := func(request api.Request) api.Response {
			response, err := h.Call(t.Context(), request, nil)
			if err != nil {
				t.Fatalf("%s: %v", dump, err)
			}
			return response
		}
		var story []string
		for _, agent := range call(api.Request{List: &api.ListRequest{}}).List.Agents {
			story = append(story, fmt.Sprint(agent.Name, " ", agent.State, " ", agent.Turn))
		}
		for _, m := range call(api.Request{Messages: &api.TargetRequest{Target: "w"}}).Messages.Messages {
			story = append(story, fmt.Sprint(m.Preview, " ", m.Status, " ", m.Outcome))
		}
		again := call(api.Request{Send: &api.SendRequest{Target: "w", Text: "[[say a stored reply]]", Key: "job", Wait: true}}).Send
		story = append(story, again.From+" got "+*again.Reply)
		for _, event := range call(api.Request{Events: &api.EventsRequest{From: time.Unix(1, 0), Types: []api.EventType{api.EventAwaitingInput}}}).Events.Events {
			story = append(story, event.Blocked.Detail)
		}
		const want = `["lead exited 1" "w exited 2" "[[say a stored reply]] delivered done" "[[run make]] delivered exited" ` +
			`"still queued failed exited" "lead got a stored reply" "Run: make"]`
		if got := fmt.Sprintf("%q", story); got != want {
			t.Errorf("%s tells %s, want %s", dump, got, want)
		}
	}
}
