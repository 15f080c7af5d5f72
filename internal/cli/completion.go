package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"baton/internal/agent/known"
	"baton/internal/api"
	"baton/internal/delivery"
)

func (a *app) completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish",
		Short: "Print a shell's completion script",
		Long:  "Print the script that completes commands, flags and the names of live agents. In bash it needs the bash-completion package.",
		Example: `  echo 'source <(baton completion bash)' >> ~/.bashrc
  echo 'source <(baton completion zsh)' >> ~/.zshrc    # after compinit
  baton completion fish > ~/.config/fish/completions/baton.fish`,
		ValidArgs: []string{"bash", "zsh", "fish"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(command *cobra.Command, args []string) (err error) {
			var script strings.Builder
			switch root := command.Root(); args[0] {
			case "bash":
				err = root.GenBashCompletionV2(&script, true)
			case "zsh":
				err = root.GenZshCompletion(&script)
			default:
				err = root.GenFishCompletion(&script, true)
			}
			a.print(map[string]string{"script": script.String()}, func() { a.line(strings.TrimSpace(script.String())) })
			return err
		},
	}
}

// addCompletions reads what to complete off each command's usage line and the names of its flags' values.
func (a *app) addCompletions(command *cobra.Command) {
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if value, _ := pflag.UnquoteUsage(flag); value != "" {
			_ = command.RegisterFlagCompletionFunc(flag.Name, a.completer(flag.Name, value)) // the flag exists, and is registered once
		}
	})
	if command.HasParent() && command.ValidArgs == nil && command.ValidArgsFunction == nil {
		command.ValidArgsFunction = a.completeArgument
	}
	for _, child := range command.Commands() {
		a.addCompletions(child)
	}
}

func (a *app) completeArgument(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	words := slices.DeleteFunc(strings.Fields(command.Use)[1:], func(word string) bool { return word == "[flags]" || word == "--" })
	if len(words) == 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	kind, repeats := strings.CutSuffix(strings.Trim(words[0], "[]"), "...")
	switch {
	case kind == "COMMAND" && len(args) > 0:
		return nil, cobra.ShellCompDirectiveDefault
	case len(args) > 0 && !repeats:
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	choices, directive := a.completer("", kind)(command, args, typed)
	return slices.DeleteFunc(choices, func(choice string) bool {
		word, _, _ := strings.Cut(choice, "\t")
		return slices.Contains(args, word)
	}), directive
}

// completer completes a kind of value: an argument's in capitals, a flag's in small letters.
func (a *app) completer(flag, kind string) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, typed string) (choices []string, _ cobra.ShellCompDirective) {
		switch kind {
		case "path":
			return nil, cobra.ShellCompDirectiveDefault
		case "folder":
			return nil, cobra.ShellCompDirectiveFilterDirs
		case "target", "TARGET":
			choices = a.liveNames(command.Context())
		case "ID":
			choices = a.queuedIDs(command.Context())
		case "AGENT", "COMMAND":
			for _, adapter := range known.Adapters() {
				choices = append(choices, string(adapter.Traits().Kind))
			}
		case "STATE":
			choices = texts(api.ReportedStates(), "")
		case "kind":
			choices = texts(api.ReportedBlockKinds(), "")
		case "states":
			choices = texts(api.States(), typed)
		case "outcomes":
			choices = texts(api.AwaitedOutcomes(), typed)
		case "types":
			choices = texts(api.EventTypes(), typed)
		default:
			if flag == "key" {
				choices = strings.Fields("enter esc tab space backspace up down left right ctrl-c")
			} else if strings.Contains(kind, "|") {
				choices = strings.Split(kind, "|")
			}
		}
		return choices, cobra.ShellCompDirectiveNoFileComp
	}
}

// texts offers each word as the next of a list that is separated by commas.
func texts[Word ~string](words []Word, list string) (choices []string) {
	for _, word := range words {
		choices = append(choices, list[:strings.LastIndexByte(list, ',')+1]+string(word))
	}
	return choices
}

// glance asks a daemon that already runs, briefly. A key press must not start one, replace it or hang on it.
func (a *app) glance(ctx context.Context, request api.Request) (api.Response, error) {
	c, err := a.client()
	if err != nil {
		return api.Response{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	c.Build = api.Build{}
	return c.Try(ctx, request)
}

func (a *app) liveNames(ctx context.Context) (names []string) {
	if response, err := a.glance(ctx, api.Request{List: &api.ListRequest{}}); err == nil {
		for _, agent := range response.List.Agents {
			names = append(names, cobra.CompletionWithDesc(agent.Name, string(agent.State)))
		}
	}
	return names
}

func (a *app) queuedIDs(ctx context.Context) (ids []string) {
	if response, err := a.glance(ctx, api.Request{Messages: &api.TargetRequest{}}); err == nil {
		for _, m := range response.Messages.Messages {
			if m.Status == api.Queued {
				ids = append(ids, cobra.CompletionWithDesc(string(m.ID), delivery.Preview("to "+m.To+": "+m.Preview)))
			}
		}
	}
	return ids
}
