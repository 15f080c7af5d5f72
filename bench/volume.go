package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"baton/internal/api"
	"baton/internal/journal"
)

func (b *bench) sizes() {
	l := b.lab()
	defer l.close()
	l.agent("w")
	for _, size := range []int{10, 1000, 100_000, 1_000_000} {
		text := strings.Repeat("some text\n", size/10)
		l.sends(l.rounds/10, "w", text).row(fmt.Sprintf("send of %d bytes", size), 0)
		l.command(l.rounds/10, "ask", "w", fmt.Sprintf("[[lines %d]]", size/10)).row(fmt.Sprintf("ask with a reply of %d lines", size/10), 0)
	}
}

// journals times what reads the log, on a short one and a long one.
func (b *bench) journals() {
	for _, length := range []int{1000, 1_000_000} {
		l := b.lab()
		func() {
			defer l.close()
			l.crowd(nil, 2)
			first := string(decode[api.EventPage](l.baton("events", "--json")).NextCursor)
			l.padJournal(length)
			label := func(what string) string { return fmt.Sprintf("%s, %d events", what, length) }
			rounds := l.rounds / 4
			l.command(rounds, "ask", "a0", "hello").row(label("ask"), 8)
			l.command(rounds, "events", "--since", first, "--limit", "100").row(label("events from the start"), 0)
			l.command(rounds, "events", "--since", first, "--agent", "a1").row(label("events of one agent"), 0)
			l.command(rounds, "events", "--since", first, "--type", "exited").row(label("events of a rare type"), 0)
			l.command(rounds, "wait", "--any", "--since", first, "a0", "a1").row(label("wait --any since the start"), 0)
			l.sample(10, func() time.Duration {
				l.baton("daemon", "stop")
				return timed(func() { l.baton("ls") })
			}).row(label("first command"), 25)
		}()
	}
}

// padJournal adds the turns of agents that are long gone.
func (l *lab) padJournal(events int) {
	path := l.daemon().Journal
	l.baton("daemon", "stop")
	j := must(journal.Open(path))
	seq := must(j.Load()).LastSeq
	for events > 0 {
		var batch journal.Batch
		for ; events > 0 && len(batch.Events) < 10_000; events-- {
			seq++
			name := fmt.Sprint("old", seq/1000)
			event := api.Event{Time: time.Now(), Type: api.EventTurnEnd, Name: name, Pane: "%9", State: api.Done, Outcome: api.OutcomeDone}
			batch.Events = append(batch.Events, journal.Event{Seq: seq, Agent: journal.AgentID(name), Event: event})
		}
		check(j.Commit(&batch))
	}
	check(j.Close())
}

// flood times one agent's wake-up while another prints without pause.
func (b *bench) flood() {
	l := b.lab()
	defer l.close()
	l.agent("osc", "-report", "osc")
	l.agent("loud")
	quiet := l.wakeUps(20, "osc")
	daemon, server := l.daemon().PID, must(l.Tmux.Info(context.Background())).PID
	l.baton("ask", "loud", "[[flood 5]]") // fills the pane's history
	daemonBefore, serverBefore := megabytes(daemon), megabytes(server)
	var daemonPeak, serverPeak float64
	woken := samples{units: quiet.units}
	for len(woken.times) < l.rounds {
		l.baton("send", "loud", "[[flood 100]]")
		for decode[api.Agent](l.baton("show", "loud", "--json")).State == api.Working {
			woken.times = append(woken.times, l.wakeUps(4, "osc").times...)
			daemonPeak, serverPeak = max(daemonPeak, megabytes(daemon)), max(serverPeak, megabytes(server))
		}
	}
	woken.row("wake-up beside a pane that prints 100 MB", 5)
	woken.rowAt("wake-up beside it, 99th percentile", 99, 5)
	printAmount("growth of the daemon meanwhile", daemonPeak-daemonBefore, 0, "MB")
	printAmount("growth of tmux meanwhile", serverPeak-serverBefore, 0, "MB")
}
