package e2e

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"baton/internal/alert"
	"baton/internal/proc"
)

func (w *world) writeSettings(toml string) string {
	w.t.Helper()
	return w.write(w.Home+"/.config/baton/config.toml", toml)
}

// awaitLines returns the lines of a file in the config folder, once it has this many.
func (w *world) awaitLines(name string, n int) (lines []string) {
	w.t.Helper()
	w.eventually(fmt.Sprint(name, " has ", n, " lines"), func() bool {
		data, _ := os.ReadFile(w.Home + "/.config/baton/" + name) // it is made with its first line
		lines = slices.Collect(strings.Lines(string(data)))
		return strings.Count(string(data), "\n") >= n
	})
	return lines
}

func TestTheNotificationCommandHearsOfEachHappeningOnce(t *testing.T) {
	w := newWorld(t)
	a := w.agent("a")
	w.writeSettings("\ufeff[notify]\r\ncommand = 'cat >> heard' # written while the daemon runs")
	heard := func(n int) alert.Alert {
		return decode[alert.Alert](result{t: t, stdout: w.awaitLines("heard", n)[n-1]})
	}

	a.ask("[[run make]] [[say Built $(touch owned).]]").exits(5)
	blocked := heard(1)
	equal(t, "the summary", blocked.Summary, "a asks: Run: make")
	equal(t, "the options", fmt.Sprint(blocked.Blocked.Options), "[Yes No]")
	equal(t, "the pane", blocked.Pane, a.pane)
	w.ok("send", "a", "--choose", "1", "--wait")
	equal(t, "the reply", *heard(2).Reply, "Built $(touch owned).")

	if err := syscall.Kill(w.daemon().PID, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	_, finish := a.hold("not finished, as another message waits")
	w.send("a", "[[say Shall I go on?]]")
	finish()
	equal(t, "the summary", heard(3).Summary, "a asks: Shall I go on?")
	a.hold("interrupted by the user, who knows")
	w.ok("interrupt", "a")
	a.ask("[[fail]]").exits(6)
	equal(t, "the summary", heard(4).Summary, "a failed: scripted API error")

	w.writeSettings("[notify]\ncommand = 'cat >> heard'\non = ['exited']")
	a.ask("quiet").exits(0)
	a.ask("[[exit 3]]").exits(7)
	equal(t, "the summary", heard(5).Summary, "a exited: code 3")
	equal(t, "the number of notifications", len(w.awaitLines("heard", 5)), 5)
}

func TestHungNotificationCommandsAreBoundedAndHoldNobodyUp(t *testing.T) {
	w := newWorld(t)
	gate, open := w.gate()
	w.writeSettings("[notify]\ntimeout = '1h'\ncommand = 'echo >> begun; " + gate + "'")
	a := w.agent("a")
	for range 10 {
		a.ask("go").exits(0)
	}
	equal(t, "the number that run at once", len(w.awaitLines("begun", 4)), 4)
	open()
	w.awaitLines("begun", 10)

	w.writeSettings("[notify]\ntimeout = '2s'\ncommand = 'sleep 3600 & echo $! > child; wait'")
	a.ask("go").exits(0)
	child, _ := strconv.Atoi(strings.TrimSpace(w.awaitLines("child", 1)[0]))
	w.eventually("its child is gone too", func() bool { _, alive := proc.Get(child); return !alive })
	w.eventually("ls tells of it", func() bool { return strings.Contains(w.baton("ls").stderr, "still running after 2s") })
}

func TestBrokenSettingsAreToldToTheUser(t *testing.T) {
	w := newWorld(t)
	a := w.agent("a")
	for toml, cause := range map[string]string{
		"\n[notify\n":                "line 2",
		"[notify]\ncomand = 'x'":     `"notify.comand" is not a setting`,
		"[notify]\non = ['working']": `notify.on has "working"`,
		"background_after = 'soon'":  `"soon" is not a length of time`,
	} {
		path := w.writeSettings(toml)
		w.baton("ls").exits(0).mentions(path, cause, "hint: correct the file")
		w.baton("spawn", "--", "true").exits(0).mentions(cause)
	}
	w.terminal(200, 24, "baton top").shows(`(?s)config\.toml.*correct\s+the\s+file`)

	w.writeSettings("[notify]\ncommand = 'no-such-notifier'")
	a.ask("go").exits(0)
	w.eventually("ls tells of the failure", func() bool { return strings.Contains(w.baton("ls").stderr, "no-such-notifier") })
	w.writeSettings("")
	equal(t, "the warning", w.baton("ls").exits(0).stderr, "")
}

func TestTheManualsNotificationCommandWorks(t *testing.T) {
	w := newWorld(t)
	if err := w.Link("jq", "jq"); err != nil {
		t.Fatal(err)
	}
	w.write(w.Bin+"/notify-send", "#!/bin/sh\necho \"$#: $*\" >> shown\n")
	w.writeSettings(examples(t, "docs/dashboard.md", "toml")[0])
	w.agent("a").ask(`[[say "; $(id) * done]]`).exits(0)
	equal(t, "the notification", w.awaitLines("shown", 1)[0], "3: -- baton a done: \"; $(id) * done\n")
}
