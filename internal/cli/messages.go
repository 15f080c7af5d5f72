package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"baton/internal/api"
	"baton/internal/phrase"
)

func (a *app) messagesCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "messages [TARGET]",
		Short:   "List the receipts of the last 2,000 messages",
		Example: "  baton messages\n  baton messages reviewer --json",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			response, err := a.call(command.Context(), api.Request{Messages: &api.TargetRequest{Target: cmp.Or(args...)}}, nil)
			if err != nil {
				return err
			}
			a.print(response.Messages, func() {
				var rows [][]string
				for _, m := range response.Messages.Messages {
					rows = append(rows, []string{string(m.ID), string(m.Status), cmp.Or(string(m.Outcome), "-"), cmp.Or(m.From, "-"), m.To, phrase.Age(m.Time), m.Preview, m.Reason})
				}
				a.table([]string{"ID", "STATUS", "OUTCOME", "FROM", "TO", "AGE", "TEXT", "NOTE"}, rows)
			})
			return nil
		},
	}
}

func (a *app) cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "cancel ID",
		Short:   "Take back a queued message",
		Example: "  baton cancel m-k3v7q2xw5d",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.settleMessage(command, api.Request{Cancel: &api.TargetRequest{Target: args[0]}})
		},
	}
}

func (a *app) replyCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "reply ID [TEXT] [-]",
		Short:   "Answer an ask that is queued for you, without ending your turn",
		Example: `  baton reply m-k3v7q2xw5d "Use the staging database."`,
		Args:    cobra.MinimumNArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			text, err := a.messageText(command, args[1:])
			if err != nil {
				return err
			}
			return a.settleMessage(command, api.Request{Reply: &api.ReplyRequest{ID: api.MessageID(args[0]), Text: text}})
		},
	}
}

func (a *app) settleMessage(command *cobra.Command, request api.Request) error {
	response, err := a.call(command.Context(), request, nil)
	if err == nil {
		a.print(response.Send, func() { a.line(string(response.Send.Status), string(response.Send.ID), response.Send.To) })
	}
	return err
}
