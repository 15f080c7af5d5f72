package cli

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"baton/internal/api"
	"baton/internal/client"
	"baton/internal/daemon"
	"baton/internal/hub"
	"baton/internal/remote"
	"baton/internal/scripted/term"
	"baton/internal/site"
	"baton/internal/tmux"
)

// internalCommands are those that baton runs itself. All but the bridge and the scripted agent take the tmux socket first.
func (a *app) internalCommands() []*cobra.Command {
	hidden := func(name string, arguments int, run func(context.Context, []string) error) *cobra.Command {
		return &cobra.Command{
			Use: name, Hidden: true, DisableFlagParsing: true, Args: cobra.MinimumNArgs(arguments),
			RunE: func(command *cobra.Command, args []string) error { return run(command.Context(), args) },
		}
	}
	place := func(args []string) (site.Site, site.Homes) {
		return site.For(tmux.Server{Socket: args[0]}), site.Homes{State: args[1], Config: args[2]}
	}
	return []*cobra.Command{
		hidden(client.KeeperCommand, 3, func(_ context.Context, args []string) error { return daemon.Keep(place(args)) }),
		hidden(daemon.ServeCommand, 3, func(_ context.Context, args []string) error {
			at, homes := place(args)
			return daemon.Serve(at, homes, args[3:])
		}),
		hidden(hub.NoticeCommand, 3, a.notice),
		hidden(hub.TapCommand, 2, a.tap),
		hidden(remote.BridgeCommand, 0, a.bridge),
		hidden(hub.LaunchCommand, 2, a.launch),
		hidden(term.Command, 0, func(_ context.Context, args []string) error {
			code, err := term.Run(args, a.In, a.Out)
			a.exit = exitCode(code)
			return err
		}),
	}
}

func (a *app) tap(ctx context.Context, args []string) error {
	a.socketPath = args[0]
	c, err := a.client()
	if err != nil {
		return err
	}
	return c.HandOver(ctx, api.Request{Tap: &api.TargetRequest{Target: args[1]}}, a.In)
}

// notice passes on what a tmux hook tells: a notice, a pane and perhaps a value.
func (a *app) notice(ctx context.Context, args []string) error {
	a.socketPath = args[0]
	c, err := a.client()
	if err != nil {
		return err
	}
	c.Caller = api.Caller{Pane: args[2]}
	return c.Report(ctx, api.Report{Notice: args[1], Detail: strings.Join(args[3:], "")})
}

// launch turns the pane's process into the spawned program.
func (a *app) launch(ctx context.Context, args []string) error {
	a.socketPath = args[0]
	response, err := a.call(ctx, api.Request{Launch: &api.LaunchRequest{Token: args[1], Pane: a.getenv("TMUX_PANE")}}, nil)
	if err != nil {
		return err
	}
	program := response.Launch
	// These describe the terminal, which is the pane's and not the caller's.
	ofTerminal := func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"TMUX", "TMUX_PANE", "TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "COLUMNS", "LINES", "PWD"}, name)
	}
	env := slices.DeleteFunc(program.Env, ofTerminal)
	for _, entry := range a.Environ {
		if ofTerminal(entry) && !strings.HasPrefix(entry, "PWD=") {
			env = append(env, entry)
		}
	}
	env = append(env, "PWD="+program.Dir)
	if err = os.Chdir(program.Dir); err == nil {
		err = syscall.Exec(program.Path, program.Args, env)
	}
	if errors.Is(err, syscall.ENOEXEC) {
		// As in a shell, a script without a first line is for sh.
		err = syscall.Exec("/bin/sh", append([]string{"sh", program.Path}, program.Args[1:]...), env)
	}
	a.say("baton: cannot run " + program.Path + ": " + err.Error())
	if a.exit = 126; errors.Is(err, os.ErrNotExist) {
		a.exit = 127
	}
	return nil
}
