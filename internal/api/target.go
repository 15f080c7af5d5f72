package api

import (
	"strconv"
	"strings"
	"unicode"
)

// TargetForm is the way a target names what it stands for.
type TargetForm int

// The forms of a target.
const (
	ByName TargetForm = iota
	BySelf
	ByMessage
	ByPaneID
	ByWindowID
	// ByPlace is SESSION:WINDOW, where the session may be left out and ".PANE" may follow.
	ByPlace
)

// Target is a parsed target.
type Target struct {
	Form TargetForm
	// Text is the target without its host.
	Text    string
	Session string
	// Window is an index or a name, and may end in a pane's index.
	Window string
}

// SplitHost cuts "@HOST" off a target. A leading "@" belongs to a window id.
func SplitHost(text string) (target, host string) {
	if len(text) > 1 {
		if rest, host, found := strings.Cut(text[1:], "@"); found {
			return text[:1] + rest, host
		}
	}
	return text, ""
}

// ParseTarget reads a target that has no host.
func ParseTarget(text string) (Target, error) {
	target := Target{Text: strings.TrimSpace(text)}
	text = target.Text
	session, window, placed := strings.Cut(text, ":")
	switch {
	case text == "self":
		target.Form = BySelf
	case IsMessageID(text):
		target.Form = ByMessage
	case strings.HasPrefix(text, "%") && isIndex(text[1:]):
		target.Form = ByPaneID
	case strings.HasPrefix(text, "@") && isIndex(text[1:]):
		target.Form = ByWindowID
	case placed && window != "":
		target.Form, target.Session, target.Window = ByPlace, session, window
	case CheckName(text) != nil:
		return Target{}, Errorf(CodeUsage, "%q is not a target", text).
			Hintf("use a name from `baton ls`, a pane such as %%5, or a window such as :3 or work:3")
	}
	return target, nil
}

// Pane splits a place's window from the pane index that may follow it.
func (t Target) Pane() (window string, index int, found bool) {
	dot := strings.LastIndexByte(t.Window, '.')
	if dot <= 0 || !isIndex(t.Window[dot+1:]) {
		return "", 0, false
	}
	index, _ = strconv.Atoi(t.Window[dot+1:])
	return t.Window[:dot], index, true
}

func isIndex(text string) bool {
	return text != "" && len(text) < 10 && strings.Trim(text, "0123456789") == ""
}

const maxNameBytes = 64

// CheckName accepts a name that no other form of target can be mistaken for.
func CheckName(name string) error {
	foreign := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && !strings.ContainsRune("_.-", r)
	}
	if name == "" || len(name) > maxNameBytes || name[0] == '-' || strings.ContainsFunc(name, foreign) || name == "self" || IsMessageID(name) {
		return Errorf(CodeUsage, "%q cannot be an agent's name", name).
			Hintf("use up to %d letters, digits and _ . - that do not start with - and are not \"self\" or a message id", maxNameBytes)
	}
	return nil
}
