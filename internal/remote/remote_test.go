package remote

import (
	"bufio"
	"maps"
	"strings"
	"testing"

	"baton/internal/api"
)

func TestHintsWorkFromTheCallersSide(t *testing.T) {
	for hint, want := range map[string]string{
		"wait with `baton wait w`, or `baton kill w --force`":  "wait with `baton wait w@vm`, or `baton kill w@vm --force`",
		"see `baton ls --all`; `baton spawn` starts one":       "see `baton ls --host vm --all`; `baton spawn --host vm` starts one",
		"`baton wait --ready w`, `baton send w --force TEXT`":  "`baton wait --ready w@vm`, `baton send w@vm --force TEXT`",
		"`baton wait a ':my b' --until turn-end --since c-1`":  "`baton wait a@vm ':my b'@vm --until turn-end --since c-1@vm`",
		"`baton send self --after w TEXT`":                     "`baton send self --after w@vm TEXT`",
		"list them with `baton messages`":                      "list them with `ssh vm baton messages`",
		"use `baton send self --after TARGET TEXT`":            "use `baton send self --after TARGET TEXT`",
		"`baton read @3`, `baton read w@other`":                "`baton read @3@vm`, `baton read w@other`",
		"use one of: a, b, c; a window is written :x":          "use one of: a@vm, b@vm, c@vm; a window is written :x",
		"use one of: a (%1 at work:1.0), work:2 (vim)":         "use one of: a@vm (%1 at work:1.0), work:2@vm (vim)",
		"use one of: none, as no window is open":               "use one of: none, as no window is open",
		"use one of: a, b, and 3 more; a window is written :x": "use one of: a@vm, b@vm, and 3 more; a window is written :x",
	} {
		if got := nameInHint(hint, "vm"); got != want {
			t.Errorf("%q became %q, want %q", hint, got, want)
		}
	}
}

func FuzzHint(f *testing.F) {
	f.Add("use one of: a, b (c); `baton read a` or `baton  `")
	f.Fuzz(func(t *testing.T, hint string) {
		got := nameInHint(hint, "\x00")
		bare := strings.NewReplacer("@\x00", "", " --host \x00", "", "ssh \x00 ", "").Replace(got)
		if !strings.Contains(hint, "\x00") && bare != hint {
			t.Fatalf("%q became %q, which differs in more than hosts", hint, got)
		}
	})
}

func FuzzCursor(f *testing.F) {
	for _, seed := range []string{"ab-1", "ab-1,cd-2@vm,ef-3@me@::1", "@vm", "a@vm,b@vm", "a@-V", " a ,b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		at, err := parseCursor(api.Cursor(text))
		if err != nil {
			return
		}
		if again, err := parseCursor(at.cursor()); err != nil || !maps.Equal(at, again) {
			t.Fatalf("%q reads as %q, and that as %q: %v", text, at, again, err)
		}
		for host := range at {
			if strings.HasPrefix(host, "-") || strings.Contains(host, "@-") || strings.ContainsAny(host, " \t\n'\"`$;|&<>(){}*?%\\") {
				t.Fatalf("%q names the host %q", text, host)
			}
		}
	})
}

func FuzzChatterBeforeALink(f *testing.F) {
	for _, seed := range []string{"", "Welcome\r\n", "no newline", `{"id":1}` + "\n", "baton-link soon\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, chatter string) {
		line, _ := encode(answer{ID: 7, Frame: api.Frame{Error: api.Errorf(api.CodeUsage, "%s", chatter)}})
		lines := bufio.NewScanner(strings.NewReader(chatter + greeting("v1") + "a late job" + string(line)))
		lines.Buffer(nil, maxLine)
		far, err := readGreeting(lines)
		if imitates := err == nil && far.version != "v1"; imitates || len(chatter) >= maxChatter || strings.Count(chatter, " v1") > 0 {
			return
		}
		if a, failure := readAnswer(lines); err != nil || failure != nil || far.protocol != protocol || a.ID != 7 {
			t.Fatalf("after %q: %+v, %v, then %+v, %v", chatter, far, err, a, failure)
		}
	})
}

func TestBridgeRefusesAnOptionThatItDoesNotKnow(t *testing.T) {
	var out strings.Builder
	order := `{"id":3,"request":{"send":{"target":"w","text":"hi","onlyOnSundays":true}}}` + "\n"
	if err := (Bridge{Version: "v0.1.0"}).Serve(t.Context(), strings.NewReader(order), &out); err != nil {
		t.Fatal(err)
	}
	a, err := readAnswer(bufio.NewScanner(strings.NewReader(out.String())))
	if err != nil || a.ID != 3 || a.Error == nil || !strings.Contains(a.Error.Message, "v0.1.0") || a.Error.Hint != sameVersion {
		t.Fatalf("the bridge wrote %q: %v", out.String(), err)
	}
}
