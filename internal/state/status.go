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
	m.Level, m.LevelDialog = o.Level, o.Dialog
	if m.TitleOnly() && o.Source == FromOSC && o.Level == LevelIdle {
		m.wasStarting()
	}
	m.LevelSource = o.Source
	unplaced := m.Phase == Starting || m.Phase == Unknown
	if m.Narrator != "" && !unplaced {
		m.corroborate(o, before)
		return
	}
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
		m.inTurn()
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

// wasStarting takes back a turn that was only the spinner of start-up.
func (m *machine) wasStarting() {
	m.Phase, m.Turn, m.Level = Starting, 0, LevelIdle
	m.ready()
}

// corroborate takes from a narrating agent's status what cannot be out of date. The rest waits for next.
func (m *machine) corroborate(o Observation, before Level) {
	if o.Level == LevelError && before != LevelError && m.Phase == Turning && !m.Tentative {
		m.endByStatus(o.Source, api.OutcomeError, nil, o.Text)
	}
	// Only a status file knows of every task, and so that one is gone.
	if o.Source == FromStatusFile && o.ListsTasks && len(o.Tasks) == 0 && m.Phase == Resting && m.now.Sub(m.StoryAt) > staleStatus {
		m.setTasks(nil)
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
