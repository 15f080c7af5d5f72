package tmux

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
)

// ErrNoClient means that no terminal is attached to the server.
var ErrNoClient = errors.New("no terminal is attached to tmux")

// Focus shows a pane on the terminal that was used last. It is only for a person's own key press.
func (s Server) Focus(ctx context.Context, id PaneID) error {
	out, err := s.Run(ctx, Command{"list-clients", "-F", "#{client_activity}\t#{client_control_mode}\t#{client_name}"})
	if err != nil {
		return err
	}
	client, latest := "", -1
	for line := range strings.Lines(out) {
		if fields := split(line, 3); fields[1] != "1" && number(fields[0]) >= latest {
			client, latest = fields[2], number(fields[0])
		}
	}
	if client == "" {
		return ErrNoClient
	}
	_, err = s.Run(ctx, Command{"switch-client", "-c", client, "-t", string(id)})
	return missing(err)
}

// Attach prepares a tmux client that shows a pane, for a terminal outside the server.
func (s Server) Attach(id PaneID, environ []string) *exec.Cmd {
	command := exec.Command("tmux", "-S", s.Socket, "attach-session", "-t", string(id))
	command.Env = slices.DeleteFunc(slices.Clone(environ), func(entry string) bool { return strings.HasPrefix(entry, "TMUX=") })
	return command
}
