// Package setup adds baton to the settings of agents that are started by hand, and takes it out again.
package setup

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/site"
	"baton/internal/tmux"
)

// Machine is whose settings are changed.
type Machine struct {
	Env []string
	// Baton is the path that the settings name.
	Baton string
	Tmux  tmux.Server
}

// ThisMachine names baton by its place on PATH where it has one: a package manager keeps that link across upgrades.
func ThisMachine(env []string, server tmux.Server) (Machine, error) {
	m := Machine{Env: env, Tmux: server}
	if !filepath.IsAbs(m.getenv("HOME")) {
		return m, api.Errorf(api.CodeUsage, "HOME is not set, so the agents' settings cannot be found").Hintf("set HOME, and run the command again")
	}
	own, err := os.Executable()
	m.Baton = own
	if onPath, failure := exec.LookPath("baton"); failure == nil && sameFile(onPath, own) {
		m.Baton = onPath
	}
	return m, err
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

func (m Machine) getenv(name string) string { return agent.Getenv(m.Env, name) }

func (m Machine) home(path ...string) string {
	return filepath.Join(m.getenv("HOME"), filepath.Join(path...))
}

func (m Machine) configs() string { return cmp.Or(m.getenv("XDG_CONFIG_HOME"), m.home(".config")) }

// An edit is baton's share of one file. remove undoes add byte for byte, given the same memo.
type edit interface {
	add(text []byte, m *memo) ([]byte, error)
	remove(text []byte, m *memo) ([]byte, error)
	// preview shows what add puts in, and nothing of the user's: their settings may hold secrets.
	preview() string
}

// part is one file of a target.
type part struct {
	what, path string
	edit       edit
	// note is what is left for the user to do once it is added.
	note string
}

// Change is one step of a plan.
type Change struct {
	Target string `json:"target"`
	What   string `json:"what"`
	// Path is a file, or the socket of the running tmux server.
	Path string `json:"path"`
	Text string `json:"text"`
	Note string `json:"note,omitempty"`

	apply func(context.Context) error
}

// Plan is what a set-up, or its undoing, would change.
type Plan struct {
	Undo    bool     `json:"undo"`
	Changes []Change `json:"changes"`
	// Kept lists what the user has made under baton's name, which stays as it is.
	Kept []string `json:"kept"`
}

// errTheirs means that the user has put something of their own where baton's would go.
var errTheirs = errors.New("it is the user's own")

// Prepare works out the changes for these targets, or with none named for all that are installed. It writes nothing.
func (m Machine) Prepare(ctx context.Context, names []string, undo bool) (*Plan, error) {
	for _, name := range names {
		if !slices.Contains(Targets(), name) {
			return nil, api.Errorf(api.CodeUsage, "baton has nothing to set up for %q", name).Hintf("use one of: %s", strings.Join(Targets(), ", "))
		}
	}
	plan := &Plan{Undo: undo, Changes: []Change{}, Kept: []string{}}
	for _, t := range targets() {
		if !slices.Contains(names, t.name) && (len(names) > 0 || !undo && !m.Has(t.name)) {
			continue
		}
		for _, p := range t.parts(ctx, m) {
			if err := m.planPart(plan, t.name, p); err != nil {
				return nil, err
			}
		}
		if t.name == tmuxTarget {
			m.planLiveDots(ctx, plan)
		}
	}
	if undo {
		slices.Reverse(plan.Changes) // a folder goes with the file that it was made for, so that one is last
	}
	return plan, nil
}

func (m Machine) planPart(plan *Plan, target string, p part) error {
	memos := filepath.Join(site.UserHomes(m.getenv).State, "setup")
	refuse := func(cause error) error {
		return api.Errorf(api.CodeRefused, "%s is left as it is: %v", p.path, cause).
			Hintf("put that right and run the command again, or name only the other targets (%s)", strings.Join(slices.DeleteFunc(Targets(), func(name string) bool { return name == target }), ", "))
	}
	switch r, err := revise(p, memos, plan.Undo); {
	case errors.Is(err, errTheirs):
		plan.Kept = append(plan.Kept, "your own "+p.what+" in "+p.path)
		return nil
	case err != nil:
		return refuse(err)
	case bytes.Equal(r.before, r.after):
		return nil
	}
	change := Change{Target: target, What: p.what, Path: p.path, Text: p.edit.preview(), apply: func(context.Context) error {
		// An agent may have written to the file while the user was reading the plan.
		r, err := revise(p, memos, plan.Undo)
		if err == nil {
			err = r.save(plan.Undo)
		}
		if err != nil {
			return refuse(err)
		}
		return nil
	}}
	if !plan.Undo {
		change.Note = p.note
	}
	plan.Changes = append(plan.Changes, change)
	return nil
}

// Apply makes the changes. If it fails part way, a new plan holds the rest.
func (p *Plan) Apply(ctx context.Context) error {
	for _, change := range p.Changes {
		if err := change.apply(ctx); err != nil {
			return err
		}
	}
	return nil
}
