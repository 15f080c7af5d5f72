package hub

import (
	"context"
	"strconv"
	"strings"

	"baton/internal/api"
	"baton/internal/journal"
)

func (h *Hub) claimName(a *occupant) {
	before := h.byName[a.Name]
	if a.Plain || before != nil && before.live() && before != a {
		return
	}
	if before != nil && before != a && !before.Removed {
		before.Removed = true
		h.touch(before)
	}
	h.byName[a.Name] = a
}

func (h *Hub) checkNameFree(name string) error {
	if err := api.CheckName(name); err != nil {
		return err
	}
	if owner := h.byName[name]; owner != nil && owner.live() || h.reserved[name] {
		return api.Errorf(api.CodeNameTaken, "the name %s is taken", name).Hintf("pick another name, or end that agent with `baton kill %s`", name)
	}
	return nil
}

// numberedName makes a name such as "claude-1" that no agent has had.
func (h *Hub) numberedName(kind api.Kind) string {
	if api.CheckName(string(kind)+"-1000000") != nil {
		kind = "agent"
	}
	if h.meta.Numbers == nil {
		h.meta.Numbers = map[api.Kind]int{}
	}
	for h.dirtyMeta = true; ; {
		h.meta.Numbers[kind]++
		if name := string(kind) + "-" + strconv.Itoa(h.meta.Numbers[kind]); h.byName[name] == nil && !h.reserved[name] {
			return name
		}
	}
}

func listNames(agents []*occupant) string {
	const most = 20
	var names []string
	for _, a := range agents[:min(len(agents), most)] {
		names = append(names, a.Name)
	}
	if len(agents) > most {
		names = append(names, "and "+strconv.Itoa(len(agents)-most)+" more")
	}
	return strings.Join(names, ", ")
}

func (h *Hub) rename(ctx context.Context, caller api.Caller, r api.RenameRequest, repeated bool) (*api.Agent, error) {
	a, err := h.resolve(ctx, caller, r.Target)
	if repeated && api.CodeOf(err) == api.CodeNotFound {
		a, err = h.resolve(ctx, caller, r.Name)
	}
	if err != nil {
		return nil, err
	}
	err = h.try(func() error {
		if a.Name == r.Name {
			return nil
		}
		if err := h.checkNameFree(r.Name); err != nil {
			return err
		}
		if h.byName[a.Name] == a {
			delete(h.byName, a.Name)
		}
		before := a.Name
		a.Name, a.Plain = r.Name, false
		h.claimName(a)
		h.emit(a, journal.Event{Event: api.Event{Type: api.EventRenamed, Detail: before}})
		return nil
	})
	return h.summaryOf(a), err
}
