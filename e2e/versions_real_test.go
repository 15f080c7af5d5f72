//go:build agents

package e2e

import (
	"fmt"
	"testing"

	"baton/internal/api"
	"baton/internal/testbed/agenthome"
)

// These tests are for `make test-versions`, which runs them on other builds than the pinned ones.

func TestColdStarts(t *testing.T) {
	claudeAndCodex(t, func(w *world, r rig) {
		for i := range 10 {
			name, text := fmt.Sprint("w", i), fmt.Sprint("start ", i)
			a := r.launch(w, name)
			a.ask(text).exits(0).prints("re: " + text)
			a.ask("again").exits(0).prints("re: again")
			equal(w.t, "the number of turns", w.show(name).Turn, 2)
			w.ok("kill", name)
		}
	})
}

func TestMainJob(t *testing.T) {
	bothWays(t, agenthome.Options{}, func(w *world, start func() *worker) {
		a := start()
		a.ask("one\ntwo").exits(0).prints("re: one\ntwo")

		asked := decode[api.SendResult](a.ask("[[run touch approved]][[say ran]]", "--json").exits(5))
		equal(w.t, "the kind of dialog", asked.Blocked.Kind, api.Permission)
		w.baton("send", a.name, "yes").exits(3)
		equal(w.t, "the command has run", w.exists("approved"), false)
		w.baton("ask", a.name, "--choose", "1").exits(0).prints("ran")

		asked = decode[api.SendResult](a.ask("[[question Which? | red | blue]][[say $result]]", "--json").exits(5))
		equal(w.t, "the kind of dialog", asked.Blocked.Kind, api.Question)
		w.baton("ask", a.name, "--choose", "2").exits(0).prints("blue")

		a.ask("[[fail]]").exits(6).mentions("scripted failure")
		long := w.send(a.name, "long [[sleep 5m]]")
		w.eventually("the model has the prompt", func() bool { return a.times("long") == 1 })
		w.ok("interrupt", a.name)
		w.baton("wait", string(long.ID)).exits(6)

		first, second := w.send(a.name, "first [[sleep 300ms]][[say 1]]"), w.send(a.name, "second [[say 2]]")
		w.baton("wait", string(first.ID), string(second.ID)).exits(0)
		w.baton("read", string(first.ID)).prints("1")
		w.baton("read", string(second.ID)).prints("2")
	})
}
