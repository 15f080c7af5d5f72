package hub

import (
	"context"

	"baton/internal/api"
	"baton/internal/journal"
)

// maxPage bounds what one request makes the daemon hold in memory.
const maxPage = 1000

func (h *Hub) events(ctx context.Context, caller api.Caller, r api.EventsRequest) (*api.EventPage, error) {
	query := journal.Query{Types: r.Types, Limit: maxPage}
	if r.Limit > 0 {
		query.Limit = min(r.Limit, maxPage)
	}
	for _, target := range r.Targets {
		a, err := h.resolve(ctx, caller, target)
		if err != nil {
			return nil, err
		}
		query.Agents = append(query.Agents, h.peek(a).ID)
	}
	var err error
	h.read(func() {
		if query.After = h.stored; r.Since != "" {
			query.After, err = h.journal.Seq(r.Since, h.seq)
		}
	})
	if !r.From.IsZero() {
		query.After, err = fromJournal(h, func(j *journal.Journal) (int64, error) { return j.SeqBefore(r.From) })
	}
	for err == nil {
		committed := h.commits.next()
		var page *api.EventPage
		if page, err = h.page(caller, &query); err != nil || !r.Block || page.Gap || len(page.Events) > 0 {
			return page, err
		}
		select {
		case <-committed:
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return nil, err
}

// page reads the next events, and moves the query past them.
func (h *Hub) page(caller api.Caller, query *journal.Query) (*api.EventPage, error) {
	page := &api.EventPage{Events: []api.Event{}}
	h.read(func() { query.Through = max(h.stored, query.After) })
	var events []journal.Event
	if query.Through > query.After {
		oneMore := *query
		oneMore.Limit++
		var err error
		if events, err = fromJournal(h, func(j *journal.Journal) ([]journal.Event, error) { return j.Events(oneMore) }); err != nil {
			return nil, err
		}
	}
	next := query.Through
	if page.More = len(events) > query.Limit; page.More {
		events = events[:query.Limit]
		next = events[len(events)-1].Seq
	}
	h.read(func() {
		for _, event := range events {
			if !caller.AgentsOnly || !h.hidden(event.Agent, event.Name) {
				page.Events = append(page.Events, event.Event)
			}
		}
		page.Gap, page.NextCursor = query.After < h.pruned, h.journal.Cursor(next)
	})
	query.After = next
	return page, nil
}
