// Package agent defines what baton must know of a coding agent. Each agent has
// an adapter in a package of its own; Generic serves any other program.
package agent

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"baton/internal/api"
	"baton/internal/keys"
	"baton/internal/screen"
	"baton/internal/state"
	"baton/internal/tmux"
)

// Adapter holds all that is particular to one agent. Embed Generic for the defaults.
type Adapter interface {
	Traits() Traits
	// Role says what a command line is to this adapter.
	Role(argv []string) Role
	// Wire makes one launch report to baton, without touching the user's settings.
	Wire(Launch) (Wiring, error)
	// Hook reads the payload of a hook. Source and time are filled in by the caller.
	Hook(event string, payload []byte) ([]state.Observation, error)
	// Watch reports what the agent's own files and titles show, until ctx ends.
	Watch(ctx context.Context, subject Subject) error

	// Box finds the input box, given how it looked when the agent first came to rest.
	Box(screen.Screen, Rest) Box
	// Dialog recognises an open dialog or wall.
	Dialog(screen.Screen) (api.Dialog, bool)
	// Choose gives the keys that pick an option, counted from 1.
	Choose(s screen.Screen, kind api.BlockKind, option int) []keys.Key
	// OpenAnswer gives the keys that lead to a question's text field.
	OpenAnswer(screen.Screen) []keys.Key
	// Protect keeps a message from being acted on by the agent's input box.
	Protect(text, cwd string) string
}

// Traits are an agent's fixed facts.
type Traits struct {
	Kind api.Kind
	// Versions are the releases that the adapter is tested on.
	Versions Versions
	// Markers are the variables that tell a process it runs under this agent. A final "*" matches any ending.
	Markers []string
	// KnownScreen is set if the adapter has a Box and a Dialog of its own.
	KnownScreen bool
	// TakesPastes is set if the agent always has bracketed paste on.
	TakesPastes bool
	// Replies says whether a reply follows the agent's "done" status.
	Replies state.ReplyHabit
	// PrintsStatus is set if the agent's output tells its state, so that its pane is worth a tap.
	PrintsStatus bool
	// Recalls is set if Watch reads what the agent did before baton saw it.
	Recalls bool
	// HoldsForced is set if it keeps a prompt that comes during a turn, and tells of it only when it takes it.
	HoldsForced bool
	// ReportsFormsSince is the first version known to report an MCP server's form. Before it, only the screen shows one.
	ReportsFormsSince Version
	// Settle is how long the screen must be still after start-up before it takes input.
	Settle time.Duration
	// WarmUp is how much longer than usual it may take over its first report, its first box and its first prompt.
	WarmUp time.Duration
	// PerKilobyte is how much longer than usual it may take over a long prompt.
	PerKilobyte time.Duration
	// EnterGap is how long Enter must stay behind a paste that already shows.
	EnterGap time.Duration
	// SpaceFirst is set if only the echo of a key typed after a paste proves that Enter will submit it.
	SpaceFirst bool
	// DialogGap is how long a dialog ignores keys after it is drawn.
	DialogGap time.Duration
	Interrupt keys.Key
}

// Role is what a process is to an adapter.
type Role int

// The roles of a process.
const (
	Stranger Role = iota
	// Interactive is the agent with its terminal interface.
	Interactive
	// Headless is the agent's program doing anything else.
	Headless
	// Shared is a server that runs hooks and commands for many panes.
	Shared
)

// Launch is one start of an agent.
type Launch struct {
	Argv []string
	Env  []string
	// Version is the agent's, if that is known.
	Version Version
	// Dir is the folder that it starts in.
	Dir string
	// Baton is the path of the baton binary.
	Baton string
	// Assets is a private directory for files that the wiring needs.
	Assets string
}

// Wiring is how to start an agent so that it reports.
type Wiring struct {
	Argv []string
	// Env is added to the environment.
	Env []string
	// Notes say what could not be wired.
	Notes []string
	// Words are those by which the agent would complain of a wiring that its version does not take.
	Words []string
}

// Getenv looks a variable up in an environment.
func Getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

// Arguments returns what follows the program on a command line that runs one of
// these programs, directly or as a script under node or bun.
func Arguments(argv []string, programs ...string) ([]string, bool) {
	if len(argv) > 0 && slices.Contains([]string{"node", "nodejs", "bun"}, filepath.Base(argv[0])) {
		for argv = argv[1:]; len(argv) > 0 && strings.HasPrefix(argv[0], "-"); {
			argv = argv[1:]
		}
	}
	if len(argv) == 0 {
		return nil, false
	}
	name := filepath.Base(argv[0])
	for _, extension := range []string{".js", ".mjs", ".exe"} {
		name = strings.TrimSuffix(name, extension)
	}
	return argv[1:], slices.Contains(programs, name)
}

// WithoutValues drops the values of flags: what follows "=", and the argument after a flag that takes one.
func WithoutValues(arguments []string, takesValue ...string) (words []string) {
	for i := 0; i < len(arguments); i++ {
		word, _, _ := strings.Cut(arguments[i], "=")
		if words = append(words, word); slices.Contains(takesValue, arguments[i]) {
			i++
		}
	}
	return words
}

// WithFlags puts flags first among a command line's arguments, where no "--" or subcommand can claim them.
func WithFlags(argv, arguments []string, flags ...string) []string {
	return slices.Concat(argv[:len(argv)-len(arguments)], flags, arguments)
}

// HookLine is the shell command by which an agent's hook reports.
func (l Launch) HookLine(kind api.Kind) string { return tmux.Quote(l.Baton) + " hook " + string(kind) }

// WiredVariable names the kind of agent whose launch has hooks of its own. The hooks that `baton setup` installed then keep quiet.
const WiredVariable = "BATON_WIRED"

// Wired is the entry of Wiring.Env that says so.
func Wired(kind api.Kind) string { return WiredVariable + "=" + string(kind) }
