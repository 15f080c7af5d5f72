package gemini

import (
	"bufio"
	"io"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"baton/internal/api"
	"baton/internal/state"
)

// keptTurns bounds what piles up of other agents' turns while this one rests.
const keptTurns = 16

// transcript is one session's file of JSON lines, to which a message is appended again whenever it changes.
type transcript struct {
	path string
	// session is the start of the session's id, as in the file's name.
	session string
	offset  int64
	turns   []*turn
}

// turn is what a transcript says of one prompt.
type turn struct {
	of *transcript
	// prompt is empty for a turn that began before the reading did.
	prompt string
	// ending is the status that the turn ends in if nothing more is written. Idle means cancelled.
	ending  state.Level
	reply   *string
	failure string
	// asks is the kind of dialog that its latest tool calls can open.
	asks api.BlockKind
	// stale is set if it was over before the agent's own turn began.
	stale bool
}

func (t *turn) begun() bool { return t.ending != "" || t.asks != "" }

// read takes in the whole lines that are new.
func (t *transcript) read() {
	file, err := os.Open(t.path)
	if err != nil {
		return // an unused session's file is removed on exit
	}
	defer func() { _ = file.Close() }()
	for lines := bufio.NewReader(io.NewSectionReader(file, t.offset, 1<<62)); ; {
		line, err := lines.ReadString('\n')
		if err != nil {
			return
		}
		t.offset += int64(len(line))
		t.take(gjson.Parse(line))
	}
}

func (t *transcript) take(record gjson.Result) {
	kind, content := record.Get("type").Str, record.Get("content")
	if kind == "user" {
		prompt := content.Get("0.text").Str
		if prompt != "" && !strings.HasPrefix(prompt, "<session_context>") && !content.Get("#.functionResponse|0").Exists() {
			t.turns = append(t.turns[max(0, len(t.turns)-keptTurns+1):], &turn{of: t, prompt: prompt})
		}
		return
	}
	// A message of the model's that is not a string was made up by Gemini CLI to mend the history.
	cancelled := kind == "info" && content.Str == "Request cancelled."
	if content.Type != gjson.String || kind != "gemini" && kind != "error" && !cancelled {
		return
	}
	if len(t.turns) == 0 {
		t.turns = append(t.turns, &turn{of: t})
	}
	last := t.turns[len(t.turns)-1]
	next := turn{of: t, prompt: last.prompt}
	switch calls := record.Get("toolCalls.#.name").Array(); {
	case cancelled || last.ending == state.LevelIdle:
		next.ending = state.LevelIdle
	case kind == "error":
		next.ending, next.failure = state.LevelError, content.Str
	case len(calls) > 0:
		next.asks = dialogFor(calls)
	default:
		next.ending, next.reply = state.LevelDone, new(strings.Clone(content.Str))
	}
	*last = next
}

// dialogFor takes several calls for a permission, as that is the kind which text cannot answer.
func dialogFor(calls []gjson.Result) api.BlockKind {
	switch {
	case len(calls) == 1 && calls[0].Str == "ask_user":
		return api.Question
	case len(calls) == 1 && calls[0].Str == "exit_plan_mode":
		return api.Plan
	}
	return api.Permission
}
