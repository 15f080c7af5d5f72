package cli

import (
	"context"

	"github.com/spf13/cobra"

	"baton/internal/api"
)

func (a *app) readCommand() *cobra.Command {
	var request api.ReadRequest
	command := &cobra.Command{
		Use:     "read TARGET [flags]",
		Aliases: []string{"capture"},
		Short:   "Print an agent's screen or last reply, or a message's reply",
		Example: "  baton read reviewer --lines 100\n  baton read reviewer --reply",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			request.Target = args[0]
			return a.read(command.Context(), request)
		},
	}
	command.Flags().IntVarP(&request.Lines, "lines", "n", 0, "print the last `N` lines, from the history too")
	command.Flags().BoolVar(&request.ANSI, "ansi", false, "keep colours and styles")
	command.Flags().BoolVar(&request.Reply, "reply", false, "print the last turn's final message")
	return command
}

func (a *app) read(ctx context.Context, request api.ReadRequest) error {
	if request.Lines < 0 {
		return api.Errorf(api.CodeUsage, "--lines is negative").Hintf("give the number of lines to print")
	}
	response, err := a.call(ctx, api.Request{Read: &request}, nil)
	if err != nil {
		return err
	}
	result := response.Read
	if result.Screen == nil && result.Reply == nil && !a.json {
		if m := result.Message; m != nil && m.Outcome == "" {
			return api.Errorf(api.CodeNotFound, "%s has no reply yet: it is %s", m.ID, m.Status).Hintf("wait for it with `baton wait %s`", m.ID)
		}
		return api.Errorf(api.CodeNotFound, "%s gave no reply text", result.Name).Hintf("see its screen with `baton read %s`", result.Name)
	}
	a.print(result, func() {
		switch {
		case result.Reply != nil:
			a.block(*result.Reply)
		case *result.Screen != "":
			a.line(*result.Screen)
		}
	})
	return nil
}
