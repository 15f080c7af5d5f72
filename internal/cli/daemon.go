package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"baton/internal/api"
	"baton/internal/client"
	"baton/internal/phrase"
)

func (a *app) daemonCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "daemon status|stop",
		Short:     "Show or stop the daemon, which starts by itself",
		Long:      "Show or stop this tmux server's daemon. Stopping it loses no message, and the next command or hook starts it again.",
		Example:   "  baton daemon status --json",
		ValidArgs: []string{"status", "stop"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(command *cobra.Command, args []string) error {
			return a.daemon(command.Context(), args[0] == "stop")
		},
	}
}

func (a *app) daemon(ctx context.Context, stop bool) error {
	c, err := a.client()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	status, err := c.Status(ctx, stop)
	if errors.Is(err, context.DeadlineExceeded) {
		return api.Errorf(api.CodeDaemon, "the daemon does not answer").Hintf("see whether tmux does; the daemon's log is %s", c.Site.Log())
	}
	if err != nil && !errors.Is(err, client.ErrDown) {
		return err
	}
	a.print(status, func() {
		if !status.Running {
			a.line("stopped")
			return
		}
		a.line(fmt.Sprintf("running as pid %d for %s, with %d agents and %d waits\ntmux %s at %s\njournal %s",
			status.PID, phrase.Age(status.Started), status.Agents, status.Waits, status.TmuxVersion, status.TmuxSocket, status.Journal))
	})
	return nil
}
