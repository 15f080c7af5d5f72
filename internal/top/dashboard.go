package top

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"baton/internal/api"
	"baton/internal/phrase"
)

// dashboard is the Bubble Tea model.
type dashboard struct {
	Options
	ctx           context.Context
	width, height int

	agents  []api.Agent
	history history
	filter  string
	// rows are the agents that pass the filter, and first is the one at the top of the table.
	rows            []api.Agent
	selected, first int

	preview   preview
	showReply bool
	showHelp  bool
	prompt    *prompt
	// warning shows while there is no notice.
	notice, warning notice
	// unsent keeps each agent's text that was refused, for the next try.
	unsent map[string]string

	listing, reading fetch
	lastEvent        time.Time
	failure          error
}

// fetch keeps one request of a kind under way, however many events call for it.
type fetch struct{ running, again bool }

func (f *fetch) start(request tea.Cmd) tea.Cmd {
	if f.again = f.running; f.running {
		return nil
	}
	f.running = true
	return request
}

// finish reports whether the answer is already out of date.
func (f *fetch) finish() (stale bool) {
	stale, *f = f.again, fetch{}
	return stale
}

// preview is an agent's screen or last reply.
type preview struct {
	of    string
	reply bool
	text  string
}

// notice is what came of the last action.
type notice struct {
	text   string
	failed bool
}

type (
	eventsArrived []api.Event
	feedEnded     struct{ err error }
	listed        struct {
		response api.Response
		err      error
	}
	listDue struct{}
	ticked  struct{}
)

func after(delay time.Duration, msg tea.Msg) tea.Cmd {
	return tea.Tick(delay, func(time.Time) tea.Msg { return msg })
}

func (d *dashboard) Init() tea.Cmd { return tea.Batch(d.read(), after(time.Second, ticked{})) }

func (d *dashboard) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	command := d.update(msg)
	d.scroll()
	return d, command
}

func (d *dashboard) update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		d.width, d.height = msg.Width, msg.Height
	case tea.KeyPressMsg:
		return d.press(msg)
	case tea.PasteMsg:
		if d.prompt != nil && d.prompt.purpose != killing {
			d.prompt.line.insert(msg.Content)
			return d.edited()
		}
	case eventsArrived:
		for _, event := range msg {
			d.history.record(event)
		}
		d.lastEvent = time.Now()
		return d.relist()
	case feedEnded:
		d.failure = msg.err
		return tea.Quit
	case listed:
		if msg.err != nil {
			d.notice = failed(msg.err)
		} else {
			d.take(msg.response)
		}
		// The pause lets a burst of events share one list.
		return tea.Batch(d.read(), after(50*time.Millisecond, listDue{}))
	case listDue:
		if d.listing.finish() {
			return d.relist()
		}
	case preview:
		if d.preview = msg; d.reading.finish() {
			return d.read()
		}
	case acted:
		if d.notice = msg.notice; msg.unsent != "" {
			d.unsent[msg.target] = msg.unsent
		}
	case ticked:
		if d.lively() {
			return tea.Batch(d.relist(), after(time.Second, ticked{}))
		}
		return after(time.Second, ticked{})
	}
	return nil
}

// lively reports whether something may change with no event: the screen and the waits of
// an agent that runs, or the options of a new dialog. At rest, a tick only moves the clock.
func (d *dashboard) lively() bool {
	current, _ := d.current()
	return time.Since(d.lastEvent) < 3*time.Second || current.State == api.Unknown ||
		slices.ContainsFunc(d.agents, func(a api.Agent) bool { return a.State == api.Working || a.State == api.Starting })
}

func (d *dashboard) relist() tea.Cmd {
	return d.listing.start(func() tea.Msg {
		response, err := d.list(d.ctx)
		return listed{response, err}
	})
}

func (d *dashboard) read() tea.Cmd {
	current, found := d.current()
	if !found {
		return nil
	}
	request := api.ReadRequest{Target: current.Name, Reply: d.showReply}
	return d.reading.start(func() tea.Msg {
		read := preview{of: request.Target, reply: request.Reply}
		if response, err := d.Service.Call(d.ctx, api.Request{Read: &request}, nil); err != nil {
			read.text = err.Error()
		} else {
			read.text = *cmp.Or(response.Read.Screen, response.Read.Reply, new("(no reply)"))
		}
		return read
	})
}

func (d *dashboard) current() (api.Agent, bool) {
	if d.selected >= len(d.rows) {
		return api.Agent{}, false
	}
	return d.rows[d.selected], true
}

func (d *dashboard) take(listed api.Response) {
	d.agents, d.warning = byUrgency(listed.List.Agents), notice{}
	for _, warning := range listed.Warnings {
		d.warning = notice{text: warning.Message + ": " + d.TmuxFlag.Aim(warning.Hint), failed: true}
	}
	if missing := listed.List.Unreachable; len(missing) > 0 {
		d.warning = notice{text: missing[0].Error.Message, failed: true}
		for _, other := range missing[1:] {
			d.warning.text = other.Host + " is unreachable; " + d.warning.text
		}
	}
	d.arrange()
}

// arrange applies the filter. The selection stays with its agent, wherever that has moved.
func (d *dashboard) arrange() {
	before, _ := d.current()
	words := strings.Fields(strings.ToLower(d.filter))
	d.rows = slices.DeleteFunc(slices.Clone(d.agents), func(a api.Agent) bool {
		return slices.ContainsFunc(words, func(word string) bool {
			row := strings.Join([]string{a.Name, string(a.State), string(a.Kind), a.Window, phrase.Doing(a)}, " ")
			return !strings.Contains(strings.ToLower(row), word)
		})
	})
	if at := slices.IndexFunc(d.rows, func(a api.Agent) bool { return a.Name == before.Name }); at >= 0 {
		d.selected = at
	}
	d.move(0)
}

func (d *dashboard) move(by int) { d.selected = max(0, min(d.selected+by, len(d.rows)-1)) }

func (d *dashboard) scroll() {
	height := d.tableHeight()
	d.first = max(0, min(max(d.first, d.selected-height+1), d.selected, len(d.rows)-height))
}

func statesByUrgency() []api.State {
	return []api.State{api.Blocked, api.Errored, api.Done, api.Working, api.Starting, api.Idle, api.Unknown, api.Exited}
}

// byUrgency puts those that need a person first, and among them whoever has waited longest.
func byUrgency(agents []api.Agent) []api.Agent {
	order := statesByUrgency()
	slices.SortStableFunc(agents, func(a, b api.Agent) int {
		if a.State == b.State && (a.State == api.Blocked || a.State == api.Errored) {
			return a.Since.Compare(b.Since)
		}
		return slices.Index(order, a.State) - slices.Index(order, b.State)
	})
	return agents
}
