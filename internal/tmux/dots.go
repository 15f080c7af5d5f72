package tmux

import (
	"context"
	"strings"
)

// Dot is the format that shows a window's @agent_state.
const Dot = "#{?#{==:#{@agent_state},running},#[fg=blue]●,}#{?#{==:#{@agent_state},needs-input},#[fg=red]●,}" +
	"#{?#{==:#{@agent_state},done},#[fg=yellow]●,}#{?#{==:#{@agent_state},idle},#[fg=yellow]○,}"

// TabFormats are the options that draw a window's tab.
func TabFormats() []string { return []string{"window-status-format", "window-status-current-format"} }

// DotLine is the line of a config that appends the dot to one of them, once however often it is loaded.
func DotLine(option string) string {
	return "if-shell -F '#{m:*@agent_state*,#{" + option + "}}' '' \"set-option -gwa " + option + " '" + Dot + "'\""
}

// TabFormat reads one of TabFormats.
func (s Server) TabFormat(ctx context.Context, option string) (string, error) {
	out, err := s.Run(ctx, Command{"show-options", "-gwv", option})
	return strings.TrimSuffix(out, "\n"), err
}

// ShowDot appends the dot to one of TabFormats, or takes it out.
func (s Server) ShowDot(ctx context.Context, option string, show bool) error {
	format, err := s.TabFormat(ctx, option)
	if err != nil {
		return err
	}
	if format = strings.ReplaceAll(format, Dot, ""); show {
		format += Dot
	}
	_, err = s.Run(ctx, Command{"set-option", "-gw", "--", option, format})
	return err
}
