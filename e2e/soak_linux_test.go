package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"baton/internal/api"
	"baton/internal/tmux"
)

// soak is mixed load under faults. It lasts for BATON_SOAK, or a few seconds.
type soak struct {
	*world
	random *rand.Rand
	mu     sync.Mutex
	// slots holds the agent that each worker now talks to, and waiters their running asks.
	slots   []api.Agent
	waiters map[*running]bool
	agents  []string
	asks    []soakAsk
	// lostAt is when the journal was last corrupted.
	lostAt time.Time
}

type soakAsk struct {
	agent, text string
	at          time.Time
	// told is what the ask printed. It is empty if the ask was killed.
	told api.SendResult
}

func TestSoak(t *testing.T) {
	length, err := time.ParseDuration(cmp.Or(os.Getenv("BATON_SOAK"), "24s"))
	if err != nil {
		t.Fatal(err)
	}
	s := &soak{world: newLoadedWorld(t), random: rand.New(rand.NewPCG(7, 9)), slots: make([]api.Agent, 6), waiters: map[*running]bool{}}
	s.shell()
	others := []func(){s.killWaiter, s.killAgent, s.killPane, s.freezeTmux, s.fillDisk, s.exhaustDescriptors}
	s.load(length/4, append(others, s.killDaemon, s.corruptJournal))
	s.load(length/4, append(others, s.killDaemon))
	// From here on one daemon runs, so that a leak adds up.
	s.load(length/8, others)
	before := s.resources()
	s.load(3*length/8, others)
	s.eventually(fmt.Sprintf("the daemon is back at %+v", before), func() bool {
		after := s.resources()
		t.Logf("before: %+v, after: %+v", before, after)
		return after.goroutines <= before.goroutines+4 && after.descriptors <= before.descriptors+8 && after.megabytes <= before.megabytes+25
	})
	s.checkReceipts()
}

// load runs the workers, and beside them every fault at least once, in random order.
func (s *soak) load(length time.Duration, faults []func()) {
	ctx, stop := context.WithCancel(s.t.Context())
	var workers sync.WaitGroup
	for slot := range s.slots {
		workers.Go(func() {
			for i := 0; ctx.Err() == nil; i++ {
				s.work(slot, i)
			}
		})
	}
	for end := time.Now().Add(length); time.Now().Before(end); {
		for _, i := range s.random.Perm(len(faults)) {
			time.Sleep(s.upTo(400 * time.Millisecond))
			faults[i]()
		}
	}
	stop()
	workers.Wait()
}

func (s *soak) upTo(d time.Duration) time.Duration { return time.Duration(s.random.Int64N(int64(d))) }

func (s *soak) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// try runs baton when any outcome will do, and decodes what it can.
func (s *soak) try(into any, args ...string) int {
	r := s.start(append([]string{"--json"}, args...)...)
	if args[0] == "ask" {
		s.locked(func() { s.waiters[r] = true })
		defer s.locked(func() { delete(s.waiters, r) })
	}
	select {
	case <-r.done:
	case <-time.After(patience):
		s.t.Errorf("baton %.200q hangs; the daemon's stacks are in its log", args)
		_ = syscall.Kill(s.daemon().PID, syscall.SIGQUIT)
		return -1
	}
	_ = json.Unmarshal([]byte(r.stdout.String()), into) // a killed command has printed nothing
	return r.ProcessState.ExitCode()
}

func (s *soak) work(slot, i int) {
	var agent api.Agent
	if s.locked(func() { agent = s.slots[slot] }); agent.Name == "" {
		var name string
		s.locked(func() {
			name = fmt.Sprint("w", len(s.agents))
			s.agents = append(s.agents, name)
		})
		command, _ := scripted("-report", []string{"both", "command"}[slot%2]).prepare(s.world, name)
		if s.try(&agent, slices.Concat([]string{"spawn", "--name", name, "--"}, command)...) != 0 {
			time.Sleep(20 * time.Millisecond)
			return
		}
		s.locked(func() { s.slots[slot] = agent })
	}
	ask := soakAsk{agent: agent.Name, text: "ask " + string(api.NewMessageID()), at: time.Now()}
	script := []string{"", "[[sleep 20ms]]", "[[run x]]", strings.Repeat(" ", 5000) + "[[sleep 0s]]"}[i%4]
	code := s.try(&ask.told, "ask", agent.Name, ask.text+script, "--queue", "--timeout", "10")
	s.locked(func() { s.asks = append(s.asks, ask) })
	if code == 5 {
		code = s.try(&api.SendResult{}, "send", agent.Name, "--choose", "1")
	}
	if code > 0 {
		// Whatever went wrong, a supervisor replaces the worker.
		_, _ = s.Tmux.Run(s.t.Context(), []string{"kill-pane", "-t", agent.Pane})
		s.locked(func() { s.slots[slot] = api.Agent{} })
	}
}

func (s *soak) someAgent() (agent api.Agent) {
	s.locked(func() { agent = s.slots[s.random.IntN(len(s.slots))] })
	return agent
}

func (s *soak) killWaiter() {
	s.locked(func() {
		for r := range s.waiters {
			_ = r.Process.Kill() // it may just have ended
			return
		}
	})
}

func (s *soak) killAgent() {
	// The pid is asked of tmux, so that it is one of this test's and still alive.
	if pane, err := s.Tmux.Pane(s.t.Context(), paneOf(s.someAgent())); err == nil && !pane.Dead {
		_ = syscall.Kill(pane.PID, syscall.SIGKILL)
	}
}

func (s *soak) killPane() {
	_, _ = s.Tmux.Run(s.t.Context(), []string{"kill-pane", "-t", string(paneOf(s.someAgent()))})
}

func (s *soak) freezeTmux() {
	server, err := s.Tmux.Info(s.t.Context())
	if err != nil {
		s.t.Fatal(err)
	}
	s.signal(server.PID, syscall.SIGSTOP)
	time.Sleep(s.upTo(1500 * time.Millisecond))
	s.signal(server.PID, syscall.SIGCONT)
}

func (s *soak) killDaemon() { s.world.killDaemon(s.random.IntN(4) == 0); s.ok("events") }

// limitDaemon takes a resource from the daemon for a moment.
func (s *soak) limitDaemon(resource int, to uint64) {
	pid := s.daemon().PID
	var before unix.Rlimit
	if err := unix.Prlimit(pid, resource, nil, &before); err != nil {
		s.t.Fatal(err)
	}
	for _, limit := range []unix.Rlimit{{Cur: to, Max: before.Max}, before} {
		if err := unix.Prlimit(pid, resource, &limit, nil); err != nil {
			s.t.Fatal(err)
		}
		time.Sleep(s.upTo(700 * time.Millisecond))
	}
}

// fillDisk makes each of the daemon's writes to a file fail, as a full disk does.
func (s *soak) fillDisk() { s.limitDaemon(unix.RLIMIT_FSIZE, 0) }

func (s *soak) exhaustDescriptors() { s.limitDaemon(unix.RLIMIT_NOFILE, uint64(s.random.IntN(40))) }

func (s *soak) corruptJournal() {
	status := s.daemon()
	s.signal(status.PID, syscall.SIGSTOP)
	for _, suffix := range []string{"", "-wal", "-shm"} {
		s.write(status.Journal+suffix, strings.Repeat("damaged ", 8192))
	}
	s.signal(status.PID, syscall.SIGKILL)
	s.eventually("another daemon runs", func() bool { return s.daemon().PID != status.PID })
	s.sh("cat " + status.Journal + ".corrupt-* | head -c 100").mentions("damaged")
	s.lostAt = time.Now()
}

type resources struct{ goroutines, descriptors, megabytes int }

// resources is what the daemon holds with every agent gone.
func (s *soak) resources() (r resources) {
	s.tmux("kill-window", "-a", "-t", "work:0")
	s.locked(func() { clear(s.slots) })
	s.eventually("no agent is left", func() bool { return s.baton("ls").code == 0 && s.daemon().Agents == 0 })
	status := s.daemon()
	open, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", status.PID))
	memory, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", status.PID))
	var size, resident int
	if _, err := fmt.Sscan(string(memory), &size, &resident); err != nil {
		s.t.Fatal(err)
	}
	return resources{goroutines: status.Goroutines, descriptors: len(open), megabytes: resident * os.Getpagesize() >> 20}
}

// checkReceipts holds what each ask was told, and what the journal says in the end, against the agents' own logs.
func (s *soak) checkReceipts() {
	taken := map[string]int{}
	for _, name := range s.agents {
		for _, entry := range s.entries(name) {
			if _, body, _ := strings.Cut(entry.Prompt, "\n"); strings.Count(entry.Prompt, "[baton ") > 1 {
				s.t.Errorf("%s took two messages as one: %.200q", name, entry.Prompt)
			} else if len(body) >= len("ask m-0123456789") {
				taken[body[:len("ask m-0123456789")]]++
			}
		}
	}
	service, replies := s.service(), 0
	for _, ask := range s.asks {
		receipts := []api.Message{ask.told.Message}
		if ask.told.ID != "" && ask.at.After(s.lostAt) {
			response, err := service.Call(s.t.Context(), api.Request{Messages: &api.TargetRequest{Target: string(ask.told.ID)}}, nil)
			if err != nil || response.Messages.Messages[0].Outcome == "" {
				s.t.Fatalf("%s has not ended: %+v (%v)", ask.told.ID, response.Messages, err)
			}
			receipts = append(receipts, response.Messages.Messages[0])
		}
		for _, receipt := range receipts {
			times := taken[ask.text]
			if times > 1 || receipt.Status == api.Delivered && times == 0 || receipt.Input == api.InputNone && receipt.Status != api.Queued && times > 0 {
				s.t.Errorf("%s took %q %d times, and the receipt is %+v", ask.agent, ask.text, times, receipt)
			}
		}
		if reply := ask.told.Reply; reply != nil {
			replies++
			equal(s.t, "the reply", *reply, "re: "+ask.text)
		}
	}
	if s.t.Logf("%d asks to %d agents, %d with a reply", len(s.asks), len(s.agents), replies); replies == 0 {
		s.t.Error("no ask got through")
	}
}

// paneOf is an agent's pane, or for an empty slot one that does not exist.
func paneOf(agent api.Agent) tmux.PaneID { return tmux.PaneID(cmp.Or(agent.Pane, "%999999")) }
