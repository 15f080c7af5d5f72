package cli

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"baton/internal/api"
	"baton/internal/delivery"
)

func (a *app) eventsCommand() *cobra.Command {
	var request api.EventsRequest
	var types []string
	command := &cobra.Command{
		Use:   "events [flags]",
		Short: "Read the event log from a cursor",
		Long: `Print the events after a cursor, and the cursor to pass next. Without --since or --follow, print only a cursor for now:
take one before you spawn or send, and nothing after it is missed.`,
		Example: `  cursor=$(baton events | cut -d' ' -f2)
  baton events --since "$cursor" --type turn-end
  baton events --follow --json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			if command.Flags().Changed("since") && request.Since == "" {
				return emptyCursor()
			}
			if command.Flags().Changed("limit") && request.Limit < 1 {
				return api.Errorf(api.CodeUsage, "--limit is below 1").Hintf("leave it out to get every event")
			}
			if request.Types, err = api.ParseEventTypes(types...); err != nil {
				return err
			}
			return a.events(command.Context(), request)
		},
	}
	flags := command.Flags()
	flags.StringVar((*string)(&request.Since), "since", "", "start after this `cursor`")
	flags.BoolVarP(&request.Block, "follow", "f", false, "keep printing events as they come")
	flags.StringArrayVar(&request.Targets, "agent", nil, "only this `target`'s events; repeatable")
	flags.StringArrayVar(&types, "type", nil, "only events of these `types`, separated by commas")
	flags.IntVar(&request.Limit, "limit", 0, "stop after `N` events; the cursor then resumes at the next")
	addHostFlags(command, &request.Reach)
	return command
}

func (a *app) events(ctx context.Context, request api.EventsRequest) error {
	all := api.EventPage{Events: []api.Event{}}
	follow, limited, sayUnreachable := request.Block, request.Limit > 0, a.sayingUnreachable()
	// The first request does not block, so that a follower holds a cursor before it can lose its connection.
	for request.Block = false; ; request.Block = follow {
		response, err := a.call(ctx, api.Request{Events: &request}, nil)
		if err != nil {
			return err
		}
		page := response.Events
		sayUnreachable(page.Unreachable)
		all.NextCursor, all.More, all.Gap, all.Unreachable = page.NextCursor, page.More, all.Gap || page.Gap, page.Unreachable
		if page.Gap && (follow || !a.json) {
			page.Events = append([]api.Event{{Cursor: request.Since, Time: time.Now(), Type: api.EventGap, Detail: "some events after this cursor were pruned, or are on a host that it does not cover"}}, page.Events...)
			request.Limit++
		}
		if a.json && !follow {
			all.Events = append(all.Events, page.Events...)
		} else {
			a.printEvents(page.Events)
		}
		request.Since, request.Limit = page.NextCursor, request.Limit-len(page.Events)
		if limited && request.Limit == 0 || !follow && !page.More {
			break
		}
		if !limited {
			request.Limit = 0
		}
	}
	if !follow {
		a.print(all, func() { a.line("cursor", string(all.NextCursor)) })
	}
	return nil
}

func (a *app) printEvents(events []api.Event) {
	var lines []string
	for _, e := range events {
		if a.json {
			a.printJSON(e)
			continue
		}
		words := []string{e.Time.Local().Format(time.RFC3339), string(e.Type), cmp.Or(e.Name, "-"), string(e.Message), string(e.Status), string(e.Outcome)}
		if e.Type == api.EventState {
			words = append(words, string(e.State))
		}
		if e.Type == api.EventAwaitingInput {
			e.Detail = string(e.Blocked.Kind) + ": " + e.Blocked.Detail
		}
		lines = append(lines, strings.Join(strings.Fields(strings.Join(append(words, delivery.Preview(e.Detail)), " ")), " "))
	}
	if len(lines) > 0 {
		a.line(strings.Join(lines, "\n"))
	}
}
