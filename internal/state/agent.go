// Package state turns observations of an agent into its state. It is pure: time
// arrives in observations, and the caller sends a Tick at each Deadline.
//
// Evidence comes in three sorts:
//
//   - Narration is the agent's record of what it has decided: a transcript, or a plugin's events.
//     It names prompts and replies.
//   - A status (OSC 7501, a status file, a title, `baton report`) says how things stand. It opens and
//     closes dialogs, and it alone leads an agent that does not narrate.
//   - An announcement comes from a hook, which runs before the agent decides and beside the user's
//     own hooks. It counts only once narration or a status bears it out.
//
// Where sources disagree or fall silent, a turn ends as a gap and never as done.
package state

import (
	"slices"
	"strings"
	"time"

	"baton/internal/api"
)

// Phase is where an agent is in its life.
type Phase string

// The phases of an agent.
const (
	Starting Phase = "starting"
	Unknown  Phase = "unknown"
	Resting  Phase = "resting"
	Turning  Phase = "turning"
	Ended    Phase = "ended"
)

// ReplyHabit says whether replies follow an agent's "done" status by another route.
type ReplyHabit string

// What is known of an agent's replies.
const (
	RepliesMaybe ReplyHabit = ""
	RepliesYes   ReplyHabit = "yes"
	RepliesNo    ReplyHabit = "no"
)

// DefaultPatience is how long open-ended work may keep an agent working before it is overdue.
const DefaultPatience = 2 * time.Minute

// Agent is all that is known of one agent's state.
type Agent struct {
	Phase Phase     `json:"phase"`
	Since time.Time `json:"since"`
	// Turn counts the turns begun, and Ends those ended.
	Turn     int  `json:"turn,omitempty"`
	Ends     int  `json:"ends,omitempty"`
	ExitCode *int `json:"exitCode,omitempty"`

	// Last is how the last turn ended. Detail is its closing question, or why it failed.
	Last   api.Outcome `json:"last,omitempty"`
	Detail string      `json:"detail,omitempty"`
	Seen   bool        `json:"seen,omitempty"`

	Dialog       *api.Dialog `json:"dialog,omitempty"`
	DialogSource Source      `json:"dialogSource,omitempty"`
	Dialogs      int         `json:"dialogs,omitempty"`
	// Tag ends the id of each of its dialogs, so that an answer fits no other agent's.
	Tag string `json:"tag,omitempty"`

	Tasks []Task `json:"tasks,omitempty"`
	// TasksBefore are the tasks that ran when the turn began.
	TasksBefore []Task `json:"tasksBefore,omitempty"`
	// Owed is when a task ended, for as long as that may still resume the agent.
	Owed     time.Time     `json:"owed,omitzero"`
	Overdue  bool          `json:"overdue,omitempty"`
	Patience time.Duration `json:"patience"`

	// LaunchPrompt is set while the prompt on its command line has yet to begin its turn.
	LaunchPrompt bool `json:"launchPrompt,omitempty"`
	// Elsewhere is set while its pane shows something other than its conversation.
	Elsewhere bool `json:"elsewhere,omitempty"`

	// Narrator is the source that narrates, if one does.
	Narrator Source `json:"narrator,omitempty"`
	// StoryAt is when a turn or dialog last began or ended.
	StoryAt time.Time `json:"storyAt,omitzero"`
	// Key is the agent's id for the running turn; Prompted says that its prompt is known.
	Key      string `json:"key,omitempty"`
	Prompted bool   `json:"prompted,omitempty"`
	Resumed  bool   `json:"resumed,omitempty"`
	// EndedKeys are the ids of the latest turns, of which a slower source may still tell.
	EndedKeys []string `json:"endedKeys,omitempty"`
	// Announced is set until narration repeats the turn's announced prompt, and Provisional while a hook may yet turn that down.
	Announced   bool `json:"announced,omitempty"`
	Provisional bool `json:"provisional,omitempty"`
	// AnnouncedAt is when a hook last began a turn.
	AnnouncedAt time.Time `json:"announcedAt,omitzero"`
	// PromptSum stands for the prompt that was last announced or rejected, as a rejection has no id.
	PromptSum uint32 `json:"promptSum,omitempty"`
	// Crowded is set once another prompt is announced during the turn. Only narration tells what became of it.
	Crowded bool `json:"crowded,omitempty"`
	// Offer and Request are announcements that await the agent's word. Narration stands in for any that a restart loses.
	Offer   *Offer      `json:"-"`
	Request *api.Dialog `json:"-"`
	// Proposal is the plan that ends the turn, unless the agent is told to carry it out.
	Proposal *string `json:"proposal,omitempty"`
	// Waiting counts the prompts in the agent's own queue.
	Waiting int `json:"waiting,omitempty"`
	// Expecting holds from baton's Enter until a turn begins; Ours then holds for that turn.
	Expecting bool `json:"expecting,omitempty"`
	Ours      bool `json:"ours,omitempty"`
	// Joined counts prompts that came during a turn and may yet get a turn of their own.
	Joined int `json:"joined,omitempty"`
	// Tentative marks a turn that may turn out not to be one. It is not counted or announced.
	Tentative bool `json:"tentative,omitempty"`

	Level       Level       `json:"level,omitempty"`
	LevelAt     time.Time   `json:"levelAt,omitzero"`
	LevelStamp  time.Time   `json:"-"`
	LevelDialog *api.Dialog `json:"levelDialog,omitempty"`
	LevelSource Source      `json:"levelSource,omitempty"`
	// WorkedAt is when the status last turned to working, and Worked says that it has since the last turn ended.
	WorkedAt time.Time `json:"workedAt,omitzero"`
	Worked   bool      `json:"worked,omitempty"`
	// Rested is set if the status has gone from work to rest during the turn.
	Rested bool `json:"rested,omitempty"`
	// Behind is set while the status has yet to show a turn that narration has already ended.
	Behind bool `json:"behind,omitempty"`
	// LevelText tells one blocked status from the next.
	LevelText string `json:"levelText,omitempty"`
	// Trailing is set while OSC 7501 still says working of a turn that another source has ended.
	Trailing bool `json:"trailing,omitempty"`
	// EndedBy lists the sources that have told of the last turn's end.
	EndedBy []Source   `json:"endedBy,omitempty"`
	Replies ReplyHabit `json:"replies,omitempty"`
	// Closing is when a status ended the turn, while its reply is still awaited.
	Closing time.Time `json:"closing,omitzero"`
}

// New is an agent of which nothing is known yet.
func New(phase Phase, now time.Time, patience time.Duration) Agent {
	return Agent{Phase: phase, Since: now, Patience: patience}
}

// Busy reports whether background work keeps a resting agent from being finished.
func (a *Agent) Busy() bool {
	return (len(a.Tasks) > 0 || !a.Owed.IsZero()) && !a.Paused()
}

// Paused reports whether the last turn ended in a way that holds back the queue.
func (a *Agent) Paused() bool { return a.Last == api.OutcomeInterrupted || a.Last == api.OutcomeError }

// Running reports whether a counted turn is under way.
func (a *Agent) Running() bool { return a.Phase == Turning && !a.Tentative }

// Free reports whether the agent is between turns with no dialog open.
func (a *Agent) Free() bool { return a.Phase == Resting && a.Dialog == nil }

// State is the agent's state as users know it.
func (a *Agent) State() api.State {
	switch {
	case a.Phase == Ended:
		return api.Exited
	case a.Dialog != nil:
		return api.Blocked
	case a.Phase == Starting:
		return api.Starting
	case a.Phase == Unknown:
		return api.Unknown
	case a.Phase == Turning || a.Busy():
		return api.Working
	case a.Last == api.OutcomeError:
		return api.Errored
	case a.Last == api.OutcomeFollowup:
		return api.Blocked
	case a.Last == api.OutcomeDone && !a.Seen:
		return api.Done
	}
	return api.Idle
}

// Blocked is what the agent asks, in a dialog or at the end of its reply.
func (a *Agent) Blocked() *api.Dialog {
	if a.Dialog == nil && a.State() == api.Blocked {
		return &api.Dialog{ID: a.dialogID(), Kind: api.Followup, Detail: a.Detail, Options: []string{}}
	}
	return a.Dialog
}

// Outcome is what a wait would end on now.
func (a *Agent) Outcome() api.Outcome {
	switch now := a.State(); {
	case now == api.Blocked && a.Dialog == nil:
		return api.OutcomeFollowup
	case now == api.Idle && (a.Last == api.OutcomeInterrupted || a.Last == api.OutcomeRejected || a.Last == api.OutcomeGap):
		return a.Last
	case now == api.Working && a.Overdue:
		return api.OutcomeBackground
	default:
		return api.Outcome(now)
	}
}

// Runs reports whether the task is still running.
func (a *Agent) Runs(task string) bool { return holds(a.Tasks, task) }

func holds(tasks []Task, id string) bool {
	return slices.ContainsFunc(tasks, func(t Task) bool { return t.ID == id })
}

// closingQuestion is the reply's last line, if that asks something.
func closingQuestion(reply string) (string, bool) {
	reply = strings.TrimSpace(reply)
	last := reply[strings.LastIndexByte(reply, '\n')+1:]
	bare := strings.TrimRight(last, "*_ ")
	asks := strings.HasSuffix(bare, "?") || strings.HasSuffix(bare, "？") || strings.HasSuffix(bare, "؟")
	const most = 2000
	return strings.ToValidUTF8(last[max(0, len(last)-most):], ""), asks
}
