package model

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestStopFeedbackIsAnsweredWithinTheTurn(t *testing.T) {
	prompt := user("hi [[run ls]]")
	plain := user("Stop hook feedback:\nthe tests fail")
	reminder := user("<system-reminder>\nThe text below is the output of a hook.\nStop hook feedback:\nthe tests fail\n</system-reminder>")
	tagged := user(`<hook_prompt hook_run_id="stop:0">the tests fail</hook_prompt>`)
	for want, exchanges := range map[string][]exchange{
		`"revised: re: hi"`:          {claude(prompt, claudeResult(""), plain), claude(prompt, reminder), codex(prompt, codexResult(""), tagged)},
		`"revised: revised: re: hi"`: {claude(prompt, reminder, reminder), codex(prompt, tagged, tagged)},
		`"re: next"`:                 {claude(prompt, plain, user("next")), codex(prompt, tagged, user("next"))},
	} {
		for _, e := range exchanges {
			s := start(t)
			if got := e.post(t, s); !strings.Contains(got, want) {
				t.Errorf("no %s in:\n%s", want, got)
			}
			if prompts := s.Prompts(); len(prompts) != 1 || strings.Contains(prompts[0], "the tests fail") {
				t.Errorf("the prompts are %q", prompts)
			}
		}
	}
}

func TestRevisionSleepsAgain(t *testing.T) {
	turn := Turn{Prompt: "[[sleep 1s]][[run ls]][[sleep 2s]]", Results: []string{""}, Revisions: 1}
	if got := play(messages{}, request{Turn: turn}).Delay; got != 3*time.Second {
		t.Errorf("the delay is %v", got)
	}
}

func TestExchangesRecordsEachRequestOfATurn(t *testing.T) {
	s := start(t)
	first := user("[[run ls]][[say listed]]")
	claude(first).post(t, s)
	claude(first, claudeResult("")).post(t, s)
	claude(first, claudeResult(""), user("CRITICAL: Respond with TEXT ONLY. Do NOT call any tools.")).post(t, s)
	claude(first, claudeResult(""), user("[[fail]]")).post(t, s)
	exchanges := s.Exchanges()
	var endings []Ending
	for _, e := range exchanges {
		endings = append(endings, e.Ending)
	}
	if !slices.Equal(endings, []Ending{Called, Answered, Failed}) {
		t.Fatalf("the endings are %q", endings)
	}
	if exchanges[1].Answer != "listed" || len(exchanges[2].History) != 2 {
		t.Errorf("the record is %+v", exchanges)
	}
}

func TestHoldKeepsAnAnswerBack(t *testing.T) {
	s := start(t)
	release := s.Hold()
	released := make(chan time.Time, 1)
	go func() {
		for len(s.Exchanges()) == 0 {
			time.Sleep(time.Millisecond)
		}
		released <- time.Now()
		release()
	}()
	codex(user("hi")).post(t, s)
	if s.Exchanges()[0].End.Before(<-released) {
		t.Error("the answer came before the release")
	}
}
