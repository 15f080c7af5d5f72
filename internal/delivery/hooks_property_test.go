package delivery_test

import (
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/state"
)

// hookedAgent is an agent with the user's own hooks, which can turn a prompt down, grant a permission or send it back to work.
// baton's hooks arrive at once, or not at all. Its status and its transcript arrive late, each in its own order.
type hookedAgent struct {
	simulation
	// checking is set while the prompt's hooks run, and drafts counts the model's answers in this turn.
	checking bool
	drafts   int
	// offered is set while the stop hooks run.
	offered    bool
	transcript []state.Observation
	// outcomes and answers hold the truth about each prompt whose turn is over.
	outcomes map[string]api.Outcome
	answers  map[string]string
}

func (h *hookedAgent) step(source state.Source, o state.Observation) state.Observation {
	h.now = h.now.Add(2 * time.Millisecond)
	o.Source, o.Stamp = source, h.now
	if o.Kind != state.Rejected && o.Kind != state.Leveled {
		o.Key, o.Keyed = fmt.Sprint(h.turns), true
	}
	return o
}

func (h *hookedAgent) announce(o state.Observation) {
	if rapid.IntRange(0, 4).Draw(h.T, "hook fires") > 0 {
		h.observe(h.step(state.FromHook, o))
	}
}

func (h *hookedAgent) record(o state.Observation) {
	h.transcript = append(h.transcript, h.step(state.FromTranscript, o))
}

func (h *hookedAgent) become(level state.Level) {
	h.status = append(h.status, h.step(state.FromStatusFile, state.Observation{Kind: state.Leveled, Level: level}))
}

func (h *hookedAgent) enter() {
	h.taken = append(h.taken, h.box)
	h.turn, h.box = h.box, ""
	h.turns++
	h.checking, h.drafts = true, 0
	h.become(state.LevelWorking)
	h.announce(state.Observation{Kind: state.Announced, Text: h.turn})
}

func (h *hookedAgent) rest(outcome api.Outcome) {
	h.outcomes[h.turn] = outcome
	h.turn, h.checking, h.offered = "", false, false
	h.become(state.LevelIdle)
}

func (h *hookedAgent) draft() string { return fmt.Sprint("draft ", h.drafts, " for ", h.turn) }

func (h *hookedAgent) actions() map[string]func(*rapid.T) {
	thinking := func() bool { return h.turn != "" && !h.checking && !h.offered }
	return map[string]func(*rapid.T){
		"":     h.checkReplies,
		"send": h.send,
		"write": func(*rapid.T) {
			m := h.ledger.Next(&h.agent)
			h.when(m != nil && h.turn == "")
			h.observe(state.Observation{Kind: state.Submitted})
			m.Stage, h.box = delivery.Submitted, m.Header()
			h.enter()
		},
		"a person prompts": func(*rapid.T) {
			// A person is slower than the transcript is with baton's last prompt.
			h.when(h.turn == "" && h.ledger.Flight() == nil)
			h.box = fmt.Sprint("a person's prompt ", h.turns)
			h.enter()
		},
		"the prompt passes": func(*rapid.T) {
			h.when(h.checking)
			h.checking = false
			h.record(state.Observation{Kind: state.Prompted, Text: h.turn})
		},
		"the prompt is turned down": func(*rapid.T) {
			h.when(h.checking)
			h.record(state.Observation{Kind: state.Rejected, Prompt: h.turn})
			h.rest(api.OutcomeRejected)
		},
		"a hook grants a permission": func(*rapid.T) {
			h.when(thinking())
			h.announce(state.Observation{Kind: state.Requested, Dialog: &api.Dialog{Kind: api.Permission}})
		},
		"the model answers": func(*rapid.T) {
			h.when(thinking())
			h.offered = true
			h.drafts++
			h.announce(state.Observation{Kind: state.Offered, Reply: new(h.draft())})
		},
		"a hook sends it back": func(*rapid.T) {
			h.when(h.offered)
			h.offered = false
			h.record(state.Observation{Kind: state.Continued})
			h.now = h.now.Add(200 * time.Millisecond) // the model takes its time
		},
		"the answer stands": func(*rapid.T) {
			h.when(h.offered)
			h.answers[h.turn] = h.draft()
			h.record(state.Observation{Kind: state.Finished, Reply: new(h.draft())})
			h.rest(api.OutcomeDone)
		},
		"a person interrupts": func(*rapid.T) {
			h.when(thinking())
			h.announce(state.Observation{Kind: state.Interrupted})
			h.record(state.Observation{Kind: state.Interrupted})
			h.rest(api.OutcomeInterrupted)
		},
		"the status arrives": func(*rapid.T) {
			h.when(len(h.status) > 0)
			h.observe(h.status[0])
			h.status = h.status[1:]
		},
		"the transcript arrives": func(*rapid.T) {
			h.when(len(h.transcript) > 0)
			h.readTranscript()
		},
	}
}

func (h *hookedAgent) readTranscript() {
	for _, o := range h.transcript {
		h.observe(o)
	}
	h.transcript = nil
}

func (h *hookedAgent) checkReplies(*rapid.T) {
	if h.agent.Dialog != nil {
		h.Fatalf("it is blocked, with nothing to answer")
	}
	for _, m := range h.messages {
		prompt := m.Header()
		if m.Status == api.Delivered && (h.outcomes[prompt] == api.OutcomeRejected || h.checking && h.turn == prompt) {
			h.Fatalf("%s is delivered, and the agent's hooks have not let it through", m.ID)
		}
		if m.Outcome == api.OutcomeDone && h.replies[m.Reply-1] != h.answers[prompt] {
			h.Fatalf("%s got %q, and the last answer to it is %q", m.ID, h.replies[m.Reply-1], h.answers[prompt])
		}
		if m.Outcome != "" && m.Outcome != h.outcomes[prompt] {
			h.Fatalf("%s ended as %s, and the truth is %q", m.ID, m.Outcome, h.outcomes[prompt])
		}
	}
}

func TestEachReplyIsTheLastAnswerWhateverTheUsersHooksDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := &hookedAgent{simulation: simulation{T: t, now: time.Unix(1e9, 0)}, outcomes: map[string]api.Outcome{}, answers: map[string]string{}}
		h.agent = state.New(state.Starting, h.now, time.Minute)
		h.observe(state.Observation{Source: state.FromHook, Kind: state.Started})
		t.Repeat(h.actions())
		h.flush()
		h.readTranscript()
		h.checkReplies(t)
		for _, m := range h.messages {
			if truth := h.outcomes[m.Header()]; m.Outcome != truth {
				t.Fatalf("all has arrived, and %s has the outcome %q, not %q", m.ID, m.Outcome, truth)
			}
		}
	})
}
