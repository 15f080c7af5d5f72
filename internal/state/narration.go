package state

import (
	"slices"

	"baton/internal/api"
)

func (m *machine) narrate(o Observation) {
	if m.Narrator == "" && o.Source != FromScreen {
		m.Narrator = o.Source
	}
	if m.outdated(o) {
		return
	}
	switch o.Kind {
	case Announced, Requested, Offered:
		m.announce(o)
	case Started:
		m.ready()
	case Prompted:
		m.prompt(o)
	case Queued, Merged, Unqueued:
		m.queue(o)
	case Continued:
		m.accept()
		m.Offer = nil
	case Asked:
		m.ask(o)
	case Answered:
		m.closeDialog()
		if m.Level == LevelBlocked {
			// The status has yet to catch up; it must not open the dialog again.
			m.LevelDialog = nil
		}
	case Proposed:
		m.inTurn()
		m.Proposal = o.Reply
		m.openDialog(api.Dialog{Kind: api.Plan, Detail: *o.Reply}, FromScreen)
	case Finished, Interrupted, Failed, Lost:
		m.end(o, o.Kind.Outcome())
	case Rejected:
		m.reject(o)
	case Left, Returned:
		m.Elsewhere = o.Kind == Left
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
	if m.Proposal != nil && o.Resumes {
		m.closeDialog()
		m.Proposal, m.Key = nil, o.Key
		return
	}
	m.closeProposal()
	running := m.Running()
	switch {
	case running && !m.Prompted:
		// The status began this turn a moment ago.
		m.Key, m.Prompted, m.Resumed = o.Key, true, o.Resumes
		m.emit(Change{Kind: PromptTaken, Prompt: o.Text})
	case o.Dequeued && m.Tentative && m.Joined > 0:
		m.inTurn()
		m.Key = o.Key
	case running && o.Keyed && o.Key == m.Key && m.Announced:
		m.Announced = false
		m.accept()
	case running && o.Keyed && o.Key == m.Key && o.Key != "":
		m.merge(o.Text)
	case !o.Keyed && m.Phase == Turning && (running || m.Joined > 0) && (o.Enqueued || o.Key == m.Key || m.Key == "" && running):
		if !o.Resumes {
			m.Joined++
			m.emit(Change{Kind: PromptTaken, Prompt: o.Text, Joined: true})
		}
	default:
		if running {
			m.overtake()
		}
		m.beginPrompted(o, false)
	}
}

// overtake ends a turn because the next has begun.
func (m *machine) overtake() {
	m.Joined = 0
	if m.Rested {
		m.endTurn(api.OutcomeInterrupted, nil, "")
		return
	}
	m.endTurn(api.OutcomeGap, nil, "the next turn began, and this one's end was not reported")
}

func (m *machine) beginPrompted(o Observation, announced bool) {
	if !o.Resumes {
		m.Waiting = max(0, m.Waiting-1)
	}
	m.beginTurn(Change{Expected: m.Expecting && !o.Resumes})
	m.Key, m.Prompted, m.Resumed = o.Key, true, o.Resumes
	m.Announced, m.Provisional = announced, announced
	m.emit(Change{Kind: PromptTaken, Prompt: o.Text})
}

// closeProposal ends a turn whose plan was not taken up.
func (m *machine) closeProposal() {
	if m.Proposal != nil {
		m.endTurn(api.OutcomeDone, m.Proposal, "")
	}
}

// queue follows the agent's own queue of prompts.
func (m *machine) queue(o Observation) {
	switch {
	case o.Kind == Unqueued:
		m.emptyQueue()
	case !m.Running():
	case o.Kind == Queued:
		m.Waiting++
		m.emit(Change{Kind: PromptTaken, Prompt: o.Text, Joined: true, Queued: true, Seen: o.Source == FromScreen})
	default:
		m.merge(o.Text)
	}
}

func (m *machine) merge(prompt string) {
	m.Waiting = max(0, m.Waiting-1)
	m.emit(Change{Kind: PromptTaken, Prompt: prompt, Joined: true})
}

func (m *machine) emptyQueue() {
	m.Waiting = 0
	m.emit(Change{Kind: QueueEmptied})
}

// reject ends the turn of a prompt that was turned down. A prompt that came during another's turn leaves that running.
func (m *machine) reject(o Observation) {
	m.closeProposal()
	if m.Running() && m.Prompted && !m.Provisional && (o.Key == "" || o.Key != m.Key) {
		m.emit(Change{Kind: PromptRejected, Prompt: o.Prompt, Detail: o.Text})
		return
	}
	ours := m.Expecting || m.Running() && m.Ours
	m.inTurn()
	m.Provisional, m.PromptSum = false, sumOf(o.Prompt)
	m.emit(Change{Kind: PromptRejected, Prompt: o.Prompt, Detail: o.Text, Expected: ours})
	m.endNarrated(api.OutcomeRejected, nil, o.Text)
}

func (m *machine) recall(o Observation) {
	if o.Ending == "" || m.Running() {
		return
	}
	m.LaunchPrompt, m.Tasks = false, o.Tasks
	if m.Dialog == nil {
		m.ready()
	}
	if !m.Tentative {
		m.Phase = Resting
	}
	if m.Ends == 0 {
		m.Last, m.Detail = m.conclude(o.Ending.Outcome(), o.Reply, o.Text)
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
	if o.Keyed && o.Source == FromHook && (!m.Running() || o.Key != m.Key) {
		return // narration has yet to begin that turn, and will end it too
	}
	m.closeProposal()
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
	m.inTurn()
	if outcome == api.OutcomeDone || outcome == api.OutcomeError {
		m.accept()
	}
	switch {
	case m.Offer != nil && outcome == api.OutcomeDone:
		m.setTasks(m.Offer.Tasks) // a hook knows each by its id
	case o.ListsTasks:
		m.setTasks(o.Tasks)
	}
	m.endNarrated(outcome, o.Reply, o.Text)
}

// endNarrated ends the turn on the agent's own word, after which no other source's counts.
func (m *machine) endNarrated(outcome api.Outcome, reply *string, detail string) {
	const remembered = 8
	if m.Key != "" {
		kept := m.EndedKeys[max(0, len(m.EndedKeys)-remembered+1):]
		m.EndedKeys = append(slices.Clone(kept), m.Key)
	}
	m.Behind = !m.Worked && m.LevelSource == FromOSC
	m.endTurn(outcome, reply, detail)
}
