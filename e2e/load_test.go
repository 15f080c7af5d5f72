package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"baton/internal/api"
)

// crowd spawns scripted agents named a0 and up, and waits until all are ready.
func (w *world) crowd(n int, r rig) (agents []*worker, names []string) {
	w.t.Helper()
	for i := range n {
		names = append(names, fmt.Sprint("a", i))
		agents = append(agents, r.launch(w, names[i]))
	}
	w.ok(append([]string{"wait", "--ready"}, names...)...)
	return agents, names
}

func TestTwoThousandMessagesFromTwentySenders(t *testing.T) {
	const senders, each = 20, 100
	w := newLoadedWorld(t)
	agents, names := w.crowd(10, scripted())
	service := w.service()
	texts := make([]map[api.MessageID]string, senders)
	var sending sync.WaitGroup
	for sender := range senders {
		texts[sender] = map[api.MessageID]string{}
		sending.Go(func() {
			for i := range each {
				request := api.SendRequest{Target: names[(sender+i*7)%len(names)], Text: fmt.Sprint(sender, " ", i)}
				response, err := service.Call(t.Context(), api.Request{Send: &request}, nil)
				if err != nil {
					t.Error(err)
					return
				}
				texts[sender][response.Send.ID] = request.Text
			}
		})
	}
	sending.Wait()
	w.eventually("every queue is empty", func() bool { return w.baton(append([]string{"wait", "--timeout", "5"}, names...)...).code == 0 })

	taken := map[string]bool{}
	for _, a := range agents {
		last := map[int]int{}
		for _, body := range a.bodies() {
			var sender, i int
			_, _ = fmt.Sscan(body, &sender, &i) // a merged or damaged text fails the comparison
			if body != fmt.Sprint(sender, " ", i) || taken[body] || i < last[sender] {
				t.Fatalf("%s took %q merged, twice or out of order", a.name, body)
			}
			taken[body], last[sender] = true, i
		}
	}
	equal(t, "the number of prompts", len(taken), senders*each)
	for _, sent := range texts {
		for id, text := range sent {
			response, err := service.Call(t.Context(), api.Request{Read: &api.ReadRequest{Target: string(id)}}, nil)
			if err != nil || response.Read.Reply == nil || *response.Read.Reply != "re: "+text {
				t.Fatalf("the reply to %q is %+v (%v)", text, response.Read, err)
			}
		}
	}
}

func TestAWaitLoopSeesEachOfFiveThousandTurnEndsOnce(t *testing.T) {
	const agents, turns = 200, 25
	w := newLoadedWorld(t)
	_, names := w.crowd(agents, scripted("-report", "osc"))
	service, cursor := w.service(), api.Cursor(w.cursor())
	var sending sync.WaitGroup
	defer sending.Wait()
	for i, name := range names {
		sending.Go(func() {
			for turn := range turns {
				request := api.SendRequest{Target: name, Text: fmt.Sprintf("[[sleep %dms]]", (i+turn)%4*(i%10))}
				if _, err := service.Call(t.Context(), api.Request{Send: &request}, nil); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	seen := map[string]int{}
	for range agents * turns {
		request := api.WaitRequest{Targets: names, Any: true, Since: cursor, Timeout: new(patience)}
		response, err := service.Call(t.Context(), api.Request{Wait: &request}, nil)
		if err != nil || response.Wait.Outcome != api.OutcomeDone || len(response.Wait.Results) != 1 {
			t.Fatalf("the wait ended with %+v (%v)", response.Wait, err)
		}
		result := response.Wait.Results[0]
		seen[result.Name]++
		equal(t, "the turn of "+result.Name, result.Turn, seen[result.Name])
		cursor = response.Wait.Cursor
	}
	w.baton(append([]string{"wait", "--any", "--since", string(cursor), "--timeout", "0.2"}, names...)...).exits(124)
}

func TestAHundredKillsOfTheDaemonLoseAndDoubleNothing(t *testing.T) {
	w := newLoadedWorld(t)
	agents, _ := w.crowd(3, scripted())
	agents = append(agents, w.agent("reporting", "-report", "command"))
	var stop atomic.Bool
	var asking sync.WaitGroup
	asked := make([][]string, 2*len(agents))
	for asker := range asked {
		asking.Go(func() {
			for i := 0; !stop.Load() && !t.Failed(); i++ {
				text := fmt.Sprint("asker ", asker, " task ", i)
				asked[asker] = append(asked[asker], text)
				r := w.start("ask", agents[asker/2].name, text, "--timeout", patience.String())
				<-r.done
				// A receipt may be unsure for a while. It must then catch up.
				if id := strings.Fields(r.stderr.String() + " - -")[1]; r.ProcessState.ExitCode() == 4 {
					r = w.startProgram("/bin/sh", "-c", "baton wait "+id+" >&2 && baton read "+id)
					<-r.done
				}
				if r.stdout.String() != "re: "+text+"\n" {
					t.Errorf("%q got %q, and %s", text, r.stdout.String(), r.stderr.String())
				}
			}
		})
	}
	moments := rand.New(rand.NewPCG(1, 2))
	for killed := 0; killed < 100 && !t.Failed(); killed++ {
		pid := w.daemon().PID
		time.Sleep(time.Duration(moments.IntN(60_000)) * time.Microsecond)
		w.signal(pid, syscall.SIGKILL)
		w.eventually("another daemon runs", func() bool { return w.daemon().PID != pid })
	}
	stop.Store(true)
	asking.Wait()

	for i, a := range agents {
		times := map[string]int{}
		for _, body := range a.bodies() {
			times[body]++
		}
		for _, text := range append(asked[2*i], asked[2*i+1]...) {
			equal(t, "the times that "+text+" was taken", times[text], 1)
		}
		equal(t, "the turns of "+a.name, w.show(a.name).Turn, len(times))
	}
}
