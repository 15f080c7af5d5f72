//go:build agents

package e2e

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"baton/internal/api"
	"baton/internal/scripted/model"
)

// randomTask is one prompt of a sender's or of the person's: what is planned for it, and how far it has come.
type randomTask struct {
	// token is in its prompt and its reply, and in no other's: "job" or "own", and two digits.
	token string
	pause time.Duration // before it is sent
	think time.Duration // the model's sleep
	// dialog is what its tool call would ask of somebody, if it makes one.
	dialog api.BlockKind
	// hookDecides is set if the user's hook answers in place of anybody.
	hookDecides   bool
	personAnswers bool
	declines      bool
	fails         bool
	untested      bool // the user's Stop hook sends its reply back
	forbidden     bool // the user's prompt hook rejects it
	long          bool
	byAsk         bool
	queues        bool

	id         api.MessageID
	sentAt     time.Time
	approved   bool
	declinedAt time.Time
	refused    bool
	ended      bool
}

// The words that the user's hooks look for.
const (
	untestedWord  = "untested"
	forbiddenWord = "forbidden"
)

func drawTask(rng *rand.Rand, home randomHome, token string) randomTask {
	task := randomTask{
		token:         token,
		pause:         drawMillis(rng, 0, 1800),
		think:         drawOne(rng, 0, 200*time.Millisecond, 600*time.Millisecond, time.Second),
		dialog:        drawOne(rng, "", "", "", "", api.Permission, api.Permission, api.Question),
		personAnswers: chance(rng, 50),
		declines:      chance(rng, 30),
		fails:         chance(rng, 6),
		untested:      chance(rng, 60) && home.blocksStop,
		forbidden:     chance(rng, 25) && home.rejectsPrompts,
		long:          chance(rng, 15),
		byAsk:         chance(rng, 60),
		queues:        chance(rng, 75),
	}
	if task.dialog == api.Permission && home.permission != "" {
		task.hookDecides = true
		task.approved = home.permission == "allow"
	}
	return task
}

func (t randomTask) text() string {
	text := fmt.Sprintf("%s [[sleep %s]]", t.token, t.think)
	switch t.dialog {
	case api.Permission:
		text += "[[run touch " + t.file() + "]]"
	case api.Question:
		text += "[[question Pick a colour | red | blue]]"
	}
	if t.fails {
		text += "[[fail]]"
	}
	reply := "answer to " + t.token
	if t.untested {
		reply += ", " + untestedWord
	}
	text += "[[say " + reply + "]]"
	if t.forbidden {
		text += " " + forbiddenWord
	}
	if t.long {
		text += strings.Repeat("\none more line of the brief", 60)
	}
	return text
}

// file is what its command leaves behind.
func (t randomTask) file() string { return "ran-" + t.token }

func (t randomTask) fromPerson() bool { return !strings.HasPrefix(t.token, "job") }

func (t randomTask) needsAnswer() bool { return t.dialog != "" && !t.hookDecides }

func (t randomTask) isIn(prompt string) bool { return strings.Contains(prompt, t.token) }

// firstHeard is the index of the first exchange that held the task, or -1.
func (t randomTask) firstHeard(exchanges []model.Exchange) int {
	return slices.IndexFunc(exchanges, func(e model.Exchange) bool { return slices.ContainsFunc(e.History, t.isIn) })
}

var taskToken = regexp.MustCompile(`(job|own|draft)\d\d`)

// tokensIn lists the tasks and drafts that a text holds, each once.
func tokensIn(text string) []string {
	return slices.Compact(taskToken.FindAllString(text, -1))
}

type timedStep struct {
	at   time.Time
	what string
}

type timeSpan struct{ from, to time.Time }

func (s timeSpan) overlaps(other timeSpan) bool {
	return !s.from.After(other.to) && !other.from.After(s.to)
}

// batonAnswer is what one command said, at some instant while it ran.
type batonAnswer struct {
	timeSpan
	command string
	// token is the task that it is about, or empty for the agent.
	token   string
	code    int
	outcome api.Outcome
	reply   *string
	shared  bool
	blocked *api.Dialog
}

// personMove is a kind of step that changes what baton and the agent may do.
type personMove int

const (
	opensView personMove = iota
	opensAgentsView
	clearsConversation
	compactsConversation
)

// personSpan lasts from the person's first key until the box is back.
type personSpan struct {
	timeSpan
	move personMove
}

// runFacts is what the parties of a run have done and have been told.
type runFacts struct {
	tasks   []randomTask
	answers []batonAnswer
	moves   []personSpan
	steps   []timedStep
}

// taskOf finds the task that an exchange works on.
func (f runFacts) taskOf(e model.Exchange) randomTask {
	for _, task := range f.tasks {
		if task.isIn(e.Prompt) {
			return task
		}
	}
	return randomTask{}
}

// runNotes collects the facts from all parties.
type runNotes struct {
	mu    sync.Mutex
	facts runFacts
}

func (n *runNotes) edit(change func(*runFacts)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	change(&n.facts)
}

func (n *runNotes) snapshot() (facts runFacts) {
	n.edit(func(f *runFacts) {
		facts = runFacts{slices.Clone(f.tasks), slices.Clone(f.answers), slices.Clone(f.moves), slices.Clone(f.steps)}
	})
	return facts
}

func (n *runNotes) step(format string, args ...any) {
	n.edit(func(f *runFacts) { f.steps = append(f.steps, timedStep{time.Now(), fmt.Sprintf(format, args...)}) })
}

func (n *runNotes) add(task randomTask) randomTask {
	n.edit(func(f *runFacts) { f.tasks = append(f.tasks, task) })
	return task
}

func (n *runNotes) update(token string, change func(*randomTask)) {
	n.edit(func(f *runFacts) {
		change(&f.tasks[slices.IndexFunc(f.tasks, func(t randomTask) bool { return t.token == token })])
	})
}

// open lists the senders' tasks that have no final outcome yet.
func (n *runNotes) open() (tokens []string) {
	for _, task := range n.snapshot().tasks {
		if !task.fromPerson() && !task.ended {
			tokens = append(tokens, task.token)
		}
	}
	return tokens
}

func (n *runNotes) allEnded() bool { return len(n.open()) == 0 }

// latest returns the model's last exchange and its task. Both are zero before the first.
func (r *randomRun) latest() (model.Exchange, randomTask) {
	exchanges := r.model.Exchanges()
	if len(exchanges) == 0 {
		return model.Exchange{}, randomTask{}
	}
	last := exchanges[len(exchanges)-1]
	return last, r.notes.snapshot().taskOf(last)
}

// cutShort reports whether an exchange ended its turn with no answer.
func cutShort(e model.Exchange, task randomTask) bool {
	return e.Ending == model.Abandoned || e.Ending == model.Failed || e.Ending == model.Called && !task.declinedAt.IsZero()
}

// noteAnswer is called just before somebody answers the task's dialog as planned.
func (t *randomTask) noteAnswer() {
	if t.declines {
		t.declinedAt = time.Now()
	} else {
		t.approved = true
	}
}
