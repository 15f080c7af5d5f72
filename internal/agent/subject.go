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
	// Title is the pane's title now. It is empty if the agent has set none that Titles has not brought.
	Title func() string
	// Titles brings each title that the agent prints while its pane is tapped.
	Titles <-chan string
	// Carries reports whether a prompt names a message that baton wrote to this agent, and whose turn is not over.
	Carries func(prompt string) bool

	// Tell is Observe for a transcript. The bookmark is stored with the observations, so none is told twice or lost.
	Tell  func(Bookmark, ...state.Observation)
	Known func() Knowledge
	// Changed signals once, when what is known next changes.
	Changed func() <-chan struct{}
	// CaughtUp says that what the files held at the start has been told. Commands wait for it if Traits.Recalls is set.
	CaughtUp func()

	// Screen looks at the agent's pane.
	Screen func() (screen.Screen, error)
	// Taken reports whether another agent is known to have this session.
	Taken func(session string) bool
}

// Knowledge is what baton holds of an agent at one instant.
type Knowledge struct {
	State    state.Agent
	Bookmark Bookmark
	// Session is the latest that an observation has named.
	Session string
	// Found is when baton first saw it.
	Found time.Time
	// Tapped is set if baton sees what it prints.
	Tapped bool
	// Hooked is set once a hook of its own has reported.
	Hooked bool
}

// Retell gives what to observe of the last turn of a transcript that was not followed until now:
// each step if the turn is news, and only its result if it is history.
func (k Knowledge) Retell(turn Turn) []state.Observation {
	end, over := turn.End()
	// A status may have begun or ended the turn a moment before it is read.
	const lately = 5 * time.Second
	unnamed := k.State.Expecting || k.State.Phase == state.Turning && !k.State.Prompted
	awaited := unnamed && end.At.After(k.State.StoryAt.Add(-lately)) || k.State.Running() && end.Keyed && end.Key == k.State.Key
	if !over || end.At.After(k.Found) && (awaited || end.At.After(k.State.StoryAt)) {
		return turn
	}
	return []state.Observation{{
		At: end.At, Source: state.FromTranscript, Kind: state.Recalled, Ending: end.Kind,
		Reply: end.Reply, Text: end.Text, Tasks: turn.Tasks(),
	}}
}
