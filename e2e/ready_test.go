package e2e

import (
	"strings"
	"testing"

	"baton/internal/api"
)

func TestAnAskToAWorkerAtAWallParksAndIsDeliveredAfterIt(t *testing.T) {
	w := newWorld(t)
	// While it boots, the terminal echoes for it. The wall is drawn late, and reports nothing.
	a := scripted("-boot", "1500ms", "-wall", "Trust this folder?").launch(w, "w")
	ready := w.start("wait", "--ready", "w", "--json")
	asked := decode[api.SendResult](a.ask("first task", "--json").exits(5))
	equal(t, "the outcome", asked.Outcome, api.OutcomeParked)
	equal(t, "the status", asked.Status, api.Queued)
	parked := decode[api.WaitResult](ready.result().exits(5))
	if parked.Outcome != api.OutcomeParked || !strings.Contains(parked.Screen, "Trust this folder?") {
		t.Fatalf("the wait ended %s with the screen %q", parked.Outcome, parked.Screen)
	}
	w.baton("send", "w", "yes", "--answer").exits(3)
	w.baton("send", "w", "yes", "--force").exits(3)
	equal(t, "the answers that baton gave by itself", len(a.answers()), 0)

	equal(t, "the outcome after the wall", decode[api.SendResult](w.baton("send", "w", "--key", "down", "--key", "enter", "--wait", "--json").exits(0)).Outcome, api.OutcomeReady)
	w.baton("wait", string(asked.ID)).exits(0)
	a.took("first task")
}

func TestALoginWallIsForAPerson(t *testing.T) {
	w := newWorld(t)
	scripted("-wall", "Sign in to continue").launch(w, "w")
	w.baton("wait", "--ready", "w").exits(5).prints("parked w").mentions("Sign in", "a person must log in")
	equal(t, "the kind", w.show("w").Blocked.Kind, api.Auth)
	for _, args := range [][]string{{"hello"}, {"--choose", "2"}, {"--key", "enter"}, {"hello", "--force"}} {
		w.baton(append([]string{"send", "w"}, args...)...).exits(3).mentions("log")
	}
}

func TestReadinessIsByStateOrByEcho(t *testing.T) {
	w := newWorld(t)
	via := func(name string) string {
		return decode[api.WaitResult](w.baton("wait", "--ready", name, "--json").exits(0)).Via
	}
	scripted("-boot", "500ms").launch(w, "reports")
	silent := scripted("-boot", "1500ms", "-report", "none").launch(w, "silent")
	equal(t, "the way", via("reports"), "state")
	equal(t, "the way", via("silent"), "echo")
	w.send("silent", "--force", "hello")
	w.eventually("it has the prompt", func() bool { return len(silent.prompts()) > 0 })
	silent.took("hello") // and nothing of the probe
}

func TestAProgramThatNeverReadsIsNeverReady(t *testing.T) {
	w := newWorld(t)
	for name, script := range map[string]string{"cooked": "echo booting; sleep 600", "raw": "stty raw -echo; echo booting; sleep 600"} {
		w.baton("spawn", "--name", name, "--wait", "--timeout", "2s", "--", "sh", "-c", script).exits(124).mentions("--ready")
		equal(t, "the screen", w.ok("read", name), "booting")
	}
}

func TestAScreenThatSwallowsInputIsParked(t *testing.T) {
	w := newWorld(t)
	w.baton("spawn", "--name", "w", "--wait", "--", "sh", "-c", "stty raw -echo; echo A new version is out; cat >/dev/null").exits(5).mentions("A new version")
	equal(t, "the kind", w.show("w").Blocked.Kind, api.Wall)
}
