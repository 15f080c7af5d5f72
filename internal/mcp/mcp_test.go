package mcp

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"baton/internal/api"
)

func TestHintsNameToolCalls(t *testing.T) {
	for hint, want := range map[string]string{
		"look with `baton read w --reply`, or add --force":         "look with `agent_output {sessionId: \"w\"}`, or add force",
		"`baton wait a b@far --any --until done --since c1`":       "`session_monitor {sessionIds: [\"a\",\"b@far\"], until: [\"done\"], since: \"c1\"}`",
		"`baton send w --answer --dialog d1-k7q2mx --key KEY`":     "`agent_prompt {sessionId: \"w\", answer: true, dialog: \"d1-k7q2mx\", keys: [\"KEY\"]}`",
		"`baton show w@vm`, `baton send w --choose N,N`":           "`session_list {allHosts: true}`, `agent_prompt {sessionId: \"w\", choices: [N,N]}`",
		"`baton send w --force TEXT`":                              "`baton send w --force TEXT` (no tool does this: ask your user to run it)",
		"`baton ask w TEXT`":                                       "`agent_prompt {sessionId: \"w\", prompt: \"TEXT\", wait: true}`",
		"`baton reply m-1 TEXT`, then `baton ls --all`":            "`message_reply {messageId: \"m-1\", text: \"TEXT\"}`, then `session_list`",
		"run `chmod +x` or `baton doctor`":                         "run `chmod +x` or `baton doctor` (no tool does this: ask your user to run it)",
		"`baton spawn --name w -- COMMAND`, and `baton unfinished": "`agent_start {command: [\"COMMAND\"], name: \"w\"}`, and `baton unfinished",
	} {
		if got := reword(hint); got != want {
			t.Errorf("%s\n got %s\nwant %s", hint, got, want)
		}
	}
}

func TestNoOutcomesHintNeedsTheCommandLine(t *testing.T) {
	var hints []string
	for _, kind := range []api.BlockKind{api.Permission, api.Question, api.Plan, api.Auth, api.Wall, api.Followup} {
		hints = append(hints, api.Dialog{ID: "d", Kind: kind}.Hint("w"), api.Dialog{ID: "d", Kind: kind, Options: []string{"a"}}.Hint("w"))
	}
	for _, outcome := range []api.Outcome{
		api.OutcomeFollowup, api.OutcomeInterrupted, api.OutcomeError, api.OutcomeExited, api.OutcomeBackground, api.OutcomeMessage,
		api.OutcomeGap, api.OutcomeRejected, api.OutcomeUnconfirmed, api.OutcomeSent, api.OutcomeFailed,
	} {
		hints = append(hints, api.Result{Name: "w", Message: "m-1", Outcome: outcome}.Hint())
	}
	for _, hint := range hints {
		if got := reword(hint); strings.Contains(got, "`baton") || strings.Contains(got, "--") {
			t.Errorf("%s became %s", hint, got)
		}
	}
}

func TestInstructionsFitClaudeCode(t *testing.T) {
	if len(instructions) > 2048 {
		t.Fatalf("they have %d bytes", len(instructions))
	}
}

func FuzzReword(f *testing.F) {
	f.Add("look with `baton send w --choose 2 --key`, or `baton `")
	f.Fuzz(func(t *testing.T, hint string) {
		if got := reword(hint); got != hint && !strings.Contains(hint, "`baton ") && !strings.Contains(hint, "-") {
			t.Fatalf("prose %q became %q", hint, got)
		}
	})
}

func FuzzPages(f *testing.F) {
	f.Add("añ🙂", uint16(9000), "-1-0")
	f.Fuzz(func(t *testing.T, unit string, times uint16, mark string) {
		reply := strings.Repeat(strings.ToValidUTF8(head(unit, 16), "?"), int(times))
		if page, err := pageAt(&reply, mark); err == nil && !strings.Contains(reply, *page.Reply) {
			t.Fatalf("the page at %q is not of the reply", mark)
		}
		page := pageOf(&reply, 0, 100)
		read := *page.Reply
		for page.NextPage != "" {
			var err error
			if page, err = pageAt(&reply, page.NextPage); err != nil || !utf8.ValidString(*page.Reply) {
				t.Fatalf("a page is broken: %v", err)
			}
			read += *page.Reply
		}
		if read != reply {
			t.Fatalf("the pages hold %d bytes of %d", len(read), len(reply))
		}
	})
}

func FuzzFrame(f *testing.F) {
	for _, line := range []string{`{"jsonrpc":"2.0","id":1,"method":"ping"}`, `{"id":"a\"`, `{"id":1e999}`, "[]", "\xff"} {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		var out bytes.Buffer
		message := newStream(io.MultiReader(), &out).decode(line)
		if out.Len() > 0 && (message != nil || !json.Valid(out.Bytes()) || bytes.Count(out.Bytes(), []byte("\n")) != 1) {
			t.Fatalf("%q was answered with %q", line, out.String())
		}
	})
}
