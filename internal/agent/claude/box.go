package claude

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"baton/internal/agent"
	"baton/internal/screen"
)

// Box is the prompt that holds the cursor, if that is the conversation's.
func (Adapter) Box(s screen.Screen, _ agent.Rest) agent.Box {
	if len(s.Rows) < agent.FewestRows {
		return agent.Box{State: agent.Cramped} // even where the box shows, a paste pushes it off the screen
	}
	s = withoutJobRule(s)
	box, footer := flatBox(s)
	if box.State == agent.Hidden {
		box, footer = ruledBox(s)
	}
	if box.State == agent.Hidden {
		return box
	}
	// A hint leaves the cursor at the start.
	const textColumn = 2
	hint := ""
	if s.Cursor.Y == box.Top && s.Cursor.X <= textColumn {
		hint = strings.TrimSpace(box.Text)
	}
	if view := otherView(hint, footer); view != "" {
		return agent.Box{State: agent.Foreign, View: view}
	}
	// With colours off, a hint is not faint.
	if rule := s.Rows[max(0, box.Top-1)]; hint != "" && box.State == agent.Filled && rule.IsRule() && rule.Plain == rule.Text {
		box.State = agent.Unsure
		// These are offered only while nothing is typed.
		if footerSays(footer, "? for shortcuts", "← for agents") {
			box.State = agent.Empty
		}
	}
	if footerSays(footer, "-- INSERT --", "-- VISUAL", "-- REPLACE --") {
		box.Vim = agent.VimEditing
	}
	// The row above the top rule is for passing notices.
	box.Transcript = screen.Sum(screen.Join(s.Rows[:max(0, box.Top-2)]))
	return box
}

// withoutJobRule drops the rule with a background job's name that closes a dialog, which would pass for the edge of a box.
func withoutJobRule(s screen.Screen) screen.Screen {
	last := len(s.Rows) - 1
	for last > 0 && strings.TrimSpace(s.Rows[last].Text) == "" {
		last--
	}
	if row := s.Rows[last]; last > s.Cursor.Y && row.IsRule() && strings.Trim(row.Text, "─ ") != "" {
		s.Rows = s.Rows[:last]
	}
	return s
}

// ruledBox lies between two rules, with the footer under it. In shell mode it starts with "!".
func ruledBox(s screen.Screen) (box agent.Box, footer []screen.Row) {
	box = agent.RuledBox(s, "❯>!")
	if box.State == agent.Hidden {
		// The inline renderer lets a tall box grow past the top of the screen.
		end := slices.IndexFunc(s.Rows, func(row screen.Row) bool { return row.Text != "" && !strings.HasPrefix(row.Text, "  ") })
		if end != s.Cursor.Y+1 || !s.Rows[end].IsRule() || screen.Join(s.Rows[:end]) == "" {
			return box, nil
		}
		box = agent.BoxOf(s, 0, end)
	}
	return box, s.Rows[box.End:]
}

// flatBox is the box in screen-reader mode, which has no rules, shows the cursor, and puts the footer first.
func flatBox(s screen.Screen) (box agent.Box, footer []screen.Row) {
	const footerRows = 12
	top := s.Cursor.Y
	for top >= 0 && !strings.HasPrefix(s.Rows[top].Text, "$\u00a0") && (top < s.Cursor.Y || s.Rows[top].Text != "$") {
		top--
	}
	if top < 0 || !s.Cursor.Shown {
		return agent.Box{State: agent.Hidden}, nil
	}
	end := s.Cursor.Y + 1
	for end < len(s.Rows) && s.Rows[end].Text != "" {
		end++
	}
	text := strings.TrimSpace(strings.TrimPrefix(screen.Join(s.Rows[top:end]), "$"))
	box = agent.Box{State: agent.Filled, Bounded: true, Text: text, Line: s.Rows[s.Cursor.Y].Text, Top: top, End: end}
	if text == "" {
		box.State = agent.Empty
	}
	footer = s.Rows[max(0, top-footerRows):top]
	for i, row := range slices.Backward(footer) {
		if strings.HasPrefix(row.Text, "you: ") || strings.HasPrefix(row.Text, "claude: ") {
			return box, footer[i+1:]
		}
	}
	return box, footer
}

// footerSays reports whether a part of the footer begins with one of the phrases.
func footerSays(footer []screen.Row, phrases ...string) bool {
	for _, row := range footer {
		for part := range strings.SplitSeq(row.Text, " · ") {
			part = strings.TrimSpace(part)
			if slices.ContainsFunc(phrases, func(phrase string) bool { return strings.HasPrefix(part, phrase) }) {
				return true
			}
		}
	}
	return false
}

// mainNotViewed matches the first row in the list of a session's agents, while another of them is in view.
var mainNotViewed = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[❯ ]*[◯○] +(main|@?team-lead)(  |$)`) })

// otherView names what the box writes to, if not to the conversation.
func otherView(hint string, footer []screen.Row) string {
	switch {
	case strings.HasSuffix(hint, "a task for a new session"), footerSays(footer, "enter to create", "enter to open", "space to reply", "ctrl+x to remove", "ctrl+x to delete"):
		return "the agents view"
	case strings.HasPrefix(hint, "Message @") && strings.HasSuffix(hint, "…"),
		slices.ContainsFunc(footer, func(row screen.Row) bool { return mainNotViewed().MatchString(row.Text) }):
		return "a subagent's view"
	case footerSays(footer, "search prompts:", "no matching prompt:"):
		return "the history search"
	case strings.HasPrefix(hint, "!"):
		return "shell mode"
	}
	return ""
}
