package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"

	"baton/internal/api"
	"baton/internal/delivery"
)

// Write errors are not checked here: a closed pipe ends the process by its signal.

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func (a *app) printJSON(value any) {
	encoder := json.NewEncoder(a.Out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
}

// print writes a result: as JSON if asked, and otherwise by text.
func (a *app) print(value any, text func()) {
	if a.json {
		a.printJSON(value)
	} else {
		text()
	}
}

func (a *app) line(words ...string) { _, _ = io.WriteString(a.Out, strings.Join(words, " ")+"\n") }

// block writes an agent's text. A terminal gets it without what it would act on.
func (a *app) block(text string) {
	if isTerminal(a.Out) {
		text = delivery.Clean(text)
	}
	if text != "" {
		a.line(strings.TrimSuffix(text, "\n"))
	}
}

// say writes to stderr. What agents wrote can be part of it, so it is always cleaned.
func (a *app) say(text string) {
	if text != "" {
		_, _ = io.WriteString(a.Err, delivery.Clean(text)+"\n")
	}
}

func (a *app) hint(text string) {
	if text != "" {
		a.say("hint: " + a.serverFlag().Aim(text))
	}
}

func describeDialog(name string, dialog *api.Dialog) string {
	text := fmt.Sprintf("%s asks (%s, dialog %s): %s", name, dialog.Kind, dialog.ID, dialog.Detail)
	if dialog.Multiple {
		text += " (several may be chosen)"
	}
	for i, option := range dialog.Options {
		text += fmt.Sprintf("\n  %d. %s", i+1, option)
	}
	return text
}

// explain writes to stderr what a caller needs to act on an outcome.
func (a *app) explain(r api.Result) {
	switch {
	case r.Outcome == api.OutcomeMessage:
		a.say(r.Name + " asks (" + string(r.Message) + "): " + r.Text)
	case r.Outcome == api.OutcomeExited && r.ExitCode != nil:
		a.say(r.Name + " exited with code " + strconv.Itoa(*r.ExitCode))
	case r.Blocked == nil && r.Detail != "":
		a.say(r.Name + ": " + r.Detail)
	}
	a.say(r.Screen)
	// A wall's screen need not number its options.
	if r.Blocked != nil && (r.Screen == "" || len(r.Blocked.Options) > 0) {
		a.say(describeDialog(r.Name, r.Blocked))
	}
}
