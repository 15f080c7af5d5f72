package api

import (
	"errors"
	"fmt"
)

// Code is the kind of a failure, for programs.
type Code string

// The kinds of failure.
const (
	CodeUsage        Code = "usage"
	CodeRefused      Code = "refused"
	CodeConflict     Code = "conflict"
	CodeUnconfirmed  Code = "unconfirmed"
	CodeNotFound     Code = "not-found"
	CodeAmbiguous    Code = "ambiguous"
	CodeNameTaken    Code = "name-taken"
	CodeNeverEnds    Code = "never-ends"
	CodeBadCursor    Code = "bad-cursor"
	CodeTmux         Code = "tmux"
	CodeJournal      Code = "journal"
	CodeDaemon       Code = "daemon"
	CodeDenied       Code = "denied"
	CodeUnreachable  Code = "unreachable"
	CodeNotDelivered Code = "not-delivered"
	CodeRejected     Code = "rejected"
	CodeFailure      Code = "failure"
)

// Error is a failure with its cause and the next thing to do.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
	// Input is set by send and ask.
	Input Input `json:"input,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// Errorf makes a failure; Hintf completes it.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Hintf says what to do about the failure.
func (e *Error) Hintf(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// AsError gives any error the shape of an API failure.
func AsError(err error) *Error {
	if known, is := errors.AsType[*Error](err); is {
		return known
	}
	return Errorf(CodeFailure, "%v", err).Hintf("run `baton doctor` to check the installation")
}

// CodeOf is the kind of a failure, or empty for none.
func CodeOf(err error) Code {
	if err == nil {
		return ""
	}
	return AsError(err).Code
}
