package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"baton/internal/api"
	"baton/internal/phrase"
	"baton/internal/top"
)

func (a *app) topCommand() *cobra.Command {
	var options top.Options
	return &cobra.Command{
		Use:   "top",
		Short: "Watch and steer every agent in a live dashboard",
		Long: `Show every agent, those that need you first, with its state, queue, last half hour and screen.
Keys jump to a pane, send, answer, interrupt, kill and filter; ? lists them.
In a pipe, or with --json, print a line for each agent and then one for each change.`,
		SuggestFor: []string{"dashboard", "watch", "monitor"},
		Example: `  baton top
  tmux bind-key a display-popup -E -w 90% -h 80% baton top
  baton top | grep --line-buffered blocked`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return a.top(command.Context(), options) },
	}
}

func (a *app) top(ctx context.Context, options top.Options) (err error) {
	if options.Service, err = a.client(); err != nil {
		return err
	}
	options.Tmux, options.Environ = a.server(), a.Environ
	if isTerminal(a.Out) && !a.json && a.getenv("TERM") != "dumb" {
		return top.Run(ctx, options, a.Out)
	}
	return top.Changes(ctx, options, func(change top.Change) {
		a.print(change, func() {
			detail := phrase.Doing(api.Agent{Blocked: change.Blocked, ExitCode: change.ExitCode})
			a.line(strings.Join([]string{change.Time.Local().Format(time.RFC3339), change.Name, string(change.State), detail}, "\t"))
		})
	})
}
