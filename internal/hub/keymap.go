package hub

import (
	"cmp"

	"baton/internal/agent"
	"baton/internal/keys"
	"baton/internal/proc"
)

// keymap gives the keys that work the agent's box, as its user has bound them by now.
func (r *record) keymap() agent.Keymap {
	adapter := r.adapter()
	rebindable, ok := adapter.(agent.Rebindable)
	if !ok {
		return agent.DefaultKeymap(adapter.Traits())
	}
	pid := r.Process.PID
	launch := agent.Launch{Argv: proc.Args(pid), Env: proc.Environ(pid), Dir: cmp.Or(proc.Cwd(pid), r.Cwd)}
	if launch.Env == nil {
		launch.Env = r.Spawn.env
	}
	return rebindable.Keymap(launch)
}

// withSubmitKey puts the agent's own key for submitting in the place of Enter. Each attempt takes the next that there is.
func (r *record) withSubmitKey(pressed []keys.Key, attempt int) (bound []keys.Key) {
	chords := r.keymap().Submit
	for _, key := range pressed {
		if key == keys.Enter && len(chords) > 0 {
			bound = append(bound, chords[attempt%len(chords)]...)
		} else {
			bound = append(bound, key)
		}
	}
	return bound
}
