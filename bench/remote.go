package main

import (
	"fmt"
	"time"

	"baton/internal/proc"
	"baton/internal/scripted/term"
	"baton/internal/testbed/sshhost"
)

// remote times agents behind real sshds on loopback, so its rows leave out only the network's own delay.
func (b *bench) remote() {
	l := b.lab()
	defer l.close()
	var hosts []*lab
	defer func() {
		for _, host := range hosts {
			host.close()
		}
	}()
	network := must(sshhost.New(l.Sandbox))
	defer network.Close()
	l.baton("spawn", "--wait", "--name", "w", "--", "baton", term.Command)

	var targets, everyHost []string
	for _, n := range []int{1, 5, 10, 20} {
		for len(hosts) < n {
			name, host := fmt.Sprint("vm", len(hosts)), b.lab()
			hosts, everyHost = append(hosts, host), append(everyHost, "--host", name)
			must(network.Add(name, host.Sandbox))
			targets = append(targets, l.baton("spawn", "--wait", "--host", name, "--name", "w", "--", "baton", term.Command))
		}
		fmt.Printf("with %d connected:\n", n)
		l.remoteAsks(targets)
		l.command(l.rounds/4+1, append([]string{"ls"}, everyHost...)...).row("ls, every host", 0)
		l.command(l.rounds/4+1, append([]string{"wait"}, targets...)...).row("wait for all, one finished agent on each", 0)
	}
	var memory float64
	for _, p := range proc.Tree(l.daemon().PID)[1:] {
		memory += procField(fmt.Sprintf("/proc/%d/smaps_rollup", p.PID), "Pss:") / 1000
	}
	printAmount("memory of ssh, per host", memory/float64(len(hosts)), 0, "MB")
	l.sample(10, func() time.Duration {
		l.baton("daemon", "stop")
		l.baton("ls")
		return timed(func() { l.baton("ask", targets[0], "hello") })
	}).row("remote ask, with a new connection", 0)
}

// remoteAsks takes local and remote asks in turn, so that both see the same load.
func (l *lab) remoteAsks(targets []string) {
	var local samples
	far := l.sample(l.rounds, func() time.Duration {
		local.times = append(local.times, timed(func() { l.baton("ask", "w", "hello") }))
		time.Sleep(3 * time.Millisecond)
		return timed(func() { l.baton("ask", targets[len(local.times)%len(targets)], "hello") })
	})
	printRatio("remote ask on a warm connection, against a local one", far.median(), local.median(), "x", 2)
}
