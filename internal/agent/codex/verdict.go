package codex

import (
	"strings"
	"time"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/screen"
	"baton/internal/state"
)

const (
	// drawnWithin is how long after its record the end of a turn may be drawn.
	drawnWithin = 2 * time.Second
	drawCheck   = 10 * time.Millisecond
)

// explain completes the end of a turn with what Codex only draws: why a hook blocked the prompt,
// whether it asks about its plan, and in older versions an error.
func (w *watcher) explain(end state.Observation) state.Observation {
	switch end.Kind {
	case state.Proposed:
		if !w.awaitScreen(end.At, asksAboutPlan) {
			end.Kind = state.Finished
		}
	case state.Rejected, state.Lost:
		if end.Kind == state.Lost && w.Known().State.LevelSource == state.FromOSC {
			end.Kind, end.Text = state.Finished, "" // a version that prints its status also records its errors
			break
		}
		var shown state.Observation
		if !w.awaitScreen(end.At, func(s screen.Screen) (found bool) {
			shown, found = readVerdict(s)
			return found
		}) {
			shown = state.Observation{Kind: state.Lost, Text: "the turn ended with no answer from the model"}
		}
		end.Kind, end.Text, end.Prompt = shown.Kind, shown.Text, shown.Prompt
	}
	return end
}

// awaitScreen looks at least once, and until the end of a turn has had its time to be drawn.
func (w *watcher) awaitScreen(ended time.Time, shows func(screen.Screen) bool) bool {
	for {
		s, err := w.Screen()
		if err == nil && shows(s) {
			return true
		}
		if err != nil || time.Since(ended) > drawnWithin {
			return false
		}
		time.Sleep(drawCheck)
	}
}

func asksAboutPlan(s screen.Screen) bool {
	dialog, found := Adapter{}.Dialog(s)
	return found && (dialog.Kind == api.Plan || agent.Mentions(dialog.Detail, "implement this plan"))
}

// readVerdict reads the last cell of the conversation, if that is an error or a hook's refusal.
func readVerdict(s screen.Screen) (verdict state.Observation, found bool) {
	rows := s.Rows
	if top, found := boxTop(s); found {
		rows = rows[:top]
	}
	var cell []string
	open := false
	for _, row := range rows {
		text := strings.TrimRight(row.Text, " ")
		switch {
		case strings.HasPrefix(text, "› "):
			verdict.Prompt, cell, open = strings.TrimPrefix(text, "› "), nil, false
		case strings.HasPrefix(text, "• "), strings.HasPrefix(text, "■ "):
			cell, open = []string{text}, true
		case text == "", row.IsRule(), strings.HasPrefix(text, "  Worked for "):
			open = false
		case open:
			cell = append(cell, strings.TrimSpace(text))
		}
	}
	if len(cell) == 0 {
		return verdict, false
	}
	if first, failed := strings.CutPrefix(cell[0], "■ "); failed {
		cell[0] = first
		verdict.Kind, verdict.Text = state.Failed, strings.Join(cell, " ")
		return verdict, true
	}
	reason := strings.Join(cell[1:], " ")
	for _, label := range []string{"└ ", "feedback: ", "stop: "} {
		reason = strings.TrimPrefix(reason, label)
	}
	verdict.Kind, verdict.Text = state.Rejected, reason
	return verdict, agent.Mentions(cell[0], "blocked by hook", "hook stopped", "stopped by hook", "hook (blocked)", "hook (stopped)")
}
