package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"baton/internal/api"
)

// exitCode is what a command tells its caller. This file alone decides it.
type exitCode int

const (
	exitOK          exitCode = 0
	exitFailure     exitCode = 1
	exitUsage       exitCode = 2
	exitRefused     exitCode = 3
	exitUnconfirmed exitCode = 4
	exitNeedsAnswer exitCode = 5
	exitTurnFailed  exitCode = 6
	exitExited      exitCode = 7
	exitStillGoing  exitCode = 124
)

func exitForOutcome(outcome api.Outcome, until []api.Outcome) exitCode {
	if outcome.Named(until) {
		return exitOK
	}
	switch outcome {
	case api.OutcomeDone, api.OutcomeIdle, api.OutcomeReady, api.OutcomeFile, api.OutcomeSent:
		return exitOK
	case api.OutcomeUnconfirmed:
		return exitUnconfirmed
	case api.OutcomeBlocked, api.OutcomeFollowup, api.OutcomeParked, api.OutcomeMessage:
		return exitNeedsAnswer
	case api.OutcomeError, api.OutcomeInterrupted, api.OutcomeRejected:
		return exitTurnFailed
	case api.OutcomeExited:
		return exitExited
	case api.OutcomeTimeout, api.OutcomeBackground:
		return exitStillGoing
	}
	return exitFailure
}

func exitForError(failure *api.Error) exitCode {
	switch {
	case failure.Code == api.CodeUsage:
		return exitUsage
	case failure.Code == api.CodeRefused, failure.Code == api.CodeConflict:
		return exitRefused
	case failure.Code == api.CodeUnconfirmed, failure.Input == api.InputSent, failure.Input == api.InputMaybe:
		return exitUnconfirmed
	}
	return exitFailure
}

// fail prints a failure as one line of cause and one of what to do.
func (a *app) fail(command *cobra.Command, err error) exitCode {
	failure, known := errors.AsType[*api.Error](err)
	if _, ran := errors.AsType[runError](err); ran {
		failure = api.AsError(err)
	} else if !known {
		failure = usageError(command, err)
	}
	if sends := command.Name() == "send" || command.Name() == "ask"; sends && failure.Input == "" {
		failure.Input = api.InputNone
	}
	failure.Hint = a.serverFlag().Aim(failure.Hint)
	if a.json {
		out := struct {
			Error  *api.Error `json:"error"`
			Input  api.Input  `json:"input,omitempty"`
			Status api.Status `json:"status,omitempty"`
		}{Error: failure, Input: failure.Input}
		if exitForError(failure) == exitRefused && failure.Input == api.InputNone {
			out.Status = api.Refused
		}
		a.printJSON(out)
	}
	a.complain(failure)
	return exitForError(failure)
}

func usageError(command *cobra.Command, err error) *api.Error {
	cause, suggestions, _ := strings.Cut(err.Error(), "\n\nDid you mean this?")
	failure := api.Errorf(api.CodeUsage, "%s", cause)
	switch words := strings.Fields(suggestions); {
	case len(words) > 0:
		return failure.Hintf("did you mean `baton %s`?", strings.Join(words, "` or `baton "))
	case !command.HasParent():
		return failure.Hintf("see the commands with `baton --help`")
	}
	return failure.Hintf("use `%s`; `%s --help` has the flags and examples", strings.TrimSuffix(command.UseLine(), " [flags]"), command.CommandPath())
}

func (a *app) complain(failure *api.Error) {
	a.say("baton: " + strings.Join(strings.Fields(failure.Message), " "))
	a.hint(failure.Hint)
}
