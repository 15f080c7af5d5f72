package hub

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"baton/internal/agent"
	"baton/internal/agent/known"
	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/journal"
	"baton/internal/proc"
	"baton/internal/progstatus"
	"baton/internal/state"
	"baton/internal/tabs"
	"baton/internal/tmux"
)

// pasteMode is whether a program has bracketed paste on.
type pasteMode string

const (
	pasteUnseen pasteMode = ""
	pasteOn     pasteMode = "on"
	pasteOff    pasteMode = "off"
)

// record is what the journal keeps of an occupant. A copy of it is safe to read outside the lock.
type record struct {
	ID   journal.AgentID `json:"id"`
	Name string          `json:"name"`
	Kind api.Kind        `json:"kind,omitempty"`
	// Adapter is the kind whose adapter serves it, if not the generic one.
	Adapter api.Kind      `json:"adapter,omitempty"`
	Version agent.Version `json:"version,omitempty"`
	Born    time.Time     `json:"born"`
	Cwd     string        `json:"cwd,omitempty"`
	Notes   []string      `json:"notes,omitempty"`
	// Plain marks a pane that holds no agent, and is tracked because it was a target.
	Plain   bool `json:"plain,omitempty"`
	Removed bool `json:"removed,omitempty"`

	Server proc.ID       `json:"server"`
	Pane   tmux.PaneID   `json:"pane"`
	Root   proc.ID       `json:"root"`
	Window tmux.WindowID `json:"window"`
	Place  string        `json:"place"`
	// Process is the agent itself once Bound, and until then the pane's own process, Root.
	Process proc.ID `json:"process"`
	Bound   bool    `json:"bound,omitempty"`
	// Shell is how Process was a shell when it was last checked.
	Shell proc.ShellMode `json:"shell,omitempty"`
	// Emitter is the process that runs the agent's hooks.
	Emitter  int            `json:"emitter,omitempty"`
	Session  string         `json:"session,omitempty"`
	Spawn    spawned        `json:"spawn,omitzero"`
	Bookmark agent.Bookmark `json:"bookmark,omitzero"`

	State   state.Agent        `json:"state"`
	Status  progstatus.Records `json:"status,omitempty"`
	Tap     tapRecord          `json:"tap,omitzero"`
	Option  optionRecord       `json:"option,omitzero"`
	Reports []string           `json:"reports,omitempty"`

	Pastes pasteMode  `json:"pastes,omitempty"`
	Rest   agent.Rest `json:"rest,omitzero"`
	// Echoes is set once a program that does not report has shown that it takes input, and Typed once it was given some.
	Echoes bool `json:"echoes,omitempty"`
	Typed  bool `json:"typed,omitempty"`
	// Leftover marks baton's own text for as long as that may be in the box.
	Leftover delivery.Mark `json:"leftover,omitzero"`
	// PutBack stands for the box's text, if the agent has put a prompt of baton's back there.
	PutBack uint32 `json:"putBack,omitempty"`
	// DialogRead is the dialog whose screen has been read, and DialogSum stands for what that showed.
	DialogRead   string    `json:"dialogRead,omitempty"`
	DialogReadAt time.Time `json:"-"`
	DialogSum    uint32    `json:"dialogSum,omitempty"`

	// Hops is the length of the chain of messages that led to the current turn.
	Hops    int            `json:"hops,omitempty"`
	Last    lastTurn       `json:"last,omitzero"`
	Screen  journal.TextID `json:"screen,omitempty"`
	LastSeq int64          `json:"lastSeq,omitempty"`
	// Heard is what it has lately been told of agents on other machines.
	Heard []delivery.Cause `json:"heard,omitempty"`
}

type lastTurn struct {
	Turn    int            `json:"turn"`
	Reply   journal.TextID `json:"reply,omitempty"`
	Message api.MessageID  `json:"message,omitempty"`
	Shared  bool           `json:"shared,omitempty"`
}

// occupant is what runs in a pane: an agent, or a plain program that was a target.
type occupant struct {
	record
	ledger delivery.Ledger
	// goals are the waits on it, waits its own, and awaitedBy the held messages that wait for it.
	goals     map[*goal]bool
	waits     []*waiter
	awaitedBy []*delivery.Message
	// obstacle is what keeps the next message out of the box.
	obstacle string
	evidence []api.Evidence
	dirty    bool
	shown    tabs.Tab
	timer    *time.Timer
	// unwatch stops watching the process that it was bound to before.
	unwatch context.CancelFunc
	// titles go to its adapter's Watch.
	titles chan string
	// recalling is set until its adapter has told what its files held at the start.
	recalling bool

	// pen is held by whoever types, from the look that allows it until the write.
	pen     sync.Mutex
	kick    chan struct{}
	changed pulse
	output  pulse
	// undrawn is set while it has drawn nothing since it reported being at rest.
	undrawn atomic.Bool
	// screenSum lets looks tell of output where no tap does.
	screenSum atomic.Uint32
	ctx       context.Context
	end       context.CancelFunc
}

func (r *record) live() bool { return r.State.Phase != state.Ended }

func (r *record) atShell() bool { return r.Shell == proc.Interactive }

func (r *record) adapter() agent.Adapter {
	adapter, _ := known.ByKind(r.Adapter)
	return adapter
}

func (r *record) familiar() bool { return r.adapter().Traits().KnownScreen }

func (r *record) note(text string) {
	if !slices.Contains(r.Notes, text) {
		r.Notes = append(slices.Clone(r.Notes), text)
	}
}

// peek copies the record.
func (h *Hub) peek(a *occupant) record {
	h.mu.Lock()
	defer h.mu.Unlock()
	return a.record
}

// newRecord describes a pane by its own process.
func (h *Hub) newRecord(pane tmux.Pane, root proc.Process, phase state.Phase) record {
	now := time.Now()
	return record{
		ID: journal.NewAgentID(), Name: string(pane.ID), Born: now,
		Server: h.server.id, Pane: pane.ID, Root: root.ID, Window: pane.Window, Place: pane.Place(), Process: root.ID,
		State: state.New(phase, now, h.settings().BackgroundAfter.Duration),
	}
}

// enrol adds an occupant to the hub's tables. Its name and pane pass to it from any that has exited.
func (h *Hub) enrol(r record) *occupant {
	a := &occupant{record: r, goals: map[*goal]bool{}, kick: make(chan struct{}, 1), unwatch: func() {}}
	a.ctx, a.end = context.WithCancel(h.ctx)
	h.agents[a.ID], h.roster = a, append(h.roster, a)
	h.claimName(a)
	if before := h.byPane[a.Pane]; a.Server == h.server.id && (before == nil || !before.live()) {
		h.byPane[a.Pane] = a
	}
	return a
}

// start begins to watch an occupant and to serve its messages.
func (h *Hub) start(a *occupant) {
	h.spawnTask(func() { h.tend(a) })
	h.watchProcess(a)
	h.touch(a)
}

// summary is the occupant as users see it.
func (a *occupant) summary() api.Agent {
	summary := api.Agent{
		Name: a.Name, Pane: string(a.Pane), Window: a.Place, Kind: a.Kind, State: a.State.State(), Blocked: a.State.Blocked(),
		Since: a.State.Since, Turn: a.State.Turn, Background: len(a.State.Tasks), Queued: a.ledger.Queued(),
		Cwd: a.Cwd, PID: a.Process.PID, ExitCode: a.State.ExitCode, Notes: a.Notes,
	}
	for _, w := range a.waits {
		for _, g := range w.goals {
			if g.agent != nil && !g.met {
				summary.WaitsOn = append(summary.WaitsOn, g.agent.Name)
			}
		}
	}
	return summary
}

func (h *Hub) summaryOf(a *occupant) *api.Agent {
	h.mu.Lock()
	defer h.mu.Unlock()
	return new(a.summary())
}

// target is the occupant as the gate sees it. away is passed in, as finding that out must not hold the lock.
func (r *record) target(away string) delivery.Target {
	t := delivery.Target{Name: r.Name, Agent: r.State, Away: away}
	switch {
	case r.atShell():
		t.Doubt = r.Name + " is at a shell prompt"
	case r.followsOption() && r.Option.Inherited:
		t.Doubt = "the @agent_state of " + r.Name + " may be left from an earlier program"
	}
	return t
}

// away says why what is typed would not reach the agent, or nothing if it would.
func (r *record) away() string {
	if !r.Bound || r.atShell() {
		return ""
	}
	switch p, alive := r.Process.Find(); {
	case !alive:
		return "its process has ended"
	case p.Stopped:
		return "it is suspended"
	case p.Foreground != p.Group:
		return "another program has its terminal"
	case r.Shell != proc.NoShell && p.Shell() == proc.Interactive:
		return "it has left a shell in its place"
	}
	return ""
}
