// Package term is a scripted terminal agent for the demo, the tests and the benchmark. It has
// an input box, dialogs and background work, and plays the script in each prompt (see package
// script). It reports as any program may: by OSC 7501 and `baton report`.
package term

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"baton/internal/progstatus"
)

// Command is the hidden baton command that runs the agent.
const Command = "_agent"

// channel is how the agent reports.
type channel string

const (
	// byBoth prints its status, and gives replies through `baton report`.
	byBoth    channel = "both"
	byOSC     channel = "osc"
	byCommand channel = "command"
	byNothing channel = "none"
)

// options are mostly the ways in which real agents misbehave.
type options struct {
	report      channel
	log         string
	boot        time.Duration
	wall        string
	swallow     int
	slow        time.Duration
	lag         time.Duration
	suggest     string
	putBack     bool
	ambush      bool
	dieOnInput  bool
	everyPrompt string
}

func parseOptions(args []string) (o options, err error) {
	flags := flag.NewFlagSet(Command, flag.ContinueOnError)
	flags.StringVar((*string)(&o.report), "report", string(byBoth), "both, osc, command or none")
	flags.StringVar(&o.log, "log", "", "append each prompt and answer to this file, as a line of JSON")
	flags.DurationVar(&o.boot, "boot", 0, "leave the terminal as it is for this long")
	flags.StringVar(&o.wall, "wall", "", "show this question, and report nothing, until option 2 is chosen")
	flags.IntVar(&o.swallow, "swallow", 0, "ignore this many presses of Enter")
	flags.DurationVar(&o.slow, "slow", 0, "freeze for this long after Enter")
	flags.DurationVar(&o.lag, "lag", 0, "take this long to draw what is typed or pasted")
	flags.StringVar(&o.suggest, "suggest", "", "show this dim suggestion in an empty box")
	flags.BoolVar(&o.putBack, "put-back", false, "put an interrupted prompt back into the box")
	flags.BoolVar(&o.ambush, "ambush", false, "open a permission dialog right after the first paste")
	flags.BoolVar(&o.dieOnInput, "die-on-input", false, "exit as soon as there is input, without reading it")
	flags.StringVar(&o.everyPrompt, "every-prompt", "", "add this script to every prompt")
	return o, flags.Parse(args)
}

// Entry is one line of the log.
type Entry struct {
	Time time.Time `json:"time"`
	// Prompt is a prompt that was taken, and Answer what a dialog was answered with.
	Prompt string `json:"prompt,omitempty"`
	Answer string `json:"answer,omitempty"`
	// Rested marks the instant before the agent reported the end of a turn.
	Rested bool `json:"rested,omitempty"`
}

// ReadLog returns the entries of a log. A log that is not there has none yet.
func ReadLog(path string) (entries []Entry) {
	data, _ := os.ReadFile(path)
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		var entry Entry
		if decoder.Decode(&entry) != nil {
			return entries
		}
		entries = append(entries, entry)
	}
}

type agent struct {
	options
	out   *os.File
	input <-chan input
	box   string
	// shown is how the box is drawn: a long paste is a placeholder.
	shown string
	// inserted is the last key or paste. One Backspace takes a placeholder.
	inserted string
	// waiting holds prompts that were entered during a turn.
	waiting []string
	// finished carries the ids of background tasks as they end.
	finished chan string
	tasks    int
	exitCode *int
}

// Run runs the agent until its input ends or a script exits, and returns the exit code.
func Run(args []string, in, out *os.File) (int, error) {
	o, err := parseOptions(args)
	if err != nil {
		return 0, err
	}
	a := &agent{options: o, out: out, finished: make(chan string, 64)}
	a.draw("scripted agent\r\n")
	time.Sleep(o.boot)
	saved, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return 0, err
	}
	a.draw("\x1b[?2004h")
	defer func() {
		a.draw("\x1b[?2004l\r\n")
		_ = term.Restore(int(in.Fd()), saved)
	}()
	if o.dieOnInput {
		a.rest(progstatus.Idle, nil)
		for n := 0; n <= 0; {
			n, _ = unix.Poll([]unix.PollFd{{Fd: int32(in.Fd()), Events: unix.POLLIN}}, -1)
		}
		return 1, nil
	}
	a.input = readInput(in)
	for o.wall != "" && a.exitCode == nil && a.choose(o.wall, []string{"No", "Yes"}, false) != "Yes" {
	}
	a.rest(progstatus.Idle, nil)
	for a.exitCode == nil {
		a.next()
	}
	return *a.exitCode, nil
}

// next handles one thing between turns.
func (a *agent) next() {
	if len(a.waiting) > 0 {
		prompt := a.waiting[0]
		a.waiting = a.waiting[1:]
		a.play(prompt)
		return
	}
	select {
	case id := <-a.finished:
		a.status(progstatus.Report{ID: id, State: progstatus.Clear})
		a.status(progstatus.Report{State: progstatus.Working})
		a.rest(progstatus.Done, new("resumed"))
	case key, open := <-a.input:
		a.edit(key, open)
	}
}

// edit applies input to the box.
func (a *agent) edit(key input, open bool) {
	switch {
	case !open || key.is(ctrlD):
		a.exitCode = new(0)
	case key.is(ctrlZ):
		_ = unix.Kill(0, unix.SIGSTOP)
	case key.is(enter) && a.swallow > 0:
		a.swallow--
	case key.is(enter) && a.box != "":
		a.waiting, a.box, a.shown = append(a.waiting, a.box), "", ""
		time.Sleep(a.slow)
		a.slow = 0
		a.drawBox()
	case key.is(ctrlU):
		a.box, a.shown = "", ""
		a.drawBox()
	case key.is(backspace) && strings.HasSuffix(a.shown, placeholder(a.inserted)):
		a.setBox(strings.TrimSuffix(a.box, a.inserted))
		a.drawBox()
	case key.is(backspace) && a.box != "":
		runes := []rune(a.box)
		a.setBox(string(runes[:len(runes)-1]))
		if runes[len(runes)-1] == '\n' {
			a.drawBox()
		} else {
			a.draw("\b \b")
		}
	case key.printable():
		a.insert(key)
	}
}

func (a *agent) setBox(text string) { a.box, a.shown = text, display(text) }

func placeholder(text string) string { return fmt.Sprintf("[Pasted %d bytes]", len(text)) }

func display(text string) string {
	if len(text) > 800 || strings.Count(text, "\n") > 3 {
		return placeholder(text)
	}
	return strings.ReplaceAll(text, "\n", "\r\n  ")
}

func (a *agent) insert(key input) {
	time.Sleep(a.lag)
	a.inserted = key.text
	shown := display(key.text)
	a.box, a.shown = a.box+key.text, a.shown+shown
	if !a.ambush || !key.pasted {
		a.draw("\x1b[K" + shown)
		return
	}
	a.ambush = false
	a.status(progstatus.Report{State: progstatus.Blocked, Kind: progstatus.Permission, Msg: "ambush"})
	a.draw(shown)
	a.choose("Allow the ambush?", []string{"Yes", "No"}, false)
	a.rest(progstatus.Idle, nil)
}

func (a *agent) draw(text string) { _, _ = a.out.WriteString(text) } // input ends too when the terminal goes

func (a *agent) drawBox() {
	box := "\r\n> " + a.shown
	if a.box == "" && a.suggest != "" {
		box += "\x1b7\x1b[2m" + a.suggest + "\x1b[0m\x1b8"
	}
	a.draw(box)
}

func (a *agent) status(report progstatus.Report) {
	switch a.report {
	case byBoth, byOSC:
		report.App = "scripted"
		a.draw(report.Sequence())
	case byCommand:
		if report.ID == "" {
			a.runReport("", string(report.State), "--kind="+string(report.Kind), "--detail="+report.Msg)
		}
	}
}

func (a *agent) runReport(stdin string, args ...string) {
	self, _ := os.Executable()
	command := exec.Command(self, append([]string{"report"}, args...)...)
	command.Stdin, command.Stderr = strings.NewReader(stdin), a.out
	_ = command.Run() // its complaint is on screen
}

// rest ends a turn, or start-up, and shows the box.
func (a *agent) rest(state progstatus.State, reply *string) {
	if reply != nil {
		a.draw("\r\x1b[K● " + strings.ReplaceAll((*reply)[:min(len(*reply), 4000)], "\n", "\r\n  "))
	}
	a.drawBox()
	a.record(Entry{Rested: true})
	if reply != nil && (a.report == byBoth || a.report == byCommand) {
		a.runReport(*reply, string(state), "--reply", "-")
		if a.report == byCommand {
			return
		}
	}
	a.status(progstatus.Report{State: state})
}

func (a *agent) record(entry Entry) {
	if a.log == "" {
		return
	}
	entry.Time = time.Now()
	file, err := os.OpenFile(a.log, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err == nil {
		err = json.NewEncoder(file).Encode(entry)
		_ = file.Close()
	}
	if err != nil {
		a.draw("\r\ncannot log: " + err.Error())
	}
}
