package delivery_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/journal"
	"baton/internal/state"
)

func TestMain(m *testing.M) {
	// Seeded, so that a failure is never a flake. -rapid.seed and -rapid.checks override these.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000", "rapid.steps": "80", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// simulation is an agent as it truly is, beside baton's state and ledger for it. Its hooks
// arrive at once, as the agent waits for them. Its status arrives in order, and late.
type simulation struct {
	*rapid.T
	narrates bool
	now      time.Time

	turn   string // the prompt being worked on
	turns  int
	dialog bool
	box    string
	dead   bool
	taken  []string
	tasks  map[string]string // running background work, and the prompt that began it
	status []state.Observation

	agent    state.Agent
	ledger   delivery.Ledger
	messages []*delivery.Message
	replies  []string
}

func (s *simulation) observe(o state.Observation) {
	s.now = s.now.Add(time.Millisecond)
	o.At = s.now
	var changes []state.Change
	s.agent, changes = state.Apply(s.agent, o)
	for _, change := range changes {
		var reply journal.TextID
		if change.Reply != nil {
			s.replies = append(s.replies, *change.Reply)
			reply = journal.TextID(len(s.replies))
		}
		s.ledger.Follow(change, reply)
	}
	s.ledger.Sweep()
}

func (s *simulation) hook(o state.Observation) {
	if o.Source, o.Key = state.FromHook, fmt.Sprint(s.turns); s.narrates {
		s.observe(o)
	}
}

func (s *simulation) level(level state.Level, reply *string) {
	o := state.Observation{Source: state.FromStatusFile, Kind: state.Leveled, Level: level}
	if level == state.LevelBlocked {
		o.Dialog = &api.Dialog{Kind: api.Permission}
	}
	if !s.narrates {
		o.Source, o.Reply, o.Tasks, o.ListsTasks = state.FromReport, reply, s.running(), true
	} else if level == state.LevelDone || level == state.LevelError {
		o.Level = state.LevelIdle
	}
	s.status = append(s.status, o)
}

func (s *simulation) running() (tasks []state.Task) {
	for id := range s.tasks {
		tasks = append(tasks, state.Task{ID: id})
	}
	slices.SortFunc(tasks, func(a, b state.Task) int { return strings.Compare(a.ID, b.ID) })
	return tasks
}

func (s *simulation) flush() {
	for _, o := range s.status {
		s.observe(o)
	}
	s.status = nil
}

// look is what baton does before it types. It brings in what was printed, but not a status file.
func (s *simulation) look() {
	if !s.narrates {
		s.flush()
	}
}

func (s *simulation) take(prompt string, resumes bool) {
	s.turn, s.turns = prompt, s.turns+1
	s.hook(state.Observation{Kind: state.Prompted, Text: prompt, Resumes: resumes})
	s.level(state.LevelWorking, nil)
}

// enter is what Enter does to the agent.
func (s *simulation) enter() {
	s.taken = append(s.taken, s.box)
	prompt := s.box
	s.box = ""
	s.take(prompt, false)
}

func (s *simulation) when(possible bool) {
	if !possible || s.dead {
		s.Skip()
	}
}

func (s *simulation) send(*rapid.T) {
	request := api.SendRequest{Queue: rapid.Bool().Draw(s.T, "queue")}
	if _, err := delivery.Decide(delivery.Target{Name: "w", Agent: s.agent}, request, true); err != nil {
		if s.agent.Dialog == nil && s.agent.Phase != state.Ended {
			s.Fatalf("a plain send to an agent that is %s was refused: %v", s.agent.State(), err)
		}
		return
	}
	m := &delivery.Message{Stage: delivery.Waiting, How: request, Ends: s.agent.Ends, Order: int64(len(s.messages))}
	m.ID, m.Status = api.MessageID(fmt.Sprintf("m-%010d", len(s.messages))), api.Queued
	s.messages = append(s.messages, m)
	s.ledger.Add(m)
}

func (s *simulation) paste(*rapid.T) {
	s.look()
	m := s.ledger.Next(&s.agent)
	s.when(m != nil && s.box == "")
	if s.dialog || s.turn != "" {
		s.Fatalf("%s was pasted into an agent with a dialog (%v) or in a turn (%q)", m.ID, s.dialog, s.turn)
	}
	if earlier := slices.IndexFunc(s.messages, (*delivery.Message).Unwritten); !s.agent.Paused() && s.messages[earlier] != m {
		s.Fatalf("%s went ahead of %s", m.ID, s.messages[earlier].ID)
	}
	m.Stage, s.box = delivery.Pasted, m.Header()
}

func (s *simulation) submit(*rapid.T) {
	s.look()
	m := s.ledger.Flight()
	s.when(m != nil && m.Stage == delivery.Pasted && s.box == m.Header() && s.agent.Free())
	if s.dialog || s.turn != "" {
		s.Fatalf("Enter went to an agent with a dialog (%v) or in a turn (%q)", s.dialog, s.turn)
	}
	s.observe(state.Observation{Kind: state.Submitted})
	m.Stage = delivery.Submitted
	s.enter()
}

func (s *simulation) end(kind state.Kind, level state.Level) {
	var reply *string
	if kind == state.Finished {
		reply = new("re: " + s.turn)
	}
	s.turn, s.dialog = "", false
	s.hook(state.Observation{Kind: kind, Reply: reply, Tasks: s.running(), ListsTasks: kind == state.Finished})
	s.level(level, reply)
}

func (s *simulation) actions() map[string]func(*rapid.T) {
	inTurn := func() bool { return s.turn != "" && !s.dialog }
	return map[string]func(*rapid.T){
		"":           s.checkPromises,
		"send":       s.send,
		"paste":      s.paste,
		"submit":     s.submit,
		"finish":     func(*rapid.T) { s.when(inTurn()); s.end(state.Finished, state.LevelDone) },
		"finish too": func(*rapid.T) { s.when(inTurn()); s.end(state.Finished, state.LevelDone) },
		"stop early": func(t *rapid.T) {
			if s.when(s.turn != ""); rapid.Bool().Draw(t, "fails") {
				s.end(state.Failed, state.LevelError)
			} else {
				s.end(state.Interrupted, state.LevelIdle)
			}
		},
		"open dialog": func(*rapid.T) {
			s.when(inTurn())
			s.dialog = true
			s.hook(state.Observation{Kind: state.Asked, Dialog: &api.Dialog{Kind: api.Permission}})
			s.level(state.LevelBlocked, nil)
		},
		"approve":        func(*rapid.T) { s.when(s.dialog); s.dialog = false; s.level(state.LevelWorking, nil) },
		"person types":   func(*rapid.T) { s.when(s.box == "" && !s.dialog); s.box = "a person's draft" },
		"person clears":  func(*rapid.T) { s.when(s.box == "a person's draft"); s.box = "" },
		"person submits": func(*rapid.T) { s.when(s.box == "a person's draft" && s.turn == ""); s.enter() },
		"task begins": func(*rapid.T) {
			s.when(inTurn() && s.narrates && !strings.HasPrefix(s.turn, "resuming "))
			id := fmt.Sprint("task", s.turns)
			s.tasks[id] = s.turn
			s.hook(state.Observation{Kind: state.TaskBegan, Tasks: []state.Task{{ID: id}}})
		},
		"task resumes": func(*rapid.T) {
			s.when(len(s.tasks) > 0 && s.turn == "")
			id := s.running()[0].ID
			began := s.tasks[id]
			delete(s.tasks, id)
			s.take("resuming "+began, true)
			s.hook(state.Observation{Kind: state.TaskEnded, Tasks: []state.Task{{ID: id}}})
		},
		"status arrives": func(*rapid.T) {
			s.when(len(s.status) > 0)
			s.observe(s.status[0])
			s.status = s.status[1:]
		},
		"time passes": func(*rapid.T) { s.settle() },
		"exit": func(t *rapid.T) {
			s.when(rapid.IntRange(0, 9).Draw(t, "odds") == 9)
			s.flush()
			s.dead = true
			s.observe(state.Observation{Kind: state.Exited})
		},
	}
}

// settle lets every status arrive and every deadline pass. baton must then know the truth.
func (s *simulation) settle() {
	s.flush()
	for ticks := 0; !s.agent.Deadline().IsZero(); ticks++ {
		if ticks > 10 {
			s.Fatalf("the deadlines never end: %+v", s.agent)
		}
		if due := s.agent.Deadline(); due.After(s.now) {
			s.now = due
		}
		s.observe(state.Observation{Kind: state.Tick})
	}
	if s.dead {
		return
	}
	if s.dialog != (s.agent.Dialog != nil) || (s.turn != "") != (s.agent.Phase == state.Turning) || s.turns != s.agent.Turn {
		s.Fatalf("the agent is in turn %d (%q) with a dialog (%v), and baton has %+v", s.turns, s.turn, s.dialog, s.agent)
	}
	for _, m := range s.messages {
		began := func(prompt string) bool { return strings.Contains(prompt, m.Header()) }
		awaited := began(s.turn) || slices.ContainsFunc(s.running(), func(task state.Task) bool { return began(s.tasks[task.ID]) })
		if slices.Contains(s.taken, m.Header()) && !awaited && m.Outcome == "" {
			s.Fatalf("%s was taken, all its work is over, and it has no outcome: %+v", m.ID, m)
		}
	}
}

func (s *simulation) checkPromises(*rapid.T) {
	for _, m := range s.messages {
		times := 0
		for _, prompt := range s.taken {
			if prompt == m.Header() {
				times++
			}
		}
		if times > 1 || m.Status == api.Delivered && times == 0 || m.Input == api.InputNone && times > 0 {
			s.Fatalf("%s is %s, and was taken %d times", m.ID, m.Status, times)
		}
		if m.Reply != 0 && !slices.Contains([]string{"re: " + m.Header(), "re: resuming " + m.Header()}, s.replies[m.Reply-1]) {
			s.Fatalf("%s got the reply %q", m.ID, s.replies[m.Reply-1])
		}
		if s.dead && m.Stage != delivery.Closed {
			s.Fatalf("%s is still %s after the exit", m.ID, m.Stage)
		}
	}
}

func TestThePromisesHoldInAnyOrderOfEvents(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := &simulation{T: t, narrates: rapid.Bool().Draw(t, "narrates"), now: time.Unix(1e9, 0), tasks: map[string]string{}}
		s.agent = state.New(state.Starting, s.now, time.Minute)
		s.hook(state.Observation{Kind: state.Started})
		s.level(state.LevelIdle, nil)
		t.Repeat(s.actions())
		s.settle()
		s.checkPromises(t)
	})
}
