package tmux

import (
	"context"
	"errors"
	"strings"
)

// ErrNotWritable means that a write was dropped whole: the pane is dead, runs
// another process, or has its input switched off.
var ErrNotWritable = errors.New("the pane takes no input")

// Buffer is the name of a paste buffer. It must need no quoting.
type Buffer string

// Destination is a pane, for as long as it runs one process.
type Destination struct {
	Pane PaneID
	PID  int
	// Verbatim is Info.EscapesPastes.
	Verbatim bool
	// AskBrackets leaves it to tmux to add paste brackets, for a pane whose mode baton has not seen.
	AskBrackets bool
}

// Load fills a buffer for Paste. The bytes never pass through tmux's command parser.
func (s Server) Load(ctx context.Context, name Buffer, data []byte) error {
	_, err := s.run(ctx, data, load(name))
	return err
}

// Paste writes a loaded buffer to the pane and deletes it in the same step, so a
// buffer that still exists is proof that nothing was written.
func (s Server) Paste(ctx context.Context, name Buffer, to Destination) error {
	out, err := s.Run(ctx, paste(name, to))
	return pasted(out, err)
}

// Write is Load and Paste in one call.
func (s Server) Write(ctx context.Context, name Buffer, data []byte, to Destination) error {
	fill := load(name)
	if len(data) == 1 && data[0] != 0 && data[0] < ' ' {
		// A control key such as Enter is no user's text, and this way it saves an exchange with the server.
		fill = Command{"set-buffer", "-b", string(name), string(data)}
	}
	out, err := s.run(ctx, data, fill, paste(name, to))
	if err = pasted(out, err); err != nil {
		_, _ = s.Discard(ctx, name)
	}
	return err
}

// Discard deletes a buffer and reports whether it was there.
func (s Server) Discard(ctx context.Context, name Buffer) (bool, error) {
	_, err := s.Run(ctx, Command{"delete-buffer", "-b", string(name)})
	var refused *CommandError
	if errors.As(err, &refused) {
		return false, nil
	}
	return err == nil, err
}

func load(name Buffer) Command { return Command{"load-buffer", "-b", string(name), "-"} }

// paste is guarded inside the server, because pasting into a dead pane crashes some versions.
// It is used for keys too: send-keys would go to copy mode and to synchronized panes.
func paste(name Buffer, to Destination) Command {
	write := "paste-buffer -r -d -b " + string(name) + " -t " + string(to.Pane)
	if to.Verbatim {
		write += " -S"
	}
	if to.AskBrackets {
		write += " -p"
	}
	writable := "#{?#{||:#{pane_dead},#{pane_input_off}},0," + runs(to.PID) + "}"
	return Command{"if-shell", "-F", "-t", string(to.Pane), writable, write, "display-message -p dropped"}
}

func pasted(out string, err error) error {
	if strings.HasPrefix(out, "dropped") || errors.Is(missing(err), ErrNoPane) {
		return ErrNotWritable
	}
	return err
}
