package state

import (
	"slices"
	"time"

	"baton/internal/api"
)

func (m *machine) narrate(o Observation) {
	switch {
	case o.Source == FromScreen:
	case o.Source == FromTranscript && m.Narrator == FromHook:
		return // the same story, later
	case m.Narrator != FromHook:
		m.Narrator = o.Source
	}
	switch o.Kind {
	case Started:
		m.ready()
	case Prompted:
		m.prompt(o)
	case Asked:
		m.ask(o)
	case Answered:
		m.closeDialog()
		if m.Level == LevelBlocked {
			// The status has yet to catch up; it must not open the dialog again.
			m.LevelDialog = nil
		}
	case Finished:
		m.end(o, api.OutcomeDone)
	case Interrupted:
		m.end(o, api.OutcomeInterrupted)
	case Failed:
		m.end(o, api.OutcomeError)
	case Recalled:
		m.recall(o)
	case TaskBegan:
		m.Tasks = append(m.without(o.Tasks), o.Tasks...)
	case TaskEnded:
		m.setTasks(m.without(o.Tasks))
	}
}

func (m *machine) without(tasks []Task) []Task {
	return slices.DeleteFunc(slices.Clone(m.Tasks), func(t Task) bool { return holds(tasks, t.ID) })
}

func (m *machine) prompt(o Observation) {
	running := m.Phase == Turning && !m.Tentative
	switch {
	case running && !m.Prompted:
		// The status began this turn a moment ago.
	case o.Dequeued && m.Tentative && m.Joined > 0:
		m.inTurn()
		m.Key = o.Key
		return
	case m.Phase == Turning && (o.Enqueued || o.Key == m.Key || m.Key == "" && running):
		if !o.Resumes {
			m.Joined++
			m.emit(Change{Kind: PromptTaken, Prompt: o.Text, Joined: true})
		}
		return
	default:
		if running {
			m.Joined = 0
			m.endTurn(api.OutcomeGap, nil, "the next turn began, and this one's end was not reported")
		}
		m.beginTurn(Change{})
	}
	m.Key, m.Prompted, m.Resumed = o.Key, true, o.Resumes
	m.emit(Change{Kind: PromptTaken, Prompt: o.Text})
}

func (m *machine) recall(o Observation) {
	if o.Ending == "" || m.Phase == Turning {
		return
	}
	if m.Dialog == nil {
		m.ready()
	}
	m.Phase, m.Tasks = Resting, o.Tasks
	if m.Ends == 0 {
		outcomes := map[Kind]api.Outcome{Finished: api.OutcomeDone, Interrupted: api.OutcomeInterrupted, Failed: api.OutcomeError}
		m.Last, m.Detail = m.conclude(outcomes[o.Ending], o.Reply, o.Text)
		m.Turn, m.Ends, m.Seen = 1, 1, false
	}
	if o.Reply != nil {
		m.emit(Change{Kind: Replied, Reply: o.Reply})
	}
}

func (m *machine) ask(o Observation) {
	if m.Tentative && o.Source != FromScreen && o.Dialog.Kind != api.Wall {
		m.inTurn()
	}
	// A status that was quicker than the hook has opened the same dialog.
	if m.Dialog != nil && o.Source == FromHook && m.DialogSource != FromHook && m.now.Sub(m.StoryAt) < staleStatus {
		m.retell(*o.Dialog)
		m.DialogSource = o.Source
		return
	}
	m.openDialog(*o.Dialog, o.Source)
}

func (m *machine) end(o Observation, outcome api.Outcome) {
	// A status may have ended the turn first: this is then the same end, told better.
	if m.Phase == Resting && len(m.EndedBy) > 0 && !slices.Contains(m.EndedBy, o.Source) && !m.Expecting {
		m.EndedBy = nil
		if o.Reply != nil {
			m.emit(Change{Kind: Replied, Reply: o.Reply})
		}
		return
	}
	if m.Phase != Turning && outcome == api.OutcomeInterrupted {
		m.closeDialog()
		return
	}
	if m.Phase != Turning {
		// A stop hook of the user's made the agent go on. That is no answer to a prompt of baton's.
		expecting := m.Expecting
		m.beginTurn(Change{})
		defer func() { m.Expecting = expecting }()
	}
	m.inTurn()
	if o.ListsTasks {
		m.setTasks(o.Tasks)
	}
	m.Closing = time.Time{}
	m.endTurn(outcome, o.Reply, o.Text)
}
