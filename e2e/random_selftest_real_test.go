//go:build agents

package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"baton/internal/api"
	"baton/internal/scripted/model"
)

// soundRecord is a run of two asks in which baton keeps every promise. The first has a draft that a Stop hook sends back.
func soundRecord() runRecord {
	second := func(n int64) time.Time { return time.Unix(n, 0) }
	one := randomTask{token: "job11", untested: true}
	two := randomTask{token: "job21"}
	exchange := func(task randomTask, revisions int, answer string, start int64) model.Exchange {
		return model.Exchange{
			Turn: model.Turn{Prompt: task.text(), Revisions: revisions}, Conversation: "a", History: []string{task.text()},
			Ending: model.Answered, Answer: answer, Start: second(start), End: second(start + 9),
		}
	}
	return runRecord{
		runFacts: runFacts{
			tasks: []randomTask{one, two},
			answers: []batonAnswer{
				{timeSpan: timeSpan{second(0), second(30)}, command: "ask", token: one.token, reply: new("revised")},
				{timeSpan: timeSpan{second(0), second(50)}, command: "ask", token: two.token, reply: new("other")},
			},
		},
		exchanges: []model.Exchange{exchange(one, 0, "draft", 10), exchange(one, 1, "revised", 20), exchange(two, 0, "other", 40)},
		events:    []api.Event{{Time: second(30), Type: api.EventTurnEnd, State: api.Done, Outcome: api.OutcomeDone}},
		exists:    func(string) bool { return false },
	}
}

func TestRealRandomChecksFindEachKindOfFault(t *testing.T) {
	if faults := soundRecord().faults(); len(faults) > 0 {
		t.Fatalf("a sound run has the faults %q", faults)
	}
	inFirstTurn := time.Unix(19, 5)
	for _, tt := range []struct {
		fault string
		spoil func(r *runRecord)
	}{
		{"wrong reply", func(r *runRecord) { r.answers[0].reply = new("draft") }},
		{"wrong reply", func(r *runRecord) { r.answers[0].reply = nil }},
		{"wrong reply", func(r *runRecord) { r.answers[1].reply = new("revised") }},
		{"wrong reply", func(r *runRecord) {
			r.answers[0].reply = new("other")
			r.answers[0].shared = true
		}},
		{"false success", func(r *runRecord) { r.exchanges = r.exchanges[:2] }},
		{"false receipt", func(r *runRecord) { r.tasks[0].refused = true }},
		{"wrong outcome", func(r *runRecord) {
			r.answers[0].code = exitCutShort
			r.answers[0].outcome = api.OutcomeInterrupted
		}},
		{"sent twice", func(r *runRecord) { r.exchanges[1].Revisions = 0 }},
		{"mangled prompt", func(r *runRecord) { r.exchanges[2].Prompt += "draft01" }},
		{"wrong conversation", func(r *runRecord) { r.exchanges[2].Conversation = "b" }},
		{"unasked approval", func(r *runRecord) { r.exists = func(file string) bool { return file == r.tasks[1].file() } }},
		{"early done", func(r *runRecord) { r.events[0].Time = inFirstTurn }},
		{"early done", func(r *runRecord) {
			r.answers = append(r.answers, batonAnswer{timeSpan: timeSpan{inFirstTurn, inFirstTurn}, command: "wait"})
		}},
		{"false block", func(r *runRecord) { r.answers[0].code = exitNeedsAnswer }},
	} {
		record := soundRecord()
		tt.spoil(&record)
		faults := record.faults()
		if !slices.ContainsFunc(faults, func(fault string) bool { return strings.HasPrefix(fault, tt.fault) }) {
			t.Errorf("%s goes unseen; the faults are %q", tt.fault, faults)
		}
	}
}
