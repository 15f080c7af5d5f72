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

// sayUnreachable names the hosts that an answer lacks.
func (a *app) sayUnreachable(missing []api.HostFailure) {
	for _, failure := range missing {
		a.complain(failure.Error)
	}
}

// sayingUnreachable is sayUnreachable for a run of answers: it names a host each time that it goes.
func (a *app) sayingUnreachable() func([]api.HostFailure) {
	var before []api.HostFailure
	return func(missing []api.HostFailure) {
		a.sayUnreachable(slices.DeleteFunc(slices.Clone(missing), func(failure api.HostFailure) bool {
			return slices.ContainsFunc(before, func(other api.HostFailure) bool { return other.Host == failure.Host })
		}))
		before = missing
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
