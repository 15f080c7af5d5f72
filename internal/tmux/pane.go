package tmux

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
)

// PaneID is tmux's id of a pane, such as "%5".
type PaneID string

// WindowID is tmux's id of a window, such as "@3".
type WindowID string

// ErrNoPane means that the pane is closed.
var ErrNoPane = errors.New("the pane is gone")

// Pane is one pane and where it is. A linked window's panes appear once per session.
type Pane struct {
	ID          PaneID
	PID         int
	Dead        bool
	Window      WindowID
	Index       int
	WindowIndex int
	Session     string
	WindowName  string
	// ForeignState is the window's @agent_state if someone else wrote it.
	ForeignState AgentState
	// Marked says that baton has options on the pane or its window, and Hooked that its hooks apply there.
	Marked, Hooked bool
}

// Place is the pane's window as a target, such as "work:3".
func (p Pane) Place() string { return p.Session + ":" + strconv.Itoa(p.WindowIndex) }

const paneFormat = "#{pane_id}\t#{pane_pid}\t#{pane_dead}\t#{window_id}\t#{pane_index}\t#{window_index}\t" +
	foreignState + "\t#{" + ownOption + "}#{" + markOption + "}\t" + hooked + "\t#{session_name}\t#{window_name}"

func parsePane(line string) Pane {
	f := split(line, 11)
	return Pane{
		ID: PaneID(f[0]), PID: number(f[1]), Dead: f[2] == "1", Window: WindowID(f[3]),
		Index: number(f[4]), WindowIndex: number(f[5]), Session: f[9], WindowName: f[10],
		ForeignState: AgentState(f[6]), Marked: f[7] != "", Hooked: f[8] == "1",
	}
}

// Panes lists every pane of every session.
func (s Server) Panes(ctx context.Context) ([]Pane, error) {
	out, err := s.Run(ctx, Command{"list-panes", "-a", "-F", paneFormat})
	if errors.Is(missing(err), ErrNoPane) {
		return nil, nil // a server with no session
	}
	var panes []Pane
	for line := range strings.Lines(out) {
		if pane := parsePane(line); pane.PID > 0 {
			panes = append(panes, pane)
		}
	}
	return panes, err
}

// Where filters panes, and lists the pane of a linked window once.
func Where(panes []Pane, match func(Pane) bool) []Pane {
	var found []Pane
	seen := map[PaneID]bool{}
	for _, p := range panes {
		if !seen[p.ID] && match(p) {
			found, seen[p.ID] = append(found, p), true
		}
	}
	return found
}

// Spot is where a pane is, as in Pane.Place.
type Spot struct {
	ID    PaneID
	Place string
}

// MostDetailed is how many panes one Glance can describe.
const MostDetailed = 20

// Glance lists where every pane is, and describes only some. With hundreds of panes that takes a tenth of the time of Panes.
func (s Server) Glance(ctx context.Context, detailed []PaneID) (spots []Spot, panes []Pane, err error) {
	commands := []Command{{"list-panes", "-a", "-F", "#D #S:#I"}}
	for _, id := range detailed {
		commands = append(commands, display(id, paneFormat))
	}
	out, err := s.Run(ctx, commands...)
	for line := range strings.Lines(out) {
		if id, place, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "); !strings.Contains(line, "\t") {
			spots = append(spots, Spot{ID: PaneID(id), Place: place})
		} else if pane := parsePane(line); slices.Contains(detailed, pane.ID) {
			panes = append(panes, pane)
		}
	}
	return spots, panes, missing(err)
}

// Pane describes one pane.
func (s Server) Pane(ctx context.Context, id PaneID) (Pane, error) {
	out, err := s.Run(ctx, display(id, paneFormat))
	if err != nil {
		return Pane{}, missing(err)
	}
	if pane := parsePane(out); pane.ID == id {
		return pane, nil
	}
	return Pane{}, ErrNoPane
}

// Title is the title that the pane's program has set.
func (s Server) Title(ctx context.Context, id PaneID) (string, error) {
	out, err := s.Run(ctx, display(id, "#{pane_title}"))
	return strings.TrimSuffix(out, "\n"), missing(err)
}

func display(id PaneID, format string) Command {
	return Command{"display-message", "-p", "-t", string(id), format}
}

// missing turns tmux's ways of saying that a target is not there into ErrNoPane.
func missing(err error) error {
	var refused *CommandError
	if errors.As(err, &refused) && (strings.HasPrefix(refused.Text, "can't find") || strings.HasPrefix(refused.Text, "no current")) {
		return ErrNoPane
	}
	return err
}

// Snapshot is a pane's screen and condition at one instant.
type Snapshot struct {
	PID  int
	TTY  string
	Dead bool
	// ExitCode is set once tmux has reaped the pane's process; a signal counts as 128 plus its number.
	ExitCode         *int
	InputOff         bool
	Piped            bool
	CursorX, CursorY int
	CursorShown      bool
	// AppCursorKeys is set when the program wants the other encoding of the arrow keys.
	AppCursorKeys bool
	// InMode is set while the user has the pane in copy mode or the like.
	InMode bool
	// Text is the screen, a line per row.
	Text string
}

// Capture says how much of a pane to read.
type Capture struct {
	// History is the number of lines to include from above the screen.
	History int
	Styled  bool
	// Joined undoes the wrapping of long lines.
	Joined bool
}

const snapshotFormat = "#{pane_pid}\t#{pane_tty}\t#{pane_dead}\t#{pane_dead_status}\t#{pane_dead_signal}\t" +
	"#{pane_input_off}\t#{pane_pipe}\t#{cursor_x}\t#{cursor_y}\t#{cursor_flag}\t#{keypad_cursor_flag}\t#{pane_in_mode}"

// Look takes a snapshot of the program's own screen, whatever mode the user has the pane in.
func (s Server) Look(ctx context.Context, id PaneID, how Capture) (Snapshot, error) {
	capture := Command{"capture-pane", "-p", "-t", string(id), "-S", strconv.Itoa(-how.History)}
	if how.Styled {
		capture = append(capture, "-e")
	}
	if how.Joined {
		capture = append(capture, "-J")
	}
	out, err := s.Run(ctx, display(id, snapshotFormat), capture)
	if err != nil {
		return Snapshot{}, missing(err)
	}
	head, text, _ := strings.Cut(out, "\n")
	f := split(head, 12)
	snapshot := Snapshot{
		PID: number(f[0]), TTY: f[1], Dead: f[2] == "1", InputOff: f[5] == "1", Piped: f[6] == "1",
		CursorX: number(f[7]), CursorY: number(f[8]), CursorShown: f[9] == "1", AppCursorKeys: f[10] == "1",
		InMode: f[11] != "0", Text: text,
	}
	if f[3] != "" {
		snapshot.ExitCode = new(number(f[3]))
	} else if f[4] != "" {
		snapshot.ExitCode = new(128 + signalNumber(f[4]))
	}
	return snapshot, nil
}

// Sync returns once the server has handled what the panes printed before the call.
func (s Server) Sync(ctx context.Context) error {
	_, err := s.Run(ctx, Command{"display-message", "-p", ""})
	return err
}

// Reap makes the server collect exited panes: tmux can miss the signal for one.
func (s Server) Reap(ctx context.Context) error { return s.RunDetached(ctx, "true") }

// KillPane closes the pane, unless it has since been given to another process.
func (s Server) KillPane(ctx context.Context, id PaneID, pid int) error {
	_, err := s.Run(ctx, Command{"if-shell", "-F", "-t", string(id), runs(pid), "kill-pane -t " + string(id)})
	if err = missing(err); errors.Is(err, ErrNoPane) || errors.Is(err, ErrNoServer) {
		return nil
	}
	return err
}

// runs is a format that holds while the pane's process is pid.
func runs(pid int) string { return "#{==:#{pane_pid}," + strconv.Itoa(pid) + "}" }

// Pipe sends the pane's output to a command, unless it already has a pipe or is dead.
func (s Server) Pipe(ctx context.Context, id PaneID, command ...string) (bool, error) {
	// pipe-pane also expands strftime's "%".
	line := strings.ReplaceAll(Literal("exec "+ShellLine(command...)), "%", "%%")
	open := "pipe-pane -O -t " + string(id) + " " + Quote(line) + " ; display-message -p piped"
	out, err := s.Run(ctx, Command{"if-shell", "-F", "-t", string(id), "#{||:#{pane_pipe},#{pane_dead}}", "", open})
	return out != "", missing(err)
}

// ClosePipe ends the pane's pipe.
func (s Server) ClosePipe(ctx context.Context, id PaneID) error {
	_, err := s.Run(ctx, Command{"pipe-pane", "-t", string(id)})
	return missing(err)
}
