package e2e

import (
	"fmt"
	"strings"
	"testing"

	"baton/internal/api"
)

func TestAPersonsLineShiftsNoReplyOfAProgramThatNamesNoPrompts(t *testing.T) {
	w := newWorld(t)
	gate, open := w.gate()
	w.write("shout", `baton report idle
while read -r line; do
  baton report working
  `+gate+`
  echo "${line#*] }" | tr a-z A-Z | baton report done --reply -
done`)
	pane := decode[api.Agent](w.baton("spawn", "--json", "--wait", "--name", "shout", "--", "sh", "shout").exits(0)).Pane
	var sent []api.MessageID
	for i := range 5 {
		sent = append(sent, w.send("shout", fmt.Sprint("message ", i)).ID)
	}
	w.typeLine(pane, "a person's line")
	open()
	for i, id := range sent {
		w.baton("wait", string(id)).exits(0)
		w.baton("read", string(id)).prints(fmt.Sprint("MESSAGE ", i))
	}
}

func TestAReportedPromptTiesATurnToItsMessage(t *testing.T) {
	for name, prompt := range map[string]string{"whole": "$line", "without its header": "${line#*] }"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			// Before each prompt it runs a turn of its own, which order alone would take for the message's.
			w.write("shout", `baton report idle
while read -r line; do
  baton report working --prompt "a chore"
  baton report done --reply "chore done"
  baton report working --prompt "`+prompt+`"
  echo "${line#*] }" | tr a-z A-Z | baton report done --reply -
done`)
			w.ok("spawn", "--name", "shout", "--", "sh", "shout")
			for _, text := range []string{"one", "two"} {
				w.baton("ask", "shout", text).exits(0).prints(strings.ToUpper(text))
			}
			w.in(w.show("shout").Pane).baton("report", "done", "--prompt", "one").exits(2).mentions("baton report working")
		})
	}
}
