package hub

import (
	"cmp"
	"context"
	"time"

	"baton/internal/api"
	"baton/internal/delivery"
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
	if err := h.write(v, []byte(v.adapter().Traits().Interrupt)); err != nil {
		return nil, err
	}
	stopped := func() bool { return a.State.Ends != v.State.Ends || a.State.Free() || !a.live() }
	if !h.awaitFor(ctx, confirmWithin, a, stopped) {
		return nil, api.Errorf(api.CodeUnconfirmed, "%s has not stopped its turn", v.Name).
			Hintf("look with `baton read %[1]s`; `baton send %[1]s --force --key ctrl-c` tries another key", v.Name)
	}
	return h.summaryOf(a), nil
}
