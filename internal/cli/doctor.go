package cli

import (
	"github.com/spf13/cobra"

	"baton/internal/doctor"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check versions, sockets, settings and wiring",
		Long:  "Check the installation, and give the fix for each fault. It changes nothing, starts no daemon, and exits with 1 if a check fails.",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			c, err := a.client()
			if err != nil {
				return err
			}
			report := doctor.Examine(command.Context(), c, a.Environ, version())
			for i := range report.Checks {
				check := &report.Checks[i]
				check.Detail = a.serverFlag().Aim(check.Detail)
				check.Fix = a.serverFlag().Aim(check.Fix)
			}
			a.print(report, func() {
				for _, check := range report.Checks {
					if a.line(string(check.Status), check.Name+":", check.Detail); check.Fix != "" {
						a.line("  fix:", check.Fix)
					}
				}
			})
			if !report.OK {
				a.exit = exitFailure
			}
			return nil
		},
	}
}
