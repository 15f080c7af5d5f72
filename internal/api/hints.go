package api

import "fmt"

// Hint says what to do after an outcome. It is empty where nothing is left to do.
func (r Result) Hint() string {
	switch r.Outcome {
	case OutcomeBlocked, OutcomeParked:
		if r.Blocked != nil {
			return r.Blocked.Hint(r.Name)
		}
	case OutcomeFollowup:
		return fmt.Sprintf("%[1]s ended with a question: read it with `baton read %[1]s --reply`, answer with `baton ask %[1]s TEXT`", r.Name)
	case OutcomeInterrupted:
		return fmt.Sprintf("the turn was interrupted, which pauses the queue: `baton send %s TEXT` goes first and resumes it", r.Name)
	case OutcomeError:
		return fmt.Sprintf("the turn failed, which pauses the queue: see `baton read %s`, then send again", r.Name)
	case OutcomeRejected:
		return fmt.Sprintf("a hook of %[1]s turned the message down, and would do so again: meet its reason, then send the changed text with `baton ask %[1]s TEXT`", r.Name)
	case OutcomeExited:
		return fmt.Sprintf("see its last output with `baton read %s`; `baton spawn -- COMMAND` starts another", r.Name)
	case OutcomeBackground:
		return fmt.Sprintf("only background shells still run: use the reply so far, or go on with `baton wait %s --until done,blocked,interrupted,error`", r.target())
	case OutcomeMessage:
		return fmt.Sprintf("%s waits for your answer: `baton reply %s TEXT`, then wait again", r.Name, r.Message)
	case OutcomeGap:
		return fmt.Sprintf("baton could not see how this turn ended: look with `baton read %s`", r.Name)
	case OutcomeUnknown:
		return fmt.Sprintf("nothing reports for this pane: look with `baton read %[1]s`, type with `baton send %[1]s --force TEXT`", r.Name)
	case OutcomeUnconfirmed:
		return fmt.Sprintf("do not send it again yet: look with `baton read %s`; `baton wait %s` follows it if it was taken", r.Name, r.Message)
	case OutcomeSent:
		return fmt.Sprintf("no turn began: see what it did with `baton read %s`", r.Name)
	case OutcomeCancelled, OutcomeExpired, OutcomeFailed:
		return "the message was not taken as a prompt: check the agent with `baton ls`, then send it again"
	}
	return ""
}

func (r Result) target() string {
	if r.Message != "" {
		return string(r.Message)
	}
	return r.Name
}

// Hint says how to answer the dialog.
func (d Dialog) Hint(name string) string {
	answer := fmt.Sprintf("baton send %s --answer --dialog %s", name, d.ID)
	switch {
	case d.Kind == Auth:
		return fmt.Sprintf("a person must log in to %s: tell your user", name)
	case d.Kind == Followup:
		return fmt.Sprintf("answer with `baton ask %s TEXT`", name)
	case d.Kind == Wall && len(d.Options) > 0:
		return fmt.Sprintf("if the choice is yours to make, answer with `%s --choose N`, or with --key in place of --choose", answer)
	case d.Kind == Wall:
		return fmt.Sprintf("look with `baton read %s`; if the choice is yours to make, answer with `%s --key KEY`", name, answer)
	case d.Multiple:
		return fmt.Sprintf("answer with `%s --wait --choose N,N`, which names every option that applies", answer)
	case d.Kind == Question && len(d.Options) > 0:
		return fmt.Sprintf("answer with `%s --wait --choose N`, or with TEXT in place of --choose", answer)
	case d.Kind == Question:
		return fmt.Sprintf("answer with `%s --wait TEXT`", answer)
	case len(d.Options) > 0:
		return fmt.Sprintf("if the choice is yours to make, answer with `%s --wait --choose N`; `baton interrupt %s` declines", answer, name)
	}
	return fmt.Sprintf("look with `baton read %s`; if the choice is yours to make, answer with `%s --wait --key KEY`", name, answer)
}

// Failure is the error that a receipt amounts to if the message has not arrived, and will not or may not.
func (r *SendResult) Failure() *Error {
	code := CodeNotDelivered
	switch r.Status {
	case Unconfirmed:
		code = CodeUnconfirmed
	case Failed, Expired, Cancelled:
		if r.Outcome == OutcomeRejected {
			code = CodeRejected
		}
	default:
		return nil
	}
	return &Error{Code: code, Message: r.Reason, Hint: r.Hint, Input: r.Input}
}
