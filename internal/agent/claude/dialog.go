package claude

import (
	"strconv"
	"strings"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/keys"
	"baton/internal/screen"
)

// Dialog is a menu that has taken the box's place.
func (a Adapter) Dialog(s screen.Screen) (api.Dialog, bool) {
	if a.Box(s, agent.Rest{}).State != agent.Hidden {
		return api.Dialog{}, false
	}
	menu, found := s.Menu()
	if !found {
		return api.Dialog{}, false
	}
	dialog := agent.WallOf(menu.Prompt, menu.Options)
	switch {
	case agent.Mentions(menu.Options[len(menu.Options)-1], "tell claude what to change"):
		dialog.Kind = api.Plan
	case strings.HasPrefix(menu.Prompt, "Ask ·"):
		dialog.Kind = api.Question
	case menu.Numbered && agent.Mentions(menu.Prompt, "do you want to") && !agent.Mentions(menu.Prompt, "use this api key"):
		dialog.Kind = api.Permission
	}
	return dialog, true
}

// OpenAnswer goes to the option that takes text.
func (Adapter) OpenAnswer(s screen.Screen) []keys.Key {
	menu, _ := s.Menu()
	field := len(menu.Options)
	for i, option := range menu.Options {
		if strings.HasPrefix(option, "Type something") {
			field = i + 1
		}
	}
	if field == 0 || field == menu.Selected+1 {
		return nil
	}
	return []keys.Key{keys.Key(strconv.Itoa(field))}
}
