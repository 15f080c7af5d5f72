package screen

import (
	"strings"
	"testing"
)

func TestFaintTextIsNotSolid(t *testing.T) {
	for styled, want := range map[string]string{
		"> draft":                            "> draft",
		"> \x1b[2mhint\x1b[22m!":             ">     !",
		"> \x1b[7mh\x1b[0;2m\x1b[39mint":     ">",
		"> \x1b[7md\x1b[0mraft":              "> draft",
		"> \x1b[38;5;244mgrey\x1b[39m":       ">",
		"> \x1b[38;2;2;2;2mblack":            "> black",
		"> \x1b[48;5;2m\x1b[38;5;2mgreen":    "> green",
		"\x1b]8;;https://a.test\x1b\\> link": "> link",
	} {
		if got := strings.TrimRight(Parse(styled, Cursor{}).Rows[0].Solid, " "); got != want {
			t.Errorf("%q is solid as %q, want %q", styled, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("\x1b[2m日本\x1b[0m語\n❯ 1. a\n  2. b\n", 3, 1)
	f.Fuzz(func(t *testing.T, styled string, x, y int) {
		s := Parse(styled, Cursor{X: max(0, x%500), Y: y})
		if before, _ := s.AroundCursor(); strings.Contains(before+s.Text(), "\x1b") {
			t.Fatalf("an escape is left in %q", s.Text())
		}
		if menu, found := s.Menu(); found && (menu.Selected < 0 || menu.Selected >= len(menu.Options)) {
			t.Fatalf("the pointer is at no option: %+v", menu)
		}
	})
}
