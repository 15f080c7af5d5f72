//go:build agents

package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"baton/internal/api"
	"baton/internal/testbed/agenthome"
	"baton/internal/tmux"
)

// agentLaunch is how the agent comes to run.
type agentLaunch string

const (
	launchSpawned    agentLaunch = "spawned"
	launchWithPrompt agentLaunch = "spawned with a first prompt"
	launchByHand     agentLaunch = "started by hand"
)

// randomHome is how a user has set an agent up.
type randomHome struct {
	launch agentLaunch
	setUp  bool // by `baton setup`
	// wrapper is a shell script that runs the agent, which it names as %s.
	wrapper string

	blocksStop     bool
	rejectsPrompts bool
	// permission is what a hook answers to every command: "allow", "deny", or nothing.
	permission string
	// slowHook is the event whose hook dawdles.
	slowHook string

	vim         bool
	reboundKeys bool
	noColor     bool
	suggestions bool
	painted     bool
}

const hookDawdle = 700 * time.Millisecond

func drawHome(rng *rand.Rand, ui agentInterface) randomHome {
	launch := drawOne(rng, launchSpawned, launchSpawned, launchWithPrompt, launchByHand, launchByHand)
	if chance(rng, 15) {
		return randomHome{launch: drawOne(rng, launchSpawned, launchByHand)}
	}
	isClaude := ui.program == "claude"
	keys := rng.IntN(100)
	return randomHome{
		launch: launch,
		// Codex has its user review the hooks that set-up adds, which only a start by hand gets past here.
		setUp:          chance(rng, 40) && (isClaude || launch == launchByHand),
		wrapper:        drawOne(rng, "", "", "", "", `exec env A=1 %s "$@"`, `sleep 1; %s "$@"; exit`),
		blocksStop:     chance(rng, 40),
		rejectsPrompts: chance(rng, 25),
		permission:     drawOne(rng, "", "", "", "allow", "deny"),
		slowHook:       drawOne(rng, "", "", "", "", "SessionStart", "UserPromptSubmit", "Stop"),
		vim:            keys < 15 && isClaude,
		reboundKeys:    keys >= 85,
		noColor:        chance(rng, 20),
		suggestions:    chance(rng, 25) && isClaude,
		painted:        chance(rng, 25),
	}
}

func (h randomHome) String() string {
	var traits []string
	for trait, has := range map[string]bool{
		"baton setup": h.setUp, "wrapper `" + h.wrapper + "`": h.wrapper != "",
		"Stop hook blocks": h.blocksStop, "prompt hook rejects": h.rejectsPrompts,
		"permission hook says " + h.permission: h.permission != "", h.slowHook + " hook dawdles": h.slowHook != "",
		"vim mode": h.vim, "rebound keys": h.reboundKeys,
		"NO_COLOR": h.noColor, "suggestions": h.suggestions, "painted": h.painted,
	} {
		if has {
			traits = append(traits, trait)
		}
	}
	if len(traits) == 0 {
		return string(h.launch) + ", plain"
	}
	slices.Sort(traits)
	return string(h.launch) + ", " + strings.Join(traits, ", ")
}

// hookScripts maps each event to the lines of the user's hook, which find the payload in $input.
func (h randomHome) hookScripts() map[string]string {
	scripts := map[string]string{}
	if h.slowHook != "" {
		scripts[h.slowHook] = fmt.Sprintln("sleep", hookDawdle.Seconds())
	}
	if h.blocksStop {
		scripts["Stop"] += `case $input in *'"stop_hook_active":true'*) ;; *` + untestedWord + `*) echo '{"decision":"block","reason":"the tests fail"}';; esac`
	}
	if h.rejectsPrompts {
		scripts["UserPromptSubmit"] += `case $input in *` + forbiddenWord + `*) echo 'not in this repository' >&2; exit 2;; esac`
	}
	if h.permission != "" {
		decision := `{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"` + h.permission + `"}}}`
		scripts["PermissionRequest"] = `case $input in *'touch ran-'*) echo '` + decision + `';; esac`
	}
	return scripts
}

// furnishHome installs the agent and writes the user's settings.
func (r *randomRun) furnishHome() {
	hooks := map[string]string{}
	for event, script := range r.home.hookScripts() {
		hooks[event] = r.write(filepath.Join(r.Home, "hooks", event), "#!/bin/sh\ninput=$(cat)\n"+script+"\n")
	}
	r.model = r.install(r.ui.program, r.ui.configure, agenthome.Options{Hooks: hooks})
	if r.home.vim {
		r.rewriteInHome(".claude.json", func(state string) string { return strings.Replace(state, "{", `{"editorMode":"vim",`, 1) })
	}
	if r.home.reboundKeys {
		r.rewriteInHome(r.ui.keysFile, func(settings string) string { return settings + r.ui.reboundKeys })
	}
	if r.home.noColor {
		r.Env = append(r.Env, "NO_COLOR=1")
	}
	if r.home.suggestions {
		r.Env = append(r.Env, "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION=1")
	}
	if r.home.painted {
		r.paint()
	}
	if r.home.setUp {
		r.ok("setup", r.ui.program, "--yes")
	}
}

func (r *randomRun) rewriteInHome(name string, change func(string) string) {
	path := filepath.Join(r.Home, name)
	before, err := os.ReadFile(path)
	if err != nil && !os.IsNotExist(err) {
		r.t.Fatal(err)
	}
	r.write(path, change(string(before)))
}

// startAgent returns as soon as a user could send: right after a spawn, or once an agent started by hand shows its box.
func (r *randomRun) startAgent(person *randomPerson) {
	command := []string{r.ui.program}
	if r.home.wrapper != "" {
		command = []string{r.write(filepath.Join(r.Home, "my-agent"), "#!/bin/sh\n"+fmt.Sprintf(r.home.wrapper, r.ui.program)+"\n")}
	}
	shell := r.shell()
	r.since = r.cursor()
	if r.home.launch == launchByHand {
		r.pane = shell
		person.startByHand(tmux.Quote(command[0]))
		return
	}
	if r.home.launch == launchWithPrompt {
		first := r.notes.add(randomTask{token: firstPromptToken, think: time.Second, sentAt: time.Now()})
		command = append(command, first.text())
	}
	r.pane = decode[api.Agent](r.baton(append([]string{"spawn", "--json", "--"}, command...)...).exits(0)).Pane
	r.notes.step("spawned %q in %s", command, r.pane)
}

// firstPromptToken marks the prompt on the agent's command line.
const firstPromptToken = "own00"
