package hub

import (
	"context"

	"baton/internal/api"
	"baton/internal/delivery"
)

func (h *Hub) cancel(id api.MessageID, repeated bool) (*api.SendResult, error) {
	return h.withdraw(id, api.Cancelled, repeated, func(m *delivery.Message) error {
		m.Drop(api.Cancelled, "it was cancelled")
		return nil
	})
}

func (h *Hub) reply(ctx context.Context, caller api.Caller, r api.ReplyRequest, repeated bool) (*api.SendResult, error) {
	if err := delivery.CheckText(r.Text); err != nil {
		return nil, err
	}
	if r.Text = delivery.Clean(r.Text); r.Text == "" {
		return nil, api.Errorf(api.CodeUsage, "the reply is empty").Hintf("give its text as an argument, or - to read it from stdin")
	}
	replier := h.callerAgent(ctx, caller)
	return h.withdraw(r.ID, api.Delivered, repeated, func(m *delivery.Message) error {
		if replier != nil && replier.ID != m.Receiver {
			return api.Errorf(api.CodeRefused, "%s was sent to %s, not to you", m.ID, m.To).Hintf("list your own with `baton messages self`")
		}
		m.Status, m.Reply = api.Delivered, h.storeText(r.Text)
		m.Finish(api.OutcomeDone)
		return nil
	})
}

// withdraw ends a message that has not been written, which gives it this status.
func (h *Hub) withdraw(id api.MessageID, status api.Status, repeated bool, end func(*delivery.Message) error) (*api.SendResult, error) {
	m, err := h.needMessage(id)
	if err != nil {
		return nil, err
	}
	result := &api.SendResult{}
	return result, h.try(func() error {
		if repeated && m.Status == status && m.Input == api.InputNone {
			result.Message = h.receipt(m)
			return nil
		}
		if !m.Unwritten() {
			verb := map[api.Status]string{api.Cancelled: "cancel", api.Delivered: "reply to"}[status]
			hint := "only a queued message can be; see it with `baton messages`"
			if m.Stage == delivery.Riding {
				hint = "its reply is the final message of the turn that it started; `baton interrupt " + m.To + "` stops that turn"
			}
			return api.Errorf(api.CodeRefused, "it is too late to %s %s: it is %s", verb, id, m.Status).Hintf("%s", hint)
		}
		if err := end(m); err != nil {
			return err
		}
		h.move(m)
		result.Message = h.receipt(m)
		return nil
	})
}
