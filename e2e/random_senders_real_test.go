//go:build agents

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"baton/internal/api"
	"baton/internal/scripted/model"
)

const (
	senderCount    = 3
	tasksPerSender = 2
	// askAgainAfter spaces the waits on a message that is blocked or unconfirmed, which return at once.
	askAgainAfter = 250 * time.Millisecond
	// answerCommand names an ask that answers a dialog.
	answerCommand = "ask --dialog"
)

// The exit codes that a sender tells apart.
const (
	exitRefused     = 3
	exitUnconfirmed = 4
	exitNeedsAnswer = 5
	exitCutShort    = 6
)

func (r *randomRun) drawSenderTasks(sender int) (tasks []randomTask) {
	rng := r.random(firstSenderStream + sender)
	for n := range tasksPerSender {
		task := drawTask(rng, r.home, fmt.Sprintf("job%d%d", sender+1, n+1))
		if sender == 0 && n == 0 {
			task.pause = 0 // it meets the agent's start-up
		}
		tasks = append(tasks, r.notes.add(task))
	}
	return tasks
}

func (r *randomRun) sendAll(ctx context.Context, tasks []randomTask) {
	for _, task := range tasks {
		if sleepUnlessDone(ctx, task.pause) {
			r.draining.Lock()
			r.announce(task)
			r.draining.Unlock()
			r.sendTask(ctx, task)
		}
	}
}

// announce lets the person know that a message is on its way.
func (r *randomRun) announce(task randomTask) {
	r.sending.Lock()
	defer r.sending.Unlock()
	r.notes.update(task.token, func(t *randomTask) { t.sentAt = time.Now() })
}

// sendTask sends a message and follows it to its end, as the manual tells a caller to.
func (r *randomRun) sendTask(ctx context.Context, task randomTask) {
	defer r.notes.update(task.token, func(t *randomTask) { t.ended = true })

	args := []string{"send", r.pane}
	if task.byAsk {
		args[0] = "ask"
	}
	if task.queues {
		args = append(args, "--queue")
	}
	answer, printed := r.call(ctx, task.token, append(args, task.text())...)
	r.notes.update(task.token, func(t *randomTask) {
		t.id = printed.ID
		t.refused = answer.code == exitRefused
	})
	id := string(printed.ID)
	if !task.byAsk && answer.code == 0 {
		answer, _ = r.call(ctx, task.token, "wait", id)
	}
	answered := false
	for answer.code == exitNeedsAnswer || answer.code == exitUnconfirmed && answer.outcome != api.OutcomeFailed {
		if !answered && r.isSendersDialog(task, answer) {
			answered = r.answerDialog(ctx, task, answer.blocked.ID)
		} else if !sleepUnlessDone(ctx, askAgainAfter) {
			return
		}
		answer, _ = r.call(ctx, task.token, "wait", id)
	}
	if answer.code == 0 {
		r.call(ctx, task.token, "read", id)
	}
}

func (r *randomRun) isSendersDialog(task randomTask, answer batonAnswer) bool {
	last, current := r.latest()
	isOpen := last.Ending == model.Called && current.token == task.token && last.End.Before(answer.to)
	return isOpen && task.needsAnswer() && !task.personAnswers && dialogKind(answer.blocked) == task.dialog
}

// answerDialog reports whether baton took the answer.
func (r *randomRun) answerDialog(ctx context.Context, task randomTask, dialog string) bool {
	r.notes.update(task.token, (*randomTask).noteAnswer)
	args := []string{"ask", r.pane, "--dialog", dialog, "--choose", "1"}
	if task.declines {
		args = []string{"interrupt", r.pane}
	}
	answer, _ := r.call(ctx, task.token, args...)
	return answer.code != exitRefused
}

// watchAgent waits on the agent again and again.
func (r *randomRun) watchAgent(ctx context.Context) {
	rng := r.random(watcherStream)
	for {
		r.call(ctx, "", "wait", r.pane)
		if !sleepUnlessDone(ctx, drawMillis(rng, 200, 900)) {
			return
		}
	}
}

// resumePausedQueue sends a new message when the queue is paused, but only after a turn that really was cut short.
func (r *randomRun) resumePausedQueue(ctx context.Context) {
	isPaused := func(m api.Message) bool { return m.Status == api.Queued && strings.Contains(m.Reason, "paused") }
	var resumers sync.WaitGroup
	defer resumers.Wait()
	var resumedAt time.Time
	for number := 50; sleepUnlessDone(ctx, askAgainAfter); {
		last, lastTask := r.latest()
		justResumed := resumedAt.After(last.End) && time.Since(resumedAt) < noticeLag
		if !cutShort(last, lastTask) || justResumed {
			continue
		}
		var list api.MessageList
		out, _ := r.Command(ctx, "baton", "messages", "--json").Output() // a failure prints no list
		if json.Unmarshal(out, &list) == nil && slices.ContainsFunc(list.Messages, isPaused) {
			number++
			task := r.notes.add(randomTask{token: fmt.Sprint("job", number), byAsk: true, queues: true})
			r.announce(task)
			resumedAt = time.Now()
			// A later send may go first and be cut short too, so this one may itself need resuming.
			resumers.Go(func() { r.sendTask(ctx, task) })
		}
	}
}

// printedJSON has the fields that a sender reads from any command.
type printedJSON struct {
	ID      api.MessageID `json:"id"`
	Status  api.Status    `json:"status"`
	Outcome api.Outcome   `json:"outcome"`
	Reply   *string       `json:"reply"`
	Shared  bool          `json:"shared"`
	Blocked *api.Dialog   `json:"blocked"`
	Results []api.Result  `json:"results"`
	Error   *api.Error    `json:"error"`
}

// call runs baton for a task, or with no token for the agent, and notes what it says.
func (r *randomRun) call(ctx context.Context, token string, args ...string) (batonAnswer, printedJSON) {
	answer := batonAnswer{command: args[0], token: token, code: -1}
	if slices.Contains(args, "--dialog") {
		answer.command = answerCommand
	}
	if token != "" && answer.command != "wait" && answer.command != "read" {
		r.notes.step("%s: baton %.150q", token, args)
	}
	command := r.Command(ctx, "baton", append(args, "--json")...)
	answer.from = time.Now()
	out, runErr := command.Output()
	answer.to = time.Now()
	var printed printedJSON
	if ctx.Err() != nil {
		return answer, printed
	}
	if err := json.Unmarshal(out, &printed); err != nil {
		r.t.Errorf("baton %q printed no JSON (%v): %s", args, runErr, out)
		return answer, printed
	}
	if len(printed.Results) == 1 {
		printed.Reply = printed.Results[0].Reply
		printed.Shared = printed.Results[0].Shared
		printed.Blocked = printed.Results[0].Blocked
	}
	answer.code = command.ProcessState.ExitCode()
	answer.outcome = printed.Outcome
	answer.reply = printed.Reply
	answer.shared = printed.Shared
	answer.blocked = printed.Blocked
	r.notes.edit(func(f *runFacts) { f.answers = append(f.answers, answer) })
	step := fmt.Sprintln(answer, printed.ID, printed.Status)
	if printed.Error != nil {
		step += printed.Error.Message
	}
	r.notes.step("%s", strings.Join(strings.Fields(step), " "))
	return answer, printed
}

func (a batonAnswer) String() string {
	text := fmt.Sprintf("%s on the agent exits %d", a.command, a.code)
	if a.token != "" {
		text = fmt.Sprintf("%s: %s exits %d", a.token, a.command, a.code)
	}
	text = strings.TrimSpace(fmt.Sprint(text, " ", a.outcome, " ", dialogKind(a.blocked)))
	if a.reply != nil {
		text += fmt.Sprintf(" with %q", *a.reply)
	}
	if a.shared {
		text += " (shared)"
	}
	return text
}
