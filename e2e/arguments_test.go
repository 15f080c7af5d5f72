package e2e

import "testing"

func TestAMessageIsTextOrStdinOrBoth(t *testing.T) {
	w := newWorld(t)
	a, b := w.agent("a"), w.agent("b")
	w.fed("\ufeff+one\r\n-two\r\n").ok("ask", "a", "Review this", "-")
	w.fed("alone").ok("ask", "a", "-")
	w.fed("unread").ok("ask", "a", "no dash")
	w.fed("").ok("ask", "a", "empty stdin", "-")
	w.fed("- second").ok("ask", "--id", "- my key", "a", "- first", "--timeout", "1m", "-")
	for _, words := range [][]string{{"send", "a", "b", "text"}, {"ask", "a", "-", "text"}, {"ask", "a", "-", "-"}, {"ask", "a", "one", "two", "-"}} {
		w.fed("lost").baton(append(words, "--json")...).exits(2).mentions("a word too many", `"input":"none"`)
	}
	a.took("Review this\n\n+one\n-two", "alone", "no dash", "empty stdin", "- first\n\n- second")
	b.took()

	a.hold("busy")
	asked := string(w.send("a", "which?").ID)
	w.baton("reply", asked, "this", "one").exits(2)
	w.fed("the file").ok("reply", asked, "This one:", "-")
	equal(t, "the reply", w.ok("read", asked), "This one:\n\nthe file")
}
