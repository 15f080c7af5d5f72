package script

import (
	"strings"
	"time"
	"unicode"
)

// Verb names what a step does. A player skips the verbs it does not know.
type Verb string

// The verbs that every player understands.
const (
	Sleep      Verb = "sleep"      // think for a duration
	Run        Verb = "run"        // a shell command that needs permission
	Question   Verb = "question"   // TEXT | option | option
	Plan       Verb = "plan"       // ask for a plan's approval
	Fail       Verb = "fail"       // end the turn with an API error
	Background Verb = "background" // a shell command left running
	Subagent   Verb = "subagent"   // a background subagent that takes a duration
	Tool       Verb = "tool"       // NAME JSON: call the tool whose name ends in NAME
)

// These set the reply and never become steps.
const (
	say   Verb = "say"
	lines Verb = "lines"
)

// Step is one bracketed instruction.
type Step struct {
	Verb Verb
	Arg  string
}

func parseStep(body string) Step {
	verb, arg := cutWord(body)
	return Step{Verb: Verb(verb), Arg: arg}
}

// Duration is the argument of a Sleep or Subagent step, or zero if it is not
// a duration.
func (s Step) Duration() time.Duration {
	d, err := time.ParseDuration(s.Arg)
	if err != nil {
		return 0
	}
	return max(d, 0)
}

// Question splits the argument of a Question step.
func (s Step) Question() (text string, options []string) {
	parts := strings.Split(s.Arg, "|")
	for _, option := range parts[1:] {
		options = append(options, strings.TrimSpace(option))
	}
	return strings.TrimSpace(parts[0]), options
}

// Tool splits the argument of a Tool step. The input defaults to an empty object.
func (s Step) Tool() (name, input string) {
	name, input = cutWord(s.Arg)
	if input == "" {
		input = "{}"
	}
	return name, input
}

func cutWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	end := strings.IndexFunc(text, unicode.IsSpace)
	if end < 0 {
		return text, ""
	}
	return text[:end], strings.TrimSpace(text[end:])
}
