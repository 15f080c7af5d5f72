package main

import (
	"context"
	"path/filepath"
	"time"

	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/scripted/model"
	"baton/internal/testbed/agenthome"
)

func (b *bench) realAgents() {
	b.realAgent("claude", "Claude Code", agenthome.Claude)
	b.realAgent("codex", "Codex", agenthome.Codex)
}

// realAgent compares an ask with the agent's own time from one unguarded write to its word that it rests.
func (b *bench) realAgent(program, title string, configure func(home, workdir, modelURL string, options agenthome.Options) ([]string, error)) {
	l := b.lab()
	defer l.close()
	server := must(model.Start())
	defer func() { check(server.Close()) }()
	check(l.Link(program, filepath.Join(b.agents, "node_modules", ".bin", program)))
	check(l.Link("node", "node"))
	l.Env = append(l.Env, must(configure(l.Home, l.Work, server.URL(), agenthome.Options{}))...)
	agent := decode[api.Agent](l.baton("spawn", "--json", "--wait", "--name", "w", "--", program))
	l.baton("ask", "w", "warm up")

	const rest = 150 * time.Millisecond // so that neither pays for the other's last redraw
	var own, asks []time.Duration
	for range 40 {
		cursor := decode[api.EventPage](l.baton("events", "--json")).NextCursor
		l.feed(delivery.Bracket("[header]\nhello ")+"\r", "tmux", "load-buffer", "-")
		time.Sleep(rest)
		written := time.Now()
		must(l.Tmux.Run(context.Background(), []string{"paste-buffer", "-r", "-d", "-t", agent.Pane}))
		time.Sleep(2 * rest)
		l.baton("wait", "w", "--since", string(cursor))
		ended := decode[api.EventPage](l.baton("events", "--json", "--since", string(cursor), "--type", "turn-end")).Events[0].Time
		own = append(own, ended.Sub(written))
		time.Sleep(rest)
		asks = append(asks, timed(func() { l.baton("ask", "w", "hello") }))
	}
	printRatio("ask to real "+title+", against its own time", percentile(asks, 50), percentile(own, 50), "x", 1.5)
}
