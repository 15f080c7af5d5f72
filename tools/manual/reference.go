package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func reference(root *cobra.Command) string {
	var index, pages strings.Builder
	section := func(title string, belongs func(*cobra.Command) bool) {
		fmt.Fprintf(&index, "\n| %s | |\n|---|---|\n", strings.TrimSuffix(title, ":"))
		for _, command := range root.Commands() {
			if !command.Hidden && belongs(command) {
				fmt.Fprintf(&index, "| [%s](#%[1]s) | %s |\n", command.Name(), command.Short)
				pages.WriteString(page(command))
			}
		}
	}
	for _, group := range root.Groups() {
		section(group.Title, func(command *cobra.Command) bool { return command.GroupID == group.ID })
	}
	section("Help topics", (*cobra.Command).IsAdditionalHelpTopicCommand)
	return "# Commands\n\n<!-- Written by `make docs` from the help in internal/cli. Change that, not this. -->\n\n" +
		"`baton help NAME` and `man baton-NAME` show the same pages.\n" + index.String() +
		"\nEvery command takes these flags:\n" + flagTable(root.PersistentFlags()) + pages.String()
}

func page(command *cobra.Command) string {
	text := "\n## " + strings.TrimPrefix(command.CommandPath(), "baton ") + "\n\n"
	if command.Runnable() {
		text += "```\n" + command.Parent().CommandPath() + " " + command.Use + "\n```\n\n"
	}
	if command.Long == "" {
		text += command.Short + "."
	}
	text += command.Long + "\n"
	if len(command.Aliases) > 0 {
		text += "\nAlso `baton " + strings.Join(command.Aliases, "`, `baton ") + "`.\n"
	}
	text += flagTable(command.LocalFlags())
	if command.Example != "" {
		text += "\n```sh" + strings.ReplaceAll("\n"+command.Example, "\n  ", "\n") + "\n```\n"
	}
	for _, child := range command.Commands() {
		text += page(child)
	}
	return text
}

func flagTable(flags *pflag.FlagSet) (table string) {
	escape := strings.NewReplacer("|", `\|`).Replace
	flags.VisitAll(func(flag *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(flag)
		spelling := strings.TrimSpace("--" + flag.Name + " " + value)
		if flag.Shorthand != "" {
			spelling = "-" + flag.Shorthand + ", " + spelling
		}
		if flag.Value.Type() == "string" && flag.DefValue != "" {
			usage += " (default " + flag.DefValue + ")"
		}
		if !flag.Hidden {
			table += "| `" + escape(spelling) + "` | " + escape(usage) + " |\n"
		}
	})
	if table == "" {
		return ""
	}
	return "\n| Flag | Meaning |\n|---|---|\n" + table
}
