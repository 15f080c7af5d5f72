package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"baton/internal/api"
)

func TestRemoteCutFiftyTimesUnderLoad(t *testing.T) {
	const cuts, senders = 50, 4
	w := newLoadedWorld(t)
	vm := w.machines("vm")[0]
	workers := []*worker{vm.worker("x"), vm.worker("y")}
	start := decode[api.EventPage](w.baton("events", "--host", "vm", "--json").exits(0)).NextCursor
	follower := w.start("events", "--follow", "--json", "--host", "vm", "--since", string(start))
	c, err := w.Client()
	if err != nil {
		t.Fatal(err)
	}

	var over atomic.Bool
	var asked, heard atomic.Int64
	var asking sync.WaitGroup
	sent := make([][]string, senders)
	for i := range senders {
		asking.Go(func() {
			for n := 0; !over.Load(); n++ {
				word := fmt.Sprintf("s%dn%d", i, n)
				send := api.SendRequest{ID: api.NewMessageID(), Target: workers[i%2].name, Text: "[[say " + word + "]]", Wait: true}
				response, err := c.Call(t.Context(), api.Request{Send: &send}, nil)
				if err != nil || response.Send.Reply == nil || *response.Send.Reply != word {
					t.Errorf("asking for %s: %+v, %v", word, response.Send, err)
					return
				}
				sent[i] = append(sent[i], send.Text)
				asked.Add(1)
			}
		})
	}
	var turns sync.Map
	go func() {
		for cursor := start; ; {
			response, err := c.Call(t.Context(), api.Request{Wait: &api.WaitRequest{Targets: []string{"x@vm", "y@vm"}, Any: true, Since: cursor}}, nil)
			if err != nil {
				return // the count below then falls short
			}
			for _, result := range response.Wait.Results {
				if _, twice := turns.Swap(result.Message, true); !twice {
					heard.Add(1)
				} else {
					heard.Store(-1 << 32)
				}
			}
			cursor = response.Wait.Cursor
		}
	}()
	for range cuts {
		before := asked.Load()
		w.eventually("an ask gets through", func() bool { return asked.Load() > before || t.Failed() })
		time.Sleep(rand.N(10 * time.Millisecond)) // so that cuts fall on every step of a send
		vm.Cut()
		_, ever := vm.Connections()
		w.eventually("it connects again", func() bool {
			_, now := vm.Connections()
			return now > ever || asked.Load() > before+2*senders+20 || t.Failed()
		})
	}
	over.Store(true)
	asking.Wait()
	if _, ever := vm.Connections(); ever <= cuts {
		t.Fatalf("there were only %d connections", ever)
	}

	for i, a := range workers {
		want, got := slices.Concat(sent[i], sent[i+2]), a.bodies()
		slices.Sort(want)
		slices.Sort(got)
		equal(t, "what "+a.name+" took", strings.Join(got, ""), strings.Join(want, ""))
	}
	w.eventually("the waits have heard of each turn once", func() bool { return heard.Load() == asked.Load() })
	own, _ := api.SplitHost(string(start))
	logged := decode[api.EventPage](vm.baton("events", "--json", "--since", own).exits(0)).Events
	w.eventually("the follower has caught up", func() bool { return strings.Count(follower.stdout.String(), "\n") >= len(logged) })
	followed := json.NewDecoder(strings.NewReader(follower.stdout.String()))
	for _, want := range logged {
		var got api.Event
		if err := followed.Decode(&got); err != nil {
			t.Fatal(err)
		}
		equal(t, "the next event", got.Cursor, want.Cursor+"@vm")
	}
	t.Logf("%d asks and %d events", asked.Load(), len(logged))
}

func TestRemotePartition(t *testing.T) {
	w := newWorld(t)
	hosts := w.machines("up", "down")
	w.configureHosts("up", "down")
	near, far := hosts[0].worker("w"), hosts[1].worker("w")
	_, finishNear := near.hold("near")
	_, finishFar := far.hold("far")
	waiting, asking := w.start("wait", "w@down"), w.start("ask", "w@down", "[[say through]]")
	follower := w.start("events", "--follow", "--all-hosts", "--since", string(decode[api.AgentList](w.baton("ls", "--all-hosts", "--json")).Cursor))
	hosts[1].awaitWaits(2)
	w.eventually("the ask is accepted", func() bool { return strings.Contains(asking.stderr.String(), "message m-") })
	// The link keeps its order, so the daemon knows that the wait has begun once this is answered.
	w.show("w@down")

	hosts[1].SetDown(true)
	for _, r := range []*running{waiting, asking, follower} {
		w.eventually("the host is named", func() bool { return strings.Contains(r.stderr.String(), "down is unreachable") })
	}
	listed := decode[api.AgentList](w.baton("ls", "--all-hosts", "--json").exits(0))
	equal(t, "the agents", len(listed.Agents), 1)
	equal(t, "the unreachable host", listed.Unreachable[0].Host, "down")
	finishNear()
	first := w.waitJSON(0, "--any", "w@down", "w@up")
	equal(t, "the result", resultLines(first), "done w@up")
	equal(t, "the unreachable host", first.Unreachable[0].Host, "down")
	w.eventually("the other host is followed", func() bool { return strings.Contains(follower.stdout.String(), "turn-end w@up") })

	finishFar()
	hosts[1].ok("wait", "w")
	w.killDaemon(false)
	for _, r := range []*running{waiting, asking} {
		w.eventually("the next daemon tries the host", func() bool { return strings.Count(r.stderr.String(), "baton keeps trying") >= 2 })
	}
	hosts[1].SetDown(false)
	waiting.result().exits(0).prints("done w@down")
	asking.result().exits(0).prints("through")
	w.eventually("what it missed is followed", func() bool { return strings.Count(follower.stdout.String(), "turn-end w@down") == 2 })
}

func TestRemoteSilentHost(t *testing.T) {
	w := newWorld(t)
	vm := w.machines("vm")[0]
	w.configureHosts("vm")
	far := vm.worker("w")
	w.agent("near")
	_, finish := far.hold("busy")
	asking := w.start("ask", "w@vm", "--timeout", "3s", "asked")
	w.eventually("the ask is accepted", func() bool { return strings.Contains(asking.stderr.String(), "message m-") })
	vm.Freeze()
	sending := w.start("send", "w@vm", "once")
	w.baton("ls", "--all-hosts").exits(0).mentions("near", "vm is unreachable")
	w.baton("wait", "w@vm", "--timeout", "0").exits(124).mentions("vm is unreachable")
	asking.result().exits(124).mentions("@vm` waits on")
	vm.Cut()
	sending.result().exits(0)
	finish()
	far.wokenBy("busy", "asked", "once")
}

func TestRemoteTop(t *testing.T) {
	w := newWorld(t)
	vm := w.machines("vm")[0]
	w.configureHosts("vm")
	w.agent("near")
	far := vm.worker("far")
	top, piped := w.terminal(100, 24, "baton top --all-hosts"), w.start("top", "--host", "vm")
	top.shows("near +idle", "far@vm +idle")
	far.ask("[[run true]]").exits(5)
	top.shows("far@vm +blocked")
	w.eventually("the pipe tells of it", func() bool { return strings.Contains(piped.stdout.String(), "far@vm\tblocked") })
	vm.SetDown(true)
	top.shows("near +idle", "vm is unreachable")
	w.eventually("the pipe names the host", func() bool { return strings.Contains(piped.stderr.String(), "vm is unreachable") })
	vm.SetDown(false)
	top.shows("far@vm +blocked")
}
