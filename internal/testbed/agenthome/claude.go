package agenthome

import (
	"encoding/json"
	"fmt"
	"path/filepath"
)

// claudeSettings asks before every foreground command, even a harmless one,
// and never before a background command.
const claudeSettings = `{
  "permissions": {
    "defaultMode": "default",
    "allow": ["Bash"],
    "ask": ["Bash(run_in_background:false)"]
  },
  "hooks": %s
}
`

// approvedKeyLength is how much of a key's end Claude Code remembers.
const approvedKeyLength = 20

type claudeState struct {
	Onboarded bool   `json:"hasCompletedOnboarding"`
	Theme     string `json:"theme"`
	// SeenAutoOffer keeps away a start-up dialog that offers automatic permissions.
	SeenAutoOffer bool                     `json:"hasSeenAutoDefaultNudge"`
	Keys          claudeKeys               `json:"customApiKeyResponses"`
	Projects      map[string]claudeProject `json:"projects"`
}

type claudeKeys struct {
	Approved []string `json:"approved"`
}

type claudeProject struct {
	Trusted bool `json:"hasTrustDialogAccepted"`
}

// Claude configures Claude Code in home and returns the environment it needs
// besides HOME. Logged out, it starts without a key and says "Not logged in":
// its first-run login screen cannot be reached without outside traffic.
func Claude(home, workdir, modelURL string, opts Options) (env []string, err error) {
	dir, err := resolve(workdir)
	if err != nil {
		return nil, err
	}
	state, err := json.Marshal(claudeState{
		Onboarded:     true,
		SeenAutoOffer: true,
		Theme:         "dark",
		Keys:          claudeKeys{Approved: []string{madeUpKey[len(madeUpKey)-approvedKeyLength:]}},
		Projects:      map[string]claudeProject{dir: {Trusted: !opts.Untrusted}},
	})
	if err != nil {
		return nil, err
	}
	if err := write(filepath.Join(home, ".claude.json"), state); err != nil {
		return nil, err
	}
	if err := write(filepath.Join(home, ".claude", "settings.json"), fmt.Appendf(nil, claudeSettings, opts.hooksJSON())); err != nil {
		return nil, err
	}
	env = []string{
		"ANTHROPIC_BASE_URL=" + modelURL,
		// After an error, newer models fall back to this one for good.
		"ANTHROPIC_MODEL=claude-opus-5",
		// The scripted model calls tools by name, so none may be deferred.
		"ENABLE_TOOL_SEARCH=false",
		"DISABLE_AUTOUPDATER=1",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL=1",
		"CLAUDE_CODE_TMPDIR=" + filepath.Join(home, ".claude", "tmp"),
	}
	if !opts.LoggedOut {
		env = append(env, "ANTHROPIC_API_KEY="+madeUpKey)
	}
	return env, nil
}
