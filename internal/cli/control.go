package cli

import (
	"github.com/spf13/cobra"

	"baton/internal/api"
)

func (a *app) interruptCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "interrupt TARGET",
		Short:   "Stop an agent's turn, which pauses its queue",
		Example: "  baton interrupt reviewer",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.changeAgent(command, api.Request{Interrupt: &api.TargetRequest{Target: args[0]}})
		},
	}
}

func (a *app) nameCommand() *cobra.Command {
	return &cobra.Command{
		Use:        "name TARGET NAME",
		Short:      "Give an agent another name",
		SuggestFor: []string{"rename"},
		Example:    "  baton name :3 backend\n  baton name self lead",
		Args:       cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			return a.changeAgent(command, api.Request{Rename: &api.RenameRequest{Target: args[0], Name: args[1]}})
		},
	}
}

func (a *app) changeAgent(command *cobra.Command, request api.Request) error {
	response, err := a.call(command.Context(), request, nil)
	if err == nil {
		a.print(response.Agent, func() { a.line(string(response.Agent.State), response.Agent.Name) })
	}
	return err
}

func (a *app) killCommand() *cobra.Command {
	var request api.KillRequest
	command := &cobra.Command{
		Use:     "kill TARGET... [flags]",
		Short:   "End agents and close their panes",
		Long:    "End agents, close their panes and fail their queued messages. Their replies can still be read, and their files and worktrees stay.",
		Example: "  baton kill api web\n  baton kill reviewer --force",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			request.Targets = args
			response, err := a.call(command.Context(), api.Request{Kill: &request}, nil)
			if err == nil {
				a.print(response.List, func() {
					for _, agent := range response.List.Agents {
						a.line("killed", agent.Name)
					}
				})
			}
			return err
		},
	}
	command.Flags().BoolVarP(&request.Force, "force", "f", false, "also end a working or blocked agent, or a pane that holds none")
	return command
}
