package agent

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"baton/internal/api"
	"baton/internal/keys"
	"baton/internal/screen"
)

// FormReader is an adapter that knows the parts of its dialogs. Such a dialog is answered a key
// at a time, and read again after each, so that no key is pressed on a guess of where the pointer is.
type FormReader interface {
	Form(screen.Screen) (Form, bool)
}

// Form is an open dialog as one screen shows it. It is plain data: two that are deeply equal look the same.
type Form interface {
	// Asks is the part that is open.
	Asks() api.Dialog
	// Part stays the same while one part is being answered.
	Part() string
	// Next gives the next step towards an answer, or says why the part cannot take it.
	Next(Answer) (Step, error)
	// Pending gives a step that decides nothing: it shows a field's choices, or as the last submits a filled form.
	Pending() (Step, bool)
}

// Answer is either options, counted from 1, or text.
type Answer struct {
	Options api.Choice
	Text    string
	// Pasted is set once the text is in its field.
	Pasted bool
}

// Step is a key to press, or the pasting of the answer's text.
type Step struct {
	Key   keys.Key
	Paste bool
	// Verbatim is set for a field that would keep what Protect adds.
	Verbatim bool
	// Last is set if the key gives the answer.
	Last bool
}

// Why a form cannot take an answer.
var (
	ErrNoText    = errors.New("it takes one of its options, and the text names none")
	ErrOnlyText  = errors.New("that needs text, not a number")
	ErrNoOption  = errors.New("it has no such option")
	ErrHoldsText = errors.New("its text field holds a draft")
)

// Among gives the options that an answer picks, where text can only name one.
func (a Answer) Among(dialog api.Dialog) (api.Choice, error) {
	if a.Text == "" {
		if slices.Max(a.Options) > len(dialog.Options) || len(a.Options) > 1 && !dialog.Multiple {
			return nil, ErrNoOption
		}
		return a.Options, nil
	}
	at := slices.IndexFunc(dialog.Options, func(option string) bool { return strings.EqualFold(option, strings.TrimSpace(a.Text)) })
	if at < 0 || dialog.Kind != api.Question {
		return nil, ErrNoText
	}
	return api.Choice{at + 1}, nil
}

// Towards is the arrow that moves a pointer from one row of a list towards another.
func Towards(from, to int) Step {
	if to < from {
		return Step{Key: keys.Up}
	}
	return Step{Key: keys.Down}
}

// Submit is the Enter that gives an answer.
func Submit() Step { return Step{Key: keys.Enter, Last: true} }

// Pick gives an option of a numbered menu by its digit, which works whatever keys the user has bound.
// One that has no digit is walked to.
func Pick(selected, option int) Step {
	const mostDigits = 9
	switch {
	case option <= mostDigits:
		return Step{Key: keys.Key(strconv.Itoa(option)), Last: true}
	case selected == option-1:
		return Submit()
	}
	return Towards(selected, option-1)
}
