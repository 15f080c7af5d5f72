package site

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"baton/internal/api"
)

const spooledSuffix = ".json"

// Enspool stores a report for the daemon to find.
func (s Site) Enspool(report *api.Report) error {
	data, err := json.Marshal(report)
	if err != nil {
		return err
	}
	if err := s.Prepare(); err != nil {
		return err
	}
	draft := filepath.Join(s.Spool(), report.ID)
	if err := os.WriteFile(draft, data, 0o600); err != nil {
		_ = os.Remove(draft)
		return err
	}
	return os.Rename(draft, draft+spooledSuffix)
}

// Unspool hands over the stored reports, oldest first, and deletes each once it is taken.
func (s Site) Unspool(take func(*api.Report) bool) {
	entries, _ := os.ReadDir(s.Spool()) // without the directory, nothing was stored
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), spooledSuffix) {
			continue
		}
		path := filepath.Join(s.Spool(), entry.Name())
		data, err := os.ReadFile(path)
		if err != nil {
			return // out of descriptors, say: the order must hold
		}
		var report api.Report
		if json.Unmarshal(data, &report) == nil && !take(&report) {
			return
		}
		_ = os.Remove(path)
	}
}
