package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"baton/internal/api"
)

func outcomes(r api.WaitResult) string {
	var lines []string
	for _, result := range r.Results {
		lines = append(lines, string(result.Outcome)+" "+result.Name)
	}
	return strings.Join(lines, ", ")
}

func TestEachOutcomeAfterACursorIsSeenOnce(t *testing.T) {
	w := newWorld(t)
	cursor := w.cursor() // before there is a tmux server
	a, b, c := w.agent("a"), w.agent("b"), w.agent("c")
	a.ask("one").exits(0)
	a.ask("two [[run x]]").exits(5)
	w.baton("ask", "a", "--choose", "1").exits(0)
	b.ask("[[fail]]").exits(6)
	c.ask("[[exit 0]]").exits(7)
	var seen []string
	for _, code := range []int{0, 5, 0, 6, 7, 124} {
		waited := decode[api.WaitResult](w.baton("wait", "--any", "a", "b", "c", "--since", cursor, "--timeout", "0.1", "--json").exits(code))
		seen, cursor = append(seen, outcomes(waited)), string(waited.Cursor)
	}
	equal(t, "what was seen", strings.Join(seen, "; "), "done a; blocked a; done a; error b; exited c; ")
	w.baton("wait", "c", "--since", cursor).exits(7)
}

func TestAllReturnsWhenAllHaveFinishedOrOneNeedsAttention(t *testing.T) {
	w := newWorld(t)
	a, b, c := w.agent("a"), w.agent("b"), w.agent("c")
	c.ask("[[say More?]]").exits(0)
	cursor := w.cursor()
	_, finishA := a.hold("a")
	gate, reach := w.gate()
	w.send("b", "[[exec "+gate+"]][[run x]]")
	w.baton("wait", "a", "b", "--timeout", "0").exits(124).mentions("timeout a b", "cursor ", "baton wait a b")
	waiting := w.start("wait", "a", "b", "c")
	w.awaitWaits(1)
	reach()
	waiting.result().exits(5).mentions("followup c", "blocked b", "cursor ")

	first := decode[api.WaitResult](w.baton("wait", "a", "b", "c", "--since", cursor, "--json").exits(5))
	equal(t, "the first answer", outcomes(first), "blocked b")
	waiting = w.start("await", "--all", "a", "b", "c", "--since", string(first.Cursor), "--json")
	w.baton("ask", b.name, "--choose", "1").exits(0)
	equal(t, "the wait is over early", waiting.ended(), false)
	finishA()
	equal(t, "the second answer", outcomes(decode[api.WaitResult](waiting.result().exits(0))), "done b, done a")
	w.baton("wait", "a", "b", "c").exits(0)
}

func TestUntilNamesWhatEndsAWait(t *testing.T) {
	w := newWorld(t)
	a := w.agent("w")
	var waits []*running
	for _, until := range []string{"running", "needs-input", "turn-end", "IDLE", "gone"} {
		waits = append(waits, w.start("wait", "w", "--status", until))
		if until == "IDLE" {
			waits[3].result().exits(0).prints("idle w") // it holds already
		}
	}
	w.awaitWaits(4)
	a.ask("[[run x]]").exits(5)
	done := w.start("wait", "w", "--until", "done,error")
	waits[0].result().exits(0).prints("working w")
	waits[1].result().exits(0).prints("blocked w")
	w.send("w", "--choose", "1")
	waits[2].result().exits(0).prints("turn-end w")
	done.result().exits(0).prints("done w")
	never := w.start("wait", "w", "--until", "error")
	w.awaitWaits(2)
	w.shell()
	w.ok("kill", "w")
	waits[4].result().exits(0).prints("exited w")
	never.result().exits(7).prints("exited w")
}

func TestAFileCountsOnceItsWriterHasClosedIt(t *testing.T) {
	w := newWorld(t)
	deep, renamed := w.start("wait", "--file", "not/there/yet/out"), w.start("wait", "--file", "renamed")
	w.awaitWaits(2)
	if err := os.MkdirAll(filepath.Join(w.Work, "not/there/yet"), 0o700); err != nil {
		t.Fatal(err)
	}
	gate, finish := w.gate()
	writer := w.startProgram("/bin/sh", "-c", "exec > not/there/yet/out; echo half; touch begun; "+gate)
	w.eventually("the file is half written", func() bool { return w.exists("begun") })
	w.baton("wait", "--file", "not/there/yet/out", "--timeout", "0.3").exits(124)
	equal(t, "the first wait is over early", deep.ended(), false)
	finish()
	writer.result().exits(0)
	deep.result().exits(0).mentions("file ")
	w.sh("echo whole > draft && mv draft renamed").exits(0)
	renamed.result().exits(0)

	w.agent("w").hold("busy")
	equal(t, "the outcome", decode[api.WaitResult](w.baton("wait", "w", "--file", "renamed", "--json").exits(0)).Outcome, api.OutcomeFile)
}

func TestATurnIsNotFinishedWhileItsSubagentRuns(t *testing.T) {
	w := newWorld(t)
	a := w.agent("w")
	gate, finish := w.gate()
	ended := w.start("wait", "w", "--until", "turn-end")
	w.awaitWaits(1)
	asking := w.start("ask", "w", "[[background "+gate+"]][[say started]]")
	ended.result().exits(0)
	shown := w.show("w")
	equal(t, "the state and tasks", fmt.Sprint(shown.State, " ", shown.Background), "working 1")
	a.ask("meanwhile").exits(0).prints("re: meanwhile")
	equal(t, "the ask is over early", asking.ended(), false)
	finish()
	asking.result().exits(0).prints("resumed")
	w.baton("wait", "w").exits(0).prints("done w")
}

func TestAKilledWaiterHarmsNothing(t *testing.T) {
	w := newWorld(t)
	w.agent("w")
	gate, finish := w.gate()
	asking := w.start("ask", "w", "[[exec "+gate+"]][[say kept]]")
	w.eventually("the ask has printed its id", func() bool { return strings.Contains(asking.stderr.String(), "\n") })
	w.awaitState("w", api.Working)
	w.signal(asking.Process.Pid, syscall.SIGKILL)
	w.awaitWaits(0)
	id := strings.Fields(asking.stderr.String())[1]
	w.baton("read", id).exits(1).mentions("no reply yet")
	finish()
	w.baton("wait", id).exits(0).prints("done w")
	equal(t, "the reply", w.ok("read", id), "kept")
}

func TestALongWaitShowsItsTargetsOnlyOnATerminal(t *testing.T) {
	w := newWorld(t)
	pane := w.shell()
	_, finish := w.agent("builder").hold("busy")
	piped := w.start("wait", "builder")
	w.typeLine(pane, "clear; baton wait builder")
	w.awaitScreen(pane, "working")
	finish()
	w.awaitScreen(pane, "done builder")
	equal(t, "the live line is left behind", strings.Contains(w.screen(pane), "working"), false)
	equal(t, "what a piped wait says meanwhile", piped.result().exits(0).stderr, "")
}

func TestEventsAreReadInPagesWithNoneSkipped(t *testing.T) {
	w := newWorld(t)
	start := w.cursor()
	follower := w.start("events", "--follow", "--json", "--since", start)
	a := w.agent("a")
	w.agent("b").ask("hello").exits(0)
	w.eventually("the follower prints", func() bool { return follower.stdout.String() != "" })
	w.signal(follower.Process.Pid, syscall.SIGSTOP)
	a.ask("[[run x]]").exits(5)
	w.ok("kill", "a", "--force")
	w.signal(follower.Process.Pid, syscall.SIGCONT)

	all := decode[api.EventPage](w.baton("events", "--since", start, "--json").exits(0))
	var paged []api.Event
	for cursor := start; len(paged) < len(all.Events); {
		page := decode[api.EventPage](w.baton("events", "--since", cursor, "--limit", "3", "--json").exits(0))
		paged, cursor = append(paged, page.Events...), string(page.NextCursor)
	}
	same := func(a, b api.Event) bool { return a.Cursor == b.Cursor }
	equal(t, "the pages make up the log", slices.EqualFunc(paged[:len(all.Events)], all.Events, same), true)
	w.eventually("the follower has them all", func() bool { return strings.Count(follower.stdout.String(), "\n") >= len(all.Events) })

	var types []api.EventType
	for _, event := range decode[api.EventPage](w.baton("events", "--since", start, "--agent", "a", "--type", "spawned,turn-start,turn-end,awaiting-input,exited", "--json").exits(0)).Events {
		types = append(types, event.Type)
	}
	equal(t, "one agent's events", fmt.Sprint(types), "[spawned turn-start awaiting-input exited]")
	for _, cursor := range []string{"00000000-1", "nonsense", start + "999999"} {
		w.baton("events", "--since", cursor).exits(1).mentions("cursor", "hint:")
		w.baton("wait", "b", "--since", cursor).exits(1)
	}
}
