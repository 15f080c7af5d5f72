package cli

import (
	"bufio"
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"baton/internal/api"
	"baton/internal/setup"
)

type setupOptions struct {
	targets           []string
	yes, dryRun, undo bool
}

func (a *app) setupCommand() *cobra.Command {
	var o setupOptions
	command := &cobra.Command{
		Use:   "setup [TARGET...] [flags]",
		Short: "Add hooks, skill and MCP server to your agents, and dots to tmux's tabs",
		Long: `Add baton to the agents that you start by hand, and state dots to tmux's tabs. It shows the change and asks first.
A target is an agent's command, or tmux; with none, it is all that are installed. No permission is granted and no sandbox loosened.`,
		Example: `  baton setup --dry-run
  baton setup claude tmux --yes
  baton setup --undo`,
		ValidArgs: setup.Targets(),
		RunE: func(command *cobra.Command, args []string) error {
			o.targets = append(o.targets, args...)
			return a.setup(command.Context(), o)
		},
	}
	flags := command.Flags()
	flags.BoolVarP(&o.yes, "yes", "y", false, "do not ask")
	flags.BoolVar(&o.dryRun, "dry-run", false, "show the change, and make none")
	flags.BoolVar(&o.undo, "undo", false, "remove what setup added")
	flags.StringSliceVar(&o.targets, "agent", nil, "only this `target`; the same as naming it")
	return command
}

func (a *app) setup(ctx context.Context, o setupOptions) error {
	machine, err := setup.ThisMachine(a.Environ, a.server())
	if err != nil {
		return err
	}
	plan, err := machine.Prepare(ctx, o.targets, o.undo)
	if err != nil {
		return err
	}
	if !a.json {
		a.showPlan(plan)
	}
	applied, closing := len(plan.Changes) > 0 && !o.dryRun, "nothing was changed"
	if applied {
		if !o.yes {
			err = a.confirm()
		}
		if err == nil {
			err = plan.Apply(ctx)
		}
		if err != nil {
			return err
		}
		closing = "done; an agent that is running may need a restart to notice"
	} else if len(plan.Changes) == 0 {
		closing = "nothing to change"
	}
	a.print(struct {
		*setup.Plan
		Applied bool `json:"applied"`
	}{plan, applied}, func() { a.line(closing) })
	for _, change := range plan.Changes {
		a.hint(change.Note)
	}
	return nil
}

func (a *app) showPlan(plan *setup.Plan) {
	verb, place, sign := "add", "to", "  + "
	if plan.Undo {
		verb, place, sign = "remove", "from", "  - "
	}
	for _, change := range plan.Changes {
		a.line(change.Target+":", verb, "the", change.What, place, change.Path)
		a.line(sign + strings.ReplaceAll(change.Text, "\n", "\n"+sign))
	}
	for _, kept := range plan.Kept {
		a.line("kept:", kept)
	}
}

func (a *app) confirm() error {
	if a.json || !isTerminal(a.In) {
		return api.Errorf(api.CodeRefused, "nothing was changed, as there is nobody to ask").Hintf("add --yes to make the change, or --dry-run to only see it")
	}
	_, _ = io.WriteString(a.Err, "Make these changes? [y/N] ")
	answer, _ := bufio.NewReader(a.In).ReadString('\n') // no answer is a no
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return api.Errorf(api.CodeRefused, "nothing was changed").Hintf("name the targets to set up only some, as in `baton setup claude`")
	}
	return nil
}
