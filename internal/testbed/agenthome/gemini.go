package agenthome

import (
	"fmt"
	"path/filepath"
)

// geminiSettings name a model, as otherwise a side request picks one for each prompt.
// A reply that echoes a repetitive prompt would count as a loop.
const geminiSettings = `{
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false},
  "model": {"name": "gemini-2.5-pro", "disableLoopDetection": true},
  "tools": {"useRipgrep": false},
  "security": {"auth": {%s}}
}
`

// Gemini configures Gemini CLI in home and returns the environment it needs besides HOME.
func Gemini(home, workdir, modelURL string, opts Options) (env []string, err error) {
	dir, err := resolve(workdir)
	if err != nil {
		return nil, err
	}
	env = []string{"GOOGLE_GEMINI_BASE_URL=" + modelURL, "GEMINI_FORCE_FILE_STORAGE=true"}
	auth, trusted := "", ""
	if !opts.LoggedOut {
		auth, env = `"selectedType": "gemini-api-key"`, append(env, "GEMINI_API_KEY="+madeUpKey)
	}
	if !opts.Untrusted {
		trusted = fmt.Sprintf(`%q: "TRUST_FOLDER"`, dir)
	}
	if err := write(filepath.Join(home, ".gemini", "trustedFolders.json"), []byte("{"+trusted+"}\n")); err != nil {
		return nil, err
	}
	return env, write(filepath.Join(home, ".gemini", "settings.json"), fmt.Appendf(nil, geminiSettings, auth))
}
