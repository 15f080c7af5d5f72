//go:build agents

package e2e

import (
	"os"
	"path/filepath"

	"baton/internal/scripted/model"
	"baton/internal/testbed/agenthome"
)

func rigs() []rig {
	return []rig{claude(agenthome.Options{}), codex(agenthome.Options{}), gemini(agenthome.Options{}), opencode()}
}

func claude(options agenthome.Options) rig { return realAgent("claude", agenthome.Claude, options) }

func codex(options agenthome.Options) rig { return realAgent("codex", agenthome.Codex, options) }

func gemini(options agenthome.Options) rig {
	r := realAgent("gemini", agenthome.Gemini, options)
	r.escapesAt = true
	return r
}

func opencode() rig {
	r := realAgent("opencode", agenthome.Opencode, agenthome.Options{})
	r.escAgain, r.unnumbered, r.crashesWhenTiny = "esc again", true, true
	return r
}

func copilot(options agenthome.Options) rig { return realAgent("copilot", agenthome.Copilot, options) }

func pi() rig { return realAgent("pi", agenthome.Pi, agenthome.Options{}) }

type configure func(home, workdir, modelURL string, options agenthome.Options) ([]string, error)

// realAgent is an agent from npm that talks to a scripted model.
func realAgent(program string, configure configure, options agenthome.Options) rig {
	return rig{kind: program, prepare: func(w *world, _ string) ([]string, func() []string) {
		return []string{program}, w.install(program, configure, options).Prompts
	}}
}

// install puts a real agent on the world's PATH and configures it, once. All its instances share one model.
func (w *world) install(program string, configure configure, options agenthome.Options) *model.Server {
	w.t.Helper()
	if server := w.models[program]; server != nil {
		return server
	}
	installed := filepath.Join(os.Getenv("BATON_TEST_AGENTS"), "node_modules", ".bin", program)
	if err := w.Link(program, installed); err != nil {
		w.t.Fatalf("%v: run `make test-agents`, which installs it", err)
	}
	if err := w.Link("node", "node"); err != nil && !os.IsExist(err) {
		w.t.Fatal(err)
	}
	server, err := model.Start()
	if err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() { _ = server.Close() })
	env, err := configure(w.Home, w.Work, server.URL(), options)
	if err != nil {
		w.t.Fatal(err)
	}
	w.Env, w.models[program] = append(w.Env, env...), server
	return server
}
