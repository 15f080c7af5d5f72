package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"baton/internal/api"
)

// Commands is the tree of commands, for the generators of the manual.
func Commands() *cobra.Command { return (&app{}).rootCommand() }

// addHelp gives the root its topics, and a help command that fails on what it does not know.
func addHelp(root *cobra.Command) {
	root.AddCommand(helpTopics()...)
	help := &cobra.Command{
		Use:     "help [COMMAND | TOPIC]",
		Short:   "Explain a command or a topic",
		GroupID: groupSetUp,
		Example: "  baton help send\n  baton help exit-codes",
		RunE: func(_ *cobra.Command, args []string) error {
			page, _, err := root.Find(args)
			if err != nil {
				return api.Errorf(api.CodeUsage, "%q is no command or help topic", args[0]).Hintf("%s", suggestPage(root, args[0]))
			}
			page.InitDefaultHelpFlag()
			return page.Help()
		},
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) (pages []string, _ cobra.ShellCompDirective) {
			for _, page := range root.Commands() {
				if !page.Hidden && len(args) == 0 {
					pages = append(pages, cobra.CompletionWithDesc(page.Name(), page.Short))
				}
			}
			return pages, cobra.ShellCompDirectiveNoFileComp
		},
	}
	root.AddCommand(help)
	root.SetHelpCommand(help)
	root.SetFlagErrorFunc(suggestFlag)
}

func suggestPage(root *cobra.Command, typed string) string {
	var pages []*cobra.Command
	for _, page := range root.Commands() {
		if !page.Hidden {
			pages = append(pages, &cobra.Command{Use: page.Name(), SuggestFor: page.SuggestFor})
		}
	}
	if near := nearest(typed, pages); len(near) > 0 {
		return "did you mean `baton help " + strings.Join(near, "` or `baton help ") + "`?"
	}
	return "see the commands and topics with `baton --help`"
}

func suggestFlag(command *cobra.Command, err error) error {
	unknown, is := errors.AsType[*pflag.NotExistError](err)
	if !is || unknown.GetSpecifiedShortnames() != "" {
		return err
	}
	var flags []*cobra.Command
	command.Flags().VisitAll(func(flag *pflag.Flag) { flags = append(flags, &cobra.Command{Use: flag.Name, Hidden: flag.Hidden}) })
	if near := nearest(unknown.GetSpecifiedName(), flags); len(near) > 0 {
		return api.Errorf(api.CodeUsage, "%v", err).Hintf("did you mean --%s?", strings.Join(near, " or --"))
	}
	return err
}

// nearest finds the words that a typo may have meant. Cobra does that only for commands that run, so they pose as such.
func nearest(typed string, words []*cobra.Command) []string {
	parent := &cobra.Command{SuggestionsMinimumDistance: 2}
	for _, word := range words {
		word.Run = func(*cobra.Command, []string) {}
		parent.AddCommand(word)
	}
	return parent.SuggestionsFor(typed)
}
