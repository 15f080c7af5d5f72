package hub

import (
	"slices"
	"strings"

	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/state"
)

func neverEnds(name string) error {
	return api.Errorf(api.CodeNeverEnds, "nothing reports for %s, so a wait for it would never end", name).
		Hintf("use `baton wait %[1]s --until exited` or `--file PATH`, and `baton read %[1]s` for its screen", name)
}

// checkCanEnd refuses a wait that nothing could end.
func (h *Hub) checkCanEnd(w *waiter) error {
	var silent []*occupant
	for _, g := range w.goals {
		if a := g.agent; g.message == nil && !g.met && !w.Ready && a.State.Phase == state.Unknown && a.State.Dialog == nil {
			g.silent, silent = true, append(silent, a)
		}
	}
	if w.File != "" {
		return nil
	}
	if len(silent) > 0 && !w.forExit() && (!w.Any || len(silent) == len(w.goals)) {
		return neverEnds(silent[0].Name)
	}
	if w.caller == nil || w.asking || w.Ready {
		return nil
	}
	cycle := waitsOn(w, w.caller, map[*occupant][]*occupant{})
	if cycle == nil {
		return nil
	}
	if len(cycle) == 1 {
		return api.Errorf(api.CodeNeverEnds, "%s cannot wait for itself", w.caller.Name).Hintf("wait for another agent, or use `baton send self --after TARGET TEXT` and end your turn")
	}
	names := []string{w.caller.Name}
	for _, a := range cycle {
		names = append(names, a.Name)
	}
	failure := api.Errorf(api.CodeNeverEnds, "this wait would close a cycle: %s", strings.Join(names, " -> "))
	if i := slices.IndexFunc(w.caller.ledger.Messages, func(m *delivery.Message) bool { return m.Announced && m.Unwritten() }); i >= 0 {
		asked := w.caller.ledger.Messages[i]
		return failure.Hintf("%s waits for your answer: `baton reply %s TEXT`, then wait again", asked.From, asked.ID)
	}
	return failure.Hintf("end your turn so that %s can go on, or use `baton send self --after %s TEXT`", names[len(names)-2], names[1])
}

// waitsOn returns a chain of agents by which the wait cannot end before target does, or nil.
func waitsOn(w *waiter, target *occupant, known map[*occupant][]*occupant) []*occupant {
	var found []*occupant
	for _, g := range w.goals {
		if g.met || g.agent == nil {
			continue
		}
		chain := chainFrom(g.agent, target, known)
		if w.Any && chain == nil {
			return nil
		}
		if found == nil {
			found = chain
		}
	}
	return found
}

func chainFrom(a, target *occupant, known map[*occupant][]*occupant) []*occupant {
	if a == target {
		return []*occupant{a}
	}
	chain, seen := known[a]
	// An agent at rest is not held up by a wait that it left running in the background.
	if seen || a.State.Free() && !a.State.Busy() {
		return chain
	}
	known[a] = nil
	for _, w := range a.waits {
		if rest := waitsOn(w, target, known); rest != nil && w.File == "" {
			known[a] = append([]*occupant{a}, rest...)
			break
		}
	}
	return known[a]
}
