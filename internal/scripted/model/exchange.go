package model

import (
	"slices"
	"time"
)

// Ending is how the model dealt with a request.
type Ending string

// The ways that an exchange ends.
const (
	Pending   Ending = "pending"   // it has not ended yet
	Answered  Ending = "answered"  // with text
	Called    Ending = "called"    // with a tool call
	Failed    Ending = "failed"    // with an API error
	Abandoned Ending = "abandoned" // the agent hung up first
)

// Exchange is one request of a user's turn, and what came of it.
type Exchange struct {
	Turn
	// Conversation is the agent's own id for the conversation. Claude Code and Codex give one.
	Conversation string
	// History lists the user's prompts that the request held, oldest first.
	History []string
	Ending  Ending
	// Answer is the text, or the tool call's input.
	Answer string
	// End is taken before the answer is sent, so the agent cannot have had it earlier.
	Start, End time.Time
}

// Exchanges returns the requests of users' turns, in order of arrival.
func (s *Server) Exchanges() []Exchange {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.exchanges)
}

// beginExchange records a request if it is part of a user's turn.
func (s *Server) beginExchange(req request) (finish func(ending Ending, answer string)) {
	if req.origin != fromUser {
		return func(Ending, string) {}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	index := len(s.exchanges)
	s.exchanges = append(s.exchanges, Exchange{
		Turn: req.Turn, Conversation: req.conversation, History: req.history, Ending: Pending, Start: time.Now(),
	})
	return func(ending Ending, answer string) {
		s.mu.Lock()
		defer s.mu.Unlock()
		exchange := &s.exchanges[index]
		exchange.Ending = ending
		exchange.Answer = answer
		exchange.End = time.Now()
	}
}
