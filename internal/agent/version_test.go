package agent_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"baton/internal/agent"
)

func TestWhatIsSaidOfAVersion(t *testing.T) {
	tested := agent.Versions{Oldest: "0.142.5", Newest: "0.177.4", RefuseOlder: true}
	for printed, want := range map[string]string{
		"codex-cli 0.142.5": "", "0.177.4-linux-x64": "", "no number": "", "tool v0.150.0 (Tool)": "",
		"0.99.0": "version 0.99.0 is too old", "0.177.10": "version 0.177.10 is newer", "1.0.0": "version 1.0.0 is newer",
	} {
		if got := tested.Remark(agent.ParseVersion(printed)); !strings.HasPrefix(got, want) || want == "" && got != "" {
			t.Errorf("of %q it says %q, want %q", printed, got, want)
		}
	}
}

func TestAVersionIsFoundWithoutRunningAScript(t *testing.T) {
	dir := t.TempDir()
	const script = "#!/bin/sh\necho 9.9.9\n"
	for name, content := range map[string]string{
		"node_modules/tool/package.json": `{"version":"1.2.3"}`, "node_modules/tool/bin/tool": script, "versions/2.3.4": script, "wrapper": script,
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for name, want := range map[string]agent.Version{"node_modules/tool/bin/tool": "1.2.3", "versions/2.3.4": "2.3.4", "wrapper": "", "missing": ""} {
		if got := agent.VersionOf(filepath.Join(dir, name), []string{}); got != want {
			t.Errorf("%s has version %q, want %q", name, got, want)
		}
	}
}

func FuzzVersion(f *testing.F) {
	f.Add("codex-cli 0.177.4")
	f.Fuzz(func(t *testing.T, text string) {
		version := agent.ParseVersion(text)
		if again := agent.ParseVersion(string(version)); again != version || version.Before(version) {
			t.Fatalf("%q reads as %q, and that as %q", text, version, again)
		}
	})
}
