package cli

import (
	"os"

	"github.com/spf13/cobra"

	"baton/internal/mcp"
)

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve baton's tools over MCP; agents run this",
		Long: `Speak the Model Context Protocol on stdin and stdout. An agent runs its MCP servers outside its sandbox,
so this works where the socket is denied. The tools reach agents only, never a shell.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			a.json = false // stdout is the protocol's alone
			origin := mcp.OriginUnder(os.Getppid(), a.Environ)
			a.Environ = origin.Env
			c, err := a.client()
			if err != nil {
				return err
			}
			origin.Caller = c.Caller
			server := mcp.Server{Service: c, Origin: origin, Version: version(), Tmux: a.serverFlag()}
			return server.Serve(command.Context(), a.In, a.Out)
		},
	}
}
