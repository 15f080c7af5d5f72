package e2e

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"baton/internal/api"
	"baton/internal/doctor"
)

// settings describes everything in HOME but baton's own state.
func (w *world) settings() map[string]string {
	w.t.Helper()
	found := map[string]string{}
	err := filepath.Walk(w.Home, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		if info.Name() == ".local" {
			return filepath.SkipDir
		}
		text, _ := os.ReadFile(path) // a folder has none
		link, _ := os.Readlink(path)
		found[strings.TrimPrefix(path, w.Home+"/")] = info.Mode().String() + " " + link + " " + string(text)
		return nil
	})
	if err != nil {
		w.t.Fatal(err)
	}
	return found
}

func (w *world) settingsAre(want map[string]string) {
	w.t.Helper()
	if got := w.settings(); !maps.Equal(got, want) {
		w.t.Fatalf("HOME holds\n%q\nwant\n%q", got, want)
	}
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func TestSetupTwiceAndUndo(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		".claude/settings.json":           "{\n    // mine\n    \"hooks\": {\n        \"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"say done\"}]}]\n    }\n}\n",
		".claude.json":                    `{"mcpServers":{},"token":"a-secret"}` + "\n",
		".codex/config.toml":              "# mine\nmodel = \"x\"\n",
		".gemini/settings.json":           "{\n  \"theme\": \"x\"\n}\n",
		".config/opencode/opencode.jsonc": "{\n  \"model\": \"x\", // mine\n}\n",
		".tmux.conf":                      "set -g mouse on\n",
	}
	for name, save := range map[string]func(w *world, path, text string){
		"absent":           func(w *world, path, _ string) { w.must(os.MkdirAll(filepath.Dir(path), 0o700)) },
		"empty":            func(w *world, path, _ string) { w.write(path, "") },
		"no final newline": func(w *world, path, text string) { w.write(path, strings.TrimSuffix(text, "\n")) },
		"BOM and CRLF":     func(w *world, path, text string) { w.write(path, "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")) },
		"symlink": func(w *world, path, text string) {
			w.must(os.MkdirAll(filepath.Dir(path), 0o700))
			w.must(os.Symlink(w.write(w.Home+"/dotfiles"+strings.TrimPrefix(path, w.Home), text), path))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			for path, text := range files {
				save(w, filepath.Join(w.Home, path), text)
			}
			before := w.settings()
			shown := w.baton("setup", "--dry-run").exits(0).mentions("hook claude --installed", "TMUX_PANE", "Hooks need review")
			equal(t, "the plan shows the user's settings", strings.Contains(shown.stdout, "a-secret"), false)
			w.baton("setup").exits(3).mentions("--yes")
			w.settingsAre(before)

			w.ok("setup", "--yes")
			after := w.settings()
			for path, want := range map[string]string{
				".claude/settings.json": "hook claude --installed", ".claude.json": `"mcp"`, ".claude/skills/baton/SKILL.md": w.ok("skill"),
				".codex/hooks.json": "hook codex --installed", ".codex/config.toml": "[mcp_servers.baton]", ".tmux.conf": "@agent_state",
				".gemini/settings.json": "hook gemini --installed", ".config/opencode/plugins/baton.js": "hook opencode --installed",
			} {
				equal(t, path+" has baton's part", strings.Contains(after[path], want), true)
			}
			w.baton("setup", "--yes").exits(0).prints("nothing to change")
			w.settingsAre(after)
			w.ok("setup", "--undo", "--yes")
			w.settingsAre(before)
		})
	}
}

func TestSetupRefusesAndChangesNothing(t *testing.T) {
	t.Parallel()
	for cause, spoil := range map[string]func(w *world){
		"read-only":      func(w *world) { w.must(os.Chmod(w.write(w.Home+"/.codex/hooks.json", "{}"), 0o444)) },
		"not valid JSON": func(w *world) { w.write(w.Home+"/.codex/hooks.json", `{"hooks": `) },
		"is not a list":  func(w *world) { w.write(w.Home+"/.codex/hooks.json", `{"hooks": {"UserPromptSubmit": 1}}`) },
		"not valid TOML": func(w *world) { w.write(w.Home+"/.codex/config.toml", "model =") },
		"written inline": func(w *world) { w.write(w.Home+"/.codex/config.toml", "mcp_servers = {}") },
		"leads nowhere":  func(w *world) { w.must(os.Symlink("gone", w.Home+"/.codex")) },
	} {
		t.Run(cause, func(t *testing.T) {
			w := newWorld(t)
			w.write(w.Home+"/.claude/settings.json", "{}")
			spoil(w)
			before := w.settings()
			w.baton("setup", "--yes").exits(3).mentions(cause, ".codex")
			w.settingsAre(before)
			w.ok("setup", "claude", "--yes")
			w.ok("setup", "--undo", "--yes")
			w.settingsAre(before)
		})
	}
}

func TestSetupLeavesTheUsersOwnBatonEntries(t *testing.T) {
	w := newWorld(t)
	w.write(w.Home+"/.claude.json", `{"mcpServers":{"baton":{"command":"baton","args":["mcp"]}}}`)
	w.write(w.Home+"/.claude/skills/baton/SKILL.md", "my own")
	w.write(w.Home+"/.codex/config.toml", "[mcp_servers.baton]\ncommand = 'baton'\n")
	before := w.settings()
	equal(t, "the number of things kept", strings.Count(w.ok("setup", "--yes"), "kept: "), 3)
	w.ok("setup", "--undo", "--yes")
	w.settingsAre(before)
}

func TestSetupAsks(t *testing.T) {
	w := newWorld(t)
	pane := w.shell()
	for _, answer := range []string{"n", "y"} {
		equal(t, "the number of files in HOME", len(w.settings()), 1)
		w.typeLine(pane, "clear; baton setup tmux; echo exit $?")
		w.eventually("it asks", func() bool { return strings.HasSuffix(strings.TrimSpace(w.screen(pane)), "[y/N]") })
		w.typeLine(pane, answer)
		w.awaitScreen(pane, map[string]string{"n": "exit 3", "y": "exit 0"}[answer])
	}
	equal(t, "the config has the dots", strings.Contains(w.settings()[".tmux.conf"], "●"), true)
}

func TestInstalledHookLine(t *testing.T) {
	w := newWorld(t)
	w.ok("setup", "claude", "--yes")
	text, err := os.ReadFile(w.Home + "/.claude/settings.json")
	w.must(err)
	line := decode[struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}](result{t: t, stdout: string(text)}).Hooks["Stop"][0].Hooks[0].Command
	equal(t, "it names the link that outlasts an upgrade", strings.Contains(line, w.Bin+"/baton"), true)
	const payload = `{"hook_event_name":"UserPromptSubmit","prompt":"hello"}`
	w.fed(payload).sh(line).exits(0).prints("")
	equal(t, "a daemon runs after a hook outside tmux", w.daemon().Running, false)

	program := w.write("agent", "#!/bin/sh\nprintf %s '"+payload+"' | sh -c \"$1\"; echo hooked; read -r _")
	for wired, turns := range map[string]int{"": 1, "codex": 1, "claude": 0} {
		pane := w.shell()
		w.tmux("respawn-pane", "-k", "-t", pane, "env", "BATON_WIRED="+wired, program, line)
		w.awaitScreen(pane, "hooked")
		w.eventually("its turns are counted", func() bool { return w.show(pane).Turn == turns })
	}

	w.must(os.Rename(w.Bin+"/baton", w.Bin+"/gone"))
	defer func() { w.must(os.Rename(w.Bin+"/gone", w.Bin+"/baton")) }()
	equal(t, "what it says without baton", w.fed(payload).sh(line).exits(0).stderr, "")
}

func TestDotsWithARealClient(t *testing.T) {
	w := newWorld(t)
	config := w.write(w.Home+"/.tmux.conf", `set -g status-style bg=black
set -g window-status-format '<#W>'
set -g window-status-current-format '[#W]'
set-hook -g after-set-option 'set-environment -g SET yes'
set-hook -g session-window-changed 'set-environment -g SWITCHED yes'
`)
	home := w.shell()
	w.tmux("pipe-pane", "-t", home, "cat >"+w.Work+"/piped")
	w.tmux("set-buffer", "my clipboard")
	outer := w.attachClient()
	users := func() string {
		return w.tmux("show-options", "-gv", "after-set-option[0]") + w.tmux("show-options", "-gv", "session-window-changed[0]") +
			w.tmux("list-buffers") + w.tmux("list-clients", "-F", "#{client_pid} #{pane_id} #{pane_pipe}")
	}
	shows := func(tab string) {
		t.Helper()
		w.eventually("the status line shows "+tab, func() bool { return strings.Contains(outer("capture-pane", "-p", "-e"), tab) })
	}
	before := users()
	w.ok("setup", "tmux", "--yes")
	a := w.agent("a")
	shows("<a> ")
	_, finish := a.hold("work")
	shows("<a>\x1b[34m●")
	finish()
	shows("<a>\x1b[33m●")
	a.ask("[[run true]]").exits(5)
	shows("<a>\x1b[31m●")
	w.ok("send", "a", "--answer", "--choose", "1", "--wait")
	shows("<a>\x1b[33m●")
	equal(t, "the user's hooks, buffers, focus and pipe", users(), before)

	outer("send-keys", "C-b", "n")
	shows("[a]\x1b[33m○")
	equal(t, "the state", w.show("a").State, api.Idle)
	equal(t, "what the user's hook did", w.tmux("show-environment", "-g", "SWITCHED"), "SWITCHED=yes")

	// The config gives the same format as setup did, also when it is loaded over itself.
	format := func() string { return w.tmux("show-options", "-gwv", "window-status-format") }
	dotted := format()
	w.tmux("source-file", config)
	equal(t, "the format after a reload", format(), dotted)
	text, _ := os.ReadFile(config)
	_, added, _ := strings.Cut(string(text), "\n\n")
	w.tmux("source-file", w.write("added.conf", added))
	equal(t, "the format after baton's lines alone", format(), dotted)
	w.ok("setup", "--undo", "--yes")
	equal(t, "the format after an undo", format(), "<#W>")
	equal(t, "a new server's format has the dot", strings.Contains(w.tmux("-u", "-L", "fresh", "-f", w.Work+"/added.conf", "start-server", ";", "show-options", "-gwv", "window-status-format"), "○"), true)
}

func TestDoctor(t *testing.T) {
	w := newWorld(t)
	check := func(code int, name string, status doctor.Status, fix string) {
		t.Helper()
		for _, c := range decode[doctor.Report](w.baton("doctor", "--json").exits(code)).Checks {
			if c.Name == name && c.Status == status && strings.Contains(c.Fix, fix) {
				return
			}
		}
		t.Fatalf("%s is not %s with the fix %q:\n%s", name, status, fix, w.baton("doctor").stdout)
	}
	w.write(w.Home+"/.codex/config.toml", "")
	check(0, "codex", doctor.Warned, "baton setup codex")
	equal(t, "doctor started a daemon", w.daemon().Running, false)
	w.ok("setup", "--yes")
	check(0, "codex", doctor.Warned, "Hooks need review")
	w.agent("a")
	check(0, "dots", doctor.Passed, "")
	w.baton("doctor").exits(0).mentions("ok daemon: pid", w.Tmux.Socket)
	w.write(w.Home+"/.config/baton/config.toml", "nonsense = 1")
	check(1, "config", doctor.Failed, "correct the file")
	w.must(os.Remove(w.Bin + "/tmux"))
	w.write(w.Bin+"/tmux", "#!/bin/sh\necho tmux 3.0a")
	check(1, "tmux", doctor.Failed, "install tmux 3.2")
}

func TestSetupPageExamplesRun(t *testing.T) {
	w := newWorld(t)
	before := w.settings()
	w.sh(asScript(examples(t, "docs/setup.md", "sh"), "")).exits(0).mentions("claude: add the hooks", "ok dots", "tmux: remove the dots")
	w.settingsAre(before)
}

func TestOnlyAWiredLaunchSilencesInstalledHooks(t *testing.T) {
	w := newWorld(t)
	const show = `echo "wired=<$BATON_WIRED>"; read -r _`
	for name, c := range map[string]struct{ script, want string }{
		"takes":   {show, "wired=<claude>"},
		"refuses": {`case $1 in --plugin-dir*) echo "unknown option $1"; exit 1; esac; ` + show, "wired=<>"},
	} {
		program := w.write(name+"/claude", "#!/bin/sh\n"+c.script)
		w.with("BATON_WIRED=claude").ok("spawn", "--name", name, "--", program)
		w.awaitScreen(w.show(name).Pane, c.want)
	}
}
