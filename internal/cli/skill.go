package cli

import (
	"github.com/spf13/cobra"

	"baton/internal/skill"
)

func (a *app) skillCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "skill",
		Short: "Print the page that teaches an agent to use baton",
		Long:  `Print SKILL.md, which tells an agent which command fits which need. "baton setup" installs it.`,
		Args:  cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			out := struct {
				Skill string `json:"skill"`
			}{skill.Markdown()}
			a.print(out, func() { a.block(out.Skill) })
		},
	}
}
