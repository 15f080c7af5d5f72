//go:build agents

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"baton/internal/api"
	"baton/internal/testbed/agenthome"
)

// What the user's hooks print or do in these tests.
const (
	sendBack   = `echo '{"decision":"block","reason":"the tests fail"}'`
	grant      = `echo '{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}'`
	deny       = `echo '{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"deny","message":"not that"}}}'`
	turnDown   = `echo 'no secrets' >&2; exit 2`
	stopPrompt = `echo '{"continue":false,"stopReason":"not today"}'`
)

// userHooks are hooks that do nothing, until onNext gives one a command.
func userHooks() agenthome.Options {
	hooks := map[string]string{}
	for _, event := range []string{"SessionStart", "UserPromptSubmit", "PermissionRequest", "Stop"} {
		hooks[event] = fmt.Sprintf(`cat >/dev/null; if mv ~/next-%[1]s ~/ran-%[1]s 2>/dev/null; then . ~/ran-%[1]s; fi`, event)
	}
	return agenthome.Options{Hooks: hooks}
}

// onNext makes the user's hook run a command, the next time that it fires.
func (w *world) onNext(event, command string) { w.write(filepath.Join(w.Home, "next-"+event), command) }

// bothWays runs a test on Claude Code and Codex, each spawned and started by hand. start is called once the test has set the home up.
func bothWays(t *testing.T, options agenthome.Options, test func(w *world, start func() *worker)) {
	t.Parallel()
	for _, r := range []rig{claude(options), codex(options)} {
		t.Run(r.kind+"-spawned", func(t *testing.T) {
			w := newWorld(t)
			test(w, func() *worker { return r.launch(w, "w") })
		})
		t.Run(r.kind+"-by-hand", func(t *testing.T) {
			w := newWorld(t)
			test(w, func() *worker { return r.byHand(w) })
		})
	}
}

// step runs one case of several that share an agent.
func (a *worker) step(name string, test func(a *worker)) {
	a.t.Run(name, func(t *testing.T) {
		w, b := *a.world, *a
		w.t, b.world = t, &w
		test(&b)
	})
}

// times counts the prompts at the model that hold a text.
func (a *worker) times(text string) (n int) {
	for _, prompt := range a.prompts() {
		n += strings.Count(prompt, text)
	}
	return n
}

func TestRealUsersHooksDecideBesideBatons(t *testing.T) {
	bothWays(t, userHooks(), func(_ *world, start func() *worker) {
		a := start()
		a.step("a rejected prompt", rejectedPromptEndsOnce)
		a.step("a stop hook", stopHookKeepsTheTurnGoing)
		a.step("a permission hook", permissionHookLeavesNothingToAnswer)
	})
}

func stopHookKeepsTheTurnGoing(a *worker) {
	a.ask("warm").exits(0)
	cursor := a.cursor()
	gate, open := a.gate()
	a.onNext("Stop", "touch "+a.Work+"/stopping; "+gate+"; "+sendBack)
	first := a.send(a.name, "first")
	a.eventually("the hook runs", func() bool { return a.exists("stopping") })
	a.baton("wait", a.name, "--timeout", "300ms").exits(124)
	open()
	a.baton("wait", string(first.ID)).exits(0)
	a.baton("read", string(first.ID)).prints("revised: re: first")
	equal(a.t, "the number of turn ends", a.turnEnds(cursor), 1)

	a.onNext("Stop", sendBack)
	a.ask("second").exits(0).prints("revised: re: second")
	for i := range 5 {
		a.ask(fmt.Sprint("later ", i)).exits(0).prints(fmt.Sprint("re: later ", i))
	}
}

func permissionHookLeavesNothingToAnswer(a *worker) {
	a.onNext("PermissionRequest", grant)
	a.ask("[[run touch quick]][[say ran]]").exits(0).prints("ran")
	a.onNext("PermissionRequest", "sleep 1; "+grant)
	a.ask("[[run touch slow]][[say ran]]").exits(0).prints("ran")
	a.onNext("PermissionRequest", deny)
	a.ask("[[run touch denied]][[say went on]]").exits(0).prints("went on")
	equal(a.t, "what ran", fmt.Sprint(a.exists("quick"), a.exists("slow"), a.exists("denied")), "true true false")

	// A hook that has no opinion leaves it to a person.
	a.onNext("PermissionRequest", "sleep 0.3")
	asked := decode[api.SendResult](a.ask("[[run touch asked]]", "--json").exits(5))
	equal(a.t, "the kind of dialog", asked.Blocked.Kind, api.Permission)
	a.baton("ask", a.name, "--choose", "1").exits(0)
}

func rejectedPromptEndsOnce(a *worker) {
	a.onNext("UserPromptSubmit", turnDown)
	rejected := decode[api.SendResult](a.ask("my password"+strings.Repeat("\nand more", 60), "--json").exits(6))
	equal(a.t, "the outcome", rejected.Outcome, api.OutcomeRejected)
	equal(a.t, "the reason", rejected.Detail, "no secrets")

	// It holds up nothing behind it, and a send that does not wait is told too.
	gate, open := a.gate()
	a.onNext("UserPromptSubmit", "touch "+a.Work+"/checking; "+gate+"; "+turnDown)
	sending := a.start("send", a.name, "my password again")
	a.eventually("the hook runs", func() bool { return a.exists("checking") })
	behind := a.send(a.name, "behind")
	open()
	sending.result().exits(6).mentions("no secrets")
	a.baton("wait", string(behind.ID)).exits(0)
	a.baton("read", string(behind.ID)).prints("re: behind")
	equal(a.t, "the times that the model got it", a.times("my password"), 0)

	a.onNext("UserPromptSubmit", stopPrompt)
	a.ask("stopped").exits(6).mentions("not today")
	a.ask("next").exits(0).prints("re: next")
}

func TestRealSlowHooksAreWaitedFor(t *testing.T) {
	bothWays(t, userHooks(), func(w *world, start func() *worker) {
		w.onNext("SessionStart", "sleep 7")
		w.onNext("UserPromptSubmit", "sleep 7")
		a := start()
		a.ask("hello").exits(0).prints("re: hello")
		a.took("hello")
	})
}
