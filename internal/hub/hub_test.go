package hub

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"go.uber.org/goleak"

	"baton/internal/api"
	"baton/internal/site"
	"baton/internal/tmux"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// noTaps is the store of a daemon that has no keeper.
type noTaps struct{}

func (noTaps) Inherited() map[tmux.PaneID]*os.File { return nil }
func (noTaps) Keep(tmux.PaneID, *os.File)          {}
func (noTaps) Drop(tmux.PaneID)                    {}

// openAlone opens a hub whose tmux server does not run. prepare may put a journal at the path first.
func openAlone(t testing.TB, prepare func(journal string)) *Hub {
	dir := t.TempDir()
	options := Options{
		Site:  site.Site{Tmux: tmux.Server{Socket: filepath.Join(dir, "tmux")}, Runtime: dir},
		Homes: site.Homes{State: dir, Config: dir}, Taps: noTaps{}, Log: slog.New(slog.DiscardHandler),
	}
	prepare(options.Site.Journal(options.Homes))
	h, err := Open(context.Background(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := h.Close(true); err != nil {
			t.Error(err)
		}
	})
	return h
}

// FuzzRequest gives the hub whatever a line on the socket decodes to.
func FuzzRequest(f *testing.F) {
	for _, seed := range []string{
		`{}`, `{"send":{"target":":1.2","keys":["x"],"choose":-1}}`, `{"wait":{"targets":["m-aaaaaaaaaa","self"],"since":"x-1","resume":{"agents":["a"]}}}`,
		`{"events":{"limit":-5,"block":true,"types":["x"]}}`, `{"report":{"state":"done","time":"2999-01-01T00:00:00Z","lineage":[0]}}`,
		`{"read":{"target":"%1","lines":-3}}`, `{"kill":{}}`, `{"reply":{"id":"","text":"t"}}`, `{"rename":{"target":"@1"}}`, `{"launch":{}}`,
	} {
		f.Add([]byte(seed))
	}
	h := openAlone(f, func(string) {})
	f.Fuzz(func(t *testing.T, line []byte) {
		var request api.Request
		if json.Unmarshal(line, &request) != nil || request.Spawn != nil || request.Wait != nil && request.Wait.File != "" {
			return // these two would reach outside the test's folder
		}
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
		defer cancel()
		response, err := h.Call(ctx, request, nil)
		if _, unsendable := json.Marshal(api.Frame{Response: &response}); unsendable != nil || err != nil && api.AsError(err).Message == "" {
			t.Fatalf("%s gives %v and %v", line, unsendable, err)
		}
	})
}
