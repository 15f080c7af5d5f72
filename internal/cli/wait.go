package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/phrase"
)

type waitOptions struct {
	api.WaitRequest
	waitFlags
}

func (a *app) waitCommand() *cobra.Command {
	var o waitOptions
	command := &cobra.Command{
		Use:     "wait TARGET... [flags]",
		Aliases: []string{"await"},
		Short:   "Wait until agents finish or need something",
		Long: `Block until the targets have finished, or one needs attention, and print "OUTCOME NAME" for each.
A target is an agent or a message id. To hear of every turn exactly once, pass each answer's cursor to the next --since.`,
		Example: `  baton wait :3
  baton wait --any api web docs --since "$cursor"
  baton wait api --until done --timeout 10m
  baton wait --file out/report.md`,
		RunE: func(command *cobra.Command, args []string) error {
			if o.Targets = args; command.Flags().Changed("since") && o.Since == "" {
				return emptyCursor()
			}
			return a.wait(command.Context(), o)
		},
	}
	flags := command.Flags()
	flags.BoolVar(&o.Any, "any", false, "return on the first target")
	flags.Bool("all", false, "return when all have finished, or one needs attention (the default)")
	flags.StringVar((*string)(&o.Since), "since", "", "count only what happened after this `cursor`, each once")
	flags.StringVar(&o.File, "file", "", "also end once the file at this `path` exists and is closed")
	flags.BoolVar(&o.Ready, "ready", false, "wait through start-up, until it is ready or parked behind a wall")
	o.add(command)
	command.MarkFlagsMutuallyExclusive("any", "all")
	return command
}

func emptyCursor() error {
	return api.Errorf(api.CodeUsage, "the cursor is empty").Hintf("take one with `baton events`")
}

func (a *app) wait(ctx context.Context, o waitOptions) (err error) {
	if o.Until, err = api.ParseOutcomes(o.until...); err != nil {
		return err
	}
	if o.Timeout = o.timeout.value; o.File != "" {
		if o.File, err = filepath.Abs(o.File); err != nil {
			return err
		}
	}
	result, err := a.waitLive(ctx, o.WaitRequest)
	if err != nil {
		return err
	}
	a.exit = exitForOutcome(result.Outcome, o.Until)
	a.print(result, func() {
		var lines []string
		for _, r := range result.Results {
			line := string(r.Outcome) + " " + r.Name
			if r.Outcome == api.OutcomeMessage {
				line += " " + string(r.Message) + " " + delivery.Preview(r.Text)
			}
			lines = append(lines, line)
		}
		if result.Outcome == api.OutcomeTimeout {
			lines = append(lines, strings.TrimSpace("timeout "+strings.Join(unmet(o.Targets, result), " ")))
		}
		if len(o.Targets) > 1 || o.Since != "" {
			lines = append(lines, "cursor "+string(result.Cursor))
		}
		a.line(strings.Join(lines, "\n"))
	})
	a.explainWait(result)
	return nil
}

// unmet lists the targets that have no outcome.
func unmet(targets []string, result *api.WaitResult) []string {
	met := map[string]bool{}
	for _, r := range result.Results {
		met[r.Name], met[r.Pane], met[string(r.Message)] = true, true, true
	}
	var left []string
	for _, target := range targets {
		if !met[target] {
			left = append(left, target)
		}
	}
	return left
}

func (a *app) explainWait(result *api.WaitResult) {
	if a.json {
		return
	}
	if result.Gap {
		a.say(a.serverFlag().Aim("gap: some events after that cursor were pruned, or are on a host that it does not cover; `baton ls` shows how things stand"))
	}
	a.sayUnreachable(result.Unreachable)
	for _, r := range result.Results {
		a.explain(r)
	}
	a.hint(result.Hint)
}

// waitLive waits, and on a terminal shows a line per target meanwhile.
func (a *app) waitLive(ctx context.Context, request api.WaitRequest) (*api.WaitResult, error) {
	progress := a.sayLost
	if request.Live = isTerminal(a.Err) && a.getenv("TERM") != "dumb"; request.Live {
		board := &statusBoard{app: a}
		progress = board.update
		defer board.run()()
	}
	response, err := a.call(ctx, api.Request{Wait: &request}, progress)
	return response.Wait, err
}

// statusBoard is the live lines of a long wait.
type statusBoard struct {
	*app
	mu      sync.Mutex
	targets []api.Agent
	shown   bool
	drawn   int
}

// run shows the board once the wait has proved long. stop takes it off the screen.
func (b *statusBoard) run() (stop func()) {
	ticker, stopped := time.NewTicker(time.Second), make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-ticker.C:
				b.change(func() { b.shown = true })
			case <-stopped:
				b.change(func() { b.targets = nil })
				return
			}
		}
	})
	return func() {
		ticker.Stop()
		close(stopped)
		running.Wait()
	}
}

func (b *statusBoard) update(p api.Progress) {
	if p.Targets != nil {
		b.change(func() { b.targets = p.Targets })
	} else if p.Unreachable != nil {
		b.change(func() {
			b.sayLost(p)
			b.drawn = 0
		})
	}
}

func (b *statusBoard) change(apply func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	apply()
	width, height, err := term.GetSize(int(b.Err.Fd()))
	if !b.shown || err != nil || width < 2 || height < 2 {
		return
	}
	var out strings.Builder
	if b.drawn > 0 {
		out.WriteString(ansi.CursorUp(b.drawn) + "\r" + ansi.EraseScreenBelow)
	}
	b.drawn = min(len(b.targets), height-1)
	for _, target := range b.targets[:b.drawn] {
		line := fmt.Sprintf("%-16s %-9s %4s  %s", target.Name, target.State, phrase.Age(target.Since), phrase.Doing(target))
		out.WriteString(ansi.Truncate(line, width-1, "…") + "\n")
	}
	_, _ = b.Err.WriteString(out.String())
}
