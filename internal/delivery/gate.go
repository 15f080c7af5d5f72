package delivery

import (
	"cmp"
	"slices"

	"baton/internal/api"
	"baton/internal/keys"
	"baton/internal/state"
)

// Action is what the gate allows.
type Action int

// What the gate can allow.
const (
	// Prompt puts the text in line. It is written when the agent is between turns and its box is empty.
	Prompt Action = iota
	// Inject writes the text into a running turn.
	Inject
	// Answer types into the open dialog.
	Answer
	// Press types keys alone.
	Press
	// Blind types into a pane that nothing reports for.
	Blind
)

// Target is what the gate needs to know of the receiver.
type Target struct {
	Name  string
	Agent state.Agent
	// Pending is set if another message is about to be taken.
	Pending bool
	// Doubt says why its reports do not open it for typing, if they do not: a shell made them, say.
	Doubt string
	// DialogRead is set once the screen has been read for the open dialog's options.
	DialogRead bool
	// Away says why the agent is not what would read the input, if it is not.
	Away string
}

// Normalize checks a request for contradictions, and fills in what its flags imply.
func Normalize(r api.SendRequest) (api.SendRequest, error) {
	usage := func(cause, hint string) (api.SendRequest, error) {
		return r, api.Errorf(api.CodeUsage, "%s", cause).Hintf("%s", hint)
	}
	if err := CheckText(r.Text); err != nil {
		return r, err
	}
	for _, name := range r.Keys {
		if _, err := keys.Parse(name); err != nil {
			return r, err
		}
	}
	r.Text = Clean(r.Text)
	r.Choose = r.Choose.Sorted()
	chooses := len(r.Choose) > 0
	r.Answer = r.Answer || chooses || r.Dialog != ""
	switch {
	case r.Text == "" && len(r.Keys) == 0 && !chooses:
		return usage("the message is empty", "give its text as an argument, or - to read it from stdin")
	case chooses && r.Choose[0] < 1:
		return usage("options are counted from 1", "give --choose the option's place in blocked.options")
	case chooses && (r.Text != "" || len(r.Keys) > 0):
		return usage("--choose is a whole answer", "leave out the text and --key, or leave out --choose")
	case r.Answer && r.Force:
		return usage("an answer cannot be forced", "use --answer for a dialog, or --force for a running turn")
	case direct(r) && (r.Queue || len(r.After) > 0):
		return usage("--queue and --after hold a message, and --if, --force, --answer, --key and --no-enter act now", "leave out one or the other")
	case r.NoEnter && (len(r.Keys) > 0 || r.Wait || r.Notify):
		return usage("--no-enter only stages the text", "leave out --key, --wait and --notify, or leave out --no-enter")
	case r.TTL < 0:
		return usage("--ttl is negative", "give a time such as 90s or 10m")
	case r.TTL == 0:
		r.TTL = api.DefaultTTL
	}
	return r, nil
}

func refuse(format string, args ...any) *api.Error {
	return api.Errorf(api.CodeRefused, format, args...)
}

// Decide is the gate: it says what a request may do to a target now, or why it may do nothing.
// hasText stands for the request's text, which it does not need.
func Decide(t Target, r api.SendRequest, hasText bool) (Action, error) {
	a := &t.Agent
	if a.Phase == state.Ended {
		return 0, refuse("%s has exited", t.Name).Hintf("see its last output with `baton read %s`; `baton spawn -- COMMAND` starts another", t.Name)
	}
	if t.Away != "" {
		return 0, refuse("%s cannot take input: %s", t.Name, t.Away).Hintf("look with `baton read %s`, and send again once the agent is back in the foreground", t.Name)
	}
	if a.Elsewhere && (direct(r) || !hasText) {
		return 0, Elsewhere(t.Name)
	}
	if len(r.If) > 0 {
		now, holds := t.matches(r.If)
		if !holds {
			return 0, refuse("%s is %s, not %s", t.Name, now, api.Join(r.If, " or ")).Hintf("wait with `baton wait %s`, or leave out --if to queue the message", t.Name)
		}
		r.Answer = r.Answer || a.Dialog != nil
		r.Force = r.Force || now == api.Working
	}
	if asked := a.Blocked(); r.Dialog != "" && (asked == nil || asked.ID != r.Dialog) {
		return 0, refuse("dialog %s is no longer the open one in %s", r.Dialog, t.Name).Hintf("see what it asks now with `baton show %s`", t.Name)
	}
	switch {
	case t.Doubt != "" || a.Phase == state.Unknown && a.Dialog == nil:
		return t.decideUnknown(r, hasText)
	case a.Dialog != nil:
		return t.decideDialog(r, hasText)
	case r.Answer && (a.Outcome() != api.OutcomeFollowup || len(r.Choose) > 0 || t.Pending):
		return 0, refuse("%s has no dialog open: it is %s", t.Name, a.Outcome()).Hintf("send the text without --answer to make it a prompt")
	case a.Phase == state.Starting && direct(r):
		return 0, refuse("%s is still starting", t.Name).Hintf("wait with `baton wait --ready %s`; a plain send queues until then", t.Name)
	case a.Phase == state.Turning && direct(r) && !r.Force:
		return 0, refuse("%s is in a turn, and keys and staged text are never queued", t.Name).Hintf("wait with `baton wait %s`, or add --force", t.Name)
	case !hasText:
		return Press, nil
	case a.Phase == state.Turning && r.Force:
		return Inject, nil
	}
	return Prompt, nil
}

func (t Target) matches(states []api.State) (api.State, bool) {
	now := t.Agent.State()
	if t.Pending && t.Agent.Free() {
		now = api.Working
	}
	finished := now == api.Done || now == api.Idle || now == api.Blocked && t.Agent.Dialog == nil
	return now, slices.Contains(states, now) || finished && (slices.Contains(states, api.Done) || slices.Contains(states, api.Idle))
}

func (t Target) decideUnknown(r api.SendRequest, hasText bool) (Action, error) {
	if r.Force || r.Answer && !hasText && len(r.Choose) == 0 {
		return Blind, nil
	}
	return 0, refuse("%s, so baton cannot tell what typing there would do", cmp.Or(t.Doubt, "nothing reports for "+t.Name)).
		Hintf("look with `baton read %[1]s`; `baton send %[1]s --force TEXT` types all the same", t.Name)
}

func (t Target) decideDialog(r api.SendRequest, hasText bool) (Action, error) {
	dialog := t.Agent.Dialog
	hint := dialog.Hint(t.Name)
	switch {
	case dialog.Kind == api.Auth:
		return 0, refuse("%s waits for a login", t.Name).Hintf("%s", hint)
	case r.Answer && hasText && dialog.Kind != api.Question:
		return 0, refuse("text cannot answer the %s dialog in %s", dialog.Kind, t.Name).Hintf("%s", hint)
	case len(r.Choose) > 0 && slices.Max(r.Choose) > len(dialog.Options) && len(dialog.Options) > 0:
		return 0, refuse("the dialog in %s has %d options, not %d", t.Name, len(dialog.Options), slices.Max(r.Choose)).Hintf("list them with `baton show %s`", t.Name)
	case len(r.Choose) > 0 && len(dialog.Options) == 0 && t.DialogRead:
		return 0, refuse("the dialog in %s shows no options to choose from", t.Name).Hintf("%s", hint)
	case len(r.Choose) > 1 && t.DialogRead && !dialog.Multiple:
		return 0, refuse("the dialog in %s takes one option, not %d", t.Name, len(r.Choose)).Hintf("%s", hint)
	case r.Answer, dialog.Kind == api.Wall && !hasText && !r.Force:
		return Answer, nil
	case !direct(r) && (dialog.Kind == api.Wall || r.Queue || len(r.After) > 0):
		return Prompt, nil
	}
	return 0, refuse("%s is blocked on a %s dialog: %s", t.Name, dialog.Kind, Preview(dialog.Detail)).Hintf("%s; --queue holds a message until then", hint)
}

// Elsewhere refuses input that cannot wait until the pane shows the agent's conversation again.
func Elsewhere(name string) error {
	return refuse("%s cannot take input: its pane shows something other than its conversation", name).
		Hintf("look with `baton read %s`; a person must go back to the conversation, and a plain send queues until then", name)
}
