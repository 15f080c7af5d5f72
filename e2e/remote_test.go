package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"baton/internal/api"
	"baton/internal/scripted/term"
	"baton/internal/testbed/sshhost"
)

// machine is another world, reached over ssh.
type machine struct {
	*world
	*sshhost.Host
	from    *world
	network *sshhost.Network
}

// machines gives the world a host of each name.
func (w *world) machines(names ...string) []*machine {
	w.t.Helper()
	network, err := sshhost.New(w.Sandbox)
	if err != nil {
		w.t.Fatal(err)
	}
	baton, _ := os.Readlink(filepath.Join(w.Bin, "baton"))
	var machines []*machine
	for _, name := range names {
		m := &machine{world: newWorldWith(w.t, filepath.Base(filepath.Dir(baton))), from: w, network: network}
		if m.Host, err = network.Add(name, m.Sandbox); err != nil {
			w.t.Fatal(err)
		}
		machines = append(machines, m)
	}
	w.t.Cleanup(network.Close)
	return machines
}

// worker spawns a scripted agent on the machine from afar, and returns it as seen from there.
func (m *machine) worker(name string, flags ...string) *worker {
	m.t.Helper()
	command, prompts := scripted(flags...).prepare(m.world, name)
	spawned := decode[api.Agent](m.from.baton(append([]string{"spawn", "--json", "--wait", "--host", m.Name, "--name", name, "--"}, command...)...).exits(0))
	equal(m.t, "the name", spawned.Name, name+"@"+m.Name)
	return &worker{world: m.from, name: spawned.Name, pane: spawned.Pane, prompts: prompts}
}

func (w *world) configureHosts(names ...string) {
	w.write(filepath.Join(w.Home, ".config/baton/config.toml"), `hosts = ["`+strings.Join(names, `", "`)+`"]`)
}

func (w *world) waitJSON(code int, args ...string) api.WaitResult {
	w.t.Helper()
	return decode[api.WaitResult](w.baton(append([]string{"wait", "--json"}, args...)...).exits(code))
}

// resultLines is "OUTCOME NAME" for each result, sorted.
func resultLines(r api.WaitResult) string {
	var lines []string
	for _, result := range r.Results {
		lines = append(lines, string(result.Outcome)+" "+result.Name)
	}
	slices.Sort(lines)
	return strings.Join(lines, ", ")
}

func hostname(t *testing.T) string {
	name, err := os.Hostname()
	if err != nil {
		t.Fatal(err)
	}
	return name
}

func TestRemoteEveryCommand(t *testing.T) {
	w := newWorld(t)
	vm := w.machines("vm")[0]
	a := vm.worker("a")
	const hostile = "$(touch pwned) `touch pwned` '; touch pwned #"
	a.ask(hostile + " [[say hi]]").exits(0).prints("hi").mentions("@vm")
	a.took(hostile + " [[say hi]]")
	w.baton("read", "a@vm", "--reply").exits(0).prints("hi")
	equal(t, "the agent of its pane", w.show(a.pane).Name, "a@vm")
	equal(t, "the agent of its window", w.show(w.show("a@vm").Window).Name, "a@vm")
	w.baton("ls", "--host", "vm").exits(0).mentions("a@vm")

	running, finish := a.hold("one")
	queued, answered := w.send("a@vm", "two"), w.send("a@vm", "three")
	w.baton("cancel", string(queued.ID)).exits(0).prints("cancelled " + string(queued.ID) + " a@vm")
	w.ok("reply", string(answered.ID), "by hand")
	w.baton("read", string(answered.ID)).exits(0).prints("by hand")
	w.baton("messages", "a@vm").exits(0).mentions(string(running))
	w.baton("wait", string(running), "--timeout", "0").exits(124).mentions("`baton wait " + string(running) + "`")
	w.baton("kill", "a@vm").exits(3).mentions("`baton kill a@vm --force`")
	finish()
	w.baton("wait", string(running)).exits(0).prints("done a@vm")

	a.ask("[[run true]]").exits(5).mentions("baton send a@vm --answer")
	w.ok("interrupt", "a@vm")
	w.baton("name", "a@vm", "b").exits(0).mentions("b@vm")
	w.baton("show", "a@vm").exits(1).mentions("on vm, no agent is named a", "use one of: b@vm")
	w.baton("kill", "b@vm").exits(0).prints("killed b@vm")
	_, ever := vm.Connections()
	equal(t, "the number of connections for all this", ever, 1)
	equal(t, "a shell's having read the message", vm.sh("find .. -name pwned").text(), "")
}

func TestRemoteSpawnTakesNothingAlong(t *testing.T) {
	w := newWorld(t)
	vm := w.machines("vm")[0]
	vm.write(vm.Profile, "export THERE=yes")
	vm.write(filepath.Join(vm.Home, "src/keep"), "")
	for cwd, want := range map[string]string{"": vm.Home, "src": vm.Home + "/src", "~/src": vm.Home + "/src", vm.Work: vm.Work} {
		name := w.with("API_KEY=secret").ok("spawn", "--host", "vm", "--cwd", cwd, "--", "sh", "-c", `echo "[$API_KEY] [$THERE] $PWD."`)
		w.baton("wait", name, "--until", "exited").exits(0)
		w.baton("read", name).exits(0).mentions("[] [yes] " + want + ".")
	}
}

func TestRemoteFanIn(t *testing.T) {
	w := newWorld(t)
	workers, names := []*worker{w.agent("w")}, []string{"w"}
	for _, m := range w.machines("a", "b", "c") {
		workers = append(workers, m.worker("w"))
		names = append(names, "w@"+m.Name)
	}
	w.configureHosts("a", "b", "c")
	listed := decode[api.AgentList](w.baton("ls", "--all-hosts", "--json").exits(0))
	equal(t, "the number of agents", len(listed.Agents), 4)
	var finishes []func()
	for _, a := range workers {
		_, finish := a.hold("work")
		finishes = append(finishes, finish)
	}
	all := w.start(append([]string{"wait", "--json"}, names...)...)
	finishes[2]()
	first := w.waitJSON(0, append(names, "--any")...)
	equal(t, "the first", resultLines(first), "done w@b")
	equal(t, "the end of the wait for all", all.ended(), false)
	partial := w.waitJSON(124, append(names, "--timeout", "0")...)
	equal(t, "those done at the timeout", resultLines(partial), "done w@b")
	for _, finish := range finishes {
		finish()
	}
	equal(t, "all", resultLines(decode[api.WaitResult](all.result().exits(0))), "done w, done w@a, done w@b, done w@c")

	// The cursor of the first answer leads to each of the others once, and an exit is not told twice either.
	w.ok("kill", "w@c")
	var heard api.WaitResult
	cursor := first.Cursor
	for len(heard.Results) < 4 {
		next := decode[api.WaitResult](w.baton(append([]string{"wait", "--json", "--any", "--since", string(cursor)}, names...)...))
		heard.Results, cursor = append(heard.Results, next.Results...), next.Cursor
	}
	equal(t, "the rest", resultLines(heard), "done w, done w@a, done w@c, exited w@c")
	equal(t, "what is left", resultLines(w.waitJSON(124, append(names, "--any", "--since", string(cursor), "--timeout", "0")...)), "")

	// Waiting for all since a cursor counts those that had finished before it.
	workers[1].ask("more").exits(0)
	equal(t, "the news", resultLines(w.waitJSON(0, "w", "w@a", "w@b", "--since", string(cursor))), "done w@a")

	var ends []string
	for cursor, more := listed.Cursor, true; more; {
		page := decode[api.EventPage](w.baton("events", "--json", "--all-hosts", "--type", "turn-end", "--limit", "2", "--since", string(cursor)).exits(0))
		for _, event := range page.Events {
			ends = append(ends, event.Name)
		}
		cursor, more = page.NextCursor, page.More
	}
	slices.Sort(ends)
	equal(t, "the turn ends", strings.Join(ends, " "), "w w@a w@a w@b w@c")
}

func TestRemoteWaitForAllEndsOnADialog(t *testing.T) {
	w := newWorld(t)
	hosts := w.machines("a", "b")
	done, busy, blocked := hosts[0].worker("done"), hosts[0].worker("busy"), hosts[1].worker("w")
	done.ask("quick").exits(0)
	busy.hold("slow")
	blocked.ask("[[run true]]").exits(5)
	result := w.waitJSON(5, done.name, busy.name, blocked.name)
	equal(t, "the results", resultLines(result), "blocked w@b, done done@a")
	equal(t, "the hint", strings.Contains(result.Hint, "baton send w@b --answer"), true)
}

func TestRemoteCursorThatLacksAHost(t *testing.T) {
	w := newWorld(t)
	vm := w.machines("vm")[0]
	cursor := w.cursor()
	vm.worker("w").ask("quick").exits(0)
	first := w.waitJSON(0, "w@vm", "--since", cursor)
	equal(t, "the result", resultLines(first), "done w@vm")
	equal(t, "the gap", first.Gap, true)
	w.waitJSON(124, "w@vm", "--since", string(first.Cursor), "--timeout", "0")
	w.baton("wait", "w@vm", "--since", "nonsense@vm").exits(1).mentions("not a cursor", "baton events --host vm")
}

func TestRemoteSetUpFaults(t *testing.T) {
	fails := func(name string, spoil func(*machine), phrases ...string) {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			spoil(w.machines("vm")[0])
			w.baton("ls", "--host", "vm").exits(1).mentions(append(phrases, "vm is unreachable")...)
			w.baton("send", "w@vm", "hello", "--json").exits(1).mentions(`"input":"none"`, `"code":"unreachable"`)
		})
	}
	replaceBaton := func(script string) func(*machine) {
		return func(m *machine) {
			m.write(m.Profile, "PATH="+filepath.Dir(m.write("other/baton", "#!/bin/sh\n"+script))+":$PATH")
		}
	}
	fails("no baton", replaceBaton("exec baton-is-not-installed"), "not installed", "~/.local/bin/baton")
	fails("another protocol", replaceBaton("echo baton-link 99 v9.0.0; cat"), "v9.0.0", "same version")
	fails("endless start-up file", func(m *machine) { m.write(m.Profile, "yes") }, "start-up files")
	fails("start-up file that exits", func(m *machine) { m.write(m.Profile, "echo no entry >&2; exit 1") }, "no entry")
	fails("unknown host key", func(m *machine) { m.write(m.network.KnownHosts, "") }, "host key is not known", "`ssh vm`")
	fails("changed host key", func(m *machine) {
		m.write(m.network.KnownHosts, "vm "+m.sh("cat "+m.network.Key+".pub").stdout)
	}, "host key has changed")
	fails("no accepted key", func(m *machine) { m.write(m.network.Key+".pub", "") }, "password", "ssh-copy-id vm")
	fails("down", func(m *machine) { m.SetDown(true) }, "`ssh vm true`")
}

func TestRemoteChattyHostWithBatonOffThePath(t *testing.T) {
	w := newWorld(t)
	vm := w.machines("vm")[0]
	vm.sh("mkdir -p ~/.local/bin && ln -s " + vm.Bin + "/* ~/.local/bin").exits(0)
	vm.write(vm.Profile, `PATH=/usr/bin:/bin; echo Welcome; echo '{"id":1}'; echo warning >&2; printf 'no newline'`)
	vm.worker("w").ask("[[say hi]]").exits(0).prints("hi")
}

func TestRemoteHostIsNeverAnOption(t *testing.T) {
	w := newWorld(t)
	vm := w.machines("vm")[0]
	for _, host := range []string{"-oProxyCommand=touch pwned", "-V", "vm;touch pwned", "$(id)", "vm x", "me@-V", "", "a@b@c"} {
		w.baton("send", "--", "w@"+host, "hello").exits(2).mentions("is not a host")
		w.baton("spawn", "--host="+host, "--", "true").exits(2).mentions("is not a host")
		w.baton("ls", "--host="+host).exits(2).mentions("is not a host")
	}
	_, ever := vm.Connections()
	equal(t, "the number of connections", ever, 0)
}

func TestRemoteUsesTheCallersAgent(t *testing.T) {
	w := newWorld(t)
	vm := w.machines("vm")[0]
	w.agent("early") // the daemon starts without an ssh agent
	socket := filepath.Join(w.Root, "agent")
	w.startProgram("/usr/bin/ssh-agent", "-D", "-a", socket)
	caller := w.with("SSH_AUTH_SOCK=" + socket)
	w.eventually("the agent holds the key", func() bool { return caller.sh("ssh-add "+vm.network.Key+" && rm "+vm.network.Key).code == 0 })
	w.baton("ls", "--host", "vm").exits(1).mentions("ssh-add")
	caller.ok("ls", "--host", "vm")
}

func TestRemoteCallerKeptToAgents(t *testing.T) {
	w := newWorld(t)
	hosts := w.machines("listed", "other")
	w.configureHosts("listed")
	hosts[0].worker("w")
	pane := hosts[0].shell()
	c, err := w.Client()
	if err != nil {
		t.Fatal(err)
	}
	c.Caller.AgentsOnly = true
	code := func(request api.Request) api.Code {
		_, err := c.Call(t.Context(), request, nil)
		return api.CodeOf(err)
	}
	equal(t, "reading an agent", code(api.Request{Read: &api.ReadRequest{Target: "w@listed"}}), "")
	for what, request := range map[string]api.Request{
		"a shell":         {Send: &api.SendRequest{Target: pane + "@listed", Text: "id", Force: true}},
		"another user":    {Read: &api.ReadRequest{Target: "w@nobody@listed"}},
		"a spawn":         {Spawn: &api.SpawnRequest{Host: "other", Token: "t", Command: []string{"baton", term.Command}}},
		"a hand-off":      {Send: &api.SendRequest{Target: "w@listed", Text: "go", After: []string{"w@other"}}},
		"a wait":          {Wait: &api.WaitRequest{Targets: []string{"w@listed", "w@other"}}},
		"a list":          {List: &api.ListRequest{Reach: api.Reach{Hosts: []string{"other"}}}},
		"a cursor's host": {Events: &api.EventsRequest{Since: "0-0@other"}},
	} {
		equal(t, what, code(request), api.CodeRefused)
	}
	_, ever := hosts[1].Connections()
	equal(t, "the number of connections to the other host", ever, 0)
}

func TestRemoteThroughMCP(t *testing.T) {
	w := newWorld(t)
	vm := w.machines("vm", "other")[0]
	w.configureHosts("vm")
	b := w.tools()
	cursor := b.call("session_events_poll", args{"allHosts": true}).Get("nextCursor").Str
	started := w.has(b.call("agent_start", args{"command": scriptedCommand(), "name": "w", "host": "vm", "prompt": "[[say hi]]"}), "sessionId", "w@vm", "cwd", vm.Home)
	found := w.has(b.call("session_monitor", monitoring("w@vm").and("since", cursor)), "sessionId", "w@vm", "reply", "hi", "gap", "")
	w.has(b.call("agent_output", args{"sessionId": started.Get("message.id").Str}), "reply", "hi")
	w.has(b.call("agent_prompt", args{"sessionId": "w@vm", "prompt": "[[say again]]", "wait": true}), "reply", "again")
	w.has(b.call("session_events_poll", args{"since": found.Get("nextCursor").Str, "types": []string{"turn-end"}}), "events.#", "1", "events.0.sessionId", "w@vm")
	w.has(b.call("session_list", args{"allHosts": true}), "agents.0.sessionId", "w@vm")
	b.call("agent_prompt", args{"sessionId": "w@vm", "prompt": "[[sleep 1h]]"})
	b.fails("agent_kill", args{"sessionId": "w@vm"}, `agent_kill {sessionId: \"w@vm\", force: true}`)
	w.has(b.call("agent_interrupt", args{"sessionId": "w@vm"}), "state", "idle")
	b.call("agent_kill", args{"sessionId": "w@vm"})
	b.fails("agent_start", args{"command": scriptedCommand(), "host": "other"}, "not a configured host")
}

func TestRemoteManualExamplesRun(t *testing.T) {
	w := newWorld(t)
	hosts := w.machines("vm1", "vm2")
	hosts[0].write(filepath.Join(hosts[0].Home, "src/api/keep"), "")
	w.sh(asScript(examples(t, "docs/remote.md", "sh"), "")).exits(0).mentions("re: Which port", "done api@vm1", "web@vm2\t")
	w.eventually("the hand-off is answered", func() bool { return strings.Contains(w.baton("read", "web@vm2", "--reply").stdout, "Call /health") })
}

func TestRemoteLargestMessage(t *testing.T) {
	w := newLoadedWorld(t)
	a := w.machines("vm")[0].worker("w")
	text := strings.Repeat("<é>\"\\ 9\n", api.MaxMessageBytes/9) + "."
	w.fed(text).ok("ask", "w@vm", "-")
	a.took(text)
}

// A request that is repeated over a new link can arrive while the original is still being taken.
func TestARepeatOfWhatIsAlreadyDoneSucceeds(t *testing.T) {
	w := newWorld(t)
	w.agent("w").hold("busy")
	service := w.service()
	for _, request := range []api.Request{
		{Cancel: &api.TargetRequest{Target: string(w.send("w", "one").ID)}},
		{Reply: &api.ReplyRequest{ID: w.send("w", "two").ID, Text: "yes"}},
		{Rename: &api.RenameRequest{Target: "w", Name: "renamed"}},
	} {
		for i, succeeds := range []bool{true, false, true} {
			request.Repeated = i == 2
			if _, err := service.Call(t.Context(), request, nil); (err == nil) != succeeds {
				t.Fatalf("attempt %d of %+v gives %v", i, request, err)
			}
		}
	}
}

func TestRemoteThroughAJumpHost(t *testing.T) {
	w := newWorld(t)
	hosts := w.machines("gate", "vm")
	if err := hosts[1].HideBehind(hosts[0].Host); err != nil {
		t.Fatal(err)
	}
	hosts[1].worker("w").ask("hello").exits(0).prints("re: hello")
	_, ever := hosts[0].Connections()
	equal(t, "the number of connections to the jump host", ever, 1)
}

func TestRepeatsThatOverlapActOnce(t *testing.T) {
	w := newWorld(t)
	w.shell()
	c, err := w.Client()
	if err != nil {
		t.Fatal(err)
	}
	command, prompts := scripted().prepare(w, "w")
	for _, request := range []api.Request{
		{Spawn: &api.SpawnRequest{Token: "token", Name: "w", Command: command, Env: w.Env, Cwd: w.Work}},
		{Send: &api.SendRequest{ID: api.NewMessageID(), Target: "w", Text: "once", Wait: true}},
	} {
		var repeats sync.WaitGroup
		for range 16 {
			repeats.Go(func() {
				if _, err := c.Call(t.Context(), request, nil); err != nil {
					t.Error(err)
				}
			})
		}
		repeats.Wait()
	}
	(&worker{world: w, name: "w", prompts: prompts}).wokenBy("once")
}
