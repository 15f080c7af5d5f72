package state

import (
	"slices"
	"time"

	"baton/internal/api"
)

// How long the machine waits before it believes a status over narration, or silence over a promise.
const (
	// freshStatus is for a status that changed after the narration did; it covers a hook that is a little late.
	freshStatus = 100 * time.Millisecond
	// staleStatus is for one that did not, and may merely trail.
	staleStatus = time.Second
	// unannounced is how long a status must say working before that counts as a turn that nobody narrated.
	unannounced = 250 * time.Millisecond
	// unended is how long a status must be at rest before a narrated turn counts as over.
	unended = 2 * time.Second
	// followOn is how soon a prompt that joined a turn gets its own, if it does.
	followOn = 200 * time.Millisecond
	// resumeWithin is how soon the end of a task resumes the agent, if it does.
	resumeWithin = 500 * time.Millisecond
	firstReply   = 100 * time.Millisecond
	usualReply   = time.Second
)

// Deadline is when the agent next needs a Tick, or zero if it needs none.
func (a *Agent) Deadline() time.Time {
	due, _ := a.next()
	return due
}

// next is the one place that says what happens when time passes.
func (a *Agent) next() (time.Time, func(*machine)) {
	quiet, grace := a.StoryAt, staleStatus
	fresh := a.LevelAt.After(a.StoryAt)
	if fresh {
		quiet, grace = a.LevelAt, freshStatus
	}
	// Settings can keep a turn out of the title.
	narrated := a.Narrator != "" && a.Level != LevelNone && (a.LevelSource != FromTitle || a.Level != LevelIdle)
	switch {
	case a.Phase == Ended:
		return time.Time{}, nil
	case !a.Closing.IsZero() && a.Replies == RepliesYes:
		return a.Closing.Add(usualReply), (*machine).closeTurn
	case !a.Closing.IsZero():
		return a.Closing.Add(firstReply), func(m *machine) { m.Replies = RepliesNo; m.closeTurn() }
	case a.Level == LevelCleared && a.Narrator == "" && (a.Phase == Resting || a.Phase == Turning):
		// A program clears its status as it exits, and the exit is the better news.
		return a.LevelAt.Add(staleStatus), (*machine).lose
	case narrated && a.Dialog == nil && a.Level == LevelBlocked && a.LevelDialog != nil:
		return quiet.Add(grace), func(m *machine) { m.openDialog(*m.LevelDialog, FromStatusFile) }
	case narrated && a.Dialog != nil && a.Level != LevelBlocked && a.DialogSource != FromScreen:
		return quiet.Add(grace), (*machine).closeDialog
	case a.Dialog != nil:
		return time.Time{}, nil
	case a.Tentative && a.Joined == 0 && a.Level == LevelDone:
		return quiet.Add(staleStatus), func(m *machine) { m.endByStatus(FromOSC, api.OutcomeDone, nil, "") }
	case a.Tentative && (a.Level == LevelNone || a.Level == LevelCleared):
		return quiet.Add(staleStatus), (*machine).calm
	case a.Tentative && a.Level.rests():
		return quiet.Add(followOn), (*machine).calm
	case a.Tentative && len(a.Tasks) > 0:
		// A subagent keeps the status at working, so it tells nothing.
		return quiet.Add(unended), (*machine).calm
	case narrated && a.Phase == Turning && !a.Tentative && a.Level.rests():
		return quiet.Add(unended), (*machine).endUnnarrated
	case a.Phase != Resting:
		return time.Time{}, nil
	case !a.Owed.IsZero():
		return later(a.Owed, a.StoryAt).Add(resumeWithin), (*machine).settle
	case a.Busy() && !a.Overdue && !slices.ContainsFunc(a.Tasks, func(t Task) bool { return !t.OpenEnded }):
		return a.Since.Add(a.Patience), (*machine).overdue
	case narrated && fresh && a.Level == LevelWorking && len(a.Tasks) == 0:
		return quiet.Add(unannounced), func(m *machine) { m.Phase, m.Tentative = Turning, true }
	}
	return time.Time{}, nil
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func (m *machine) endUnnarrated() {
	outcome := api.OutcomeInterrupted
	if m.Level == LevelDone {
		outcome = api.OutcomeDone
	}
	m.Joined = 0
	m.endByStatus(FromStatusFile, outcome, nil, "")
}

func (m *machine) settle() {
	m.Owed = time.Time{}
	m.Overdue = m.Overdue && len(m.Tasks) > 0
	m.emit(Change{Kind: Settled, Outcome: m.Last})
}

func (m *machine) overdue() {
	m.Overdue = true
	m.emit(Change{Kind: Overdue, Outcome: api.OutcomeBackground})
}
