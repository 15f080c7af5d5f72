// Package cli is the command line: a file per command, each a thin client of the daemon.
package cli

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/client"
	"baton/internal/tmux"
)

// System is the process's surroundings.
type System struct {
	In, Out, Err *os.File
	Environ      []string
}

// app is one run of the command line.
type app struct {
	System
	json                   bool
	socketName, socketPath string
	// exit is the exit code of a command that has printed its result.
	exit exitCode
}

// The groups of commands in the help.
const (
	groupHandOff = "hand-off"
	groupLook    = "look"
	groupControl = "control"
	groupSetUp   = "set-up"
)

// Main runs a command line and returns its exit code.
func Main(ctx context.Context, args []string, system System) int {
	a := &app{System: system}
	var root *cobra.Command
	if len(args) > 0 && args[0] == "hook" {
		root = a.bareRoot() // agents wait for their hooks, and the other commands take 0.1 ms to define
		root.AddCommand(a.hookCommand())
	} else {
		root = a.rootCommand()
	}
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		a.addCompletions(root)
	} else if len(args) > 0 && args[0] == "--version" {
		args = append([]string{"version"}, args[1:]...)
	}
	root.SetArgs(protectText(root, args))
	if command, err := root.ExecuteContextC(ctx); err != nil {
		a.json = a.json || asksForJSON(args)
		return int(a.fail(command, err))
	}
	return int(a.exit)
}

func (a *app) bareRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "baton",
		Short: "Hand work between coding agents in tmux",
		Long: `Hand work between coding agents in tmux: start them, ask them, and wait for them.
"baton demo" shows it on scripted agents, with no account needed.`,
		Example: `  baton spawn --name reviewer -- codex
  git diff | baton ask reviewer -
  baton wait --any api web docs
  baton send self --after :3 "Run the backfill."`,
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.Err)
	flags := root.PersistentFlags()
	flags.BoolVar(&a.json, "json", false, "print one JSON object, on failure too")
	flags.StringVarP(&a.socketName, "socket-name", "L", "", "use the tmux server with this `name`")
	flags.StringVarP(&a.socketPath, "socket-path", "S", "", "use the tmux server at this `path`")
	return root
}

func (a *app) rootCommand() *cobra.Command {
	root := a.bareRoot()
	add := func(id, title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: id, Title: title})
		for _, command := range commands {
			command.GroupID = id
			root.AddCommand(command)
		}
	}
	add(groupHandOff, "Hand work over:", a.spawnCommand(), a.askCommand(), a.sendCommand(), a.waitCommand(), a.replyCommand())
	add(groupLook, "Look:", a.listCommand(), a.topCommand(), a.readCommand(), a.showCommand(), a.messagesCommand(), a.eventsCommand())
	add(groupControl, "Control:", a.cancelCommand(), a.interruptCommand(), a.killCommand(), a.nameCommand())
	add(groupSetUp, "Set up:", a.demoCommand(), a.setupCommand(), a.doctorCommand(), a.skillCommand(), a.reportCommand(), a.hookCommand(), a.mcpCommand(), a.daemonCommand(), a.completionCommand(), a.versionCommand())
	root.AddCommand(a.internalCommands()...)
	addHelp(root)
	markRunErrors(root)
	return root
}

// runError is an error from a command's own work. Any other comes from parsing, and is one of usage.
type runError struct{ error }

func (e runError) Unwrap() error { return e.error }

func markRunErrors(command *cobra.Command) {
	if run := command.RunE; run != nil {
		command.RunE = func(command *cobra.Command, args []string) error {
			if err := run(command, args); err != nil {
				return runError{err}
			}
			return nil
		}
	}
	for _, child := range command.Commands() {
		markRunErrors(child)
	}
}

// asksForJSON finds the flag on a command line that could not be parsed.
func asksForJSON(args []string) bool {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	return slices.Contains(args, "--json")
}

func (a *app) getenv(name string) string { return agent.Getenv(a.Environ, name) }

func (a *app) server() tmux.Server { return tmux.Locate(a.socketPath, a.socketName, a.getenv) }

func (a *app) client() (*client.Client, error) { return client.New(a.server(), a.getenv) }

func (a *app) call(ctx context.Context, request api.Request, progress func(api.Progress)) (api.Response, error) {
	c, err := a.client()
	if err != nil {
		return api.Response{}, err
	}
	response, err := c.Call(ctx, request, progress)
	aimHints(response, a.serverFlag())
	for _, warning := range response.Warnings {
		a.complain(warning)
	}
	return response, err
}
