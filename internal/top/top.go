// Package top is the live dashboard. It is a client like any other: it lists the agents,
// follows the event log, and turns keys into the requests that the commands make.
package top

import (
	"context"
	"errors"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/hint"
	"baton/internal/tmux"
)

// Options says what to watch.
type Options struct {
	// TmuxFlag goes into the commands that are shown.
	TmuxFlag hint.Server
	Service  api.Service
	// List and Events are the templates of the requests that fill the table.
	List   api.ListRequest
	Events api.EventsRequest
	// History is how far back the strips reach: a second or more.
	History time.Duration
	// Tmux is the server whose panes can be jumped to.
	Tmux    tmux.Server
	Environ []string
	// Unreachable, if set, is given the hosts that each page of events lacks.
	Unreachable func([]api.HostFailure)
}

func (o Options) getenv(name string) string { return agent.Getenv(o.Environ, name) }

// Run shows the dashboard on a terminal until the user leaves it.
func Run(ctx context.Context, options Options, out *os.File) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// Asked before the screen is taken over, so that a failure reads like any command's.
	first, err := options.list(ctx)
	if err != nil {
		return err
	}
	settings := []tea.ProgramOption{tea.WithContext(ctx), tea.WithOutput(out), tea.WithEnvironment(options.Environ)}
	if options.getenv("NO_COLOR") != "" {
		settings = append(settings, tea.WithColorProfile(colorprofile.Ascii))
	}
	d := &dashboard{Options: options, ctx: ctx, history: history{options.History, map[string][]period{}}, unsent: map[string]string{}}
	d.take(first)
	program := tea.NewProgram(d, settings...)
	go func() {
		request := options.Events
		request.From = time.Now().Add(-options.History)
		program.Send(feedEnded{options.follow(ctx, request, func(events []api.Event) { program.Send(eventsArrived(events)) })})
	}()
	if _, err := program.Run(); err != nil && !errors.Is(err, tea.ErrInterrupted) {
		return err
	}
	return d.failure
}

func (o Options) list(ctx context.Context) (api.Response, error) {
	return o.Service.Call(ctx, api.Request{List: &o.List}, nil)
}

// follow passes on every page of events, until a request fails.
func (o Options) follow(ctx context.Context, request api.EventsRequest, take func([]api.Event)) error {
	for {
		response, err := o.Service.Call(ctx, api.Request{Events: &request}, nil)
		switch {
		case api.CodeOf(err) == api.CodeBadCursor && request.Since != "":
			// The journal was replaced, and the new one's log goes on from now.
			request = o.Events
		case err != nil:
			return err
		default:
			if take(response.Events.Events); o.Unreachable != nil {
				o.Unreachable(response.Events.Unreachable)
			}
			request.Since, request.From, request.Block = response.Events.NextCursor, time.Time{}, true
		}
	}
}
