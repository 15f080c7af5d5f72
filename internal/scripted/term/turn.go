package term

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"baton/internal/progstatus"
	"baton/internal/scripted/script"
)

// The steps that only the terminal agent knows.
const (
	// verbExec runs a shell command without asking. Its output is the result.
	verbExec  script.Verb = "exec"
	verbExit  script.Verb = "exit"
	verbFlood script.Verb = "flood"
)

func (a *agent) play(prompt string) {
	a.record(Entry{Prompt: prompt})
	a.status(progstatus.Report{State: progstatus.Working})
	played := script.Parse(prompt + a.everyPrompt)
	result := ""
	for _, step := range played.Steps {
		if step.Verb == script.Fail {
			a.drawBox()
			a.status(progstatus.Report{State: progstatus.Error, Msg: "scripted API error"})
			return
		}
		var carryOn bool
		if result, carryOn = a.do(step, result); a.exitCode != nil {
			return
		}
		if !carryOn {
			if a.putBack {
				a.setBox(prompt)
			}
			a.rest(progstatus.Idle, nil)
			return
		}
	}
	a.rest(progstatus.Done, new(played.Say(result)))
}

// do plays one step, and reports whether the turn goes on.
func (a *agent) do(step script.Step, last string) (result string, carryOn bool) {
	switch step.Verb {
	case script.Sleep:
		return a.while(func() string { time.Sleep(step.Duration()); return last })
	case verbExec:
		return a.while(func() string { return shell(step.Arg) })
	case script.Run:
		return last, a.ask(progstatus.Permission, "Run: "+step.Arg, []string{"Yes", "No"}) == "Yes"
	case script.Plan:
		return last, a.ask(progstatus.Permission, "Plan: "+step.Arg, []string{"Yes", "No"}) == "Yes"
	case script.Question:
		text, options := step.Question()
		result = a.ask(progstatus.Question, text, options)
		return result, result != ""
	case script.Background:
		a.background(func() { shell(step.Arg) })
	case script.Subagent:
		a.background(func() { time.Sleep(step.Duration()) })
	case verbExit:
		code, _ := strconv.Atoi(step.Arg)
		a.exitCode = &code
	case verbFlood:
		megabytes, _ := strconv.Atoi(step.Arg)
		megabyte := strings.Repeat(strings.Repeat("x", 98)+"\r\n", 10_000)
		for range megabytes {
			a.draw(megabyte)
		}
	}
	return last, true
}

func shell(line string) string {
	out, _ := exec.Command("/bin/sh", "-c", line).CombinedOutput() // a script that wants the exit code prints it
	return strings.TrimSpace(string(out))
}

func (a *agent) background(work func()) {
	a.tasks++
	id := "task" + strconv.Itoa(a.tasks)
	a.status(progstatus.Report{ID: id, State: progstatus.Working})
	go func() {
		work()
		a.finished <- id
	}()
}

// while keeps the box usable during some work. Esc and Ctrl-C interrupt it.
func (a *agent) while(work func() string) (result string, finished bool) {
	done := make(chan string, 1)
	go func() { done <- work() }()
	for a.exitCode == nil {
		select {
		case result = <-done:
			return result, true
		case key, open := <-a.input:
			if key.is(escape) || key.is(ctrlC) {
				return "", false
			}
			a.edit(key, open)
		}
	}
	return "", false
}

func (a *agent) ask(kind progstatus.Kind, text string, options []string) string {
	a.drawMenu(text, options, 0, "", kind == progstatus.Question)
	a.status(progstatus.Report{State: progstatus.Blocked, Kind: kind, Msg: text})
	answer := a.choose(text, options, kind == progstatus.Question)
	a.status(progstatus.Report{State: progstatus.Working})
	a.drawBox()
	return answer
}

// choose shows a menu. As in real agents, a digit picks an option and Enter takes the one
// pointed at, whatever was pasted before it. Esc gives no answer.
func (a *agent) choose(text string, options []string, takesText bool) (answer string) {
	defer func() {
		a.record(Entry{Answer: answer})
		a.draw("\x1b[2J\x1b[H\x1b[?25h")
	}()
	selected, typed := 0, ""
	for {
		a.drawMenu(text, options, selected, typed, takesText)
		key, open := <-a.input
		number, _ := strconv.Atoi(key.text)
		switch {
		case !open:
			a.exitCode = new(0)
			return ""
		case key.is(escape):
			return ""
		case key.is(enter) && (typed != "" || len(options) == 0):
			return typed
		case key.is(enter):
			return options[selected]
		case !key.pasted && number >= 1 && number <= len(options):
			return options[number-1]
		case key.is(up):
			selected = max(0, selected-1)
		case key.is(down):
			selected = max(0, min(len(options)-1, selected+1))
		case takesText && key.printable():
			typed += key.text
		}
	}
}

func (a *agent) drawMenu(text string, options []string, selected int, typed string, takesText bool) {
	menu := "\x1b[2J\x1b[H\x1b[?25l " + text
	for i, option := range options {
		pointer := " "
		if i == selected {
			pointer = "❯"
		}
		menu += fmt.Sprintf("\r\n %s %d. %s", pointer, i+1, option)
	}
	if takesText {
		menu += "\r\n\r\n or type: \x1b[?25h" + display(typed)
	}
	a.draw(menu)
}
