package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

func (b *bench) handOff() {
	l := b.lab()
	defer l.close()
	l.agent("w")
	l.agent("osc", "-report", "osc")
	l.agent("hook", "-report", "command")

	l.sends(l.rounds, "w", "hello").row("send, until the agent has the prompt", 6)
	for _, route := range []struct {
		agent, name string
		goal        float64
	}{{"osc", "OSC 7501", 1}, {"hook", "hook", 3}} {
		woken := l.wakeUps(l.rounds, route.agent)
		woken.row("wake-up by "+route.name, route.goal)
		woken.rowAt("wake-up by "+route.name+", 99th percentile", 99, 5*route.goal)
	}
	l.command(l.rounds, "ask", "w", "hello").row("ask, whole round trip", 8)
	l.hooks().row("hook", 2)
	l.command(l.rounds, "read", "w").row("read", 2.4)
	l.crowd(nil, 6)
	l.command(l.rounds, "ls").row("ls, 10 agents", 2.5)
	l.sample(20, func() time.Duration {
		l.baton("daemon", "stop")
		return timed(func() { l.baton("ls") })
	}).row("first command, daemon not running", 25)
}

// sends times from the start of `baton send` until the agent has the prompt.
func (l *lab) sends(n int, agent, text string) samples {
	return l.sample(n, func() time.Duration {
		began := time.Now()
		l.feed(text, "baton", "send", agent, "-")
		l.baton("wait", agent)
		prompted, _ := l.takeLog(agent)
		return prompted.Sub(began)
	})
}

// wakeUps times from just before the agent reports until `baton wait` has exited.
func (l *lab) wakeUps(n int, agent string) samples {
	return l.sample(n, func() time.Duration { return l.wakeUp(agent, func() { l.baton("wait", agent) }) })
}

func (l *lab) wakeUp(agent string, wait func()) time.Duration {
	l.baton("send", agent, "[[sleep 30ms]]")
	wait()
	woken := time.Now()
	_, rested := l.takeLog(agent)
	return woken.Sub(rested)
}

// hookerCommand makes the benchmark stand in a pane for an agent that runs hooks, as only there does one count.
const hookerCommand = "_hooks"

func (l *lab) hooks() (s samples) {
	results := filepath.Join(l.Root, "hooks.json")
	l.baton("spawn", "--name", "hooker", "--", must(os.Executable()), hookerCommand, results)
	l.baton("wait", "hooker", "--until", "exited")
	both := decode[[2][]time.Duration](string(must(os.ReadFile(results))))
	return samples{times: both[0], units: both[1]}
}

func runHooks(results string) {
	var both [2][]time.Duration
	run := func(stdin, program string, args ...string) time.Duration {
		command := exec.Command(program, args...)
		command.Stdin = strings.NewReader(stdin)
		time.Sleep(3 * time.Millisecond)
		return timed(func() { must(command.Output()) })
	}
	status := filepath.Join(os.Getenv("HOME"), ".claude", "sessions", fmt.Sprint(os.Getpid(), ".json"))
	check(os.MkdirAll(filepath.Dir(status), 0o700))
	for i := range 200 {
		event := []string{"UserPromptSubmit", "Stop"}[i%2]
		payload := fmt.Sprintf(`{"hook_event_name":%q,"prompt_id":"%d","prompt":"hello","last_assistant_message":"hi"}`, event, i/2)
		both[1] = append(both[1], run("", "tmux", "display-message", "-p", "x"))
		both[0] = append(both[0], run(payload, "baton", "hook", "claude"))
		// A hook only announces, and the status ends the turn.
		word := []string{"busy", "idle"}[i%2]
		check(os.WriteFile(status, fmt.Appendf(nil, `{"status":%q,"statusUpdatedAt":%d}`, word, time.Now().UnixMilli()), 0o600))
	}
	check(os.WriteFile(results, must(json.Marshal(both)), 0o600))
}

// recipe is what people do without baton: type, sleep, press Enter, and look at a window option every five seconds.
func (b *bench) recipe() {
	l := b.lab()
	defer l.close()
	pane := l.run("tmux", "new-window", "-d", "-P", "-F", "#{pane_id}", "baton", "_agent", "-report", "none", "-log", l.logOf("w"))
	const script = `tmux set-option -w -t "$0" @agent_state running
tmux send-keys -t "$0" -l "$1"; sleep 0.3; tmux send-keys -t "$0" Enter
until [ "$(tmux show-option -wqv -t "$0" @agent_state)" = done ]; do sleep 5; done`
	var sends, wakeUps, trips samples
	for i := range 4 {
		// The turns end at evenly spread moments between two looks.
		turn := time.Duration(625+1250*i) * time.Millisecond
		began := time.Now()
		l.run("/bin/sh", "-c", script, pane, fmt.Sprintf("[[sleep %v]][[exec tmux set-option -w -t %s @agent_state done]]", turn, pane))
		ended := time.Now()
		prompted, rested := l.takeLog("w")
		sends.times, wakeUps.times = append(sends.times, prompted.Sub(began)), append(wakeUps.times, ended.Sub(rested))
		trips.times = append(trips.times, ended.Sub(began)-turn)
		for range 20 {
			sends.units = append(sends.units, l.unit())
		}
	}
	wakeUps.units, trips.units = sends.units, sends.units
	sends.row("recipe: send", 0)
	wakeUps.row("recipe: wake-up", 0)
	trips.row("recipe: round trip, less the agent's own time", 0)
}
