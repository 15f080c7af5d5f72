// Package api holds the requests, results and words that the daemon and all its clients share.
package api

import (
	"slices"
	"strings"
)

// State is what an agent is doing.
type State string

// The states of an agent.
const (
	Starting State = "starting"
	Working  State = "working"
	Blocked  State = "blocked"
	Done     State = "done"
	Idle     State = "idle"
	Errored  State = "error"
	Exited   State = "exited"
	Unknown  State = "unknown"
)

// BlockKind is why an agent is blocked.
type BlockKind string

// The reasons for being blocked.
const (
	Permission BlockKind = "permission"
	Question   BlockKind = "question"
	Plan       BlockKind = "plan"
	Auth       BlockKind = "auth"
	Wall       BlockKind = "wall"
	Followup   BlockKind = "followup"
)

// Outcome is what ended a wait.
type Outcome string

// The outcomes of a wait.
const (
	OutcomeDone        Outcome = "done"
	OutcomeIdle        Outcome = "idle"
	OutcomeFollowup    Outcome = "followup"
	OutcomeBlocked     Outcome = "blocked"
	OutcomeInterrupted Outcome = "interrupted"
	OutcomeError       Outcome = "error"
	OutcomeExited      Outcome = "exited"
	// OutcomeRejected ends a message that the agent's own hooks turned down.
	OutcomeRejected   Outcome = "rejected"
	OutcomeWorking    Outcome = "working"
	OutcomeTurnEnd    Outcome = "turn-end"
	OutcomeBackground Outcome = "background"
	OutcomeMessage    Outcome = "message"
	OutcomeFile       Outcome = "file"
	OutcomeReady      Outcome = "ready"
	OutcomeParked     Outcome = "parked"
	OutcomeTimeout    Outcome = "timeout"
	// OutcomeGap ends a turn whose end baton could not see.
	OutcomeGap         Outcome = "gap"
	OutcomeUnknown     Outcome = "unknown"
	OutcomeUnconfirmed Outcome = "unconfirmed"
	OutcomeSent        Outcome = "sent"
	OutcomeCancelled   Outcome = "cancelled"
	OutcomeExpired     Outcome = "expired"
	OutcomeFailed      Outcome = "failed"
)

// Finished reports whether the agent is through with its work and has no dialog open.
func (o Outcome) Finished() bool {
	return o == OutcomeDone || o == OutcomeIdle || o == OutcomeFollowup
}

// Status is how far a message has come.
type Status string

// The statuses of a message.
const (
	Queued      Status = "queued"
	Delivered   Status = "delivered"
	Staged      Status = "staged"
	Sent        Status = "sent"
	Unconfirmed Status = "unconfirmed"
	Refused     Status = "refused"
	Cancelled   Status = "cancelled"
	Expired     Status = "expired"
	Failed      Status = "failed"
)

// Input says whether anything of a message reached the pane.
type Input string

// Whether input went out.
const (
	InputNone  Input = "none"
	InputSent  Input = "sent"
	InputMaybe Input = "maybe"
)

// EventType is the kind of an event.
type EventType string

// The types of event.
const (
	EventSpawned       EventType = "spawned"
	EventAdopted       EventType = "adopted"
	EventReady         EventType = "ready"
	EventTurnStart     EventType = "turn-start"
	EventTurnEnd       EventType = "turn-end"
	EventAwaitingInput EventType = "awaiting-input"
	EventResumed       EventType = "resumed"
	EventBackground    EventType = "background"
	EventSettled       EventType = "settled"
	EventState         EventType = "state"
	EventRenamed       EventType = "renamed"
	EventMessage       EventType = "message"
	EventGap           EventType = "gap"
	EventExited        EventType = "exited"
	EventRemoved       EventType = "removed"
)

// EventTypes lists every type of event.
func EventTypes() []EventType {
	return []EventType{
		EventSpawned, EventAdopted, EventReady, EventTurnStart, EventTurnEnd, EventAwaitingInput, EventResumed,
		EventBackground, EventSettled, EventState, EventRenamed, EventMessage, EventGap, EventExited, EventRemoved,
	}
}

// canonical maps the synonyms that other tools use to baton's own words.
func canonical(word string) string {
	switch word = strings.ReplaceAll(strings.ToLower(word), "_", "-"); word {
	case "running", "active":
		return string(Working)
	case "needs-input", "waiting", "awaiting-input":
		return string(Blocked)
	case "gone":
		return string(Exited)
	}
	return word
}

// parseWords reads lists separated by commas or spaces, and names the choices when a word is none of them.
func parseWords[Word ~string](what string, lists []string, spell func(string) string, known []Word) ([]Word, error) {
	var words []Word
	for _, field := range strings.Fields(strings.ReplaceAll(strings.Join(lists, " "), ",", " ")) {
		word := Word(spell(field))
		if !slices.Contains(known, word) {
			return nil, Errorf(CodeUsage, "%q is not %s", field, what).Hintf("use one of: %s", Join(known, ", "))
		}
		words = append(words, word)
	}
	if len(lists) > 0 && len(words) == 0 {
		return nil, Errorf(CodeUsage, "an empty list does not name %s", what).Hintf("use one of: %s", Join(known, ", "))
	}
	return words, nil
}

// ParseStates reads the value of --if.
func ParseStates(lists ...string) ([]State, error) {
	return parseWords("a state", lists, canonical, States())
}

// States lists every state.
func States() []State {
	return []State{Starting, Working, Blocked, Done, Idle, Errored, Exited, Unknown}
}

// ParseOutcomes reads the value of --until.
func ParseOutcomes(lists ...string) ([]Outcome, error) {
	return parseWords("an outcome to wait for", lists, canonical, AwaitedOutcomes())
}

// AwaitedOutcomes lists the outcomes that a wait can name.
func AwaitedOutcomes() []Outcome {
	return []Outcome{
		OutcomeDone, OutcomeIdle, OutcomeFollowup, OutcomeBlocked, OutcomeInterrupted, OutcomeError,
		OutcomeRejected, OutcomeExited, OutcomeWorking, OutcomeTurnEnd, OutcomeBackground, OutcomeMessage,
	}
}

// ParseEventTypes reads the value of --type.
func ParseEventTypes(lists ...string) ([]EventType, error) {
	return parseWords("an event type", lists, strings.ToLower, EventTypes())
}

// ReportedStates lists the states that a program can report of itself.
func ReportedStates() []State { return []State{Idle, Working, Blocked, Done, Errored} }

// ReportedBlockKinds lists the reasons that it can give for being blocked.
func ReportedBlockKinds() []BlockKind { return []BlockKind{Permission, Question, Plan, Auth, Wall} }

// ParseBlockKind reads the value of --kind.
func ParseBlockKind(word string) (BlockKind, error) {
	kinds, err := parseWords("a kind of block", []string{word}, strings.ToLower, ReportedBlockKinds())
	if err != nil {
		return "", err
	}
	return kinds[0], nil
}

// ParseReport reads the state that a program reports of itself.
func ParseReport(word string) (State, error) {
	states, err := parseWords("a state to report", []string{word}, canonical, ReportedStates())
	if err != nil {
		return "", err
	}
	return states[0], nil
}

// Named reports whether an --until list names the outcome. "done" and "idle"
// both mean finished, and a follow-up is one way of being blocked.
func (o Outcome) Named(until []Outcome) bool {
	switch o {
	case OutcomeDone, OutcomeIdle:
		return slices.Contains(until, OutcomeDone) || slices.Contains(until, OutcomeIdle)
	case OutcomeFollowup, OutcomeParked:
		return slices.Contains(until, o) || slices.Contains(until, OutcomeBlocked)
	}
	return slices.Contains(until, o)
}

// Join is strings.Join for typed words.
func Join[Word ~string](words []Word, separator string) string {
	plain := make([]string, len(words))
	for i, word := range words {
		plain[i] = string(word)
	}
	return strings.Join(plain, separator)
}
