package setup

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/tailscale/hujson"
)

func jsonEdit(baton string) entries {
	m := Machine{Baton: baton}
	return append(m.hooks("claude", 5, []string{"Stop", "SessionStart"}), m.mcpServer())
}

func tomlEdit(baton string) tomlServer {
	return tomlServer{command: baton, rest: []string{`args = ["mcp"]`}}
}

// roundTrip adds twice and removes. It returns the text with the edit, or nil if that was refused.
func roundTrip(t *testing.T, e edit, text string) []byte {
	t.Helper()
	var m memo
	added, err := e.add([]byte(text), &m)
	if err != nil || strings.Contains(text, "baton") || strings.Contains(text, installedVariable) || strings.Contains(text, installedFlag) {
		return nil
	}
	if again, err := e.add(bytes.Clone(added), &m); err != nil || !bytes.Equal(again, added) {
		t.Fatalf("a second run turned %q into %q (%v)", added, again, err)
	}
	if undone, err := e.remove(bytes.Clone(added), &m); err != nil || string(undone) != text {
		t.Fatalf("undo turned %q into %q (%v), want %q", added, undone, err, text)
	}
	return added
}

func FuzzJSON(f *testing.F) {
	for _, text := range []string{
		"", " \n", "{}", "{ }\n", "{\n}\n", `{"a":1}`, `{"hooks":{}}`, "{\n\t\"hooks\": {\"Stop\": [ ]}\n}", "{/* c */}",
		"// top\r\n{\r\n  \"a\": 1, // one\r\n  \"b\": [], // two\r\n}\r\n", "{\n  \"a\": 1 // one\n  // last\n}",
		"{\n  \"hooks\": {\n    \"Stop\": [\n      {\"hooks\": [{\"command\": \"mine\"}]}\n    ]\n  },\n  \"mcpServers\": {}\n}\n",
		`{"hooks":1,"hooks":{}}`, `[]`, `{"a":`,
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		added := roundTrip(t, jsonEdit("/bin/baton"), text)
		if added == nil {
			return
		}
		if json.Valid([]byte(text)) && !json.Valid(added) {
			t.Fatalf("plain JSON became %q", added)
		}
		if _, err := hujson.Parse(added); err != nil || bytes.Count(added, []byte(installedFlag)) != 2 {
			t.Fatalf("the result is %q (%v)", added, err)
		}
	})
}

func FuzzLines(f *testing.F) {
	for _, text := range []string{"", "\n", "a = 1", "a = 1\n\n", "# c\r\n[t]\r\nb = nan\r\n", "[mcp_servers.x]\ncommand = 'y' # z", "mcp_servers = {}\n", "a ="} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.HasSuffix(text, "\r") {
			return // half a line ending, which the added one completes
		}
		roundTrip(t, markedLines{"one" + lineMark, "two" + lineMark}, text)
		if added := roundTrip(t, tomlEdit("/bin/baton"), text); added != nil {
			if server, _, err := splitTOML(added); err != nil || server["command"] != "/bin/baton" {
				t.Fatalf("the result is %q (%v)", added, err)
			}
		}
	})
}

func TestUndoKeepsWhatWasAddedSince(t *testing.T) {
	for _, c := range []struct {
		edit                      edit
		before, old, since, after string
	}{
		{jsonEdit("/baton"), `{"a":1}`, `"timeout":5}]}],"Sess`, `"timeout":5},{"command":"mine"}]}],"Sess`, `{"a":1,"hooks":{"Stop":[{"hooks":[{"command":"mine"}]}]}}`},
		{jsonEdit("/baton"), `{"a":1}`, `"1"}}}`, `"1"}}},"b":2`, `{"a":1,"b":2}`},
		{jsonEdit("/baton"), `{"a":1}`, `"Stop":[{`, `"Stop":[{"matcher":"",`, `{"a":1}`},
		{tomlEdit("/baton"), "a = 1\n", "\"mcp\"]\n", "\"mcp\"]\n[mcp_servers.baton.tools.x]\ny = 1\n\n# mine\n[b]\n", "a = 1\n\n# mine\n[b]\n"},
		{markedLines{"one" + lineMark}, "a\n", lineMark + "\n", lineMark + "\nb\n", "a\nb\n"},
	} {
		var m memo
		added, _ := c.edit.add([]byte(c.before), &m)
		if !bytes.Contains(added, []byte(c.old)) {
			t.Fatalf("%q lacks %q", added, c.old)
		}
		if got, err := c.edit.remove(bytes.Replace(added, []byte(c.old), []byte(c.since), 1), &m); string(got) != c.after {
			t.Errorf("undo left %q (%v), want %q", got, err, c.after)
		}
	}
}

func TestAMovedBatonIsFollowed(t *testing.T) {
	for _, edits := range [][2]edit{{jsonEdit("/old"), jsonEdit("/new")}, {tomlEdit("/old"), tomlEdit("/new")}} {
		before, _ := edits[0].add(nil, &memo{})
		got, err := edits[1].add(bytes.Clone(before), &memo{})
		if want := strings.ReplaceAll(string(before), "/old", "/new"); string(got) != want || !strings.Contains(want, "/new") {
			t.Errorf("got %s (%v), want %s", got, err, want)
		}
	}
}
