// Package pi is the adapter for pi, which reports by OSC 7501.
package pi

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"baton/internal/agent"
	"baton/internal/screen"
)

//go:embed extension.js
var extension []byte

// Adapter is the adapter for pi.
type Adapter struct{ agent.SelfReporting }

// New returns the adapter. Left to itself, pi asks the terminal about OSC 7501, and tmux does not answer.
func New() Adapter {
	return Adapter{agent.SelfReporting{
		Kind: "pi", Program: "pi", Switch: "PI_PROGRAM_STATUS=1",
		HeadlessFlags: []string{"-p", "--print", "--mode", "--export", "--list-models", "install", "remove", "uninstall", "update", "list", "config"},
	}}
}

// Box is the rows between the two rules around the cursor. It has no prompt.
func (Adapter) Box(s screen.Screen, _ agent.Rest) agent.Box {
	isRule := func(row screen.Row) bool { return strings.HasPrefix(row.Text, "─") }
	top, below := s.Cursor.Y, slices.IndexFunc(s.Rows[s.Cursor.Y:], isRule)
	for top > 0 && !isRule(s.Rows[top-1]) {
		top--
	}
	if top == 0 || below <= 0 {
		return agent.Box{State: agent.Hidden}
	}
	box := agent.Box{State: agent.Filled, Bounded: true, Text: screen.Join(s.Rows[top : s.Cursor.Y+below]), Line: s.Rows[s.Cursor.Y].Text}
	if box.Text == "" {
		box.State = agent.Empty
	}
	return box
}

// Protect ends the text with a space, without which a final "\" turns Enter into a line break.
func (Adapter) Protect(text, _ string) string { return text + " " }

// Wire adds an extension that reports each reply, which OSC 7501 cannot carry.
func (a Adapter) Wire(launch agent.Launch) (agent.Wiring, error) {
	baton, _ := json.Marshal(launch.Baton) // a string always encodes
	dir, err := launch.Install("pi", agent.Files{"baton.js": bytes.Replace(extension, []byte("BATON"), baton, 1)})
	if err != nil {
		return agent.Wiring{}, err
	}
	arguments, _ := agent.Arguments(launch.Argv, a.Program)
	launch.Argv = agent.WithFlags(launch.Argv, arguments, "--extension", filepath.Join(dir, "baton.js"))
	return a.SelfReporting.Wire(launch)
}
