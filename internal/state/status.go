package state

import (
	"slices"

	"baton/internal/api"
)

func (m *machine) level(o Observation) {
	before := m.Level
	if o.Source == FromTitle && m.LevelSource == FromOSC && before != LevelNone {
		return // the title was read before that status was printed
	}
	if o.Source == FromOSC && m.Trailing {
		if m.Trailing = false; o.Level == LevelDone && (m.Expecting || m.Phase == Turning) {
			return // the last turn's end, though baton has begun the next
		}
	}
	if o.Source == FromReport && o.Level.rests() && m.LevelSource == FromOSC && before == LevelWorking {
		m.Trailing = true
	}
	if o.Level != m.Level {
		m.LevelAt = m.now
	}
	m.Level, m.LevelDialog, m.LevelSource, m.LevelStamp = o.Level, o.Dialog, o.Source, o.Stamp
	if o.Level == LevelWorking {
		m.WorkedAt = m.now
	}
	if m.Narrator != "" {
		m.corroborate(o, before)
	} else {
		m.lead(o, before)
	}
}

// lead moves an agent that tells nothing but its status.
func (m *machine) lead(o Observation, before Level) {
	if o.ListsTasks {
		// Applied on both sides of a turn's edge, so that a task counts for the turn in which it shows.
		if o.Level != LevelWorking {
			m.setTasks(o.Tasks)
		}
		defer m.setTasks(o.Tasks)
	}
	switch o.Level {
	case LevelWorking:
		m.closeDialog()
		m.closeTurn()
		m.work(o.Prompt)
	case LevelBlocked:
		m.block(o, before)
	case LevelIdle:
		m.idle(o)
	case LevelDone, LevelError:
		m.done(o, before)
	case LevelCleared:
		m.closeDialog()
	}
}

// work begins a turn. One that names its prompt belongs to the message in that prompt, whoever pressed Enter last.
func (m *machine) work(prompt string) {
	switch {
	case prompt == "":
		m.inTurn()
	case m.Running() && m.Prompted:
		m.emit(Change{Kind: PromptTaken, Reported: true, Prompt: prompt, Joined: true})
	case m.Running():
		m.Prompted = true
		m.emit(Change{Kind: PromptTaken, Reported: true, Prompt: prompt})
	default:
		m.beginTurn(Change{Continued: m.Tentative && m.Joined > 0})
		m.Prompted = true
		m.emit(Change{Kind: PromptTaken, Reported: true, Prompt: prompt})
	}
}

// corroborate takes from a narrating agent's status its dialogs, the first sign of a turn, and the word that an offer awaits.
func (m *machine) corroborate(o Observation, before Level) {
	if o.Level == LevelBlocked {
		m.showDialog(o, before)
		return
	}
	if m.Dialog != nil && m.DialogSource != FromScreen && (before == LevelBlocked || m.DialogSource == o.Source) {
		m.closeDialog()
	}
	if o.Level == LevelWorking {
		m.sawWork(o, before)
	}
	if !o.Level.rests() {
		return
	}
	m.Rested, m.LevelText = m.Running() && m.Worked, o.Text
	// A title says ready behind a wall too, so the screen says when that is gone.
	if o.Source != FromTitle || m.Dialog == nil {
		m.ready()
	}
	m.takeOffer()
	// Only a status file knows of every task, and so that one is gone.
	if o.Source == FromStatusFile && o.ListsTasks && m.Phase == Resting && m.now.Sub(m.StoryAt) > staleStatus {
		m.setTasks(nil)
	}
}

// sawWork holds an agent that has begun to work as in a turn, until narration names that or the status rests.
func (m *machine) sawWork(o Observation, before Level) {
	late := m.Behind && !m.Expecting && m.now.Sub(m.StoryAt) < staleStatus
	m.Behind = false
	if late {
		return
	}
	m.Worked, m.Rested = true, false
	// A subagent keeps the status at working, and a file's rest between two turns is easily missed.
	began := len(m.Tasks) == 0 && (before != LevelWorking || o.Source == FromStatusFile)
	if began && m.Phase != Turning && o.Source != FromHook {
		m.Phase, m.Tentative, m.Prompted = Turning, true, false
	}
}

// showDialog opens the dialog that a narrating agent's status tells of.
func (m *machine) showDialog(o Observation, before Level) {
	dialog := m.withRequest(*o.Dialog)
	// Narration may never name a turn that a printed status shows. It always names one in a status file.
	if m.Tentative && o.Source != FromStatusFile && dialog.Kind != api.Wall && dialog.Kind != api.Auth {
		m.inTurn()
	}
	another := m.DialogSource == o.Source && before == LevelBlocked && o.Text != m.LevelText
	m.LevelText = o.Text
	if m.Dialog == nil || another {
		m.openDialog(dialog, o.Source)
	} else if m.DialogSource == FromScreen && m.Proposal == nil {
		m.retell(dialog)
		m.DialogSource = o.Source
	}
}

func (m *machine) endByStatus(source Source, outcome api.Outcome, reply *string, detail string) {
	m.endTurn(outcome, reply, detail)
	m.EndedBy = []Source{source}
}

// closeTurn stops waiting for the reply to a turn that is over.
func (m *machine) closeTurn() {
	if !m.Closing.IsZero() {
		m.endByStatus(FromOSC, api.OutcomeDone, nil, "")
	}
}

func (m *machine) block(o Observation, before Level) {
	m.closeTurn()
	if m.Expecting || m.Tentative {
		m.inTurn()
	}
	switch {
	case m.Dialog == nil || m.DialogSource == FromScreen && m.Dialog.Kind != o.Dialog.Kind:
		m.openDialog(*o.Dialog, o.Source)
	case m.DialogSource != o.Source:
		m.retell(*o.Dialog)
	case o.Source == FromReport || before != LevelBlocked || o.Text != m.LevelText:
		// A program may repeat a status unchanged, but nobody runs `baton report` twice for one dialog.
		m.openDialog(*o.Dialog, o.Source)
	}
	m.LevelText = o.Text
}

func (m *machine) idle(o Observation) {
	if o.Source == FromTitle && m.Dialog != nil && m.DialogSource == FromScreen && m.Phase != Turning {
		m.Phase = Resting // a title says ready behind a wall too, so the screen says when that is gone
		return
	}
	m.closeDialog()
	switch {
	case o.Reply != nil:
		m.done(o, LevelIdle)
		m.Seen = true
	case m.Phase == Turning && !m.Tentative && m.Closing.IsZero():
		// The window option goes from running to idle when the user watches the turn end.
		outcome := api.OutcomeInterrupted
		if o.Source == FromOption || o.Source == FromTitle {
			outcome = api.OutcomeDone
		}
		m.endByStatus(o.Source, outcome, nil, "")
		m.Seen = true
	case m.Phase == Resting:
		m.Seen = true
	default:
		m.ready()
	}
}

func (m *machine) done(o Observation, before Level) {
	hadDialog := m.Dialog != nil
	m.closeDialog()
	if o.Reply != nil {
		m.Replies = RepliesYes
	}
	if (m.Phase == Resting || m.Tentative) && !m.Expecting && m.Turn > 0 && before == o.Level {
		first := !slices.Contains(m.EndedBy, o.Source)
		if first {
			// A second source tells of the same end.
			m.EndedBy = append(slices.Clone(m.EndedBy), o.Source)
			if o.Reply != nil {
				m.emit(Change{Kind: Replied, Reply: o.Reply})
			}
		}
		if first || o.Source != FromReport {
			return
		}
	}
	if m.Phase == Resting && hadDialog && o.Source == FromOSC && m.Turn > 0 && !m.Expecting {
		return // a child record's dialog has closed under a finished root
	}
	m.inTurn()
	switch {
	case o.Level == LevelError:
		m.endByStatus(o.Source, api.OutcomeError, o.Reply, o.Text)
	case o.Source == FromOSC && (m.Replies == RepliesYes || m.Replies == RepliesMaybe && m.Ours):
		if m.Closing.IsZero() {
			m.Closing = m.now
		}
	default:
		wasClosing := !m.Closing.IsZero()
		m.endByStatus(o.Source, api.OutcomeDone, o.Reply, "")
		if wasClosing {
			m.EndedBy = append(m.EndedBy, FromOSC)
		}
	}
}
