package setup

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"baton/internal/agent"
	"baton/internal/agent/claude"
	"baton/internal/agent/codex"
	"baton/internal/agent/gemini"
	"baton/internal/agent/opencode"
	"baton/internal/agent/plugin"
	"baton/internal/skill"
	"baton/internal/tmux"
)

// target is a program that baton can be added to.
type target struct {
	// name is also the name of its command.
	name string
	// dir is its folder of settings, which shows that it is installed where its command is not on PATH.
	dir   func(Machine) string
	parts func(context.Context, Machine) []part
}

// targets is the table of what setup knows. A new agent needs one more row.
func targets() []target {
	return []target{
		{"claude", claudeDir, claudeParts},
		{"codex", codexDir, codexParts},
		{"gemini", geminiDir, geminiParts},
		{"opencode", opencodeDir, opencodeParts},
		{tmuxTarget, tmuxConfig, tmuxParts},
	}
}

// Targets names all that can be set up.
func Targets() (names []string) {
	for _, t := range targets() {
		names = append(names, t.name)
	}
	return names
}

// Has reports whether a target is installed.
func (m Machine) Has(name string) bool {
	if _, err := exec.LookPath(name); err == nil {
		return true
	}
	return slices.ContainsFunc(targets(), func(t target) bool { return t.name == name && exists(t.dir(m)) })
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// hookEnding takes the payload if baton is gone, so that the agent sees no failure.
const hookEnding = "; cat >/dev/null"

func (m Machine) hookLine(kind string) string {
	baton := tmux.Quote(m.Baton)
	return "test -x " + baton + " && exec " + baton + " hook " + kind + installedFlag + hookEnding
}

// hook is an entry in the form that Claude Code began and others took over.
func (m Machine) hook(kind string, timeout int, event string) entry {
	type hook struct {
		Type    string `json:"type"`
		Command string `json:"command"`
		Timeout int    `json:"timeout"`
	}
	return entry{path: []string{"hooks", event}, listed: true, value: encode(struct {
		Hooks []hook `json:"hooks"`
	}{[]hook{{"command", m.hookLine(kind), timeout}}})}
}

func (m Machine) hooks(kind string, timeout int, events []string) (hooks entries) {
	for _, event := range events {
		hooks = append(hooks, m.hook(kind, timeout, event))
	}
	return hooks
}

func (m Machine) mcpServer() entry {
	return entry{path: []string{"mcpServers", "baton"}, value: encode(struct {
		Command string            `json:"command"`
		Args    []string          `json:"args"`
		Env     map[string]string `json:"env"`
	}{m.Baton, []string{"mcp"}, map[string]string{installedVariable: "1"}})}
}

func skillIn(dir string) part {
	return part{what: "skill", path: filepath.Join(dir, "skills", "baton", "SKILL.md"), edit: ownFile{skill.Markdown(), "the page that `baton skill` prints"}}
}

func claudeDir(m Machine) string { return cmp.Or(m.getenv("CLAUDE_CONFIG_DIR"), m.home(".claude")) }

func claudeParts(ctx context.Context, m Machine) []part {
	events := claude.HookEvents()
	// An event that its settings name and it does not know stops Claude Code at start-up.
	if version := agent.AskVersion(ctx, "claude", nil); version == "" || version.Before(claude.InterruptSince) {
		events = slices.DeleteFunc(events, func(event string) bool { return event == "Interrupt" || event == "StopFailure" })
	}
	return []part{
		{what: "hooks", path: filepath.Join(claudeDir(m), "settings.json"), edit: m.hooks("claude", 5, events)},
		{what: "MCP server", path: filepath.Join(cmp.Or(m.getenv("CLAUDE_CONFIG_DIR"), m.home()), ".claude.json"), edit: entries{m.mcpServer()}},
		skillIn(claudeDir(m)),
	}
}

func codexDir(m Machine) string { return cmp.Or(m.getenv("CODEX_HOME"), m.home(".codex")) }

// CodexReview is what the user has to do before Codex runs the hooks.
const CodexReview = `Codex runs new hooks only once you have reviewed them: start codex now and trust them on its "Hooks need review" screen. Until then that screen stops spawned workers too`

// CodexAwaitsReview reports whether Codex has baton's hooks, and no record of a review of their file.
func (m Machine) CodexAwaitsReview() bool {
	hooks, _ := read(filepath.Join(codexDir(m), "hooks.json"))
	config, _ := read(filepath.Join(codexDir(m), "config.toml"))
	return strings.Contains(string(hooks), installedFlag) && !strings.Contains(string(config), "hooks.json:user_prompt_submit:")
}

func codexParts(_ context.Context, m Machine) []part {
	var hooks entries
	for _, event := range codex.HookEvents() {
		hooks = append(hooks, m.hook("codex", 3, event.Name))
	}
	server := tomlServer{command: m.Baton, rest: []string{`args = ["mcp"]`, `env_vars = ["TMUX", "TMUX_PANE"]`}}
	return []part{
		{what: "hooks", path: filepath.Join(codexDir(m), "hooks.json"), edit: hooks, note: CodexReview},
		{what: "MCP server", path: filepath.Join(codexDir(m), "config.toml"), edit: server},
		skillIn(codexDir(m)),
	}
}

func geminiDir(m Machine) string {
	return filepath.Join(cmp.Or(m.getenv("GEMINI_CLI_HOME"), m.home()), ".gemini")
}

func geminiParts(_ context.Context, m Machine) []part {
	const timeoutMilliseconds = 5000
	edit := append(m.hooks("gemini", timeoutMilliseconds, gemini.HookEvents()), m.mcpServer())
	return []part{{what: "hook and MCP server", path: filepath.Join(geminiDir(m), "settings.json"), edit: edit}, skillIn(geminiDir(m))}
}

func opencodeDir(m Machine) string { return filepath.Join(m.configs(), "opencode") }

func opencodeParts(_ context.Context, m Machine) []part {
	config := filepath.Join(opencodeDir(m), "opencode.json")
	if !exists(config) && exists(config+"c") {
		config += "c"
	}
	server := entry{path: []string{"mcp", "baton"}, value: encode(struct {
		Type    string            `json:"type"`
		Command []string          `json:"command"`
		Env     map[string]string `json:"environment"`
	}{"local", []string{m.Baton, "mcp"}, map[string]string{installedVariable: "1"}})}
	// Each version ignores the other's plugin, so an upgrade needs no new set-up.
	reporter := plugin.Config{ID: "baton", HookCommand: m.hookLine("opencode")}
	plugins := filepath.Join(opencodeDir(m), "plugins")
	summary := "a plugin that runs: " + reporter.HookCommand
	return []part{
		{what: "plugin", path: filepath.Join(plugins, "baton.js"), edit: ownFile{string(opencode.Version1Plugin(reporter)), summary}},
		{what: "plugin for opencode 2", path: filepath.Join(plugins, "baton", opencode.TerminalEntry), edit: ownFile{string(opencode.Version2Plugin(reporter)), summary}},
		{what: "MCP server", path: config, edit: entries{server}},
		skillIn(opencodeDir(m)),
	}
}
