//go:build agents

package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"baton/internal/scripted/model"
)

// randomPerson sits at the agent's keyboard, on the test's own goroutine.
//
// Keys that land in the same instant as baton's are a documented limit. So the person begins a step only when baton
// has nothing that it may write, and lets new messages come once the screen shows the step. They end it at any time.
type randomPerson struct {
	*randomRun
	rng *rand.Rand
	// typed counts their prompts and drafts.
	typed      int
	keepsDraft bool
	// commandAt is when they last ran a slash command that keeps the agent busy for a moment.
	commandAt time.Time
}

const (
	personSteps = 4
	// momentLimit is how long the person waits for a moment that suits a step, before they drop it.
	momentLimit = 8 * time.Second
	// repeatKeyAfter is how long the agent may ignore a key before it gets another.
	repeatKeyAfter = 4 * time.Second
)

// agentMoment is what the agent must be doing for a step.
type agentMoment int

const (
	whileResting agentMoment = 1 << iota
	whileThinking
)

func (p *randomPerson) work() {
	p.stayUntil(func() bool { return len(p.model.Exchanges()) > 0 || p.notes.allEnded() })
	for range personSteps {
		step := drawOne(p.rng, p.leaveDraft, p.leaveDraft, p.submitPrompt, p.submitPrompt, p.pressEsc, p.pressEsc,
			p.visitView, p.visitView, p.visitView, p.clearConversation, p.compact, p.scrollBack, p.resize)
		p.linger(drawMillis(p.rng, 0, 600))
		// A step that is dropped must not shift the next one's choices.
		step(rand.New(rand.NewPCG(p.rng.Uint64(), 0)))
	}
}

func (p *randomPerson) leaveDraft(rng *rand.Rand) {
	allowSends, ok := p.awaitMoment(whileResting | whileThinking)
	if !ok {
		return
	}
	defer allowSends()
	p.typed++
	p.typeText(fmt.Sprintf("draft%02d is not finished", p.typed))
	allowSends()
	p.keepsDraft = true
	p.linger(drawMillis(rng, 200, 1200))
	p.keepsDraft = false
	p.attend()
}

func (p *randomPerson) submitPrompt(rng *rand.Rand) {
	p.typed++
	task := drawTask(rng, p.home, fmt.Sprintf("own%02d", p.typed))
	allowSends, ok := p.awaitMoment(whileResting | whileThinking)
	if !ok {
		return
	}
	defer allowSends()
	if p.awaitsUnheardPrompt(randomTask.fromPerson) {
		return // the agent may join the two
	}
	task.personAnswers = true
	task.forbidden = false
	task.long = false
	if last, _ := p.latest(); last.Ending == model.Pending {
		// An agent may fold it into the running turn, so it asks for nothing but a reply.
		task = randomTask{token: task.token, think: task.think}
	}
	task.sentAt = time.Now()
	p.notes.add(task)
	p.typeText(task.text())
	// The model is still held, so no dialog can open under this key.
	p.submit(task.token)
}

func (p *randomPerson) pressEsc(*rand.Rand) {
	allowSends, ok := p.awaitMoment(whileThinking)
	if !ok {
		return
	}
	defer allowSends()
	if p.awaitsUnheardPrompt(randomTask.fromPerson) {
		return // Esc would send that prompt, or take it back
	}
	if p.home.vim && strings.Contains(p.look().text, "INSERT") {
		p.press("Escape")
		p.see("normal mode", func(s agentScreen) bool { return !strings.Contains(s.text, "INSERT") })
	}
	running := len(p.model.Exchanges()) - 1
	p.press("Escape")
	p.see("the turn stops", func(agentScreen) bool { return p.model.Exchanges()[running].Ending != model.Pending })
}

func (p *randomPerson) visitView(rng *rand.Rand) {
	view := drawOne(rng, p.ui.views...)
	allowSends, ok := p.awaitMoment(whileResting)
	if !ok {
		return
	}
	defer allowSends()
	defer p.noteMove(view.move, time.Now())
	isOpen := func(s agentScreen) bool { return view.mark.MatchString(s.text) }
	if view.command != "" {
		p.typeCommand(view.command)
		p.submit(view.command)
		p.see("the view opens", isOpen)
	} else {
		p.pressUntil(view.key, "the view opens", isOpen)
	}
	heard := len(p.model.Exchanges())
	allowSends()
	time.Sleep(drawMillis(rng, 400, 1500))
	if len(p.model.Exchanges()) > heard && view.move == opensAgentsView {
		p.t.Fatal("a message reached the model through the agents view, in a new conversation")
	}
	if !isOpen(p.look()) {
		p.t.Fatal("something typed into the view that the person had open")
	}
	p.pressUntil(view.closeKey, "the view closes", func(s agentScreen) bool { return !isOpen(s) && (s.hasBox || s.dialog) })
}

func (p *randomPerson) clearConversation(*rand.Rand) {
	p.runCommand(p.ui.newConversation, clearsConversation)
}

func (p *randomPerson) compact(*rand.Rand) { p.runCommand("/compact", compactsConversation) }

func (p *randomPerson) runCommand(command string, move personMove) {
	allowSends, ok := p.awaitMoment(whileResting)
	if !ok {
		return
	}
	defer allowSends()
	defer p.noteMove(move, time.Now())
	p.typeCommand(command)
	allowSends()
	p.submit(command)
	p.commandAt = time.Now()
}

func (p *randomPerson) scrollBack(rng *rand.Rand) {
	p.notes.step("person: enters copy mode")
	p.tmux("copy-mode", "-t", p.pane)
	time.Sleep(drawMillis(rng, 300, 1200))
	p.notes.step("person: leaves copy mode")
	p.tmux("copy-mode", "-q", "-t", p.pane)
}

func (p *randomPerson) resize(rng *rand.Rand) {
	width := strconv.Itoa(80 + rng.IntN(100))
	height := strconv.Itoa(30 + rng.IntN(30))
	p.notes.step("person: resizes to %sx%s", width, height)
	p.tmux("resize-window", "-t", p.pane, "-x", width, "-y", height)
}

func (p *randomPerson) startByHand(command string) {
	defer p.noteMove(opensView, time.Now())
	p.notes.step("person: runs %s", command)
	p.typeLine(p.pane, "clear; "+command)
	if p.home.setUp && p.ui.program == "codex" {
		asks := func(s agentScreen) bool { return strings.Contains(s.text, "Hooks need review") }
		p.see("the review of hooks", asks)
		time.Sleep(500 * time.Millisecond)
		p.pressUntil("Down", "the option to trust", func(s agentScreen) bool { return strings.Contains(s.text, "› 2. Trust all") })
		p.pressUntil("Enter", "the review closes", func(s agentScreen) bool { return !asks(s) })
	}
	p.see("the agent is up", func(s agentScreen) bool {
		return s.hasBox && (p.ui.program == "claude" || strings.Contains(s.box, "scripted default"))
	})
}

func (p *randomPerson) noteMove(move personMove, from time.Time) {
	p.notes.edit(func(f *runFacts) { f.moves = append(f.moves, personSpan{timeSpan{from, time.Now()}, move}) })
}

// awaitMoment keeps new messages and the model's answers back from a moment of this kind, until allowSends is called.
func (p *randomPerson) awaitMoment(wanted agentMoment) (allowSends func(), ok bool) {
	if wanted == whileResting {
		p.draining.Lock()
		defer p.draining.Unlock()
	}
	for deadline := time.Now().Add(momentLimit); time.Now().Before(deadline); time.Sleep(pollInterval) {
		p.attend()
		p.sending.Lock()
		release := p.model.Hold()
		allowSends = sync.OnceFunc(func() {
			release()
			p.sending.Unlock()
		})
		moment := p.moment()
		if moment&wanted != 0 {
			return allowSends, true
		}
		allowSends()
		if moment == whileResting && p.notes.allEnded() {
			break // no turn is to come
		}
	}
	return nil, false
}

// moment says what the agent is doing, if its box is free and neither baton nor a dialog can get to it first.
func (p *randomPerson) moment() agentMoment {
	// The record is read before the screen, which trails it.
	unheard := p.awaitsUnheardPrompt(func(randomTask) bool { return true })
	last, task := p.latest()
	if last.Ending != model.Pending && unheard {
		return 0
	}
	screen := p.look()
	settled := 300 * time.Millisecond
	if p.home.slowHook == "Stop" {
		settled += hookDawdle
	}
	switch {
	case !screen.boxIsFree():
		return 0
	case last.Ending == model.Pending:
		return whileThinking
	case screen.busy || time.Since(p.commandAt) < 2*hookDawdle || time.Since(last.End) < settled:
		return 0
	case cutShort(last, task):
		return whileResting
	case last.Ending == model.Answered && (!task.untested || last.Revisions > 0):
		return whileResting
	}
	return 0
}

// awaitsUnheardPrompt reports whether one of these tasks is on its way to the model.
func (p *randomPerson) awaitsUnheardPrompt(among func(randomTask) bool) bool {
	exchanges := p.model.Exchanges()
	return slices.ContainsFunc(p.notes.snapshot().tasks, func(t randomTask) bool {
		return among(t) && !t.sentAt.IsZero() && !t.ended && t.firstHeard(exchanges) < 0
	})
}

// attend answers a dialog that is the person's to answer, and clears what is left of their own text.
func (p *randomPerson) attend() {
	last, task := p.latest()
	screen := p.look()
	theirs := last.Ending == model.Called && task.needsAnswer() && task.personAnswers
	switch {
	case screen.dialog && theirs && time.Since(last.End) > 500*time.Millisecond:
		p.answerDialog(task)
	case screen.holdsPersonsText() && !p.keepsDraft:
		if token := taskToken.FindString(screen.box); strings.HasPrefix(token, "own") {
			p.notes.update(token, func(t *randomTask) { t.ended = true }) // an interruption put it back
		}
		p.enterInsertMode()
		p.press("C-e", "C-u")
		p.seeWithin(repeatKeyAfter, func(s agentScreen) bool { return s.box != screen.box })
	}
}

func (p *randomPerson) answerDialog(task randomTask) {
	key := "Enter"
	if task.declines {
		key = "Escape"
	}
	heard := len(p.model.Exchanges())
	p.notes.update(task.token, (*randomTask).noteAnswer)
	p.press(key)
	p.seeWithin(repeatKeyAfter, func(s agentScreen) bool { return !s.dialog || len(p.model.Exchanges()) > heard })
}

func (p *randomPerson) linger(d time.Duration) {
	for deadline := time.Now().Add(d); time.Now().Before(deadline); time.Sleep(pollInterval) {
		p.attend()
	}
}

// stayUntil leaves the agent at its prompt but for the person's dialogs, and fails if messages then stand still.
func (p *randomPerson) stayUntil(done func() bool) {
	for since := time.Now(); !done(); time.Sleep(pollInterval) {
		p.attend()
		last, _ := p.latest()
		limit := stallLimit
		if last.Start.IsZero() {
			limit = startLimit
		}
		if time.Since(since) > limit && time.Since(last.Start) > limit {
			for _, fault := range p.record().faults() {
				p.t.Error(fault)
			}
			p.t.Fatalf("%v did not end, though the agent was left alone for %s", p.notes.open(), limit)
		}
	}
}

func (p *randomPerson) look() agentScreen {
	// -N keeps the space that ends the mark of an empty box.
	return p.ui.read(p.tmux("capture-pane", "-p", "-N", "-t", p.pane))
}

func (p *randomPerson) seeWithin(limit time.Duration, holds func(agentScreen) bool) bool {
	for deadline := time.Now().Add(limit); !holds(p.look()); time.Sleep(pollInterval / 3) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func (p *randomPerson) see(what string, holds func(agentScreen) bool) {
	p.t.Helper()
	if !p.seeWithin(stallLimit, holds) {
		p.t.Fatalf("the person waited in vain for this: %s\n%s", what, p.look().text)
	}
}

func (p *randomPerson) press(keys ...string) {
	p.notes.step("person: presses %s", strings.Join(keys, " "))
	p.tmux(append([]string{"send-keys", "-t", p.pane}, keys...)...)
}

// typeText pastes, as agents take fast keys for a paste and then hold Enter back.
func (p *randomPerson) typeText(text string) {
	p.enterInsertMode()
	p.notes.step("person: types %q", text)
	p.tmux("set-buffer", "-b", "person", "--", text, ";", "paste-buffer", "-p", "-d", "-b", "person", "-t", p.pane)
	firstWord, _, _ := strings.Cut(text, " ")
	p.see("their text, alone in the box", func(s agentScreen) bool { return strings.HasPrefix(s.box, firstWord) })
}

func (p *randomPerson) enterInsertMode() {
	if p.home.vim && !strings.Contains(p.look().text, "INSERT") {
		p.press("i")
		p.seeWithin(repeatKeyAfter, func(s agentScreen) bool { return strings.Contains(s.text, "INSERT") })
	}
}

// submit presses the key until the text that starts so has left the box.
func (p *randomPerson) submit(start string) {
	key := "Enter"
	if p.home.reboundKeys {
		key = p.ui.reboundSubmit
	}
	p.pressUntil(key, start+" leaves the box", func(s agentScreen) bool { return !strings.HasPrefix(s.box, start) })
}

// pressUntil presses a key, and once more if nothing comes of it. A screen that has just opened may drop a key.
func (p *randomPerson) pressUntil(key, what string, holds func(agentScreen) bool) {
	p.t.Helper()
	for range 2 {
		p.press(key)
		if p.seeWithin(repeatKeyAfter, holds) {
			return
		}
	}
	// Claude Code can leave a screen half drawn when it returns from the agents view.
	p.notes.step("person: widens the window")
	p.tmux("resize-window", "-t", p.pane, "-R", "1")
	p.see(what, holds)
}

// typeCommand ends in a space, which closes the list of commands. That list ignores a rebound key.
func (p *randomPerson) typeCommand(command string) { p.typeText(command + " ") }
