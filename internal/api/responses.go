package api

import "time"

// Frame is one line from the daemon: any number with progress, then one without.
type Frame struct {
	Progress *Progress `json:"progress,omitempty"`
	Response *Response `json:"response,omitempty"`
	Error    *Error    `json:"error,omitempty"`
}

// Progress is news from a request that still blocks.
type Progress struct {
	// Receipt comes once a send that waits has been accepted.
	Receipt *Message `json:"receipt,omitempty"`
	Resume  *Resume  `json:"resume,omitempty"`
	Targets []Agent  `json:"targets,omitempty"`
	// Unreachable comes when a host is lost. The request goes on, and tries it again.
	Unreachable *HostFailure `json:"unreachable,omitempty"`
}

// Response has the field set that belongs to the request.
type Response struct {
	// Warnings come with list and spawn: faults in the user's settings.
	Warnings []*Error `json:"warnings,omitempty"`
	// Agent answers spawn, interrupt and rename.
	Agent *Agent `json:"agent,omitempty"`
	// List answers list and kill.
	List *AgentList `json:"list,omitempty"`
	// Send answers send, cancel and reply.
	Send     *SendResult   `json:"send,omitempty"`
	Wait     *WaitResult   `json:"wait,omitempty"`
	Read     *ReadResult   `json:"read,omitempty"`
	Show     *AgentDetail  `json:"show,omitempty"`
	Events   *EventPage    `json:"events,omitempty"`
	Messages *MessageList  `json:"messages,omitempty"`
	Launch   *Program      `json:"launch,omitempty"`
	Daemon   *DaemonStatus `json:"daemon,omitempty"`
}

// AgentList is agents as they were at a cursor.
type AgentList struct {
	Agents []Agent `json:"agents"`
	Cursor Cursor  `json:"cursor,omitempty"`
	// Unreachable lists the hosts that this answer lacks.
	Unreachable []HostFailure `json:"unreachable,omitempty"`
}

// SendResult is a receipt, and after a wait what came of the message.
type SendResult struct {
	Message
	Reply    *string `json:"reply"`
	State    State   `json:"state,omitempty"`
	Blocked  *Dialog `json:"blocked,omitempty"`
	ExitCode *int    `json:"exitCode,omitempty"`
	Screen   string  `json:"screen,omitempty"`
	Detail   string  `json:"detail,omitempty"`
	// Asked is the question that ended the wait with the outcome "message".
	Asked *Result `json:"asked,omitempty"`
	Hint  string  `json:"hint,omitempty"`
	// Cause is that of the outcome's Result.
	Cause string `json:"cause,omitempty"`
}

// WaitResult is how a wait ended.
type WaitResult struct {
	Outcome Outcome  `json:"outcome"`
	Results []Result `json:"results"`
	Cursor  Cursor   `json:"cursor"`
	// Via and Screen repeat those of the deciding result.
	Via    string `json:"via,omitempty"`
	Screen string `json:"screen,omitempty"`
	// Stood marks the results of a Part with Since that say how its targets stand, as no event is left to wait for.
	Stood bool `json:"stood,omitempty"`
	// Gap is set if events after the given cursor were pruned.
	Gap  bool   `json:"gap,omitempty"`
	Hint string `json:"hint,omitempty"`
	// Unreachable lists the hosts that this answer lacks.
	Unreachable []HostFailure `json:"unreachable,omitempty"`
}

// ReadResult is a screen or a reply.
type ReadResult struct {
	Name   string  `json:"name"`
	State  State   `json:"state"`
	Screen *string `json:"screen,omitempty"`
	Reply  *string `json:"reply"`
	// Message is set when a message id was read.
	Message *Message `json:"message,omitempty"`
}

// AgentDetail is an agent with the grounds for its state.
type AgentDetail struct {
	Agent
	Evidence  []Evidence `json:"evidence"`
	Processes []Process  `json:"processes"`
	Queue     []Message  `json:"queue"`
}

// EventPage is a run of events with no hole in it.
type EventPage struct {
	Events     []Event `json:"events"`
	NextCursor Cursor  `json:"nextCursor"`
	// Gap is set if events after the given cursor were pruned.
	Gap bool `json:"gap"`
	// More is set if the limit cut the page short.
	More bool `json:"more"`
	// Unreachable lists the hosts that this page lacks. A blocking request also returns when one goes or comes back.
	Unreachable []HostFailure `json:"unreachable,omitempty"`
}

// MessageList is receipts, oldest first.
type MessageList struct {
	Messages []Message `json:"messages"`
}

// Program is what a new pane runs.
type Program struct {
	Path string   `json:"path"`
	Args []string `json:"args"`
	Env  []string `json:"env"`
	Dir  string   `json:"dir"`
}

// DaemonStatus describes the daemon.
type DaemonStatus struct {
	Running bool `json:"running"`
	PID     int  `json:"pid"`
	// Keeper is the process that restarts the daemon, if it still runs.
	Keeper      int       `json:"keeper,omitempty"`
	Started     time.Time `json:"started,omitzero"`
	Binary      string    `json:"binary,omitempty"`
	Socket      string    `json:"socket"`
	Journal     string    `json:"journal,omitempty"`
	TmuxSocket  string    `json:"tmuxSocket"`
	TmuxVersion string    `json:"tmuxVersion,omitempty"`
	Agents      int       `json:"agents"`
	Waits       int       `json:"waits"`
	Goroutines  int       `json:"goroutines"`
}
