package agent

import "baton/internal/keys"

// Keymap holds the keys that work an agent's input box. Of several for one action, the likeliest comes first.
type Keymap struct {
	Submit    []keys.Chord
	Interrupt []keys.Chord
	// Erase deletes before the cursor, up to a line or its break. EraseAhead deletes from the cursor on, where that is needed.
	Erase, EraseAhead keys.Chord
	// Insert leaves vim's normal mode, for an agent in which Erase does nothing there.
	Insert keys.Chord
	// Settings says where the user binds keys.
	Settings string
}

// Rebindable is an adapter whose agent lets the user choose its keys.
type Rebindable interface {
	// Keymap reads the user's settings, as the agent of this launch does.
	Keymap(Launch) Keymap
}

// DefaultKeymap has the keys of an agent whose user has changed none.
func DefaultKeymap(traits Traits) Keymap {
	return Keymap{
		Submit:    []keys.Chord{{keys.Enter}},
		Interrupt: []keys.Chord{{traits.Interrupt}},
		Erase:     keys.Chord{keys.CtrlU},
	}
}
