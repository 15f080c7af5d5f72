package state_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"baton/internal/api"
	"baton/internal/state"
)

type step = state.Observation

func status(source state.Source, level state.Level) step {
	o := step{Source: source, Kind: state.Leveled, Level: level}
	if level == state.LevelBlocked {
		o.Dialog = &api.Dialog{Kind: api.Permission}
	}
	return o
}

func osc(level state.Level) step  { return status(state.FromOSC, level) }
func file(level state.Level) step { return status(state.FromStatusFile, level) }

func reported(reply string) step {
	o := status(state.FromReport, state.LevelDone)
	o.Reply = &reply
	return o
}

func hook(kind state.Kind) step { return step{Source: state.FromHook, Kind: kind} }
func prompt(key string) step    { return step{Source: state.FromHook, Kind: state.Prompted, Key: key} }

func stop(reply string, tasks ...state.Task) step {
	return step{Source: state.FromHook, Kind: state.Finished, Reply: &reply, Tasks: tasks, ListsTasks: true}
}

// play returns the ends of turns, and the outcome that a wait would then see. A Tick stands for all deadlines passing.
func play(steps []step) string {
	return playFrom(state.New(state.Starting, time.Unix(1e9, 0), time.Minute), steps)
}

func playFrom(a state.Agent, steps []step) string {
	now := a.Since
	var told []string
	apply := func(o step) {
		now = now.Add(time.Millisecond)
		o.At, o.Stamp = now, now
		var changes []state.Change
		a, changes = state.Apply(a, o)
		for _, change := range changes {
			if change.Kind == state.TurnEnded {
				told = append(told, string(change.Outcome))
			}
			if change.Reply != nil {
				told = append(told, fmt.Sprintf("%q", *change.Reply))
			}
		}
	}
	for _, o := range steps {
		if o.Kind != state.Tick {
			apply(o)
			continue
		}
		for due := a.Deadline(); !due.IsZero(); due = a.Deadline() {
			if due.After(now) {
				now = due
			}
			apply(o)
		}
	}
	return strings.TrimSpace(strings.Join(told, " ") + " => " + string(a.Outcome()))
}

func TestWhichSourceWins(t *testing.T) {
	idle, working, blocked, done := state.LevelIdle, state.LevelWorking, state.LevelBlocked, state.LevelDone
	later, enter, started := step{Kind: state.Tick}, step{Kind: state.Submitted}, hook(state.Started)
	asked := step{Source: state.FromHook, Kind: state.Asked, Dialog: &api.Dialog{Kind: api.Permission}}
	server, subagent := state.Task{ID: "s", OpenEnded: true}, state.Task{ID: "a"}
	for _, test := range []struct {
		name  string
		steps []step
		want  string
	}{
		{"a status alone", []step{osc(idle), osc(working), osc(done)}, "done => done"},
		{"idle in a turn is an interrupt", []step{osc(working), osc(idle)}, "interrupted => interrupted"},
		{"idle after done has been seen", []step{osc(working), osc(done), osc(idle)}, "done => idle"},
		{"a repeated done is no turn", []step{osc(working), osc(done), osc(done)}, "done => done"},
		{"done after Enter is a turn", []step{osc(working), osc(done), enter, osc(done), later}, "done done => done"},
		{"the reply follows the status", []step{osc(idle), enter, osc(working), osc(done), reported("r")}, `done "r" => done`},
		{"the status follows the reply", []step{osc(idle), enter, osc(working), reported("r"), osc(done), later}, `done "r" => done`},
		{"the status follows the next Enter", []step{osc(working), reported("1"), enter, osc(done), osc(working), reported("2"), osc(done), later}, `done "1" done "2" => done`},
		{"a reply that comes too late to be waited for", []step{osc(idle), enter, osc(working), osc(done), later, reported("r")}, `done "r" => done`},
		{"each report of done is a turn", []step{reported("1"), reported("2")}, `done "1" done "2" => done`},
		{"a turn taken for baton's is a person's", []step{osc(idle), enter, osc(working), {Kind: state.Mistaken}, reported("theirs")}, `done "theirs" => working`},
		{"a title does not close a wall", []step{{Source: state.FromScreen, Kind: state.Asked, Dialog: &api.Dialog{Kind: api.Auth}}, status(state.FromTitle, idle), later}, "=> blocked"},
		{"a title that was read before a status", []step{osc(idle), status(state.FromTitle, working), later}, "=> idle"},
		{"a title that shows no turns", []step{status(state.FromTitle, idle), prompt("1"), later}, "=> working"},
		{"a closing question", []step{reported("Done.\n\n**Shall I push?**")}, `followup "Done.\n\n**Shall I push?**" => followup`},
		{"a question further up", []step{reported("Why? Because.")}, `done "Why? Because." => done`},
		{"a cleared status is not left working", []step{osc(working), osc(state.LevelCleared), later}, "gap => unknown"},
		{"lost reports are not left working", []step{osc(working), {Kind: state.Missed}}, "gap => unknown"},
		{"hooks outlast a gap", []step{started, prompt("1"), {Kind: state.Missed}, later}, "=> working"},
		{"a status that trails a whole turn", []step{started, prompt("1"), stop("r"), file(working), file(idle), later}, `done "r" => done`},
		{"the last turn's done during the next", []step{started, prompt("1"), stop("1"), prompt("2"), osc(done), osc(working), later}, `done "1" => working`},
		{"a status just before its hook", []step{osc(idle), osc(working), prompt("1"), stop("r"), osc(done), later}, `done "r" => done`},
		{"an approval has no hook", []step{started, prompt("1"), asked, file(blocked), file(working), later}, "=> working"},
		{"a dialog before the status knows", []step{started, prompt("1"), file(working), asked, file(blocked), later}, "=> blocked"},
		{"a prompt that joins the turn", []step{started, prompt("1"), file(working), prompt("1"), stop("r"), file(idle), later}, `done "r" => done`},
		{"a prompt that runs after it with no hook", []step{started, prompt("1"), file(working), prompt("1"), stop("1"), later}, `done "1" => working`},
		{"a subagent keeps it working", []step{started, prompt("1"), stop("r", subagent), later}, `done "r" => working`},
		{"a server does not for ever", []step{started, prompt("1"), stop("r", server), later}, `done "r" => background`},
		{"a task that ends and resumes nothing", []step{started, prompt("1"), stop("r", subagent), {Source: state.FromHook, Kind: state.TaskEnded, Tasks: []state.Task{subagent}}, later}, `done "r" => done`},
		{"nothing follows an exit", []step{started, prompt("1"), {Kind: state.Exited}, stop("late")}, "=> exited"},
	} {
		if got := play(test.steps); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}
