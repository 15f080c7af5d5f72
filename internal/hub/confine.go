package hub

import (
	"slices"
	"strings"
	"unicode/utf8"

	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/journal"
	"baton/internal/keys"
	"baton/internal/proc"
	"baton/internal/state"
)

// This file keeps an AgentsOnly caller, who may be in a sandbox, away from shells.

func notAnAgent(target string) error {
	return api.Errorf(api.CodeRefused, "%s holds no agent, and only agents can be reached this way", target).Hintf("pick one from `baton ls`")
}

// noAgent reports whether the record is of a plain pane or of a shell.
func (r *record) noAgent() bool { return r.Plain || r.atShell() }

// showsShell reports whether a shell has the pane now: under a wrapper such as env, or beside a suspended agent.
func (r *record) showsShell() bool {
	if _, alive := r.Process.Find(); !alive || !r.live() {
		return false
	}
	leader, found := proc.Leader(r.Root.PID)
	return found && leader.Shell() == proc.Interactive
}

func confineSpawn(caller api.Caller, r api.SpawnRequest) error {
	if caller.AgentsOnly && proc.ShellModeOf(r.Command) == proc.Interactive {
		return api.Errorf(api.CodeRefused, "%s is a shell, and only agents can be started this way", r.Command[0]).Hintf("give an agent's command, such as claude or codex")
	}
	return nil
}

// confineSend refuses input that the gate would let a trusted caller force, and input that reaches an agent's own shell mode.
func confineSend(caller api.Caller, receiver record, r api.SendRequest) error {
	if !caller.AgentsOnly {
		return nil
	}
	if receiver.State.Phase == state.Unknown && receiver.State.Dialog == nil {
		return api.Errorf(api.CodeRefused, "nothing reports for %s, and only agents that report can be typed into this way", receiver.Name).
			Hintf("look with `baton read %s`, and ask your user to run `baton doctor`", receiver.Name)
	}
	pressed := parseKeys(r.Keys)
	// Where text can still be edited, any "!" in it could be made the first character.
	editable := r.Raw && (r.NoEnter || len(pressed) > 0)
	if slices.Contains(pressed, "!") || r.Raw && strings.HasPrefix(strings.TrimSpace(r.Text), "!") || editable && strings.Contains(r.Text, "!") {
		return api.Errorf(api.CodeRefused, "a \"!\" typed this way would run a shell command in %s without its approval", receiver.Name).
			Hintf("ask the agent to run the command, in a prompt without --raw and --key")
	}
	if at := slices.IndexFunc(pressed, rewrites); at >= 0 && (receiver.State.Dialog == nil || r.Text != "") {
		return api.Errorf(api.CodeRefused, "outside a dialog, the key %s could rewrite a prompt or change the permissions of %s", r.Keys[at], receiver.Name).
			Hintf("press only characters, enter, esc, tab, down, backspace and ctrl-c, or send a prompt")
	}
	return nil
}

// rewrites reports whether a key could recall or edit a prompt so that it loses its header, or switch the agent's mode.
func rewrites(key keys.Key) bool {
	first, _ := utf8.DecodeRuneInString(string(key))
	return first < ' ' && !slices.Contains([]keys.Key{keys.Enter, keys.Escape, keys.Tab, keys.Down, keys.CtrlC}, key)
}

// messageFor finds a message that the caller may see.
func (h *Hub) messageFor(caller api.Caller, id api.MessageID) (*delivery.Message, error) {
	m, err := h.needMessage(id)
	if err == nil && caller.AgentsOnly {
		h.read(func() {
			if h.hidden(m.Receiver, m.To) {
				m, err = nil, notAnAgent(m.To)
			}
		})
	}
	return m, err
}

// hidden reports whether an occupant, perhaps forgotten by now, was no agent. A plain pane is named by its id. The lock must be held.
func (h *Hub) hidden(id journal.AgentID, name string) bool {
	a := h.agents[id]
	return strings.HasPrefix(name, "%") || a != nil && a.noAgent()
}
