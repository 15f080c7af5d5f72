package state_test

import (
	"testing"
	"time"

	"baton/internal/api"
	"baton/internal/state"
)

// keyed is a step of the turn with this id, from a hook or a transcript.
func keyed(source state.Source, kind state.Kind, key string, reply ...string) step {
	o := step{Source: source, Kind: kind, Key: key, Keyed: true}
	if len(reply) > 0 {
		o.Reply = &reply[0]
	}
	return o
}

func hooked(kind state.Kind, key string, reply ...string) step {
	return keyed(state.FromHook, kind, key, reply...)
}

func recorded(kind state.Kind, key string, reply ...string) step {
	return keyed(state.FromTranscript, kind, key, reply...)
}

func TestAHookAnnouncesAndTheAgentDecides(t *testing.T) {
	idle, busy, waiting := file(state.LevelIdle), file(state.LevelWorking), file(state.LevelBlocked)
	later, announced, prompted := step{Kind: state.Tick}, hooked(state.Announced, "1"), recorded(state.Prompted, "1")
	draft, final := hooked(state.Offered, "1", "draft"), hooked(state.Offered, "1", "final")
	requested := step{Source: state.FromHook, Kind: state.Requested, Dialog: &api.Dialog{Kind: api.Permission}}
	finished, sentBack := recorded(state.Finished, "1", "final"), recorded(state.Continued, "1")
	proposed, closed := recorded(state.Proposed, "1", "plan"), step{Source: state.FromScreen, Kind: state.Answered}
	carriedOut := recorded(state.Prompted, "2")
	carriedOut.Resumes = true
	for name, test := range map[string]struct {
		steps []step
		want  string
	}{
		"an offer alone":                     {[]step{idle, announced, busy, draft, later}, "=> working"},
		"an offer that nothing can decide":   {[]step{announced, draft, later}, "gap => gap"},
		"an offer and a rest":                {[]step{idle, announced, busy, final, idle}, `done "final" => done`},
		"a rest from before the offer":       {[]step{announced, idle, draft}, "=> working"},
		"a second offer":                     {[]step{idle, announced, busy, draft, final, idle, later}, `done "final" => done`},
		"sent back, and then stopped":        {[]step{idle, announced, busy, draft, prompted, sentBack, idle, later}, "interrupted => interrupted"},
		"the transcript tells it again":      {[]step{idle, announced, busy, final, idle, prompted, finished, later}, `done "final" => done`},
		"the hooks tell it again":            {[]step{idle, busy, prompted, idle, finished, announced, final, later}, `done "final" => done`},
		"no hook fires":                      {[]step{hook(state.Started), idle, busy, prompted, idle, finished}, `done "final" => done`},
		"a subagent keeps the status busy":   {[]step{idle, announced, busy, final, prompted, finished}, `done "final" => done`},
		"a second prompt needs the record":   {[]step{idle, announced, busy, announced, final, idle}, "=> working"},
		"a request alone":                    {[]step{idle, announced, busy, requested, later}, "=> working"},
		"a request and a wait":               {[]step{idle, announced, busy, requested, waiting}, "=> blocked"},
		"a prompt that is turned down":       {[]step{idle, announced, busy, idle, recorded(state.Rejected, ""), later}, "rejected => rejected"},
		"turned down before it is announced": {[]step{recorded(state.Recalled, ""), idle, busy, idle, recorded(state.Rejected, ""), announced, later}, "rejected => rejected"},
		"another's prompt is turned down":    {[]step{idle, announced, busy, prompted, recorded(state.Rejected, "")}, "=> working"},
		"the record falls silent":            {[]step{recorded(state.Recalled, ""), osc(state.LevelWorking), prompted, osc(state.LevelDone), later}, "gap => gap"},
		"work at start-up":                   {[]step{recorded(state.Recalled, ""), osc(state.LevelIdle), osc(state.LevelWorking), osc(state.LevelIdle), later}, "=> idle"},
		"a status that trails the record":    {[]step{recorded(state.Recalled, ""), osc(state.LevelIdle), prompted, finished, osc(state.LevelWorking), osc(state.LevelDone), later}, `done "final" => done`},
		"a plan is asked about":              {[]step{prompted, osc(state.LevelWorking), proposed, osc(state.LevelDone), later}, "=> blocked"},
		"a plan is declined":                 {[]step{prompted, osc(state.LevelWorking), proposed, osc(state.LevelDone), closed, later}, `done "plan" => done`},
		"a plan is carried out in its turn":  {[]step{prompted, proposed, closed, carriedOut, recorded(state.Finished, "2", "built")}, `done "built" => done`},
		"a queued prompt keeps it from rest": {[]step{idle, busy, prompted, recorded(state.Queued, "1"), idle, finished}, `done "final" => working`},
		"a merged prompt does not":           {[]step{idle, busy, prompted, recorded(state.Queued, "1"), recorded(state.Merged, "1"), idle, finished}, `done "final" => done`},
	} {
		if got := play(test.steps); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestStartUpIsNoRestBeforeTheLaunchPrompt(t *testing.T) {
	a := state.New(state.Starting, time.Unix(1e9, 0), time.Minute)
	a.LaunchPrompt = true
	started, idle := hook(state.Started), file(state.LevelIdle)
	for want, steps := range map[string][]step{
		"=> starting":      {started, idle},
		`done "r" => done`: {started, idle, recorded(state.Prompted, "1"), recorded(state.Finished, "1", "r")},
		"=> idle":          {started, idle, {Kind: state.Tick}},
	} {
		if got := playFrom(a, steps); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestARejectionCountsThoughItIsOlderThanItsAnnouncement(t *testing.T) {
	now := time.Unix(1e9, 0)
	announced, rejected := hooked(state.Announced, "1"), step{Source: state.FromTranscript, Kind: state.Rejected, Prompt: "mine"}
	announced.Text, announced.At, announced.Stamp = "mine ", now, now
	rejected.At, rejected.Stamp = now, now.Add(-time.Second)
	a, _ := state.Apply(state.New(state.Resting, now, time.Minute), announced)
	if after, _ := state.Apply(a, rejected); after.Outcome() != api.OutcomeRejected {
		t.Errorf("its own rejection leaves it %s", after.Outcome())
	}
	rejected.Prompt = "an earlier one"
	if after, _ := state.Apply(a, rejected); after.Outcome() != api.OutcomeWorking {
		t.Errorf("an earlier prompt's rejection leaves it %s", after.Outcome())
	}
}

func TestAStoredTurnThatHooksToldIsNotToldAgain(t *testing.T) {
	told := time.Unix(1e9, 0)
	a := state.Agent{Phase: state.Resting, Since: told, StoryAt: told, Turn: 1, Ends: 1, Last: api.OutcomeDone, Narrator: state.FromHook, Key: "1"}
	a.HandOverToTranscript()
	steps := []step{recorded(state.Prompted, "1"), recorded(state.Finished, "1", "old"), recorded(state.Prompted, "2"), recorded(state.Finished, "2", "new")}
	if got, want := playFrom(a, steps), `done "new" => done`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
