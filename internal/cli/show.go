package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/hint"
	"baton/internal/phrase"
)

func (a *app) showCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "show TARGET",
		Short:   "Show why an agent is in its state, its processes and its queue",
		Example: "  baton show reviewer\n  baton show self --json",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			response, err := a.call(command.Context(), api.Request{Show: &api.TargetRequest{Target: args[0]}}, nil)
			if err == nil {
				a.print(response.Show, func() { a.line(delivery.Clean(describeAgent(response.Show, a.serverFlag()))) })
			}
			return err
		},
	}
}

func describeAgent(d *api.AgentDetail, server hint.Server) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s for %s, turn %d\n", d.Name, d.State, phrase.Age(d.Since), d.Turn)
	fmt.Fprintf(&out, "%s in pane %s of %s, pid %d, in %s\n", d.Kind, d.Pane, d.Window, d.PID, d.Cwd)
	if d.Blocked != nil {
		fmt.Fprintf(&out, "%s\nhint: %s\n", describeDialog(d.Name, d.Blocked), server.Aim(d.Blocked.Hint(d.Name)))
	} else if doing := phrase.Doing(d.Agent); doing != "" && len(d.Notes) == 0 {
		fmt.Fprintln(&out, doing)
	}
	for _, note := range d.Notes {
		fmt.Fprintln(&out, "note:", note)
	}
	section := func(title string, length int) {
		if length > 0 {
			fmt.Fprintf(&out, "\n%s:\n", title)
		}
	}
	section("Evidence", len(d.Evidence))
	for _, e := range d.Evidence {
		fmt.Fprintf(&out, "  %4s ago  %s: %s\n", phrase.Age(e.Time), e.Source, e.What)
	}
	section("Processes (+ holds the terminal)", len(d.Processes))
	if len(d.Processes) > 0 {
		describeTree(&out, d.Processes, d.Processes[0], 1)
	}
	section("Messages", len(d.Queue))
	for _, m := range d.Queue {
		fmt.Fprintf(&out, "  %s %s: %s  %s\n", m.ID, m.Status, m.Preview, m.Reason)
	}
	return out.String()
}

func describeTree(out *strings.Builder, all []api.Process, p api.Process, depth int) {
	mark := ""
	if p.Foreground {
		mark = " +"
	}
	fmt.Fprintf(out, "%s%d %s%s\n", strings.Repeat("  ", depth), p.PID, p.Name, mark)
	for _, child := range all {
		if child.Parent == p.PID {
			describeTree(out, all, child, depth+1)
		}
	}
}
