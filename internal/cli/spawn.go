package cli

import (
	"context"
	"crypto/rand"
	"path/filepath"

	"github.com/spf13/cobra"

	"baton/internal/api"
)

type spawnOptions struct {
	api.SpawnRequest
	exitBehavior string
	wait         bool
	timeout      duration
}

func (a *app) spawnCommand() *cobra.Command {
	var o spawnOptions
	command := &cobra.Command{
		Use:   "spawn [flags] -- COMMAND...",
		Short: "Start an agent in a background window",
		Long: `Start a program in a new background window, with your directory and environment, and print its name.
Known agents are wired to report for this launch alone. You can send to it at once: messages queue until it is ready.`,
		Example: `  baton spawn --name reviewer -- codex
  baton spawn --name api --worktree fix-api --wait -- claude --model opus`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if o.Command = args; command.Flags().Changed("host") && o.Host == "" {
				return api.CheckHost(o.Host)
			}
			return a.spawn(command.Context(), o)
		},
	}
	flags := command.Flags()
	flags.SetInterspersed(false)
	flags.StringVar(&o.Name, "name", "", "the agent's `name` (default: claude-1 and so on)")
	flags.StringVar(&o.Cwd, "cwd", "", "start in this `folder`")
	flags.StringVar(&o.Host, "host", "", "start on this `host`, with its environment; --cwd then counts from the home there")
	flags.StringVar(&o.Session, "session", "", "open the window in this `session`, made if need be")
	flags.StringVar(&o.Window, "window", "", "share the window with this `name`, made if need be")
	flags.BoolVar(&o.Split, "split", false, "open a pane beside yours")
	flags.StringVar(&o.Worktree, "worktree", "", "work on this `branch`, in a git worktree of its own")
	flags.StringVar(&o.exitBehavior, "exit-behavior", "close", "`close|keep` the pane when the program exits")
	flags.BoolVar(&o.wait, "wait", false, "return once it is ready, or parked behind a wall")
	flags.Var(&o.timeout, "timeout", "with --wait, stop waiting after this long")
	return command
}

func (a *app) spawn(ctx context.Context, o spawnOptions) (err error) {
	if o.Keep = o.exitBehavior == "keep"; !o.Keep && o.exitBehavior != "close" {
		return api.Errorf(api.CodeUsage, "%q is no exit behavior", o.exitBehavior).Hintf("use close or keep")
	}
	if o.Token = rand.Text(); o.Host == "" {
		if o.Cwd, err = filepath.Abs(o.Cwd); err != nil {
			return err
		}
		o.Env = a.Environ
	}
	spawned, err := a.call(ctx, api.Request{Spawn: &o.SpawnRequest}, nil)
	if err != nil {
		return err
	}
	out := struct {
		*api.Agent
		Outcome api.Outcome `json:"outcome,omitempty"`
		Via     string      `json:"via,omitempty"`
		Screen  string      `json:"screen,omitempty"`
		Hint    string      `json:"hint,omitempty"`
	}{Agent: spawned.Agent}
	if o.wait {
		waited, err := a.waitLive(ctx, api.WaitRequest{Targets: []string{out.Name}, Ready: true, Timeout: o.timeout.value})
		if err != nil {
			return err
		}
		if shown, err := a.call(ctx, api.Request{Show: &api.TargetRequest{Target: out.Name}}, nil); err == nil {
			out.Agent = &shown.Show.Agent
		}
		out.Outcome, out.Via, out.Screen, out.Hint = waited.Outcome, waited.Via, waited.Screen, waited.Hint
		a.exit = exitForOutcome(waited.Outcome, nil)
		defer a.explainWait(waited)
	}
	a.print(out, func() { a.line(out.Name) })
	a.sayNotes(*out.Agent)
	return nil
}

func (a *app) sayNotes(agent api.Agent) {
	for _, note := range agent.Notes {
		a.say(agent.Name + ": " + note)
	}
}
