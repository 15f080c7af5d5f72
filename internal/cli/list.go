package cli

import (
	"strconv"

	"github.com/spf13/cobra"

	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/phrase"
)

func (a *app) listCommand() *cobra.Command {
	var request api.ListRequest
	command := &cobra.Command{
		Use:        "ls [flags]",
		Short:      "List agents with their state, age and queue",
		SuggestFor: []string{"list", "ps", "status"},
		Example:    "  baton ls\n  baton ls --all --json",
		Args:       cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			response, err := a.call(command.Context(), api.Request{List: &request}, nil)
			if err == nil {
				a.print(response.List, func() { a.printAgents(response.List.Agents) })
				a.sayUnreachable(response.List.Unreachable)
			}
			return err
		},
	}
	command.Flags().BoolVarP(&request.All, "all", "a", false, "add every other pane")
	addHostFlags(command, &request.Reach)
	return command
}

func (a *app) printAgents(agents []api.Agent) {
	rows := make([][]string, len(agents))
	for i, agent := range agents {
		rows[i] = []string{
			agent.Name, string(agent.State), phrase.Age(agent.Since), strconv.Itoa(agent.Queued),
			delivery.Preview(string(agent.Kind)), agent.Pane, delivery.Preview(agent.Window), phrase.Doing(agent),
		}
	}
	a.table([]string{"NAME", "STATE", "AGE", "QUEUED", "KIND", "PANE", "WINDOW", "DETAIL"}, rows)
	if len(rows) == 0 && isTerminal(a.Err) {
		a.hint("there are no agents: start one with `baton spawn -- claude`")
	}
}
