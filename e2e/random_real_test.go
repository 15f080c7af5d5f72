//go:build agents

package e2e

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"baton/internal/api"
	"baton/internal/scripted/model"
)

const (
	// defaultSeeds run when BATON_TEST_SEEDS is not set. Between them they have every kind of hook and of launch.
	defaultSeeds = "2,5,18"
	// stallLimit is how long a message may stay open while neither the model nor the person does anything.
	stallLimit = 20 * time.Second
	// startLimit is the same before the model's first request.
	startLimit   = 45 * time.Second
	pollInterval = 120 * time.Millisecond
)

// TestRealRandomRuns gives an agent a random home, a random person and several senders, and then holds all that
// baton said against the model's record. BATON_TEST_SEEDS picks the seeds, as in "17" or "1-200,404".
// A seed fixes what each party sets out to do, and not how their steps interleave.
func TestRealRandomRuns(t *testing.T) {
	t.Parallel()
	seeds, err := parseSeeds(cmp.Or(os.Getenv("BATON_TEST_SEEDS"), defaultSeeds))
	if err != nil {
		t.Fatalf("BATON_TEST_SEEDS: %v", err)
	}
	for _, seed := range seeds {
		for _, ui := range agentInterfaces() {
			t.Run(fmt.Sprintf("%s/seed-%d", ui.program, seed), func(t *testing.T) {
				r := &randomRun{world: newWorld(t), seed: seed, ui: ui, began: time.Now()}
				r.play()
			})
		}
	}
}

func parseSeeds(list string) (seeds []uint64, err error) {
	for part := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseUint(from, 10, 32)
		last, lastErr := strconv.ParseUint(to, 10, 32)
		if firstErr != nil || lastErr != nil || last < first {
			return nil, fmt.Errorf("%q is neither a number nor a range such as 1-200", part)
		}
		for seed := first; seed <= last; seed++ {
			seeds = append(seeds, seed)
		}
	}
	return seeds, nil
}

// randomRun is one seed on one agent.
type randomRun struct {
	*world
	seed  uint64
	ui    agentInterface
	began time.Time
	home  randomHome
	model *model.Server
	pane  string
	// since is a cursor from before the agent started.
	since string
	// The person holds draining to keep the senders' next tasks back, and sending to keep back every new message.
	draining, sending sync.Mutex
	notes             runNotes
}

// Each party draws from a stream of its own, so that one's choices do not shift another's.
const (
	homeStream = iota
	personStream
	watcherStream
	firstSenderStream
)

func (r *randomRun) random(stream int) *rand.Rand {
	return rand.New(rand.NewPCG(r.seed, uint64(stream)))
}

func (r *randomRun) play() {
	defer r.explainFailure()
	r.home = drawHome(r.random(homeStream), r.ui)
	r.furnishHome()
	person := &randomPerson{randomRun: r, rng: r.random(personStream)}
	r.startAgent(person)

	ctx, cancel := context.WithCancel(r.t.Context())
	var helpers, senders sync.WaitGroup
	stop := func() {
		cancel()
		senders.Wait()
		helpers.Wait()
	}
	defer stop()
	helpers.Go(func() { r.watchAgent(ctx) })
	helpers.Go(func() { r.resumePausedQueue(ctx) })
	for index := range senderCount {
		tasks := r.drawSenderTasks(index)
		senders.Go(func() { r.sendAll(ctx, tasks) })
	}

	person.work()
	person.stayUntil(r.notes.allEnded)
	// A last message shows that baton still hears the agent, and that the turn before it is over.
	last := r.notes.add(randomTask{token: "job99", byAsk: true, queues: true})
	senders.Go(func() { r.sendTask(ctx, last) })
	person.stayUntil(r.notes.allEnded)
	stop()

	for _, fault := range r.record().faults() {
		r.t.Error(fault)
	}
}

func (r *randomRun) events() []api.Event {
	return decode[api.EventPage](r.baton("events", "--json", "--since", r.since).exits(0)).Events
}

func (r *randomRun) record() runRecord {
	return runRecord{runFacts: r.notes.snapshot(), exchanges: r.model.Exchanges(), events: r.events(), exists: r.exists, began: r.began}
}

// explainFailure prints the seed, the home, and all that happened in order. The world adds the state and the screen.
// With -v it does so for a run that passes too.
func (r *randomRun) explainFailure() {
	if !r.t.Failed() && !testing.Verbose() {
		return
	}
	r.t.Logf("BATON_TEST_SEEDS=%d on %s, home: %s", r.seed, r.ui.program, r.home)
	if r.pane == "" {
		return
	}
	steps := r.notes.snapshot().steps
	for _, e := range r.model.Exchanges() {
		request := fmt.Sprintf("model: gets %q, with %d results and %d revisions, in conversation %s", tokensIn(e.Prompt), len(e.Results), e.Revisions, e.Conversation)
		steps = append(steps, timedStep{e.Start, request})
		if e.Ending != model.Pending {
			steps = append(steps, timedStep{e.End, fmt.Sprintf("model: %s %.60q", e.Ending, e.Answer)})
		}
	}
	for _, e := range r.events() {
		words := fmt.Sprintln("event:", e.Type, e.State, e.Outcome, e.Message, e.Status, dialogKind(e.Blocked), e.Detail)
		steps = append(steps, timedStep{e.Time, strings.Join(strings.Fields(words), " ")})
	}
	slices.SortStableFunc(steps, func(a, b timedStep) int { return a.at.Compare(b.at) })
	var lines strings.Builder
	for _, step := range steps {
		fmt.Fprintf(&lines, "%7.3f %s\n", step.at.Sub(r.began).Seconds(), step.what)
	}
	r.t.Logf("steps:\n%s", lines.String())
}

func dialogKind(dialog *api.Dialog) api.BlockKind {
	if dialog == nil {
		return ""
	}
	return dialog.Kind
}

// chance is true in this many of a hundred draws.
func chance(rng *rand.Rand, percent int) bool { return rng.IntN(100) < percent }

func drawOne[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

func drawMillis(rng *rand.Rand, least, most int) time.Duration {
	return time.Duration(least+rng.IntN(most-least+1)) * time.Millisecond
}

// sleepUnlessDone reports false if the run ended first.
func sleepUnlessDone(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
