package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"baton/internal/api"
	"baton/internal/remote"
)

func addHostFlags(command *cobra.Command, reach *api.Reach) {
	command.Flags().StringArrayVar(&reach.Hosts, "host", nil, "cover this `host` in place of this machine; repeatable")
	command.Flags().BoolVar(&reach.AllHosts, "all-hosts", false, "cover this machine and the hosts in config.toml")
}

// sayUnreachable names the hosts that an answer lacks, but for those that have been named before.
func (a *app) sayUnreachable(missing []api.HostFailure, before ...api.HostFailure) {
	for _, failure := range missing {
		if !slices.ContainsFunc(before, func(other api.HostFailure) bool { return other.Host == failure.Host }) {
			a.complain(failure.Error)
		}
	}
}

// sayLost tells of a host that is lost while a request goes on.
func (a *app) sayLost(p api.Progress) {
	if p.Unreachable != nil {
		a.say(p.Unreachable.Error.Message + "; baton keeps trying")
	}
}

// bridge is the far end of another machine's ssh.
func (a *app) bridge(ctx context.Context, _ []string) error {
	c, err := a.client()
	if err != nil {
		return err
	}
	return remote.Bridge{Daemon: c, Environ: a.Environ, Version: version()}.Serve(ctx, a.In, a.Out)
}
