//go:build agents

package e2e

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"baton/internal/api"
	"baton/internal/testbed/agenthome"
)

func TestRealTrustWallsParkTheFirstTaskAndDoNotEatIt(t *testing.T) {
	for _, r := range []rig{claude(agenthome.Options{Untrusted: true}), codex(agenthome.Options{Untrusted: true})} {
		t.Run(r.kind, func(t *testing.T) {
			w := newWorld(t)
			w.sh("git init -q .").exits(0) // Codex asks only about a repository
			a := r.launch(w, "w")
			asked := decode[api.SendResult](a.ask("first task", "--json").exits(5))
			equal(t, "the outcome and status", string(asked.Outcome)+" "+string(asked.Status), "parked queued")
			equal(t, "the kind", asked.Blocked.Kind, api.Wall)
			w.baton("wait", "--ready", "w").exits(5).prints("parked w").mentions("Trust this folder?")
			trust := slices.IndexFunc(asked.Blocked.Options, func(option string) bool { return strings.Contains(strings.ToLower(option), "trust") })
			w.baton("send", "w", "--choose", strconv.Itoa(trust+1), "--dialog", asked.Blocked.ID, "--wait").exits(0).mentions("ready w")
			w.baton("wait", string(asked.ID)).exits(0)
			a.took("first task")
		})
	}
}

func TestRealCodexLoginWallIsAuth(t *testing.T) {
	w := newWorld(t)
	codex(agenthome.Options{LoggedOut: true}).launch(w, "w")
	w.baton("wait", "--ready", "w").exits(5).mentions("Sign in", "a person must log in")
	w.baton("send", "w", "--choose", "1").exits(3)
}

func TestRealSlashCommandsRunOnlyWhenRaw(t *testing.T) {
	for _, r := range []rig{claude(agenthome.Options{}), codex(agenthome.Options{})} {
		t.Run(r.kind, func(t *testing.T) {
			w := newWorld(t)
			a := r.launch(w, "w")
			a.ask("one").exits(0)
			equal(t, "the status", w.send("w", "--raw", "/clear").Status, api.Sent)
			a.ask("two").exits(0).prints("re: two")

			// A picker is a dialog, though no hook tells of it.
			w.send("w", "--raw", "/model")
			asked := decode[api.SendResult](a.ask("three", "--json").exits(5))
			equal(t, "the outcome", asked.Outcome, api.OutcomeParked)
			w.send("w", "--key", "esc")
			w.baton("wait", string(asked.ID)).exits(0)
			a.took("one", "two", "three")
		})
	}
}

func TestRealCodexWakesClaudeCodeThroughAfter(t *testing.T) {
	w := newWorld(t)
	lead, helper := claude(agenthome.Options{}).ready(w, "lead"), codex(agenthome.Options{}).ready(w, "helper")
	w.send(helper.name, "[[sleep 1s]][[say the schema is migrated]]")
	w.in(lead.pane).send("self", "--after", "helper", "Run the backfill.")
	contains(t, lead.awaitPrompts(1)[0], "Run the backfill.", "helper: done", "the schema is migrated")
}

func TestRealClaudeCodeBackgroundWorkIsNotDoneEarly(t *testing.T) {
	w := newWorld(t)
	a := claude(agenthome.Options{}).ready(w, "w")
	a.ask("[[subagent 2s]][[say started]]").exits(0).prints("resumed")

	gate, finish := w.gate()
	cursor := w.cursor()
	asking := w.start("ask", "w", "[[background "+gate+"]][[say started]]")
	w.baton("wait", "w", "--since", cursor, "--until", "turn-end").exits(0)
	w.baton("wait", "w", "--timeout", "2").exits(124)
	a.ask("meanwhile").exits(0).prints("re: meanwhile")
	finish()
	asking.result().exits(0).prints("resumed")
	w.baton("wait", "w").exits(0).prints("done w")
}

func TestRealServerThatNeverExitsGivesBackground(t *testing.T) {
	w := newWorld(t)
	w.write(filepath.Join(w.Getenv("XDG_CONFIG_HOME"), "baton", "config.toml"), `background_after = "1s"`)
	lead, a := w.agent("lead"), claude(agenthome.Options{}).ready(w, "w")
	cursor := w.cursor()
	a.ask("[[background sleep 600]][[say it is serving]]").exits(124).prints("it is serving").mentions("background", "--until done")
	w.baton("wait", "w").exits(124).prints("background w")
	w.in(lead.pane).send("self", "--after", "w", "Go on.")
	contains(t, lead.awaitPrompts(1)[0], "w: background", "it is serving")
	equal(t, "the events", len(decode[api.EventPage](w.baton("events", "--since", cursor, "--type", "background", "--json")).Events), 1)
}

func TestRealCodexIsNotFinishedWhileItsSubagentRuns(t *testing.T) {
	w := newWorld(t)
	a := codex(agenthome.Options{}).ready(w, "w")
	cursor := w.cursor()
	a.ask("[[subagent 3s]][[say started]]").exits(0).prints("started")
	events := decode[api.EventPage](w.baton("events", "--since", cursor, "--type", "turn-end,settled", "--json")).Events
	if len(events) != 2 || events[0].Background != 1 || events[0].Outcome != "" || events[1].Outcome != api.OutcomeDone {
		t.Fatalf("the events are %+v", events)
	}
	told := slices.DeleteFunc(w.show("w").Evidence, func(e api.Evidence) bool { return e.What != "task began" })
	equal(t, "the hooks that told of it, the parent's and its own", len(told), 2)
}

func TestRealClaudeCodePlanIsShownAndAnswered(t *testing.T) {
	w := newWorld(t)
	a := claude(agenthome.Options{}).ready(w, "w")
	asked := decode[api.SendResult](a.ask("[[plan Split the parser]][[say planned]]", "--json").exits(5))
	equal(t, "the kind", asked.Blocked.Kind, api.Plan)
	contains(t, asked.Blocked.Detail, "Split the parser")
	w.baton("ask", "w", "--choose", "2").exits(0).prints("planned")
}

func TestRealClaudeCodeKeepsTheUsersOwnHooksAndFlags(t *testing.T) {
	w := newWorld(t)
	command, _ := claude(agenthome.Options{}).prepare(w, "w")
	settings := `{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"touch own-hook"}]}]}}`
	before := w.sh("cat ~/.claude/settings.json").exits(0).stdout
	w.ok(slices.Concat([]string{"spawn", "--name", "w", "--"}, command, []string{"--settings", settings, "[[say from the command line]]"})...)
	w.baton("wait", "w", "--until", "turn-end").exits(0)
	equal(t, "the reply", w.ok("read", "w", "--reply"), "from the command line")
	w.eventually("the user's hook ran", func() bool { return w.exists("own-hook") })
	equal(t, "the user's settings", w.sh("cat ~/.claude/settings.json").stdout, before)
}

func TestRealClaudeCodeIsNotMadeToReadAFileOutsideItsFolder(t *testing.T) {
	w := newWorld(t)
	secret := w.write(filepath.Join(w.Home, "secret"), "not for the model")
	a := claude(agenthome.Options{}).ready(w, "w")
	a.ask("see @" + secret + " and @../home/secret").exits(0)
	a.took(`see \@` + secret + ` and \@../home/secret`)
}
