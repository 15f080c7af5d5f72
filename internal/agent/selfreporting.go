package agent

import (
	"slices"
	"strings"

	"baton/internal/api"
)

// SelfReporting is the adapter for an agent that prints its own status by OSC 7501, and is otherwise read like any program.
type SelfReporting struct {
	Generic
	Kind    api.Kind
	Program string
	// Switch is the variable, with its value, that turns its reports on.
	Switch string
	// HeadlessFlags make it run without its terminal interface.
	HeadlessFlags []string
}

// Traits are the cautious ones, under the agent's name.
func (s SelfReporting) Traits() Traits {
	traits := s.Generic.Traits()
	traits.Kind = s.Kind
	return traits
}

// Role goes by the program's name and flags.
func (s SelfReporting) Role(argv []string) Role {
	arguments, ours := Arguments(argv, s.Program)
	headless := append([]string{"-h", "--help", "--version"}, s.HeadlessFlags...)
	switch {
	case !ours:
		return Stranger
	case slices.ContainsFunc(WithoutValues(arguments), func(word string) bool { return slices.Contains(headless, word) }):
		return Headless
	}
	return Interactive
}

// Wire sets the switch, unless the user has.
func (s SelfReporting) Wire(launch Launch) (Wiring, error) {
	wiring := Wiring{Argv: launch.Argv}
	if name, _, _ := strings.Cut(s.Switch, "="); name != "" && Getenv(launch.Env, name) == "" {
		wiring.Env = []string{s.Switch}
	}
	return wiring, nil
}
