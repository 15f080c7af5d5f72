package state

import (
	"slices"
	"time"

	"baton/internal/api"
)

// How long the machine waits for evidence that should follow.
const (
	// restFollowsOffer is how soon an agent rests after its offer, if no hook holds it up.
	restFollowsOffer = 100 * time.Millisecond
	// staleStatus is how far a status may trail.
	staleStatus = time.Second
	// narratedWithin is how far narration may trail a status that has come to rest.
	narratedWithin = 500 * time.Millisecond
	// unended is how long a status file must be at rest before a turn counts as stopped without a record.
	unended = 2 * time.Second
	// unendedOnScreen is the same for a printed status, which is that of whatever the pane shows.
	unendedOnScreen = 30 * time.Second
	// followOn is how soon a prompt that joined a turn gets its own, if it does.
	followOn = 200 * time.Millisecond
	// resumeWithin is how soon the end of a task resumes the agent, if it does.
	resumeWithin = 500 * time.Millisecond
	// launchPromptWithin is how long an agent may rest before it takes the prompt on its command line.
	launchPromptWithin = 10 * time.Second
	firstReply         = 100 * time.Millisecond
	usualReply         = time.Second
)

// timer is what happens at an instant, unless something is observed first. The zero value is no timer.
type timer struct {
	due  time.Time
	fire func(*machine)
}

// Deadline is when the agent next needs a Tick, or zero if it needs none.
func (a *Agent) Deadline() time.Time { return a.next().due }

// next is the one place that says what happens when time passes.
func (a *Agent) next() timer {
	switch {
	case a.Phase == Ended:
		return timer{}
	case !a.Closing.IsZero():
		return a.replyTimer()
	case a.Level == LevelCleared && a.Narrator == "" && (a.Phase == Resting || a.Phase == Turning):
		// A program clears its status as it exits, and the exit is the better news.
		return timer{a.LevelAt.Add(staleStatus), (*machine).lose}
	case a.Dialog != nil || a.Level == LevelBlocked && a.LevelDialog != nil:
		return a.dialogTimer()
	case a.Tentative:
		return a.tentativeTimer()
	case a.Phase == Turning:
		return a.turnTimer()
	case a.Phase == Resting:
		return a.taskTimer()
	case a.LaunchPrompt && a.Level.rests():
		return a.after(launchPromptWithin, (*machine).dropLaunchPrompt)
	}
	return timer{}
}

// after counts from the last change of the status or the story.
func (a *Agent) after(quiet time.Duration, fire func(*machine)) timer {
	return timer{later(a.StoryAt, a.LevelAt).Add(quiet), fire}
}

func (a *Agent) replyTimer() timer {
	if a.Replies == RepliesYes {
		return timer{a.Closing.Add(usualReply), (*machine).closeTurn}
	}
	return timer{a.Closing.Add(firstReply), func(m *machine) {
		m.Replies = RepliesNo
		m.closeTurn()
	}}
}

// dialogTimer lets the status settle a disagreement with narration over whether a dialog is open.
func (a *Agent) dialogTimer() timer {
	switch {
	case a.Narrator == "" || a.Level == LevelNone:
		return timer{}
	case a.Dialog == nil:
		return a.after(staleStatus, func(m *machine) { m.openDialog(*m.LevelDialog, m.LevelSource) })
	case a.Level != LevelBlocked && a.DialogSource != FromScreen:
		return a.after(staleStatus, (*machine).closeDialog)
	}
	return timer{}
}

// tentativeTimer decides a turn that nothing has named.
func (a *Agent) tentativeTimer() timer {
	switch {
	case a.Waiting > 0 && a.Level != LevelWorking, a.Waiting > 0 && len(a.Tasks) > 0:
		return a.after(unended, func(m *machine) {
			m.emptyQueue()
			m.calm()
		})
	case a.Joined == 0 && (a.Level == LevelDone || a.Level == LevelError):
		return a.after(staleStatus, (*machine).endUnnarrated)
	case a.Level == LevelNone || a.Level == LevelCleared:
		return a.after(staleStatus, (*machine).calm)
	case a.Level.rests() && a.Joined > 0:
		return a.after(followOn, (*machine).calm)
	case a.Level.rests():
		return a.after(narratedWithin, (*machine).calm)
	case len(a.Tasks) > 0:
		// A subagent keeps the status at working, so it tells nothing.
		return a.after(unended, (*machine).calm)
	}
	return timer{}
}

// turnTimer ends a turn that narration leaves open while the status rests.
func (a *Agent) turnTimer() timer {
	switch {
	case a.Proposal != nil && a.Level != LevelWorking:
		return a.after(staleStatus, (*machine).closeProposal)
	case a.Offer != nil && a.Level == LevelNone:
		return timer{a.Offer.At.Add(unended), (*machine).endUnnarrated} // there is no status to decide it
	case a.Narrator == "" || !a.Level.rests():
		return timer{}
	case !a.Prompted:
		return a.after(staleStatus, (*machine).endUnnarrated)
	case a.LevelSource == FromTitle:
		return timer{} // settings can keep a turn out of the title
	case a.LevelSource == FromOSC:
		return a.after(unendedOnScreen, (*machine).endUnnarrated)
	}
	return a.after(unended, (*machine).endUnnarrated)
}

func (a *Agent) taskTimer() timer {
	finite := slices.ContainsFunc(a.Tasks, func(t Task) bool { return !t.OpenEnded })
	switch {
	case !a.Owed.IsZero():
		return timer{later(a.Owed, a.StoryAt).Add(resumeWithin), (*machine).settle}
	case a.Busy() && !a.Overdue && !finite:
		return timer{a.Since.Add(a.Patience), (*machine).overdue}
	}
	return timer{}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// endUnnarrated ends a turn on the status alone. That cannot vouch for a prompt which narration began.
func (m *machine) endUnnarrated() {
	m.Joined = 0
	switch {
	case m.Offer != nil && m.Crowded:
		m.endByStatus(m.LevelSource, api.OutcomeGap, nil, "another prompt came during the turn, and the agent's record does not say which it answered")
	case m.Offer != nil && m.Level.rests():
		m.endWithOffer()
	case m.Level == LevelError:
		m.endByStatus(m.LevelSource, api.OutcomeError, nil, m.LevelText)
	case m.Level == LevelDone && !m.Prompted && !m.Expecting:
		m.endByStatus(m.LevelSource, api.OutcomeDone, nil, "")
	case m.Level == LevelIdle && m.LevelSource != FromTitle:
		m.endByStatus(m.LevelSource, api.OutcomeInterrupted, nil, "")
	default:
		m.endByStatus(m.LevelSource, api.OutcomeGap, nil, "the agent's record does not say how the turn ended")
	}
}

func (m *machine) dropLaunchPrompt() {
	m.LaunchPrompt = false
	m.ready()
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
