package e2e

import (
	"os"
	"strings"
	"testing"

	"baton/internal/api"
)

func TestEveryAgentTakesAnyTextAsText(t *testing.T) {
	everyAgent(t, func(w *world, r rig) {
		w.write("README", "a file")
		a := r.launch(w, "w")
		var want []string
		for _, text := range []string{
			"a;", "--help", "C-c", "#(touch ran)", "#{pane_id}", "!touch ran", "/clear", `x\`, "see @README", "use $skill", ":smi",
			"@@ -1 +1 @@\n+@property\n+ann@example.com",
			"Enter", "día 日本語 🙂", "one\n\ntwo\n> three", strings.Repeat("a line of text\n", 40) + "end",
		} {
			a.ask(text).exits(0)
			if r.escapesAt {
				text = strings.ReplaceAll(text, "@README", `\@README`)
			}
			want = append(want, text)
		}
		for given, arrives := range map[string]string{
			"a\x1b[201~\rb": "a\nb", "\ufeffone\r\ntwo\r\n": "one\ntwo", "\x1b[31mred\x1b[0m\x03\x00 text": "red text", "zero\u200bwidth \u202etext": "zerowidth text",
		} {
			w.fed(given).baton("ask", "w", "-").exits(0)
			want = append(want, arrives)
		}
		a.took(want...)
		equal(w.t, "a command ran", w.exists("ran"), false)
	})
}

func TestEveryAgentTakesAMegabyte(t *testing.T) {
	everyAgent(t, func(w *world, r rig) {
		a := r.launch(w, "w")
		const start = "[[say got it]]"
		const size = api.MaxMessageBytes
		text := start + strings.Repeat("0123456789 abcdefgh\n", size/20)[len(start):size-1] + "."
		w.fed(text).baton("ask", "w", "-").exits(0).prints("got it")
		a.took(text)
	})
}

func TestBadTextIsRefusedWithItsCause(t *testing.T) {
	w := newWorld(t)
	a := w.agent("w")
	endless, err := os.Open("/dev/zero")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = endless.Close() }()
	fed := *w
	fed.stdin = endless
	fed.baton("send", "w", "-").exits(3).mentions("1,000,000 bytes", "hint:")
	w.fed(strings.Repeat("x", api.MaxMessageBytes+1)).baton("send", "w", "-").exits(3)
	w.fed("\xff\xfeh\x00i\x00").baton("send", "w", "-").exits(3).mentions("not UTF-8")
	w.baton("send", "w", "caf\xe9").exits(3).mentions("not UTF-8")
	w.fed(" \r\n\x1b[0m").baton("send", "w", "-").exits(2).mentions("empty", "hint:")
	w.baton("send", "w").exits(2).mentions("empty")
	a.took()

	w.baton("ask", "w", "- a list item", "--timeout", "30").exits(0).prints("re: - a list item")
	w.baton("ask", "w", "words", "without", "quotes").exits(2).mentions("in quotes")
}

func TestTheHeaderNamesMessageAndSender(t *testing.T) {
	w := newWorld(t)
	lead, a := w.agent("lead"), w.agent("w")
	sent := decode[api.SendResult](w.in(lead.pane).baton("ask", "w", "hello", "--json").exits(0))
	equal(t, "the sender", sent.From, "lead")
	a.ask("/raw", "--raw").exits(0)
	equal(t, "the prompts", strings.Join(a.prompts(), "|"), "[baton "+string(sent.ID)+" from lead in baton:0]\nhello|/raw")
}
