package claude

import (
	"encoding/json"
	"os"

	"baton/internal/api"
	"baton/internal/state"
)

type status string

const (
	idle status = "idle"
	// shell is idle with a shell running in the background. A subagent keeps it busy.
	shell   status = "shell"
	busy    status = "busy"
	waiting status = "waiting"
)

// statusFile is what Claude Code keeps in sessions/PID.json. It sees approvals and dialogs that no hook tells of.
type statusFile struct {
	Session    string `json:"sessionId"`
	Cwd        string `json:"cwd"`
	Status     status `json:"status"`
	WaitingFor string `json:"waitingFor"`
	// Since is when the status was set, in Unix milliseconds.
	Since int64 `json:"statusUpdatedAt"`
}

// reload keeps what it had if the file is half written: the rest of the write signals again.
func (f *statusFile) reload(path string) {
	var now statusFile
	if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, &now) == nil {
		*f = now
	}
}

// same reports whether nothing has happened between two readings. Only the time tells one dialog from the next.
func (f statusFile) same(g statusFile) bool {
	return f.Session == g.Session && f.Status == g.Status && f.WaitingFor == g.WaitingFor && (f.Status != waiting || f.Since == g.Since)
}

func (f statusFile) rests() bool { return f.Status == idle || f.Status == shell }

// asks reports whether a turn has opened a dialog.
func (f statusFile) asks() bool { return f.Status == waiting && f.dialogKind() != api.Wall }

func (f statusFile) dialogKind() api.BlockKind {
	switch f.WaitingFor {
	case "permission prompt":
		return api.Permission
	case "input needed":
		return api.Question
	}
	return api.Wall
}

func (f statusFile) observation() (state.Observation, bool) {
	o := state.Observation{Source: state.FromStatusFile, Kind: state.Leveled, Session: f.Session}
	switch f.Status {
	case idle:
		o.Level, o.ListsTasks = state.LevelIdle, true
	case shell:
		o.Level = state.LevelIdle
	case busy:
		o.Level = state.LevelWorking
	case waiting:
		o.Level, o.Text, o.Dialog = state.LevelBlocked, f.WaitingFor, &api.Dialog{Kind: f.dialogKind()}
	default:
		return o, false
	}
	return o, true
}
