package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"baton/internal/api"
	"baton/internal/scripted/term"
)

// worker is an agent under test.
type worker struct {
	*world
	name, pane string
	// prompts returns what the agent has taken as prompts, by its own or its model's record.
	prompts func() []string
}

// rig starts one kind of agent. The tests named TestEveryAgent... run on each.
type rig struct {
	kind string
	// prepare sets the world up for it, and returns its command and its record of prompts.
	prepare func(w *world, name string) (command []string, prompts func() []string)
	// escAgain is what it shows after one Esc, if it takes two to interrupt it.
	escAgain string
	// unnumbered is set if its permission prompts take Enter and no digit.
	unnumbered bool
	// escapesAt is set if an "@" before a file's name reaches its model as "\@".
	escapesAt bool
	// crashesWhenTiny is set if shrinking its pane can make it crash by itself.
	crashesWhenTiny bool
}

// everyAgent runs a test on the scripted agent, or with the build tag "agents" on the real ones.
func everyAgent(t *testing.T, test func(w *world, r rig)) {
	t.Parallel()
	for _, r := range rigs() {
		t.Run(r.kind, func(t *testing.T) { test(newWorld(t), r) })
	}
}

// launch spawns the rig's agent, and does not wait for it.
func (r rig) launch(w *world, name string, spawnFlags ...string) *worker {
	w.t.Helper()
	command, prompts := r.prepare(w, name)
	spawned := decode[api.Agent](w.baton(slices.Concat([]string{"spawn", "--json", "--name", name}, spawnFlags, []string{"--"}, command)...).exits(0))
	return &worker{world: w, name: name, pane: spawned.Pane, prompts: prompts}
}

// ready spawns the rig's agent, and waits until it takes input.
func (r rig) ready(w *world, name string) *worker {
	w.t.Helper()
	return r.launch(w, name, "--wait")
}

// scripted is the scripted terminal agent with these flags.
func scripted(flags ...string) rig {
	return rig{kind: "scripted", prepare: func(w *world, name string) ([]string, func() []string) {
		prompts := func() (prompts []string) {
			for _, entry := range w.entries(name) {
				if entry.Prompt != "" {
					prompts = append(prompts, entry.Prompt)
				}
			}
			return prompts
		}
		return append([]string{"baton", term.Command, "-log", w.logOf(name)}, flags...), prompts
	}}
}

// agent spawns a scripted agent, and waits until it takes input.
func (w *world) agent(name string, flags ...string) *worker {
	w.t.Helper()
	return scripted(flags...).ready(w, name)
}

func (w *world) logOf(name string) string { return filepath.Join(w.Root, name+".log") }

func (w *world) entries(name string) []term.Entry { return term.ReadLog(w.logOf(name)) }

// answers returns what a scripted agent's dialogs were answered with.
func (a *worker) answers() (answers []string) {
	for _, entry := range a.entries(a.name) {
		if entry.Prompt == "" && !entry.Rested {
			answers = append(answers, entry.Answer)
		}
	}
	return answers
}

func (a *worker) ask(text string, flags ...string) result {
	a.t.Helper()
	return a.baton(slices.Concat([]string{"ask", a.name}, flags, []string{"--", text})...)
}

// hold starts a turn that lasts until the returned function is called. It needs a scripted agent.
func (a *worker) hold(text string) (id api.MessageID, finish func()) {
	a.t.Helper()
	gate, open := a.gate()
	receipt := a.send(a.name, text+" [[exec "+gate+"]]")
	equal(a.t, "the status", receipt.Status, api.Delivered)
	return receipt.ID, open
}

// gate returns a shell command that blocks until open is called.
func (w *world) gate() (command string, open func()) {
	path := filepath.Join(w.Work, string(api.NewMessageID()))
	return "until test -e " + path + "; do sleep 0.02; done", func() { w.write(path, "") }
}

// bodies returns the prompts without baton's header and the agent's own framing.
func (a *worker) bodies() (bodies []string) {
	for _, prompt := range a.prompts() {
		if at := strings.Index(prompt, "[baton m-"); at >= 0 {
			_, prompt, _ = strings.Cut(prompt[at:], "\n")
		}
		prompt, _, _ = strings.Cut(prompt, "\n</pasted_content")
		bodies = append(bodies, strings.TrimSpace(prompt))
	}
	return bodies
}

// took requires that the agent has taken exactly these prompts.
func (a *worker) took(want ...string) {
	a.t.Helper()
	if got := a.bodies(); !slices.Equal(got, want) {
		a.t.Fatalf("%s took %.500q, want %.500q", a.name, got, want)
	}
}
