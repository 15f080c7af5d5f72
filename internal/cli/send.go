package cli

import (
	"context"

	"github.com/spf13/cobra"

	"baton/internal/api"
	"baton/internal/hint"
)

type sendOptions struct {
	api.SendRequest
	waitFlags
	states  []string
	options []string
	ttl     duration
	// replyAlone keeps all but the reply off stdout.
	replyAlone bool
}

func (a *app) sendCommand() *cobra.Command {
	var o sendOptions
	command := &cobra.Command{
		Use:   "send TARGET [TEXT] [-] [flags]",
		Short: "Deliver or queue a message, and print its receipt",
		Long: `Deliver a message if the agent is between turns and its input box is empty, and otherwise queue it.
Nothing is typed into a shell, a dialog or a person's draft. The receipt is "STATUS ID NAME".
TEXT is one argument. A - reads stdin, and after TEXT adds it below a blank line.`,
		Example: `  baton send api "Add the /health endpoint."
  baton send api --notify - < task.md
  baton send self --after :3 "Run the backfill."
  baton send api --answer --choose 1 --wait`,
	}
	a.addSendFlags(command, &o)
	command.Flags().BoolVar(&o.Wait, "wait", false, "wait for the turn that this starts or resumes")
	alias(command, "wait", "await")
	return command
}

func (a *app) askCommand() *cobra.Command {
	o := sendOptions{SendRequest: api.SendRequest{Wait: true}, replyAlone: true}
	command := &cobra.Command{
		Use:   "ask TARGET [TEXT] [-] [flags]",
		Short: "Send a message and print the reply to it",
		Long: `Send a message, wait for the turn that it starts, and print that turn's whole final message.
The message's id goes to stderr first: if the wait is cut short, "baton wait ID" resumes it and "baton read ID" prints the reply.
TEXT is one argument. A - reads stdin, and after TEXT adds it below a blank line.`,
		Example: `  baton ask reviewer "Is the retry loop in sync.go safe?"
  git diff | baton ask reviewer "Review this." - --timeout 10m`,
	}
	a.addSendFlags(command, &o)
	return command
}

func (a *app) addSendFlags(command *cobra.Command, o *sendOptions) {
	command.Args = cobra.MinimumNArgs(1)
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		o.Target = args[0]
		if command.Flags().Changed("dialog") && o.Dialog == "" {
			return api.Errorf(api.CodeUsage, "the dialog's id is empty").Hintf("take it from %s", hint.Of("show", o.Target))
		}
		if o.Text, err = a.messageText(command, args[1:]); err != nil {
			return err
		}
		for _, options := range o.options {
			choice, err := api.ParseChoice(options)
			if err != nil {
				return err
			}
			o.Choose = append(o.Choose, choice...)
		}
		return a.send(command.Context(), *o)
	}
	flags := command.Flags()
	flags.StringArrayVar(&o.states, "if", nil, "send now if the agent is in one of these `states`, else refuse")
	flags.BoolVar(&o.Answer, "answer", false, "answer the open dialog or closing question")
	flags.StringArrayVar(&o.options, "choose", nil, "answer with option `N`, counted from 1; 1,3 picks several where the question allows it")
	flags.StringVar(&o.Dialog, "dialog", "", "refuse unless the dialog with this `id` is the open one")
	flags.BoolVar(&o.Queue, "queue", false, "queue behind an open dialog instead of refusing")
	flags.BoolVar(&o.Force, "force", false, "write into a running turn, or a pane that nothing reports for")
	flags.StringArrayVar(&o.Keys, "key", nil, "press this `key` in place of Enter, such as down or ctrl-c; repeatable")
	flags.BoolVar(&o.NoEnter, "no-enter", false, "stage the text without submitting it")
	flags.BoolVar(&o.Raw, "raw", false, "leave out the header, so that a slash command runs")
	flags.StringVar(&o.Key, "id", "", "a `key` that makes a retry safe: the same request sends nothing again, and another is refused")
	flags.Var(&o.ttl, "ttl", "let a queued message expire after this long (default 24h)")
	flags.StringArrayVar(&o.After, "after", nil, "hold it until this `target` has finished; repeatable")
	flags.BoolVar(&o.Notify, "notify", false, "have the outcome and reply sent back to you as a message")
	o.add(command)
}

func (a *app) send(ctx context.Context, o sendOptions) (err error) {
	if o.If, err = api.ParseStates(o.states...); err != nil {
		return err
	}
	if o.Until, err = api.ParseOutcomes(o.until...); err != nil {
		return err
	}
	if len(o.Until) > 0 && !o.Wait {
		return api.Errorf(api.CodeUsage, "--until says when a wait ends, and this does not wait").Hintf("add --wait, or use `baton ask`")
	}
	if o.ID, o.Timeout = api.NewMessageID(), o.timeout.value; o.ttl.value != nil {
		o.TTL = max(*o.ttl.value, 1)
	}
	response, err := a.call(ctx, api.Request{Send: &o.SendRequest}, func(p api.Progress) {
		if a.sayLost(p); p.Receipt != nil {
			a.say("message " + string(p.Receipt.ID) + " " + a.serverFlag().Aim(p.Receipt.Reason))
		}
	})
	if err != nil {
		return err
	}
	result := response.Send
	failure := result.Failure()
	if a.exit = exitOK; result.Outcome != "" {
		a.exit = exitForOutcome(result.Outcome, o.Until)
	} else if failure != nil {
		a.exit = exitForError(failure)
	}
	a.print(struct {
		*api.SendResult
		Error *api.Error `json:"error,omitempty"`
	}{result, failure}, func() { a.printSent(result, o.replyAlone) })
	return nil
}

func (a *app) printReceipt(m api.Message) {
	if m.Reason == "" {
		a.line(string(m.Status), string(m.ID), m.To)
	} else {
		a.line(string(m.Status), string(m.ID), m.To+":", m.Reason)
	}
}

func (a *app) printSent(r *api.SendResult, replyAlone bool) {
	defer a.hint(r.Hint)
	if !replyAlone {
		a.printReceipt(r.Message)
	}
	switch {
	case r.Outcome == "":
		return
	case !replyAlone:
		a.line(string(r.Outcome), r.To)
	case r.Outcome != api.OutcomeDone:
		a.say(string(r.Outcome) + " " + r.To)
	}
	switch {
	case r.Asked != nil:
		a.explain(*r.Asked)
	case r.Reply != nil:
		if a.block(*r.Reply); r.Shared {
			a.say("this reply is shared: its turn also held another prompt")
		}
	case r.Outcome.Finished():
		a.block(r.Screen)
		a.say(r.To + " gives no reply text, so this is its screen")
	default:
		a.explain(api.Result{Name: r.To, Outcome: r.Outcome, Blocked: r.Blocked, ExitCode: r.ExitCode, Screen: r.Screen, Detail: r.Detail})
	}
}
