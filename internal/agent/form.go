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

// DialogOf is what the form on a screen asks.
func DialogOf(reader FormReader, s screen.Screen) (api.Dialog, bool) {
	form, found := reader.Form(s)
	if !found {
		return api.Dialog{}, false
	}
	return form.Asks(), true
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
	ErrNoEnter   = errors.New("it needs Enter, which the user's key bindings make cancel it")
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

// ConfirmKey is the key that a dialog's footer names for giving the answer, as in "ctrl+y to confirm". The user can bind another than Enter.
func ConfirmKey(footer []screen.Row) keys.Key {
	words := strings.Fields(strings.NewReplacer(" to ", " ", " + ", "+").Replace(screen.Join(footer)))
	for i := 1; i < len(words); i++ {
		if !slices.Contains([]string{"submit", "confirm", "select"}, words[i]) {
			continue
		}
		// A plain character there is prose, or the key of some other action.
		chord, parsed := keys.ParseBinding(strings.Replace(words[i-1], "^", "ctrl+", 1), "+")
		if parsed && chord[0][0] < ' ' && chord[0] != keys.Escape {
			return chord[0]
		}
	}
	return keys.Enter
}

// Pick gives an option of a numbered menu by its digit, which works whatever keys the user has bound.
// One that has no digit is walked to.
func Pick(selected, option int, confirm keys.Key) Step {
	const mostDigits = 9
	switch {
	case option <= mostDigits:
		return Step{Key: keys.Key(strconv.Itoa(option)), Last: true}
	case selected == option-1:
		return Step{Key: confirm, Last: true}
	}
	return Towards(selected, option-1)
}

// Wall is a menu that no report explains, such as a start-up screen or a slash command's picker.
type Wall struct {
	Menu screen.Menu
	// TakesDigits is set if an option's number picks it. Otherwise the pointer is walked there.
	TakesDigits bool
	Confirm     keys.Key
}

// Asks gives the menu as a wall, or as a login.
func (w Wall) Asks() api.Dialog { return WallOf(w.Menu.Prompt, w.Menu.Options) }

// Part holds the options too, as a list that scrolls gives their numbers to others.
func (w Wall) Part() string { return w.Menu.Prompt + "\n" + strings.Join(w.Menu.Options, "\n") }

// Pending has nothing to do: baton never answers a wall.
func (Wall) Pending() (Step, bool) { return Step{}, false }

// Next confirms only once the pointer is seen at the option.
func (w Wall) Next(answer Answer) (Step, error) {
	choice, err := answer.Among(w.Asks())
	switch {
	case err != nil:
		return Step{}, err
	case w.TakesDigits:
		return Pick(w.Menu.Selected, choice[0], w.Confirm), nil
	case w.Menu.Selected == choice[0]-1:
		return Step{Key: w.Confirm, Last: true}, nil
	}
	return Towards(w.Menu.Selected, choice[0]-1), nil
}
