package hub

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/journal"
	"baton/internal/proc"
	"baton/internal/tmux"
)

func (h *Hub) listed() []*occupant {
	listed := make([]*occupant, 0, len(h.roster))
	for _, a := range h.roster {
		if !a.Plain && !a.Removed && (a.live() || time.Since(a.State.Since) < listedFor) {
			listed = append(listed, a)
		}
	}
	return listed
}

func (h *Hub) list(ctx context.Context, caller api.Caller, r api.ListRequest) (*api.AgentList, error) {
	var panes []tmux.Pane
	var err error
	if r.All && !caller.AgentsOnly {
		panes, err = h.survey(ctx)
	} else {
		err = h.glance(ctx)
	}
	if err != nil {
		return nil, err
	}
	list := &api.AgentList{}
	h.read(func() {
		listed := slices.DeleteFunc(h.listed(), func(a *occupant) bool { return caller.AgentsOnly && a.noAgent() })
		list.Agents, list.Cursor = make([]api.Agent, len(listed)), h.journal.Cursor(h.stored)
		for i, a := range listed {
			list.Agents[i] = a.summary()
			list.Agents[i].WaitsOn = append(list.Agents[i].WaitsOn, h.heldFor(a)...)
		}
		panes = tmux.Where(panes, func(p tmux.Pane) bool {
			a := h.byPane[p.ID]
			return a == nil || a.Plain || a.Removed
		})
	})
	for _, pane := range panes {
		leader, _ := proc.Leader(pane.PID)
		other := api.Agent{Name: string(pane.ID), Pane: string(pane.ID), Window: pane.Place(), Kind: api.Kind(leader.Name), State: api.Unknown, PID: pane.PID, Cwd: proc.Cwd(pane.PID)}
		if pane.Dead {
			other.State = api.Exited
		}
		list.Agents = append(list.Agents, other)
	}
	return list, nil
}

// heldFor names the agents that the messages held for this one wait for.
func (h *Hub) heldFor(a *occupant) (names []string) {
	for _, m := range a.ledger.At(delivery.Held) {
		for _, id := range m.After {
			if awaited := h.agents[id]; awaited != nil && !slices.Contains(names, awaited.Name) {
				names = append(names, awaited.Name)
			}
		}
	}
	return names
}

func (h *Hub) show(ctx context.Context, caller api.Caller, target string) (*api.AgentDetail, error) {
	a, err := h.resolve(ctx, caller, target)
	if err != nil {
		return nil, err
	}
	h.awaitDialogRead(ctx, a)
	r := h.peek(a)
	pane, paneErr := h.tmux.Pane(ctx, r.Pane)
	detail := &api.AgentDetail{Processes: []api.Process{}, Queue: []api.Message{}}
	_ = h.update(func() {
		if paneErr == nil && a.live() {
			h.place(a, pane)
		}
		detail.Agent, detail.Evidence = a.summary(), append([]api.Evidence{}, a.evidence...)
		for _, m := range a.ledger.Messages {
			if m.Stage != delivery.Stray {
				detail.Queue = append(detail.Queue, h.receipt(m))
			}
		}
	})
	if _, alive := r.Root.Find(); alive {
		for _, p := range proc.Tree(r.Root.PID) {
			detail.Processes = append(detail.Processes, api.Process{PID: p.PID, Parent: p.Parent, Name: p.Name, Foreground: p.Group == p.Foreground})
		}
	}
	return detail, nil
}

func (h *Hub) readTarget(ctx context.Context, caller api.Caller, r api.ReadRequest) (*api.ReadResult, error) {
	if api.IsMessageID(r.Target) {
		return h.readMessage(caller, api.MessageID(r.Target))
	}
	a, err := h.resolve(ctx, caller, r.Target)
	if err != nil {
		return nil, err
	}
	record := h.peek(a)
	result := &api.ReadResult{Name: record.Name, State: record.State.State()}
	if r.Reply {
		result.Reply, err = h.text(record.Last.Reply)
		return result, err
	}
	screen, err := h.screenOf(ctx, a, r)
	result.Screen = &screen
	return result, err
}

// screenOf reads the pane, or for an agent that has exited, the screen that it left.
func (h *Hub) screenOf(ctx context.Context, a *occupant, r api.ReadRequest) (text string, err error) {
	record := h.peek(a)
	if record.live() {
		var snapshot tmux.Snapshot
		snapshot, err = h.tmux.Look(ctx, record.Pane, tmux.Capture{History: r.Lines, Styled: r.ANSI, Joined: true})
		if text = lastOutput(snapshot.Text); errors.Is(err, tmux.ErrNoPane) || errors.Is(err, tmux.ErrNoServer) {
			h.awaitFor(ctx, time.Second, a, func() bool { return !a.live() })
			record = h.peek(a)
		}
	}
	if !record.live() {
		var kept *string
		if kept, err = h.text(record.Screen); kept != nil {
			text = *kept
		}
	}
	if r.Lines > 0 {
		text = lastLines(text, r.Lines)
	}
	return text, err
}

func (h *Hub) readMessage(caller api.Caller, id api.MessageID) (*api.ReadResult, error) {
	m, err := h.messageFor(caller, id)
	if err != nil {
		return nil, err
	}
	result := &api.ReadResult{Name: m.To, State: api.Exited}
	var reply journal.TextID
	h.read(func() {
		if result.Message, reply = new(h.receipt(m)), m.Reply; h.agents[m.Receiver] != nil {
			result.State = h.agents[m.Receiver].State.State()
		}
	})
	result.Reply, err = h.text(reply)
	return result, err
}

// listMessages returns the newest receipts. There are enough to show a full queue and what came before it.
func (h *Hub) listMessages(ctx context.Context, caller api.Caller, target string) (*api.MessageList, error) {
	const most = 2 * delivery.MaxQueued
	var messages []*delivery.Message
	if api.IsMessageID(target) {
		m, err := h.needMessage(api.MessageID(target))
		if err != nil {
			return nil, err
		}
		messages = append(messages, m)
	} else {
		var receiver journal.AgentID
		if target != "" {
			a, err := h.resolve(ctx, caller, target)
			if err != nil {
				return nil, err
			}
			receiver = h.peek(a).ID
		}
		docs, err := fromJournal(h, func(j *journal.Journal) ([][]byte, error) { return j.Messages(receiver, most) })
		for _, doc := range slices.Backward(docs) {
			m := &delivery.Message{}
			messages, err = append(messages, m), errors.Join(err, json.Unmarshal(doc, m))
		}
		if err != nil {
			return nil, err
		}
	}
	list := &api.MessageList{Messages: make([]api.Message, len(messages))}
	h.read(func() {
		for i, m := range messages {
			if open := h.messages[m.ID]; open != nil {
				m = open
			}
			list.Messages[i] = h.receipt(m)
		}
	})
	return list, nil
}
