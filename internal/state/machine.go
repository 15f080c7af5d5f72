package state

import (
	"crypto/sha256"
	"encoding/base32"
	"slices"
	"strconv"
	"strings"
	"time"

	"baton/internal/api"
)

// Apply returns the agent after one observation, and what changed on the way.
func Apply(a Agent, o Observation) (Agent, []Change) {
	if a.Phase == Ended {
		return a, nil
	}
	m := machine{Agent: a, now: o.At}
	if m.Tag == "" {
		m.Tag = tagOf(o.At)
	}
	m.observe(o)
	if m.State() != a.State() || m.Ends != a.Ends || m.Dialogs != a.Dialogs {
		m.Since = o.At
	}
	return m.Agent, m.changes
}

// machine never writes into a slice or dialog that it was given, so earlier values of an Agent stay valid.
type machine struct {
	Agent
	now     time.Time
	changes []Change
}

func (m *machine) emit(change Change) {
	change.After = m.Agent
	m.changes = append(m.changes, change)
}

func (m *machine) observe(o Observation) {
	switch o.Kind {
	case Leveled:
		m.level(o)
	case Identified:
	case Recognised:
		if m.Turn == 0 && m.Level == LevelNone {
			m.closeDialog()
			m.Phase = Starting
		}
	case Counted:
		if m.Narrator == "" {
			m.setTasks(o.Tasks)
		}
	case Tick:
		if next := m.next(); next.fire != nil && !next.due.After(m.now) {
			next.fire(m)
		}
	case Submitted:
		if m.Phase == Resting {
			m.Expecting = true
		} else if m.Phase == Turning && m.Narrator == "" {
			m.Joined++
		}
	case Named:
		if m.Phase == Turning && !m.Tentative {
			m.emit(Change{Kind: PromptTaken, Prompt: o.Text})
		}
	case Mistaken:
		if m.Phase == Turning && m.Ours {
			m.Ours = false
			m.Joined++
			m.emit(Change{Kind: Displaced})
		}
	case Withdrawn:
		m.Expecting = false
	case Described:
		if m.Dialog != nil && m.Dialog.ID == o.Dialog.ID {
			m.Dialog = o.Dialog
		}
	case Silent:
		if m.Phase == Starting && m.Level == LevelNone {
			m.LaunchPrompt = false
			m.Phase = Unknown
		}
	case Looked:
		m.Seen = true
	case Missed:
		m.Level, m.LevelDialog = LevelNone, nil
		if m.Narrator == "" && (m.Phase == Turning || m.Dialog != nil || m.Expecting || m.Busy()) {
			m.lose()
		}
		if m.Narrator != "" {
			m.calm()
		}
	case Exited:
		m.exit(o)
	default:
		m.narrate(o)
	}
}

func (m *machine) exit(o Observation) {
	if !m.Closing.IsZero() {
		m.endTurn(api.OutcomeDone, nil, "")
	}
	m.Phase, m.ExitCode = Ended, o.ExitCode
	m.Dialog, m.Tasks, m.Owed, m.Tentative = nil, nil, time.Time{}, false
	m.emit(Change{Kind: Gone, Outcome: api.OutcomeExited, Detail: o.Text})
}

// lose admits that the agent's state is no longer known.
func (m *machine) lose() {
	m.closeDialog()
	if m.Phase == Resting && (m.Expecting || m.Busy()) {
		m.beginTurn(Change{Expected: m.Expecting})
	}
	m.Tasks, m.Owed, m.Joined = nil, time.Time{}, 0
	if m.Phase == Turning {
		m.endTurn(api.OutcomeGap, nil, "its reports stopped or were lost")
	}
	m.Phase, m.Expecting = Unknown, false
}

func (m *machine) ready() {
	if m.Phase == Starting || m.Phase == Unknown {
		m.closeDialog()
		if m.LaunchPrompt {
			m.Phase = Starting
			return
		}
		m.Phase = Resting
		m.emit(Change{Kind: BecameReady})
	}
}

// inTurn makes sure that a counted turn runs.
func (m *machine) inTurn() {
	if m.Phase != Turning || m.Tentative {
		m.beginTurn(Change{Expected: m.Expecting, Continued: m.Tentative && m.Joined > 0})
	}
}

func (m *machine) beginTurn(change Change) {
	// A status can tell of a turn's dialog before narration tells of the turn.
	if !m.Tentative || m.Level != LevelBlocked {
		m.closeDialog()
	}
	if change.Continued {
		m.Joined--
	} else {
		m.calm()
	}
	m.Phase, m.Tentative, m.StoryAt = Turning, false, m.now
	m.Turn++
	m.Key, m.Prompted, m.Resumed, m.Overdue = "", change.Continued, false, false
	m.LaunchPrompt, m.Rested, m.Behind = false, false, false
	m.Ours, m.Expecting, m.TasksBefore = m.Expecting, false, m.Tasks
	change.Kind = TurnBegan
	m.emit(change)
}

// calm drops a tentative turn.
func (m *machine) calm() {
	if m.Tentative {
		m.Phase, m.Tentative, m.Joined, m.StoryAt = Resting, false, 0, m.now
		if m.LaunchPrompt {
			m.Phase = Starting
		}
		m.emit(Change{Kind: Calmed})
	}
}

func (m *machine) endTurn(outcome api.Outcome, reply *string, detail string) {
	m.closeDialog()
	m.inTurn()
	outcome, detail = m.conclude(outcome, reply, detail)
	change := Change{Kind: TurnEnded, Outcome: outcome, Reply: reply, Detail: detail, Provisional: m.Provisional}
	// An agent that only gives its status is taken to be resumed when a task ended and nobody typed.
	change.Resumed = m.Resumed || m.Narrator == "" && !m.Ours && !m.Owed.IsZero()
	if change.Resumed {
		m.Owed = time.Time{}
	}
	for _, task := range m.Tasks {
		if !holds(m.TasksBefore, task.ID) {
			change.NewTasks = append(change.NewTasks, task.ID)
		}
	}
	m.Ends++
	m.Last, m.Detail, m.Seen = outcome, detail, false
	m.Phase, m.StoryAt, m.Closing, m.TasksBefore, m.EndedBy = Resting, m.now, time.Time{}, nil, nil
	m.Announced, m.Provisional, m.Crowded, m.Worked = false, false, false, false
	m.Offer, m.Request, m.Proposal = nil, nil, nil
	if m.Joined > 0 || m.Waiting > 0 {
		m.Phase, m.Tentative = Turning, true
	}
	m.emit(change)
}

// conclude makes a follow-up of a turn whose reply ends with a question.
func (m *machine) conclude(outcome api.Outcome, reply *string, detail string) (api.Outcome, string) {
	if outcome == api.OutcomeDone && reply != nil {
		if question, asks := closingQuestion(*reply); asks {
			m.Dialogs++
			return api.OutcomeFollowup, question
		}
	}
	return outcome, detail
}

func (m *machine) setTasks(tasks []Task) {
	outlivedTurn := m.Tasks
	if m.Phase == Turning && !m.Tentative {
		outlivedTurn = m.TasksBefore
	}
	ended := func(t Task) bool { return holds(m.Tasks, t.ID) && !holds(tasks, t.ID) }
	if m.Turn > 0 && slices.ContainsFunc(outlivedTurn, ended) {
		m.Owed = m.now
	}
	m.Tasks = tasks
}

// dialogID names the agent's latest dialog.
func (a *Agent) dialogID() string { return "d" + strconv.Itoa(a.Dialogs) + "-" + a.Tag }

// tagOf spells an instant in a few letters. No two agents are first observed in the same nanosecond.
func tagOf(now time.Time) string {
	const letters = 6
	sum := sha256.Sum256(strconv.AppendInt(nil, now.UnixNano(), 10))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:letters])
}

func (m *machine) openDialog(dialog api.Dialog, source Source) {
	if dialog.Options == nil {
		dialog.Options = []string{}
	}
	m.Dialogs++
	dialog.ID = m.dialogID()
	m.Dialog, m.DialogSource, m.StoryAt = &dialog, source, m.now
	m.emit(Change{Kind: DialogOpened, Outcome: api.OutcomeBlocked})
}

// retell adds what a second source says of the open dialog.
func (m *machine) retell(told api.Dialog) {
	dialog := *m.Dialog
	if told.Kind != api.Wall {
		dialog.Kind = told.Kind
	}
	if told.Detail != "" {
		dialog.Detail = told.Detail
	}
	if len(told.Options) > 0 {
		dialog.Options = told.Options
	}
	m.Dialog = &dialog
}

func (m *machine) closeDialog() {
	if m.Dialog != nil {
		m.Dialog, m.StoryAt = nil, m.now
		m.emit(Change{Kind: DialogClosed})
	}
}
