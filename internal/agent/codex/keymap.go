package codex

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"baton/internal/agent"
	"baton/internal/keys"
)

// bindings maps an action, such as "composer.submit", to its keys as the user spells them. An empty list unbinds it.
type bindings map[string][]string

// Keymap reads [tui.keymap] from each layer of Codex's configuration.
func (Adapter) Keymap(launch agent.Launch) agent.Keymap {
	home := homeDir(launch.Env)
	own := filepath.Join(home, "config.toml")
	files := []string{"/etc/codex/config.toml", own}
	for _, profile := range flagValues(launch.Argv, "-p", "--profile") {
		files = append(files, filepath.Join(home, profile+".config.toml"))
	}
	dir := launch.Dir
	for _, other := range flagValues(launch.Argv, "-C", "--cd") {
		dir = other
		if !filepath.IsAbs(other) {
			dir = filepath.Join(launch.Dir, other)
		}
	}
	for _, file := range projectConfigs(dir) {
		if file != own {
			files = append(files, file)
		}
	}
	bound := bindings{}
	for _, file := range files {
		data, _ := os.ReadFile(file) // most layers do not exist
		bound.read(data)
	}
	for _, override := range flagValues(launch.Argv, "-c", "--config") {
		bound.override(override)
	}
	keymap := bound.keymap()
	keymap.Settings = "[tui.keymap] in " + own
	return keymap
}

// flagValues finds a flag's values in each of its spellings: "-c V", "-cV", "-c=V", "--config V" and "--config=V".
func flagValues(argv []string, short, long string) (values []string) {
	for i := 1; i < len(argv) && argv[i] != "--"; i++ {
		switch argument := argv[i]; {
		case argument == short || argument == long:
			values = append(values, argv[min(i+1, len(argv)):min(i+2, len(argv))]...)
			i++
		case strings.HasPrefix(argument, long+"="):
			values = append(values, argument[len(long)+1:])
		case strings.HasPrefix(argument, short):
			values = append(values, strings.TrimPrefix(argument[len(short):], "="))
		}
	}
	return values
}

// projectConfigs lists the project's own layers, from the repository's root down to dir.
func projectConfigs(dir string) (files []string) {
	for {
		files = append(files, filepath.Join(dir, ".codex", "config.toml"))
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			slices.Reverse(files)
			return files
		}
		if dir == filepath.Dir(dir) {
			return files[:1]
		}
		dir = filepath.Dir(dir)
	}
}

// read lays a TOML document over the bindings, and reports whether it was one.
func (b bindings) read(data []byte) bool {
	if !bytes.Contains(data, []byte("keymap")) {
		return true
	}
	var config struct {
		TUI struct {
			// A binding is a string or a list of strings.
			Keymap map[string]map[string]any
		}
	}
	if toml.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &config) != nil {
		return false
	}
	for context, actions := range config.TUI.Keymap {
		for action, value := range actions {
			list, isList := value.([]any)
			if !isList {
				list = []any{value}
			}
			spellings := []string{}
			for _, item := range list {
				if spelling, isString := item.(string); isString {
					spellings = append(spellings, spelling)
				}
			}
			b[context+"."+action] = spellings
		}
	}
	return true
}

// override applies one -c flag, whose value is TOML or else a bare string.
func (b bindings) override(assignment string) {
	if !b.read([]byte(assignment)) {
		key, value, _ := strings.Cut(assignment, "=")
		if action, found := strings.CutPrefix(strings.TrimSpace(key), "tui.keymap."); found {
			b[action] = []string{strings.Trim(value, ` "'`)}
		}
	}
}

// chords gives the keys of the first of these actions that the user has set, single keys first.
func (b bindings) chords(standard keys.Key, actions ...string) (chords []keys.Chord) {
	at := slices.IndexFunc(actions, func(action string) bool { return b[action] != nil })
	if at < 0 {
		return []keys.Chord{{standard}}
	}
	leader := "ctrl-x"
	if set := b["global.leader"]; len(set) > 0 {
		leader = set[0]
	}
	for _, spelling := range b[actions[at]] {
		if chord, ok := keys.ParseBinding(strings.Replace(spelling, "leader ", leader+" ", 1), "-"); ok {
			chords = append(chords, chord)
		}
	}
	slices.SortStableFunc(chords, func(x, y keys.Chord) int { return len(x) - len(y) })
	return chords
}

func (b bindings) keymap() agent.Keymap {
	keymap := agent.Keymap{
		Submit:    b.chords(keys.Enter, "composer.submit", "global.submit"),
		Interrupt: b.chords(keys.Escape, "chat.interrupt_turn"),
		Erase:     keys.Chord{keys.Backspace},
	}
	if len(keymap.Submit) == 0 {
		// Between turns the key that queues a prompt submits it.
		keymap.Submit = b.chords(keys.Tab, "composer.queue", "global.queue")
	}
	// Codex reads its keys once, so it may have started before the user bound these.
	if len(keymap.Submit) > 0 {
		keymap.Submit = []keys.Chord{keymap.Submit[0], {keys.Enter}}
	}
	if len(keymap.Interrupt) > 0 {
		keymap.Interrupt = []keys.Chord{keymap.Interrupt[0], {keys.Escape}}
	}
	if chords := b.chords(keys.CtrlU, "editor.kill_line_start"); len(chords) > 0 {
		keymap.Erase = chords[0]
	}
	// It puts a prompt back with the cursor at the start.
	if chords := b.chords(keys.CtrlK, "editor.kill_line_end"); len(chords) > 0 {
		keymap.EraseAhead = chords[0]
	}
	if chords := b.chords("A", "vim_normal.append_line_end"); len(chords) > 0 {
		keymap.Insert = chords[0]
	}
	return keymap
}
