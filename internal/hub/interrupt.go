package hub

import (
	"cmp"
	"context"
	"time"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/keys"
	"baton/internal/state"
)

func (h *Hub) interrupt(ctx context.Context, caller api.Caller, target string) (*api.Agent, error) {
	a, err := h.resolve(ctx, caller, target)
	if err != nil {
		return nil, err
	}
	// A message that was just written is about to become the turn to interrupt.
	h.awaitFor(ctx, time.Second, a, func() bool { return a.ledger.Flight() == nil })
	a.pen.Lock()
	defer a.pen.Unlock()
	v, err := h.look(ctx, a)
	if err != nil {
		v = &view{record: h.peek(a)}
	}
	gate := v.target(v.away())
	gate.Agent.Dialog = nil
	if _, refusal := delivery.Decide(gate, api.SendRequest{}, true); refusal != nil || err != nil {
		return nil, cmp.Or(refusal, err)
	}
	asking := v.State.Dialog != nil && v.State.Dialog.Kind != api.Wall && v.State.Dialog.Kind != api.Auth
	if v.State.Phase != state.Turning && !asking {
		return h.summaryOf(a), nil // at rest the key would open a menu, or quit
	}
	if v.State.Elsewhere {
		return nil, delivery.Elsewhere(v.Name)
	}
	keymap := v.keymap()
	if asking {
		keymap = agent.DefaultKeymap(v.adapter().Traits()) // the box's bindings do not hold in a dialog
	}
	if len(keymap.Interrupt) == 0 {
		return nil, api.Errorf(api.CodeRefused, "%s has no key that interrupts a turn", v.Name).
			Hintf("bind one in %s, or end the agent with `baton kill %s --force`", keymap.Settings, v.Name)
	}
	ends := v.State.Ends
	stopped := func(now *record) bool { return now.State.Ends != ends || now.State.Free() || !now.live() }
	for i, chord := range keymap.Interrupt {
		if err := h.pressInterrupt(ctx, a, chord, stopped); err != nil {
			return nil, err
		}
		// A second Esc that comes sooner makes a shortcut with the first.
		patience := 3 * time.Second
		if i == len(keymap.Interrupt)-1 {
			patience = confirmWithin
		}
		if h.awaitFor(ctx, patience, a, func() bool { return stopped(&a.record) }) {
			return h.summaryOf(a), nil
		}
	}
	return nil, api.Errorf(api.CodeUnconfirmed, "%s has not stopped its turn", v.Name).
		Hintf("look with `baton read %[1]s`; `baton send %[1]s --force --key ctrl-c` tries another key", v.Name)
}

// pressInterrupt presses the keys in the conversation's own view, unless the turn has stopped.
func (h *Hub) pressInterrupt(ctx context.Context, a *occupant, chord keys.Chord, stopped func(*record) bool) error {
	v, err := h.look(ctx, a)
	if err == nil && v.box.Vim == agent.VimEditing && chord[0] == keys.Escape && !stopped(&v.record) {
		if err := h.write(v, []byte(keys.Escape)); err != nil {
			return err
		}
		v, _, err = h.awaitView(ctx, a, confirmWithin, func(now *view) bool { return now.box.Vim != agent.VimEditing || stopped(&now.record) })
	}
	if err != nil || stopped(&v.record) {
		return err
	}
	if v.box.State == agent.Foreign || v.away() != "" {
		return api.Errorf(api.CodeRefused, "%s cannot be interrupted: %s", v.Name, v.obstacle()).
			Hintf("look with `baton read %s`, and interrupt it once its conversation is back on screen", v.Name)
	}
	_, err = h.press(a, v, chord, func(now *view) bool { return !stopped(&now.record) })
	return err
}
