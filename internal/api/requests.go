package api

import (
	"context"
	"time"
)

// Limits that clients and the daemon both apply.
const (
	MaxMessageBytes = 1_000_000
	MaxReportBytes  = 16 << 20
	DefaultTTL      = 24 * time.Hour
	// ReportPatience is how long a report waits for the daemon before it is spooled.
	ReportPatience = 500 * time.Millisecond
)

// Service answers requests: the daemon does, and so does a client on its behalf.
// A request that blocks calls progress, which may be nil, as it goes.
type Service interface {
	Call(ctx context.Context, request Request, progress func(Progress)) (Response, error)
}

// Caller is who makes a request.
type Caller struct {
	// Pane is the caller's pane, if it runs in this tmux server.
	Pane string `json:"pane,omitempty"`
	PID  int    `json:"pid,omitempty"`
	// Session is the caller's own id for its conversation, for agents whose commands do not run in their pane.
	Session string `json:"session,omitempty"`
	// AgentsOnly keeps the request away from panes that hold no agent.
	AgentsOnly bool `json:"agentsOnly,omitempty"`
	// Origin is set for a caller on another machine.
	Origin Origin `json:"origin,omitzero"`
}

// Build tells one baton binary from another.
type Build struct {
	Path string `json:"path"`
	Time int64  `json:"time"`
}

// Request has exactly one operation set.
type Request struct {
	Caller Caller `json:"caller"`
	Build  Build  `json:"build"`
	// Login comes with a request that names a host.
	Login Login `json:"login,omitzero"`
	// Repeated is set after a lost connection, so that what is already done counts as a success.
	Repeated bool `json:"repeated,omitempty"`

	Spawn     *SpawnRequest   `json:"spawn,omitempty"`
	Send      *SendRequest    `json:"send,omitempty"`
	Wait      *WaitRequest    `json:"wait,omitempty"`
	Read      *ReadRequest    `json:"read,omitempty"`
	List      *ListRequest    `json:"list,omitempty"`
	Show      *TargetRequest  `json:"show,omitempty"`
	Events    *EventsRequest  `json:"events,omitempty"`
	Messages  *TargetRequest  `json:"messages,omitempty"`
	Cancel    *TargetRequest  `json:"cancel,omitempty"`
	Reply     *ReplyRequest   `json:"reply,omitempty"`
	Interrupt *TargetRequest  `json:"interrupt,omitempty"`
	Kill      *KillRequest    `json:"kill,omitempty"`
	Rename    *RenameRequest  `json:"rename,omitempty"`
	Report    *Report         `json:"report,omitempty"`
	Launch    *LaunchRequest  `json:"launch,omitempty"`
	Tap       *TargetRequest  `json:"tap,omitempty"`
	Daemon    *DaemonRequest  `json:"daemon,omitempty"`
	Release   *ReleaseRequest `json:"release,omitempty"`
}

// TargetRequest is a request that needs only a target or a message id.
type TargetRequest struct {
	Target string `json:"target"`
}

// SpawnRequest starts a program in a new pane.
type SpawnRequest struct {
	// Token makes the request safe to repeat.
	Token   string   `json:"token"`
	Command []string `json:"command"`
	Env     []string `json:"env"`
	Cwd     string   `json:"cwd"`
	Name    string   `json:"name,omitempty"`
	Session string   `json:"session,omitempty"`
	Window  string   `json:"window,omitempty"`
	Split   bool     `json:"split,omitempty"`
	// Worktree is a branch to work on in a git worktree of its own.
	Worktree string `json:"worktree,omitempty"`
	Keep     bool   `json:"keep,omitempty"`
	// Host is the machine to start on, if not this one. Env then stays here, and Cwd may be empty or relative to the home there.
	Host string `json:"host,omitempty"`
}

// SendRequest is a message, an answer or keys.
type SendRequest struct {
	ID     MessageID `json:"id"`
	Target string    `json:"target"`
	Text   string    `json:"text,omitempty"`
	Keys   []string  `json:"keys,omitempty"`
	// Key is the caller's own name for the message: the same key sends nothing again.
	Key     string        `json:"key,omitempty"`
	If      []State       `json:"if,omitempty"`
	Answer  bool          `json:"answer,omitempty"`
	Choose  Choice        `json:"choose,omitempty"`
	Dialog  string        `json:"dialog,omitempty"`
	Queue   bool          `json:"queue,omitempty"`
	Force   bool          `json:"force,omitempty"`
	NoEnter bool          `json:"noEnter,omitempty"`
	Raw     bool          `json:"raw,omitempty"`
	TTL     time.Duration `json:"ttl,omitempty"`
	After   []string      `json:"after,omitempty"`
	Notify  bool          `json:"notify,omitempty"`
	Wait    bool          `json:"wait,omitempty"`
	Until   []Outcome     `json:"until,omitempty"`
	// Age is how long ago the request was first made, if it is being made again.
	Age time.Duration `json:"age,omitempty"`
	// Accepted is set when a send that has had its receipt is made again after a lost connection.
	Accepted bool `json:"accepted,omitempty"`
	// Causes asks for the cause of the outcome.
	Causes bool `json:"causes,omitempty"`
	// Timeout bounds the wait, never the delivery. Nil means none.
	Timeout *time.Duration `json:"timeout,omitempty"`
}

// WaitRequest waits for agents, messages or a file.
type WaitRequest struct {
	Targets []string       `json:"targets,omitempty"`
	Any     bool           `json:"any,omitempty"`
	Until   []Outcome      `json:"until,omitempty"`
	Since   Cursor         `json:"since,omitempty"`
	File    string         `json:"file,omitempty"`
	Ready   bool           `json:"ready,omitempty"`
	Timeout *time.Duration `json:"timeout,omitempty"`
	// Live asks for progress whenever a target changes.
	Live bool `json:"live,omitempty"`
	// Resume is where this wait first began, when it is made again after a lost connection.
	Resume *Resume `json:"resume,omitempty"`
	// Part makes this one machine's share of a wider wait: it may have no target, and a single one counts as one of several.
	Part bool `json:"part,omitempty"`
	// Causes asks for the cause of each result.
	Causes bool `json:"causes,omitempty"`
	// Past is a result that the caller has had: the wait goes on while that is how things stand.
	Past *Result `json:"past,omitempty"`
}

// Resume lets a wait carry on with the same agents, and catch up on what it missed.
type Resume struct {
	Cursor Cursor   `json:"cursor"`
	Agents []string `json:"agents"`
}

// ReadRequest reads a screen or a reply.
type ReadRequest struct {
	Target string `json:"target"`
	Lines  int    `json:"lines,omitempty"`
	ANSI   bool   `json:"ansi,omitempty"`
	Reply  bool   `json:"reply,omitempty"`
}

// ListRequest lists agents, and with All every other pane.
type ListRequest struct {
	Reach
	All bool `json:"all,omitempty"`
}

// EventsRequest reads one page of the log.
type EventsRequest struct {
	Reach
	Since   Cursor      `json:"since,omitempty"`
	Targets []string    `json:"targets,omitempty"`
	Types   []EventType `json:"types,omitempty"`
	Limit   int         `json:"limit,omitempty"`
	// Block waits until there is an event. Following the log is a loop of such requests.
	Block bool `json:"block,omitempty"`
	// From starts at a time instead of a cursor.
	From time.Time `json:"from,omitzero"`
}

// ReplyRequest answers a queued ask.
type ReplyRequest struct {
	ID   MessageID `json:"id"`
	Text string    `json:"text"`
}

// KillRequest ends agents.
type KillRequest struct {
	Targets []string `json:"targets"`
	Force   bool     `json:"force,omitempty"`
}

// RenameRequest gives an agent another name.
type RenameRequest struct {
	Target string `json:"target"`
	Name   string `json:"name"`
}

// Report is a program's word on its own state, or the payload of one of its hooks.
type Report struct {
	// ID sorts by time, and lets a report that arrives twice count once.
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	Pane string    `json:"pane"`
	// Lineage is the reporter's ancestors, innermost first.
	Lineage []int `json:"lineage"`

	State   State     `json:"state,omitempty"`
	Kind    BlockKind `json:"kind,omitempty"`
	Reply   *string   `json:"reply,omitempty"`
	Detail  string    `json:"detail,omitempty"`
	Options []string  `json:"options,omitempty"`
	// Prompt is the prompt that a working program has taken.
	Prompt string `json:"prompt,omitempty"`

	// Notice is set on what one of baton's tmux hooks tells. Detail is then the value of @agent_state.
	Notice string `json:"notice,omitempty"`

	Hook Kind `json:"hook,omitempty"`
	// Event is the hook's name, for agents whose payloads omit it.
	Event   string `json:"event,omitempty"`
	Payload []byte `json:"payload,omitempty"`
}

// LaunchRequest is how a new pane asks what to run, so that no secret is on a command line.
type LaunchRequest struct {
	Token string `json:"token"`
	Pane  string `json:"pane"`
}

// DaemonRequest asks after the daemon, or stops it.
type DaemonRequest struct {
	Stop bool `json:"stop,omitempty"`
}
