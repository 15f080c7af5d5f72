package claude

import (
	"encoding/json"
	"os"
	"strconv"
	"time"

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

// statusFile is what Claude Code keeps in sessions/PID.json: its own word on whether it works, waits or rests.
type statusFile struct {
	PID        int    `json:"pid"`
	Session    string `json:"sessionId"`
	Cwd        string `json:"cwd"`
	Status     status `json:"status"`
	WaitingFor string `json:"waitingFor"`
	// Since is when the status was set, and Started when the process began, in Unix milliseconds.
	Since   int64 `json:"statusUpdatedAt"`
	Started int64 `json:"startedAt"`

	// MovedTo is the background job that the conversation has gone to, and Job is set in that job's own file.
	MovedTo string `json:"parkedJobId"`
	Job     string `json:"jobId"`
	// Unwatched is set while no terminal shows the job.
	Unwatched bool `json:"unwatched"`
}

// reload keeps what it had if the file is half written: the rest of the write signals again.
func (f *statusFile) reload(path string) {
	var now statusFile
	if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, &now) == nil {
		*f = now
	}
}

// same reports whether nothing has happened between two readings. Only the time shows a status that came and went.
func (f statusFile) same(g statusFile) bool {
	return f.Status == g.Status && f.WaitingFor == g.WaitingFor && f.Since == g.Since
}

func (f statusFile) since() time.Time { return time.UnixMilli(f.Since) }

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
	o := state.Observation{Source: state.FromStatusFile, Kind: state.Leveled, Session: f.Session, Stamp: f.since()}
	switch f.Status {
	case idle:
		o.Level, o.ListsTasks = state.LevelIdle, true
	case shell:
		o.Level = state.LevelIdle
	case busy:
		o.Level = state.LevelWorking
	case waiting:
		o.Level, o.Text, o.Dialog = state.LevelBlocked, f.WaitingFor+strconv.FormatInt(f.Since, 10), &api.Dialog{Kind: f.dialogKind()}
	default:
		return o, false
	}
	return o, true
}
