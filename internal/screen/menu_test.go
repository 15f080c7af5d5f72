package screen

import (
	"reflect"
	"testing"
)

func TestTheMenuThatAScreenEndsInIsFound(t *testing.T) {
	for text, want := range map[string]Menu{
		"❯ 1. an old prompt\n────\n Go on?\n   1. Yes\n      and more\n ❯ 2. No  (a description)\n": {
			Prompt: "Go on?", Options: []string{"Yes", "No"}, Labels: []string{"Yes and more", "No"}, Selected: 1, Numbered: true, Top: 3, End: 6, Column: 3,
		},
		" Trust it?\n\n ❯ No\n   Yes\n\nEnter to confirm\n": {
			Prompt: "Trust it?", Options: []string{"No", "Yes"}, Labels: []string{"No", "Yes"}, Top: 2, End: 4, Column: 3,
		},
		" Theme\n     Auto\n ❯ ✔ Dark\n\n ● High effort\n": {
			Prompt: "Theme", Options: []string{"Auto", "Dark"}, Labels: []string{"Auto", "Dark"}, Selected: 1, Top: 1, End: 3, Column: 5,
		},
	} {
		if got, _ := Parse(text, Cursor{}).Menu(); !reflect.DeepEqual(got, want) {
			t.Errorf("%q has the menu %+v, want %+v", text, got, want)
		}
	}
}

func TestAConversationIsNoMenu(t *testing.T) {
	for _, text := range []string{
		"  a reply\n  of two lines\n❯ \n",
		"A list:\n1. one\n2. two\n> \n",
		"> 1. do this\n  2. do that\nI have done both.\nWhat is your name? ",
		"> 1. do this\n  2. do that\n\n  Overwrite the file? [y/N] ",
		"> a prompt\n  of two lines\n● A reply.\n",
		"> 1. do this\nHere are the steps:\n  2. another list\n",
		"> 1. do this\n      2. a nested item\n",
	} {
		if menu, found := Parse(text, Cursor{}).Menu(); found {
			t.Errorf("%q has the menu %+v", text, menu)
		}
	}
}
