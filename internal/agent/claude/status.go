package claude

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/state"
)

// statusFile is what Claude Code keeps in sessions/PID.json. It sees approvals and dialogs that no hook tells of.
type statusFile struct {
	Session    string `json:"sessionId"`
	Status     string `json:"status"`
	WaitingFor string `json:"waitingFor"`
}

// Watch follows the status file.
func (Adapter) Watch(ctx context.Context, subject agent.Subject) error {
	path := filepath.Join(configDir(subject.Env), "sessions", strconv.Itoa(subject.Process.PID)+".json")
	changed, err := subject.Files.File(ctx, path)
	if err != nil {
		return err
	}
	for last := (statusFile{}); ; {
		select {
		case <-changed:
		case <-ctx.Done():
			return nil
		}
		// The file is written in place, so it can be seen empty; the rest of the write signals again.
		var now statusFile
		if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &now) != nil || now == last {
			continue
		}
		if o, known := now.observation(); known {
			subject.Observe(o)
		}
		last = now
	}
}

func (f statusFile) observation() (state.Observation, bool) {
	o := state.Observation{Source: state.FromStatusFile, Kind: state.Leveled, Session: f.Session}
	switch f.Status {
	case "idle":
		o.Level, o.ListsTasks = state.LevelIdle, true
	case "shell":
		o.Level = state.LevelIdle
	case "busy":
		o.Level = state.LevelWorking
	case "waiting":
		o.Level, o.Text, o.Dialog = state.LevelBlocked, f.WaitingFor, &api.Dialog{Kind: api.Wall}
		switch f.WaitingFor {
		case "permission prompt":
			o.Dialog.Kind = api.Permission
		case "input needed":
			o.Dialog.Kind = api.Question
		}
	default:
		return o, false
	}
	return o, true
}
