//go:build agents

package e2e

import (
	"path/filepath"
	"testing"

	"baton/internal/api"
	"baton/internal/testbed/agenthome"
)

func claudeAndCodex(t *testing.T, test func(w *world, r rig)) {
	t.Parallel()
	for _, r := range []rig{claude(agenthome.Options{}), codex(agenthome.Options{})} {
		t.Run(r.kind, func(t *testing.T) { test(newWorld(t), r) })
	}
}

func TestRealPromptOnTheCommandLineIsTheFirstTurn(t *testing.T) {
	claudeAndCodex(t, func(w *world, r rig) {
		r.prepare(w, "")
		for name, command := range map[string][]string{
			"direct":  {r.kind, "direct task"},
			"wrapped": {"sh", "-c", r.kind + " 'wrapped task'"},
		} {
			w.ok(append([]string{"spawn", "--name", name, "--"}, command...)...)
			equal(w.t, "the outcome", decode[api.WaitResult](w.baton("wait", name, "--json").exits(0)).Outcome, api.OutcomeDone)
			w.baton("read", name, "--reply").prints("re: " + name + " task")
		}
	})
}

func TestRealAgentsUnderAWrapperAreAsWithoutIt(t *testing.T) {
	claudeAndCodex(t, func(w *world, r rig) {
		r.prepare(w, "")
		// The script gives the agent another folder for its settings and records.
		variable := map[string]string{"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME"}[r.kind]
		w.sh("cp -r ~/." + r.kind + " ~/profile; cp ~/.claude.json ~/profile/ || true").exits(0)
		profile := "#!/bin/sh\nexport " + variable + "=$HOME/profile\n"
		commands := map[string][]string{
			"env":      {"env", "A=1", r.kind},
			"slow":     {w.write("start", profile+"sleep 4\n"+r.kind+"\n")},
			"inline":   {"bash", "-c", "sleep 2; " + r.kind},
			"namesake": {w.write(filepath.Join("own", r.kind), profile+"exec "+w.Bin+"/"+r.kind+` "$@"`+"\n")},
		}
		asks := map[string]*running{}
		for name, command := range commands {
			w.ok(append([]string{"spawn", "--name", name, "--"}, command...)...)
			asks[name] = w.start("ask", name, "hello "+name)
		}
		for name, ask := range asks {
			ask.result().exits(0).prints("re: hello " + name)
			equal(w.t, "the kind of "+name, w.show(name).Kind, api.Kind(r.kind))
		}
	})
}

func TestRealVersionsOutsideTheRangeAreNamed(t *testing.T) {
	w := newWorld(t)
	r := claude(agenthome.Options{})
	r.prepare(w, "")
	installed, err := filepath.EvalSymlinks(filepath.Join(w.Bin, "claude"))
	if err != nil {
		t.Fatal(err)
	}
	// Its own installer names each file after its version.
	as := func(version string) string {
		return w.write(filepath.Join(w.Home, "claude", "versions", version), "#!/bin/sh\nexec "+installed+` "$@"`+"\n")
	}
	w.baton("spawn", "--name", "new", "--", as("9.0.0")).exits(0).mentions("version 9.0.0 is newer")
	w.baton("ask", "new", "hello").exits(0).prints("re: hello")

	w.baton("spawn", "--name", "old", "--", as("2.1.144")).exits(0).mentions("version 2.1.144 is too old")
	w.baton("ask", "old", "hello").exits(3).mentions("2.1.144")
	w.baton("wait", "old").exits(3).mentions("2.1.144")

	w.write(filepath.Join(w.Bin, "codex"), "#!/bin/sh\necho codex-cli 0.135.0\n")
	w.baton("doctor").exits(1).mentions("fail codex", "0.135.0")
}
