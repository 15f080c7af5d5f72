package api

import (
	"testing"
	"time"
)

func TestTargetForms(t *testing.T) {
	for text, want := range map[string]TargetForm{
		"reviewer": ByName, "3": ByName, "día": ByName, "m-short": ByName, "self": BySelf, string(NewMessageID()): ByMessage,
		"%5": ByPaneID, "@3": ByWindowID, ":3": ByPlace, "work:build.1": ByPlace, " w\r\n": ByName,
	} {
		if got, err := ParseTarget(text); err != nil || got.Form != want {
			t.Errorf("%q has the form %v (%v), want %v", text, got.Form, err, want)
		}
	}
	for _, text := range []string{"", "%", "%x", "@", "work:", "-t", "a b", "#(id)", "{last}"} {
		if _, err := ParseTarget(text); CodeOf(err) != CodeUsage {
			t.Errorf("%q is taken for a target", text)
		}
	}
}

func FuzzTarget(f *testing.F) {
	for _, seed := range []string{"w", "@3@host", "work:3.1", "%5", "m-aaaaaaaaaa@u@h"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		local, host := SplitHost(text)
		if host != "" && local+"@"+host != text {
			t.Fatalf("%q splits into %q and %q", text, local, host)
		}
		target, err := ParseTarget(local)
		if isName := err == nil && target.Form == ByName; isName != (CheckName(target.Text) == nil) {
			t.Fatalf("%q can be given as a name, or used as one, but not both", local)
		}
		if window, index, found := target.Pane(); found && (window == "" || index < 0) {
			t.Fatalf("%q names pane %d of window %q", local, index, window)
		}
	})
}

func FuzzDuration(f *testing.F) {
	for text, want := range map[string]time.Duration{"90": 90 * time.Second, "0.5": time.Second / 2, "10m": 10 * time.Minute, "2 H": 2 * time.Hour} {
		if got, err := ParseDuration(text); err != nil || got != want {
			f.Errorf("%q is %v (%v), want %v", text, got, err, want)
		}
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if d, err := ParseDuration(text); d < 0 || err != nil && AsError(err).Hint == "" {
			t.Fatalf("%q gives %v and %v", text, d, err)
		}
	})
}
