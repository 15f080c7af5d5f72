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

// messageHeader starts each message of baton's.
const messageHeader = "[baton "

// keptTurns bounds what piles up of other agents' turns while this one rests.
const keptTurns = 16

// session is a conversation. It has several transcripts if its context was cleared.
type session struct {
	// id is the start of the session's id, as in the names of its files.
	id    string
	turns []*turn
}

// transcript is a file of JSON lines, to which a message is appended again whenever it changes.
type transcript struct {
	*session
	path   string
	offset int64
}

// turn is what a transcript says of one prompt.
type turn struct {
	of *session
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
	// rejected is set if a hook turned the prompt down, for the reason in failure.
	rejected bool
	// sentBack is set if a hook turned the reply down. The next prompt is then the hook's.
	sentBack bool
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

func (s *session) take(record gjson.Result) {
	kind, content := record.Get("type").Str, record.Get("content")
	blocked, isBlocked := strings.CutPrefix(content.Str, "Agent execution blocked: ")
	stopped, isStopped := strings.CutPrefix(content.Str, "Agent execution stopped: ")
	switch {
	case kind == "user":
		s.takePrompt(content)
	case content.Type != gjson.String:
		// Such a message of the model's was made up by Gemini CLI to mend the history.
	case kind == "gemini":
		s.takeAnswer(content.Str, record.Get("toolCalls.#.name").Array())
	case kind == "error":
		s.update(turn{ending: state.LevelError, failure: content.Str})
	case kind == "info" && content.Str == "Request cancelled.":
		s.update(turn{ending: state.LevelIdle})
	case kind == "warning" && isBlocked && len(s.turns) > 0 && s.last().reply != nil:
		s.last().sentBack = true
	case kind == "warning" && isBlocked:
		// The prompt itself is left out of the transcript.
		s.add(&turn{ending: state.LevelIdle, rejected: true, failure: strings.Clone(blocked)})
	case kind == "info" && isStopped && !s.last().begun():
		s.update(turn{ending: state.LevelIdle, rejected: true, failure: strings.Clone(stopped)})
	}
}

func (s *session) takePrompt(content gjson.Result) {
	prompt := content.Get("0.text").Str
	if prompt == "" || strings.HasPrefix(prompt, "<session_context>") || content.Get("#.functionResponse|0").Exists() {
		return
	}
	goesOn := len(s.turns) > 0 && s.last().reply != nil && (s.last().sentBack || prompt == "Please continue.")
	if goesOn && !strings.HasPrefix(prompt, messageHeader) {
		s.update(turn{asks: api.Permission})
		return
	}
	s.add(&turn{prompt: prompt})
}

func (s *session) takeAnswer(text string, calls []gjson.Result) {
	if len(calls) > 0 {
		s.update(turn{asks: dialogFor(calls)})
	} else {
		s.update(turn{ending: state.LevelDone, reply: new(strings.Clone(text))})
	}
}

func (s *session) add(t *turn) {
	t.of = s
	s.turns = append(s.turns[max(0, len(s.turns)-keptTurns+1):], t)
}

// last is the latest turn, which may have begun before the reading did.
func (s *session) last() *turn {
	if len(s.turns) == 0 {
		s.add(&turn{})
	}
	return s.turns[len(s.turns)-1]
}

// update replaces what is known of the latest turn. One that was cancelled stays so.
func (s *session) update(next turn) {
	if last := s.last(); last.ending != state.LevelIdle {
		next.of, next.prompt = s, last.prompt
		*last = next
	}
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
