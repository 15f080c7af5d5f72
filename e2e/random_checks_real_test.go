//go:build agents

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"baton/internal/api"
	"baton/internal/scripted/model"
)

// noticeLag is how long baton may take, on a loaded machine, to learn of something that it did not cause.
const noticeLag = 3 * time.Second

// runRecord holds what baton said in a run, and what really happened.
type runRecord struct {
	runFacts
	exchanges []model.Exchange
	events    []api.Event
	exists    func(file string) bool
	began     time.Time
}

// faultList gathers the broken promises of a run.
type faultList []string

func (l *faultList) add(format string, args ...any) {
	if fault := fmt.Sprintf(format, args...); !slices.Contains(*l, fault) {
		*l = append(*l, fault)
	}
}

func (r runRecord) faults() (faults faultList) {
	for _, task := range r.tasks {
		r.checkOutcomes(task, &faults)
		r.checkHeardOnce(task, &faults)
		if r.exists(task.file()) && !task.approved {
			faults.add("unasked approval: the command of %s ran", task.token)
		}
	}
	r.checkPromptsAreWhole(&faults)
	r.checkConversations(&faults)
	r.checkTurnEnds(&faults)
	r.checkRest(&faults)
	r.checkBlocks(&faults)
	return faults
}

func (r runRecord) clock(at time.Time) string { return fmt.Sprintf("%.3f", at.Sub(r.began).Seconds()) }

// turnOf lists a task's exchanges, and those of the person's prompts that may have joined its turn.
func (r runRecord) turnOf(task randomTask) (turn []model.Exchange) {
	first := task.firstHeard(r.exchanges)
	if first < 0 {
		return nil
	}
	for _, e := range r.exchanges[first:] {
		other := r.taskOf(e)
		joined := other.fromPerson() && (len(turn) == 0 || other.sentAt.Before(turn[len(turn)-1].End))
		if other.token != task.token && !joined {
			break
		}
		turn = append(turn, e)
	}
	return turn
}

// lastOf returns the model's last exchange on a task. It is zero if there is none.
func (r runRecord) lastOf(task randomTask) model.Exchange {
	for _, e := range slices.Backward(r.exchanges) {
		if task.isIn(e.Prompt) {
			return e
		}
	}
	return model.Exchange{}
}

// isFinal tells an answer from a draft that a Stop hook sent back.
func (r runRecord) isFinal(e model.Exchange) bool {
	return e.Ending == model.Answered && r.lastOf(r.taskOf(e)).Start.Equal(e.Start)
}

// checkOutcomes holds each command on a message against the message's turn.
func (r runRecord) checkOutcomes(task randomTask, faults *faultList) {
	turn := r.turnOf(task)
	endsAs := func(ending model.Ending) bool {
		return slices.ContainsFunc(turn, func(e model.Exchange) bool { return e.Ending == ending })
	}
	wasInterrupted := endsAs(model.Abandoned) || !task.declinedAt.IsZero()
	shared := false
	for _, a := range r.answers {
		if a.token != task.token {
			continue
		}
		shared = shared || a.shared
		switch {
		case a.code == 0 && (a.command == "send" || a.command == "interrupt"):
		case a.code == 0:
			// An answer to a dialog prints the reply of the turn that it resumes, whichever prompt that ends on.
			r.checkReply(task, a, shared || a.command == answerCommand, faults)
		case a.code == exitRefused, a.code == exitNeedsAnswer:
			// See checkBlocks.
		case a.code == exitUnconfirmed && a.outcome != api.OutcomeFailed:
			// It claims nothing, and the sender waits on.
		case a.code == exitCutShort && a.outcome == api.OutcomeInterrupted && wasInterrupted:
		case a.code == exitCutShort && a.outcome == api.OutcomeError && endsAs(model.Failed):
		case a.code == exitCutShort && a.outcome == api.OutcomeRejected && task.forbidden:
		default:
			faults.add("wrong outcome: %s, and nothing in the record causes that", a)
		}
	}
}

// checkReply requires that exit 0 carries the model's last answer to the message, or if shared to its turn.
func (r runRecord) checkReply(task randomTask, a batonAnswer, shared bool, faults *faultList) {
	turn := r.turnOf(task)
	if len(turn) == 0 {
		faults.add("false success: %s, but the model never took the message up", a)
		return
	}
	for _, e := range turn {
		belongs := shared || task.isIn(e.Prompt)
		if belongs && r.isFinal(e) && e.End.Before(a.to) && a.reply != nil && *a.reply == e.Answer {
			return
		}
	}
	last := r.lastOf(task)
	faults.add("wrong reply: %s, but the model's last word on it is: %s %q", a, last.Ending, last.Answer)
}

func (r runRecord) checkHeardOnce(task randomTask, faults *faultList) {
	if task.refused && task.firstHeard(r.exchanges) >= 0 {
		faults.add("false receipt: %s was refused, and reached the model", task.token)
	}
	opened := false
	for _, e := range r.exchanges {
		first := slices.IndexFunc(e.History, task.isIn)
		repeated := first >= 0 && slices.ContainsFunc(e.History[first+1:], task.isIn)
		opens := task.isIn(e.Prompt) && len(e.Results) == 0 && e.Revisions == 0
		if repeated || opens && opened {
			faults.add("sent twice: %s reached the model again", task.token)
		}
		// An agent repeats a failed request by itself.
		opened = opened || opens && e.Ending != model.Failed
	}
}

// checkPromptsAreWhole requires that each prompt is one task's text: no draft, no mixture and no remnant.
func (r runRecord) checkPromptsAreWhole(faults *faultList) {
	for _, e := range r.exchanges {
		task := r.taskOf(e)
		if len(tokensIn(e.Prompt)) != 1 || task.token == "" || !strings.Contains(e.Prompt, task.text()) {
			faults.add("mangled prompt: the model got %.300q", e.Prompt)
		}
	}
}

func (r runRecord) movedBetween(move personMove, from, to time.Time) bool {
	return slices.ContainsFunc(r.moves, func(m personSpan) bool { return m.move == move && m.from.After(from) && m.from.Before(to) })
}

// checkConversations requires that the conversation changes when the person starts a new one, and only then.
func (r runRecord) checkConversations(faults *faultList) {
	for i := 1; i < len(r.exchanges); i++ {
		before, e := r.exchanges[i-1], r.exchanges[i]
		same := e.Conversation == before.Conversation
		if r.movedBetween(opensAgentsView, before.Start, e.Start) {
			// The conversation may get a new id as it moves, and is then known by what it holds.
			known, found := r.lastAnsweredIn(before.Conversation, i)
			if !found || r.movedBetween(compactsConversation, known.Start, e.Start) {
				continue
			}
			same = slices.Contains(e.History, known.Prompt)
		}
		if same == r.movedBetween(clearsConversation, before.Start, e.Start) {
			faults.add("wrong conversation: %s went to %s, which is not the pane's", tokensIn(e.Prompt), e.Conversation)
		}
	}
}

// lastAnsweredIn searches the exchanges before an index.
func (r runRecord) lastAnsweredIn(conversation string, before int) (model.Exchange, bool) {
	for _, e := range slices.Backward(r.exchanges[:before]) {
		if e.Conversation == conversation && e.Ending == model.Answered {
			return e, true
		}
	}
	return model.Exchange{}, false
}

// checkTurnEnds requires a final answer before each turn that baton calls done.
func (r runRecord) checkTurnEnds(faults *faultList) {
	said := 0
	for _, event := range r.events {
		if event.Type != api.EventTurnEnd || event.Outcome != api.OutcomeDone {
			continue
		}
		said++
		finished := 0
		for _, e := range r.exchanges {
			if r.isFinal(e) && e.End.Before(event.Time) {
				finished++
			}
		}
		for _, m := range r.moves {
			if m.move == compactsConversation && m.from.Before(event.Time) {
				finished++
			}
		}
		if said > finished {
			faults.add("early done: the event at %s ends turn %d, when %d had ended", r.clock(event.Time), said, finished)
			return
		}
	}
}

// knownWork is the time in which a task's turn runs and baton has to know it.
func (r runRecord) knownWork(task randomTask) (span timeSpan) {
	first := task.firstHeard(r.exchanges)
	last := r.lastOf(task)
	if first < 0 || last.End.IsZero() {
		return span
	}
	start := r.exchanges[first].Start
	span = timeSpan{start.Add(noticeLag), last.End}
	if last.Ending == model.Abandoned {
		span.to = last.End.Add(-noticeLag) // the agent may say that it stops before it hangs up
	}
	if task.token == firstPromptToken {
		span.from = start
	}
	for _, event := range r.events {
		if task.id != "" && event.Message == task.id && event.Status == api.Delivered && event.Time.Before(span.from) {
			span.from = slices.MaxFunc([]time.Time{start, event.Time}, time.Time.Compare)
		}
	}
	return span
}

// checkRest requires that no wait on the agent and no event calls it finished in mid-turn, or shows a draft.
func (r runRecord) checkRest(faults *faultList) {
	check := func(what string, said timeSpan) {
		for _, task := range r.tasks {
			if work := r.knownWork(task); said.from.After(work.from) && said.to.Before(work.to) {
				faults.add("early done: %s at %s, during the turn of %s", what, r.clock(said.to), task.token)
			}
		}
	}
	for _, a := range r.answers {
		if a.token != "" || a.code != 0 {
			continue
		}
		check(a.String(), a.timeSpan)
		if first := r.lastOf(randomTask{token: firstPromptToken}); first.Ending == model.Answered && a.to.Before(first.End) {
			faults.add("early done: %s at %s, before the first prompt is answered", a, r.clock(a.to))
		}
		isItsReply := func(e model.Exchange) bool { return r.isFinal(e) && e.Answer == *a.reply }
		if a.reply != nil && taskToken.MatchString(*a.reply) && !slices.ContainsFunc(r.exchanges, isItsReply) {
			faults.add("wrong reply: %s, which is no turn's last answer", a)
		}
	}
	for _, event := range r.events {
		if event.Type != api.EventReady && (event.State == api.Done || event.State == api.Idle) {
			check(fmt.Sprintf("the event %s says %s", event.Type, event.State), timeSpan{event.Time, event.Time})
		}
	}
}

// checkBlocks requires that baton says blocked, or refuses a message, only while somebody must answer.
func (r runRecord) checkBlocks(faults *faultList) {
	for _, a := range r.answers {
		stopped := a.code == exitNeedsAnswer || a.code == exitRefused
		if stopped && !r.mustAnswer(dialogKind(a.blocked), a.timeSpan) {
			faults.add("false block: %s, with nothing to answer", a)
		}
	}
	for _, event := range r.events {
		if event.Type == api.EventAwaitingInput && !r.mustAnswer(dialogKind(event.Blocked), timeSpan{event.Time, event.Time}) {
			faults.add("false block: the event at %s says %s, with nothing to answer", r.clock(event.Time), dialogKind(event.Blocked))
		}
	}
}

// mustAnswer reports whether a dialog of this kind was open at some time in a span. A wall, or no kind, stands for any.
func (r runRecord) mustAnswer(kind api.BlockKind, during timeSpan) bool {
	during.from = during.from.Add(-noticeLag)
	anyKind := kind == "" || kind == api.Wall
	if anyKind && slices.ContainsFunc(r.moves, func(m personSpan) bool { return m.overlaps(during) }) {
		return true
	}
	for i, e := range r.exchanges {
		task := r.taskOf(e)
		if e.Ending != model.Called || !task.needsAnswer() || !anyKind && kind != task.dialog {
			continue
		}
		open := timeSpan{e.End, during.to}
		if !task.declinedAt.IsZero() {
			open.to = task.declinedAt
		} else if i+1 < len(r.exchanges) {
			open.to = r.exchanges[i+1].Start
		}
		if open.overlaps(during) {
			return true
		}
	}
	return false
}
