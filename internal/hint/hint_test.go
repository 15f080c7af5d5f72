package hint

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestAShellReadsTheWordsThatWereMeant(t *testing.T) {
	words := []string{"plain", "", "two words", "it's", "$HOME", "`id`", "~", "*", "#x", "a\nb", `back\slash`, "work:3@vm", "é"}
	out, err := exec.Command("/bin/sh", "-c", `printf '%s\0' `+strings.Join(Of(words...), " ")).Output()
	if got := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"); err != nil || !slices.Equal(got, words) {
		t.Fatalf("the shell read %q: %v", got, err)
	}
}

func TestOnlyBatonsOwnCommandsGetTheServerAndOnlyOnce(t *testing.T) {
	server := Server{"-S", "/my sockets/b"}
	got := server.Aim(server.Aim("run `baton wait --file '/a `baton ls`'`, `ssh vm baton ls` or `baton ls`"))
	want := "run `baton -S '/my sockets/b' wait --file '/a `baton ls`'`, `ssh vm baton ls` or `baton -S '/my sockets/b' ls`"
	if got != want {
		t.Fatalf("got  %s\nwant %s", got, want)
	}
}

func FuzzCommand(f *testing.F) {
	f.Add("it's a `path`", "see `baton a 'b` or `baton c\\")
	f.Fuzz(func(t *testing.T, word, text string) {
		if got := Rewrite(text, Command.String); got != text {
			t.Fatalf("%q became %q", text, got)
		}
		got := Rewrite(Of("wait", "--file", word).String(), func(c Command) string { return c.Call().Flags["file"][0] })
		if got != word {
			t.Fatalf("%q was read back as %q", word, got)
		}
	})
}
