package cli

import (
	"io"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"baton/internal/demo"
)

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Watch a hand-off between scripted agents, with no account needed",
		Long:  "Run real baton commands on scripted agents, in a private tmux server that is removed afterwards.",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(command.Context(), syscall.SIGINT, syscall.SIGTERM)
			defer stop()
			var transcript strings.Builder
			out := io.Writer(a.Out)
			if a.json {
				out = &transcript
			}
			err := demo.Run(ctx, out)
			if err == nil && a.json {
				a.printJSON(struct {
					Transcript string `json:"transcript"`
				}{transcript.String()})
			}
			return err
		},
	}
}
