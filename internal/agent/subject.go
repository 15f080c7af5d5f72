package agent

import (
	"time"

	"baton/internal/proc"
	"baton/internal/screen"
	"baton/internal/state"
	"baton/internal/watch"
)

// Subject is a running agent to watch.
type Subject struct {
	Process proc.ID
	// Env is the environment that the agent started with.
	Env     []string
	Files   *watch.Watcher
	Observe func(state.Observation)
	// Titles gives the pane's title, and then each one that the agent prints.
	Titles <-chan string
	// Session is the latest session that an observation has named.
	Session func() string
	// Carries reports whether a prompt is a message of baton's that has been submitted, and whose turn is not over.
	Carries func(prompt string) bool
	// Owed reports whether the running turn is taken for that of a message, which its prompt must then name.
	Owed func() bool

	// Tell is Observe for a transcript. The bookmark is stored with the observations, so none is told twice or lost.
	Tell  func(Bookmark, ...state.Observation)
	Known func() Knowledge
	// CaughtUp says that what the files held at the start has been told. Commands wait for it if Traits.Recalls is set.
	CaughtUp func()

	// Screen looks at the agent's pane.
	Screen func() (screen.Screen, error)
	// Sent reports whether a prompt is a message that baton wrote to this agent.
	Sent func(prompt string) bool
	// Taken reports whether another agent is known to have this session.
	Taken func(session string) bool
}

// Knowledge is what baton holds of an agent at one instant.
type Knowledge struct {
	State    state.Agent
	Bookmark Bookmark
	// Found is when baton first saw it.
	Found time.Time
}

// Hooked reports whether hooks tell the agent's turns, which makes its transcript needless.
func (k Knowledge) Hooked() bool { return k.State.Narrator == state.FromHook }

// Retell gives what to observe of the last turn of a transcript that was not followed until now:
// each step if the turn is news, and only its result if it is history.
func (k Knowledge) Retell(turn Turn) []state.Observation {
	end, over := turn.End()
	awaited := k.State.Expecting || k.State.Phase == state.Turning && !k.State.Prompted
	if !over || end.At.After(k.Found) && (awaited || end.At.After(k.State.StoryAt)) {
		return turn
	}
	return []state.Observation{{
		At: end.At, Source: state.FromTranscript, Kind: state.Recalled, Ending: end.Kind,
		Reply: end.Reply, Text: end.Text, Tasks: turn.Tasks(),
	}}
}
