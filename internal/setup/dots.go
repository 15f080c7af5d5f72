package setup

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"baton/internal/tmux"
)

const tmuxTarget = "tmux"

// tmuxConfig is the file that has the dots already, or else the last one that tmux loads, so that they come after any theme.
func tmuxConfig(m Machine) string {
	paths := []string{m.home(".config", "tmux", "tmux.conf"), filepath.Join(m.configs(), "tmux", "tmux.conf"), m.home(".tmux.conf")}
	at := slices.IndexFunc(paths, func(path string) bool {
		text, _ := read(path) // the plan tells of a file that cannot be read
		return bytes.Contains(text, []byte(lineMark))
	})
	if at < 0 {
		at = slices.IndexFunc(paths, exists)
	}
	if at < 0 {
		at = len(paths) - 1
	}
	return paths[at]
}

func tmuxParts(_ context.Context, m Machine) []part {
	var lines markedLines
	for _, option := range tmux.TabFormats() {
		lines = append(lines, tmux.DotLine(option)+lineMark)
	}
	return []part{{what: "dots", path: tmuxConfig(m), edit: lines}}
}

// planLiveDots changes the running server as its config would. A format that shows the option in the user's own way stays.
func (m Machine) planLiveDots(ctx context.Context, plan *Plan) {
	for _, option := range tmux.TabFormats() {
		format, err := m.Tmux.TabFormat(ctx, option)
		if err != nil || plan.Undo && !strings.Contains(format, tmux.Dot) || !plan.Undo && strings.Contains(format, "@agent_state") {
			continue
		}
		plan.Changes = append(plan.Changes, Change{
			Target: tmuxTarget, What: "dots", Path: m.Tmux.Socket, Text: "the same for " + option + " in the running server",
			apply: func(ctx context.Context) error { return m.Tmux.ShowDot(ctx, option, !plan.Undo) },
		})
	}
}
