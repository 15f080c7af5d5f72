package state

import (
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"baton/internal/api"
)

// Offer is a reply that a hook has announced. Another hook can still send the agent back to work.
type Offer struct {
	Reply *string
	Tasks []Task
	At    time.Time
}

// announce notes what a hook says. It acts only on a turn that it can place; narration tells the rest in order.
func (m *machine) announce(o Observation) {
	own := m.Running() && o.Key == m.Key
	switch {
	case o.Kind == Announced && m.Running():
		m.Crowded = m.Crowded || own && !o.Resumes
	case o.Kind == Announced && m.Last == api.OutcomeRejected && sumOf(o.Text) == m.PromptSum:
		// The agent does not wait for baton's hook once another has turned the prompt down.
	case o.Kind == Announced && m.Waiting == 0:
		m.AnnouncedAt, m.PromptSum = o.Stamp.Truncate(time.Millisecond), sumOf(o.Text)
		m.beginPrompted(o, true)
	case o.Kind == Requested:
		m.request(o)
	case o.Kind == Offered && own:
		m.accept()
		m.Offer = &Offer{Reply: o.Reply, Tasks: o.Tasks, At: o.Stamp.Truncate(time.Millisecond)}
		m.takeOffer()
	}
}

// outdated reports whether a step is of a turn that is over, or of one before the turn that a hook has begun.
func (m *machine) outdated(o Observation) bool {
	if o.Keyed && o.Key != "" && slices.Contains(m.EndedKeys, o.Key) {
		return true
	}
	if o.Kind == Rejected && m.Provisional && (o.Prompt == "" || sumOf(o.Prompt) == m.PromptSum) {
		return false // it may have come before the announcement was made
	}
	ofTurn := o.Kind == Prompted || o.Kind == Continued || o.Kind.Outcome() != ""
	return ofTurn && o.Source == FromTranscript && o.Key != m.Key && o.Stamp.Before(m.AnnouncedAt)
}

// sumOf stands for the start of a prompt, where a message has its id.
func sumOf(prompt string) uint32 {
	const start = 128
	prompt = strings.TrimSpace(prompt)
	return crc32.ChecksumIEEE([]byte(prompt[:min(len(prompt), start)]))
}

// accept notes that the turn's prompt has passed the agent's hooks.
func (m *machine) accept() {
	if m.Provisional {
		m.Provisional = false
		m.emit(Change{Kind: PromptAccepted})
	}
}

// takeOffer ends the turn if the agent came to rest straight after its offer. After a longer pause it
// may have been sent back to work and then stopped, which only narration tells.
func (m *machine) takeOffer() {
	if m.Offer == nil || m.Crowded || m.Waiting > 0 || m.Level != LevelIdle {
		return
	}
	if pause := m.LevelStamp.Sub(m.Offer.At); pause >= 0 && pause <= restFollowsOffer {
		m.endWithOffer()
	}
}

func (m *machine) endWithOffer() {
	offer := m.Offer
	m.setTasks(offer.Tasks)
	m.endNarrated(api.OutcomeDone, offer.Reply, "")
}

// request keeps what a dialog would ask, until the status says that one is open.
func (m *machine) request(o Observation) {
	m.Request = o.Dialog
	if m.Dialog != nil && m.now.Sub(m.StoryAt) < staleStatus && m.Dialog.Detail == "" {
		m.retell(m.withRequest(*m.Dialog))
	}
}

// withRequest completes a dialog with the request that led to it, and uses that up.
func (m *machine) withRequest(dialog api.Dialog) api.Dialog {
	request := m.Request
	if request == nil || dialog.Kind != api.Permission && dialog.Kind != request.Kind {
		return dialog
	}
	m.Request = nil
	return *request
}

// HandOverToTranscript prepares a stored agent whose turns only hooks have told, so that its transcript does not tell them again.
func (a *Agent) HandOverToTranscript() {
	if a.Narrator != FromHook {
		return
	}
	a.Narrator = FromTranscript
	if !a.AnnouncedAt.IsZero() || a.Key == "" || len(a.EndedKeys) > 0 {
		return
	}
	a.AnnouncedAt, a.Announced = a.StoryAt, a.Running()
	if !a.Running() {
		a.EndedKeys = []string{a.Key}
	}
}
