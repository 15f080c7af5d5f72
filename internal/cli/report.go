package cli

import (
	"context"

	"github.com/spf13/cobra"

	"baton/internal/api"
)

func (a *app) reportCommand() *cobra.Command {
	var report api.Report
	var kind, reply string
	command := &cobra.Command{
		Use:   "report STATE [flags]",
		Short: "Report your own state, from any script",
		Long: `Tell baton the state of the program in this pane: idle, working, blocked, done or error.
Report idle when ready for input, working when a prompt is taken, and done with the reply. Going from working to idle means interrupted.`,
		Example: `  baton report working --prompt "$line"
  baton report blocked --kind question --detail "Which region?" --option eu --option us
  make test 2>&1 | baton report done --reply -`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) (err error) {
			if report.State, err = api.ParseReport(args[0]); err != nil {
				return err
			}
			if report.Prompt != "" && report.State != api.Working {
				return api.Errorf(api.CodeUsage, "--prompt names the prompt that a turn begins with").Hintf("give it to `baton report working`")
			}
			if kind != "" {
				if report.Kind, err = api.ParseBlockKind(kind); err != nil {
					return err
				}
			}
			if command.Flags().Changed("reply") {
				report.Reply = &reply
			}
			return a.report(command.Context(), report)
		},
	}
	flags := command.Flags()
	flags.StringVar(&kind, "kind", "", "with blocked, the `kind`: permission, question, plan, auth or wall (the default)")
	flags.StringVar(&reply, "reply", "", "with done, the turn's final message as `text`, or - for stdin")
	flags.StringVar(&report.Prompt, "prompt", "", "with working, the `text` of the prompt that was taken, so that its reply goes to the right message")
	flags.StringVar(&report.Detail, "detail", "", "the `text` of what is asked, or of what went wrong")
	flags.StringArrayVar(&report.Options, "option", nil, "with blocked, an option's `label`; repeatable")
	return command
}

func (a *app) report(ctx context.Context, report api.Report) (err error) {
	if report.Reply != nil && *report.Reply == "-" {
		if *report.Reply, err = a.readAtMost(api.MaxReportBytes); err != nil {
			return err
		}
		if len(*report.Reply) > api.MaxReportBytes {
			return api.Errorf(api.CodeRefused, "the reply is over the limit of 16 MiB").Hintf("write it to a file, and reply with the file's path")
		}
	}
	c, err := a.client()
	if err != nil {
		return err
	}
	if c.Caller.Pane == "" {
		return api.Errorf(api.CodeUsage, "a report is about the pane that it is made in, and this is not one").Hintf("run it inside tmux, for example under `baton spawn`")
	}
	if err = c.Report(ctx, report); err == nil && a.json {
		a.printJSON(struct {
			State api.State `json:"state"`
		}{report.State})
	}
	return err
}
