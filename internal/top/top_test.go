package top

import (
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"baton/internal/api"
)

func TestAStripShowsWhatHeldInEachCell(t *testing.T) {
	now := time.Now()
	ago := func(seconds int) time.Time { return now.Add(-time.Duration(seconds) * time.Second) }
	event := func(seconds int, name string, kind api.EventType, state api.State) api.Event {
		return api.Event{Time: ago(seconds), Name: name, Type: kind, State: state, Detail: "old"}
	}
	for want, events := range map[string][]api.Event{
		"▁▁▁▁▁▁▁▁▁▁": nil,
		"   ▁▁▁▁▁▁▁": {event(65, "a", api.EventSpawned, api.Starting)},
		"▄▄▄▄▄▁▁▁▁▁": {event(55, "a", api.EventTurnEnd, api.Done)},
		"▁▁▄▄█▄▄▄▄▄": {event(75, "a", api.EventTurnStart, api.Working), event(55, "a", api.EventAwaitingInput, api.Blocked), event(54, "a", api.EventResumed, api.Working)},
		"▄▄▄▄▄▄▄▄▄▄": {event(900, "a", api.EventAwaitingInput, api.Blocked), event(800, "a", api.EventResumed, api.Working)},
		"▁▁▁▁▁▁▁▄▄▄": {event(25, "old", api.EventTurnStart, api.Working), event(5, "a", api.EventRenamed, api.Working)},
		"         ▁": {event(75, "a", api.EventTurnStart, api.Working), event(5, "a", api.EventSpawned, api.Starting)},
	} {
		h := history{100 * time.Second, map[string][]period{}}
		for _, e := range events {
			h.record(e)
		}
		got := ""
		for _, state := range h.strip(api.Agent{Name: "a", State: api.Idle, Since: ago(7200)}, now, 10) {
			_, mark := look(state)
			got += mark
		}
		if got != want {
			t.Errorf("the strip is %q, want %q", got, want)
		}
	}
}

func FuzzAnyTextStaysTextOnAScreenOfAnySize(f *testing.F) {
	for _, keys := range []string{"", "a", "sx", "/", "?", "x", "\t", "i"} {
		f.Add("\x1b]2;x\x07\x1b[2J\u009b\u202e漢字\t\r\n\xff👩‍👩‍👧", keys, uint8(80), uint8(24))
		f.Add(strings.Repeat("long ", 999), keys, uint8(1), uint8(1))
		f.Add(strings.Repeat("a\n", 99), keys, uint8(20), uint8(5))
	}
	ownStyle := regexp.MustCompile(`\x1b\[[\d;]*m`)
	f.Fuzz(func(t *testing.T, text, keys string, width, height uint8) {
		d := &dashboard{Options: Options{History: time.Minute}, history: history{time.Minute, nil}, unsent: map[string]string{}}
		dialog := &api.Dialog{Kind: api.BlockKind(text), Detail: text, Options: []string{text}}
		d.take(api.Response{
			List:     &api.AgentList{Agents: []api.Agent{{Name: text, Kind: api.Kind(text), Window: text, Cwd: text, State: api.Blocked, Blocked: dialog}}},
			Warnings: []*api.Error{{Message: text}},
		})
		d.Update(tea.WindowSizeMsg{Width: int(width), Height: int(height)})
		for _, key := range keys {
			d.Update(tea.KeyPressMsg{Code: key, Text: strings.TrimFunc(string(key), unicode.IsControl)})
		}
		d.Update(tea.PasteMsg{Content: text})
		d.Update(preview{of: text, reply: d.showReply, text: text})
		lines := strings.Split(ownStyle.ReplaceAllString(d.View().Content, ""), "\n")
		if len(lines) > max(1, int(height)) {
			t.Errorf("%d lines on a screen of %d", len(lines), height)
		}
		for _, line := range lines {
			if ansi.StringWidth(line) > int(width) || strings.ContainsFunc(line, unicode.IsControl) {
				t.Errorf("%q does not fit %d columns, or is not text", line, width)
			}
		}
	})
}

func FuzzAnAnswerNamesItsDialogAndPicksOnlyByNumber(f *testing.F) {
	for _, typed := range []string{"1", " 2 ", "3", "0", "-1", "no", "down enter", "100000000000000000000A"} {
		f.Add(typed, true, uint8(2))
		f.Add(typed, false, uint8(0))
	}
	f.Fuzz(func(t *testing.T, typed string, permission bool, options uint8) {
		dialog := api.Dialog{ID: "d1", Kind: api.Question, Options: make([]string, options)}
		if permission {
			dialog.Kind = api.Permission
		}
		r := answer("a", dialog, typed)
		if r.Dialog != "d1" || len(r.Choose) > 0 && r.Choose[0] < 1 || len(r.Choose) > 0 && strings.ContainsFunc(typed, unicode.IsLetter) || len(r.Keys) > 0 && options > 0 {
			t.Errorf("%q became %+v", typed, r)
		}
	})
}
