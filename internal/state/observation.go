package state

import (
	"time"

	"baton/internal/api"
)

// Source is where an observation comes from.
type Source string

// The sources of observations.
const (
	FromHook       Source = "hook"
	FromTranscript Source = "transcript"
	FromOSC        Source = "OSC 7501"
	FromTitle      Source = "title"
	FromStatusFile Source = "status file"
	FromOption     Source = "@agent_state"
	FromReport     Source = "baton report"
	FromScreen     Source = "screen"
	FromProcess    Source = "process"
	FromBaton      Source = "baton"
)

// Kind is what was observed.
type Kind string

// An agent's narration tells each step of a turn, once the agent has decided it.
const (
	Started     Kind = "started"
	Prompted    Kind = "prompt"
	Asked       Kind = "dialog"
	Answered    Kind = "dialog closed"
	Finished    Kind = "finished"
	Interrupted Kind = "interrupted"
	Failed      Kind = "failed"
	// Lost ends a turn of which the record does not say how it went.
	Lost Kind = "ended unseen"
	// Rejected means that the agent's own hooks turned its latest prompt down. Text is the reason.
	Rejected  Kind = "rejected"
	TaskBegan Kind = "task began"
	TaskEnded Kind = "task ended"
	// Queued puts a prompt into the agent's own queue. It is then Merged into the running turn, Prompted as
	// a turn of its own, or Unqueued with all the others.
	Queued   Kind = "prompt queued"
	Merged   Kind = "prompt merged"
	Unqueued Kind = "queue emptied"
	// Continued means that the turn goes on: its prompt was let through, or its offer was turned down.
	Continued Kind = "turn goes on"
	// Proposed ends the model's work with a plan, in Reply, that the agent now asks about.
	Proposed Kind = "plan proposed"
	// Left means that the pane has stopped showing the conversation, and Returned that it shows it again.
	Left     Kind = "left the conversation"
	Returned Kind = "back in the conversation"
	// Recalled tells of a turn that was over before it could be told: it leaves a state and a reply, and is no event.
	Recalled Kind = "last turn read"
)

// A hook announces what the agent is about to decide.
const (
	Announced Kind = "prompt announced"
	Requested Kind = "permission requested"
	Offered   Kind = "reply offered"
	// Identified tells the session and nothing else.
	Identified Kind = "session"
)

// A status says how things stand, not what happened.
const (
	Leveled Kind = "status"
	// Counted lists the tasks and says nothing else.
	Counted Kind = "tasks"
)

// What baton itself sees and does.
const (
	// Submitted comes just before baton presses Enter on a prompt; Withdrawn when it gives up on a sign.
	Submitted Kind = "submitted"
	Withdrawn Kind = "withdrawn"
	// Named tells the prompt of a turn that a status began. Unlike Prompted, it leaves the status in the lead.
	Named Kind = "prompt read"
	// Mistaken means that the running turn is not the one that baton's Enter began, which is still to come.
	Mistaken Kind = "another's turn"
	// Described fills in the open dialog from the screen.
	Described Kind = "dialog read"
	// Recognised means that the program has turned out to be a known agent, which is now starting.
	Recognised Kind = "recognised"
	// Silent means that the screen has settled and nothing reports.
	Silent Kind = "silent"
	Looked Kind = "looked at"
	// Missed means that reports may have been lost.
	Missed Kind = "gap"
	Exited Kind = "exited"
	Tick   Kind = "tick"
)

// Outcome is that of a turn which this kind of step ends. It is empty for any other kind.
func (k Kind) Outcome() api.Outcome {
	switch k {
	case Finished, Proposed:
		return api.OutcomeDone
	case Interrupted:
		return api.OutcomeInterrupted
	case Failed:
		return api.OutcomeError
	case Rejected:
		return api.OutcomeRejected
	case Lost:
		return api.OutcomeGap
	}
	return ""
}

// Level is the value of a status.
type Level string

// The values of a status.
const (
	LevelNone    Level = ""
	LevelIdle    Level = "idle"
	LevelDone    Level = "done"
	LevelWorking Level = "working"
	LevelBlocked Level = "blocked"
	LevelError   Level = "error"
	LevelCleared Level = "cleared"
)

func (l Level) rests() bool { return l == LevelIdle || l == LevelDone || l == LevelError }

// Task is background work that outlives the turn that began it.
type Task struct {
	ID string `json:"id"`
	// OpenEnded marks work that may never finish, such as a shell that runs a server.
	OpenEnded bool `json:"openEnded,omitempty"`
}

// Observation is one thing learned about an agent.
type Observation struct {
	At     time.Time
	Source Source
	Kind   Kind
	Level  Level
	// Stamp is when the agent set a status, ran a hook or made a record, if that is known.
	Stamp time.Time
	// Prompt is the prompt that a status or a rejection names.
	Prompt string
	// Text is a prompt, the cause of a failure, or what tells one blocked status from the next.
	Text string
	// Key is the agent's own id for the turn.
	Key string
	// Keyed is set if every source gives that id with every step, so that a turn which is told twice counts once.
	Keyed bool
	// Resumes marks a prompt that the agent made itself when background work ended.
	Resumes bool
	// Enqueued marks a prompt that came during a turn, and Dequeued the same prompt if it then gets its own.
	// They are for an agent that does not tell when it merges one.
	Enqueued, Dequeued bool
	// Ending is how a recalled turn ended. It is empty if there was none.
	Ending Kind
	Reply  *string
	// Dialog is what is asked; the machine gives it its id.
	Dialog *api.Dialog
	// Tasks is the task that began or ended, or with ListsTasks all that run.
	Tasks      []Task
	ListsTasks bool
	ExitCode   *int
	// Session is the agent's own id for its conversation, if the observation tells it.
	Session string
}

// ChangeKind is what an observation brought about.
type ChangeKind int

// The kinds of change.
const (
	BecameReady ChangeKind = iota
	TurnBegan
	// PromptTaken tells the text of the turn's own prompt, or with Joined of one that came later.
	PromptTaken
	// PromptAccepted means that the turn's announced prompt has passed the agent's hooks.
	PromptAccepted
	// PromptRejected names a prompt that the agent's hooks turned down, if the agent does.
	PromptRejected
	// QueueEmptied means that the prompts in the agent's own queue will get no turn.
	QueueEmptied
	// Displaced means that the turn is not that of the message which was tied to it.
	Displaced
	TurnEnded
	// Replied brings the reply to the turn that has just ended without one.
	Replied
	// Calmed means that the prompts which joined the last turn got no turn of their own.
	Calmed
	// Settled means that background work ended and did not resume the agent.
	Settled
	// Overdue means that only open-ended work has kept the agent busy for too long.
	Overdue
	DialogOpened
	DialogClosed
	Gone
)

// Change is one consequence of an observation.
type Change struct {
	Kind ChangeKind
	// Expected marks the first turn after baton pressed Enter.
	Expected bool
	// Continued marks a turn that runs the prompts which joined the one before.
	Continued bool
	Joined    bool
	// Reported marks a prompt that a status named.
	Reported bool
	// Queued marks a prompt that waits in the agent's own queue.
	Queued bool
	// Seen marks one that only the screen shows there.
	Seen bool
	// Provisional marks the end of a turn whose prompt was never seen to pass the agent's hooks.
	Provisional bool
	Prompt      string

	Outcome api.Outcome
	Reply   *string
	Detail  string
	// Resumed marks a turn that background work began.
	Resumed bool
	// NewTasks are the ids of the tasks that the turn left behind.
	NewTasks []string
	// After is the agent as this change left it.
	After Agent
}
