package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"baton/internal/api"
	"baton/internal/sandbox"
	"baton/internal/scripted/term"
)

// lab is a sandbox with a running tmux server.
type lab struct {
	*sandbox.Sandbox
	rounds int
}

// lab opens a sandbox; the caller closes it.
func (b *bench) lab() *lab {
	l := &lab{Sandbox: must(sandbox.New(b.baton, "tmux")), rounds: b.rounds}
	// The usual limit of 1,024 files is too few for 500 panes with taps.
	l.run("/bin/sh", "-c", "ulimit -n 4096; exec tmux new-session -d -s work -x 160 -y 48 cat")
	return l
}

func (l *lab) close() { check(l.Close()) }

// feed runs a program that must succeed, and returns its output.
func (l *lab) feed(stdin, program string, args ...string) string {
	command := l.Command(context.Background(), program, args...)
	var stdout, stderr strings.Builder
	if command.Stdout, command.Stderr = &stdout, &stderr; stdin != "" {
		command.Stdin = strings.NewReader(stdin)
	}
	if err := command.Run(); err != nil {
		check(fmt.Errorf("%s %.200q: %w\n%s", program, args, err, &stderr))
	}
	return strings.TrimSuffix(stdout.String(), "\n")
}

func (l *lab) run(program string, args ...string) string { return l.feed("", program, args...) }

func (l *lab) baton(args ...string) string { return l.run("baton", args...) }

func decode[T any](text string) (value T) {
	check(json.Unmarshal([]byte(text), &value))
	return value
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

// unit times T once.
func (l *lab) unit() time.Duration {
	return timed(func() { l.run("tmux", "display-message", "-p", "x") })
}

// sample takes n times, after one to warm up. Before each, it lets the last one's aftermath pass and times T.
func (l *lab) sample(n int, once func() time.Duration) (s samples) {
	once()
	for range n {
		time.Sleep(3 * time.Millisecond)
		s.units, s.times = append(s.units, l.unit()), append(s.times, once())
	}
	return s
}

// command samples a whole baton process.
func (l *lab) command(n int, args ...string) samples {
	return l.sample(n, func() time.Duration { return timed(func() { l.baton(args...) }) })
}

// agent spawns a scripted agent that keeps a log, and waits until it is ready.
func (l *lab) agent(name string, flags ...string) api.Agent {
	spawn := []string{"spawn", "--json", "--wait", "--name", name, "--", "baton", term.Command, "-log", l.logOf(name)}
	return decode[api.Agent](l.baton(append(spawn, flags...)...))
}

// crowd spawns scripted agents until there are n, named a0 and up.
func (l *lab) crowd(names []string, n int) []string {
	for len(names) < n {
		names = append(names, l.baton("spawn", "--name", "a"+strconv.Itoa(len(names)), "--", "baton", term.Command))
	}
	l.baton(append([]string{"wait", "--ready"}, names...)...)
	return names
}

func (l *lab) logOf(name string) string { return filepath.Join(l.Root, name+".log") }

// takeLog returns when the agent last took a prompt and last reported a turn's end, and empties its log.
func (l *lab) takeLog(name string) (prompted, rested time.Time) {
	for _, entry := range term.ReadLog(l.logOf(name)) {
		if entry.Rested {
			rested = entry.Time
		} else {
			prompted = entry.Time
		}
	}
	check(os.Remove(l.logOf(name)))
	return prompted, rested
}

func (l *lab) daemon() api.DaemonStatus {
	return decode[api.DaemonStatus](l.baton("daemon", "status", "--json"))
}

// procField reads one number from a "Name: value" file of Linux's /proc.
func procField(path, name string) float64 {
	fields := strings.Fields(string(must(os.ReadFile(path))))
	return must(strconv.ParseFloat(fields[slices.Index(fields, name)+1], 64))
}

func megabytes(pid int) float64 {
	return procField(fmt.Sprintf("/proc/%d/status", pid), "VmRSS:") / 1000
}
