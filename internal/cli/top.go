package cli

import (
	"cmp"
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
	var history duration
	command := &cobra.Command{
		Use:   "top [flags]",
		Short: "Watch and steer every agent in a live dashboard",
		Long: `Show every agent, those that need you first, with its state, queue, last half hour and screen.
Keys jump to a pane, send, answer, interrupt, kill and filter; ? lists them.
In a pipe, or with --json, print a line for each agent and then one for each change.`,
		SuggestFor: []string{"dashboard", "watch", "monitor"},
		Example: `  baton top
  tmux bind-key a display-popup -E -w 90% -h 80% baton top
  baton top | grep --line-buffered blocked`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if options.History = *cmp.Or(history.value, new(30*time.Minute)); options.History < time.Second {
				return api.Errorf(api.CodeUsage, "--history is under a second").Hintf("give a time such as 90s or 2h")
			}
			return a.top(command.Context(), options)
		},
	}
	command.Flags().Var(&history, "history", "how far back the strips reach (default 30m)")
	addHostFlags(command, &options.List.Reach)
	return command
}

func (a *app) top(ctx context.Context, options top.Options) (err error) {
	if options.Service, err = a.client(); err != nil {
		return err
	}
	options.Tmux, options.Environ, options.Events.Reach = a.server(), a.Environ, options.List.Reach
	options.TmuxFlag = a.serverFlag()
	if isTerminal(a.Out) && !a.json && a.getenv("TERM") != "dumb" {
		return top.Run(ctx, options, a.Out)
	}
	options.Unreachable = a.sayingUnreachable()
	return top.Changes(ctx, options, func(change top.Change) {
		a.print(change, func() {
			detail := phrase.Doing(api.Agent{Blocked: change.Blocked, ExitCode: change.ExitCode})
			a.line(strings.Join([]string{change.Time.Local().Format(time.RFC3339), change.Name, string(change.State), detail}, "\t"))
		})
	})
}
