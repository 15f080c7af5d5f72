package cli

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// release is set by the linker in a build by make or GoReleaser, and never changed.
var release string

// version is that, or else the module's, which Go takes from the git tag or commit that was built.
func version() string {
	if release != "" {
		return release
	}
	if info, known := debug.ReadBuildInfo(); known && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print baton's version",
		Args:  cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			out := struct {
				Version  string `json:"version"`
				Platform string `json:"platform"`
			}{version(), runtime.GOOS + "/" + runtime.GOARCH}
			a.print(out, func() { a.line("baton", out.Version, out.Platform) })
		},
	}
}
