package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"baton/internal/api"
	"baton/internal/proc"
)

// scale times commands and tools with few agents and with many.
func (b *bench) scale() {
	l := b.lab()
	defer l.close()
	server := l.serveTools()
	defer server.close()
	var names []string
	for _, n := range []int{1, 50, 500} {
		names = l.crowd(names, n)
		label := func(what string) string { return fmt.Sprintf("%s, %d agents", what, n) }
		rounds := l.rounds / 4
		cursor := string(decode[api.EventPage](l.baton("events", "--json")).NextCursor)
		l.command(rounds, "ask", "a0", "hello").row(label("ask"), 8)
		l.command(rounds, "ls").row(label("ls"), 2.5)
		l.command(rounds, "ls", "--json").row(label("ls --json"), 0)
		l.command(rounds, "read", "a0").row(label("read"), 2.4)
		l.command(rounds, "show", "a0").row(label("show"), 0)
		l.command(rounds, "messages", "a0").row(label("messages"), 0)
		l.command(rounds, "events", "--since", cursor, "--limit", "10").row(label("events"), 0)
		l.command(rounds, "wait", "work:1").row(label("wait on a window"), 0)
		l.command(rounds, append([]string{"wait"}, names...)...).row(label("wait --all"), 0)
		l.command(rounds, append([]string{"wait", "--any", "--since", cursor}, names...)...).row(label("wait --any --since"), 0)
		l.command(rounds, "name", "a0", "a0").row(label("name"), 0)
		line := func(args ...string) func() { return func() { l.baton(args...) } }
		l.pair(rounds/2, label("spawn"), line("spawn", "--name", "x", "--", "cat"), label("kill"), line("kill", "x"))

		tool := func(name string, with arguments) {
			l.sample(rounds, func() time.Duration { return timed(server.call(name, with)) }).row(label(name), 0)
		}
		tool("agent_prompt", arguments{"sessionId": "a0", "prompt": "hello", "wait": true})
		tool("session_list", arguments{})
		tool("agent_output", arguments{"sessionId": "a0"})
		tool("session_events_poll", arguments{"since": cursor, "limit": 10})
		tool("session_monitor", arguments{"sessionIds": names, "since": cursor})
		l.pair(rounds/2,
			label("agent_start"), server.call("agent_start", arguments{"name": "x", "command": []string{"cat"}}),
			label("agent_kill"), server.call("agent_kill", arguments{"sessionId": "x"}))
		if n == 50 {
			l.throughput(names).row("asks across 50 agents at once, per ask", 5)
		}
	}
}

// pair times two steps of which the second undoes the first.
func (l *lab) pair(n int, first string, do func(), second string, undo func()) {
	var undone []time.Duration
	done := l.sample(n, func() time.Duration {
		took := timed(do)
		undone = append(undone, timed(undo))
		return took
	})
	done.row(first, 0)
	samples{times: undone, units: done.units}.row(second, 0)
}

func (l *lab) throughput(names []string) samples {
	const each = 4
	return l.sample(10, func() time.Duration {
		var askers sync.WaitGroup
		return timed(func() {
			for _, name := range names {
				askers.Go(func() {
					for range each {
						l.baton("ask", name, "hello")
					}
				})
			}
			askers.Wait()
		}) / time.Duration(each*len(names))
	})
}

// atRest watches 200 working agents with a wait on each. It reads Linux's /proc.
func (b *bench) atRest() {
	const agents, watched = 200, 20 * time.Second
	l := b.lab()
	defer l.close()
	ctx, cancel := context.WithCancel(context.Background())
	var waits sync.WaitGroup
	defer waits.Wait()
	defer cancel()
	var pids []int
	for _, name := range l.crowd(nil, agents) {
		l.baton("send", name, "[[sleep 1h]]")
		wait := l.Command(ctx, "baton", "wait", name)
		check(wait.Start())
		pids = append(pids, wait.Process.Pid)
		waits.Go(func() { _ = wait.Wait() }) // it is killed
	}
	for l.daemon().Waits < agents {
		time.Sleep(50 * time.Millisecond)
	}
	daemon := l.daemon()
	pids = append(pids, daemon.PID, daemon.Keeper)
	server := must(l.Tmux.Info(ctx)).PID
	time.Sleep(2 * time.Second)
	cpu, children := cpuTime(pids), childWork(append(pids, server))
	time.Sleep(watched)
	printAmount("at rest, 200 agents and 200 waits: CPU, of one core", 100*(cpuTime(pids)-cpu).Seconds()/watched.Seconds(), 0.1, "%")
	started := differences(children, childWork(append(pids, server)))
	printAmount("at rest: of baton's and tmux's processes, those that started another", 100*float64(started)/float64(len(children)), 0.1, "%")
	printAmount("at rest: the daemon's memory", megabytes(daemon.PID), 50, "MB")
	printAmount("at rest: its keeper's memory", megabytes(daemon.Keeper), 0, "MB")
}

func cpuTime(pids []int) (total time.Duration) {
	for _, pid := range pids {
		for _, path := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))) {
			total += time.Duration(must(strconv.ParseInt(strings.Fields(string(must(os.ReadFile(path))))[0], 10, 64)))
		}
	}
	return total
}

// childWork changes for a process when it has started another: it counts the running ones, and the page faults of those reaped.
func childWork(pids []int) (work []string) {
	for _, pid := range pids {
		stat := string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))))
		work = append(work, fmt.Sprint(len(proc.Tree(pid)), " ", strings.Fields(stat[strings.LastIndexByte(stat, ')'):])[9]))
	}
	return work
}

func differences(a, b []string) (n int) {
	for i := range a {
		if a[i] != b[i] {
			n++
		}
	}
	return n
}
