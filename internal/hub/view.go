package hub

import (
	"context"
	"strings"
	"time"

	"baton/internal/agent"
	"baton/internal/keys"
	"baton/internal/proc"
	"baton/internal/screen"
	"baton/internal/tmux"
)

// view is a pane at one instant, with the agent as it was once all that it had printed by then was taken in.
type view struct {
	record
	pane   tmux.Snapshot
	screen screen.Screen
	box    agent.Box
	to     tmux.Destination
}

func (v *view) terminal() proc.TerminalMode {
	mode, _ := proc.Terminal(v.pane.TTY).Mode() // a terminal that is gone takes no input either
	return mode
}

func (h *Hub) look(ctx context.Context, a *occupant) (*view, error) {
	snapshot, err := h.tmux.Look(ctx, h.peek(a).Pane, tmux.Capture{Styled: true})
	if err != nil {
		return nil, err
	}
	h.drainTap(a)
	v := &view{pane: snapshot}
	tapped := false
	h.read(func() {
		v.record, tapped = a.record, h.taps[a.Pane] != nil
		v.to = tmux.Destination{Pane: a.Pane, PID: a.Root.PID, Verbatim: h.server.EscapesPastes}
	})
	if snapshot.Dead || snapshot.PID != v.Root.PID || !v.live() {
		return nil, tmux.ErrNoPane
	}
	v.screen = screen.Parse(snapshot.Text, screen.Cursor{X: snapshot.CursorX, Y: snapshot.CursorY, Shown: snapshot.CursorShown})
	v.Rest.Undrawn = tapped && a.undrawn.Load()
	v.box = agent.ReadBox(v.adapter(), v.screen, v.Rest)
	if !tapped {
		v.Pastes = pasteUnseen
		if sum := screen.Sum(snapshot.Text); a.screenSum.Swap(sum) != sum {
			a.output.fire()
		}
	}
	return v, nil
}

// awaitView looks at the pane whenever it may have changed, until the condition holds or the time is up.
func (h *Hub) awaitView(ctx context.Context, a *occupant, limit time.Duration, holds func(*view) bool) (*view, bool, error) {
	deadline := time.Now().Add(limit)
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		output, changed := a.output.next(), a.changed.next()
		v, err := h.look(ctx, a)
		if err != nil {
			return nil, false, err
		}
		if met := holds(v); met || time.Now().After(deadline) {
			return v, met, nil
		}
		select {
		case <-output:
			sleep(ctx, pause/4) // so that a flood does not become a flood of looks
		case <-changed:
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, false, ctx.Err()
		}
	}
}

// write types bytes that need no record of their own.
func (h *Hub) write(v *view, data []byte) error {
	return h.tmux.Write(h.ctx, tmux.Buffer("baton-keys-"+v.ID), data, v.to)
}

// press types keys one by one, as programs read several in one chunk as a paste or a
// sequence. It stops once may no longer holds, and returns how many went out.
func (h *Hub) press(a *occupant, v *view, pressed []keys.Key, may func(*view) bool) (int, error) {
	const keyGap = 80 * time.Millisecond
	for i, key := range pressed {
		if i > 0 {
			before := v.pane
			var err error
			v, _, err = h.awaitView(h.ctx, a, keyGap, func(now *view) bool { return now.pane != before })
			if err != nil || v.away() != "" || !may(v) {
				return i, err
			}
		}
		if err := h.write(v, key.Bytes(v.pane.AppCursorKeys)); err != nil {
			return i, err
		}
	}
	return len(pressed), nil
}

func parseKeys(names []string) []keys.Key {
	parsed := make([]keys.Key, len(names))
	for i, name := range names {
		parsed[i], _ = keys.Parse(name) // checked when the request came
	}
	return parsed
}

// trimScreen drops the blanks that pad a screen's lines and follow its last one.
func trimScreen(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(strings.TrimRight(line, " \n"))
		out.WriteByte('\n')
	}
	return strings.Trim(out.String(), "\n")
}

func lastLines(text string, n int) string {
	for end := len(text); ; n-- {
		if end = strings.LastIndexByte(text[:end], '\n'); end < 0 || n == 1 {
			return text[end+1:]
		}
	}
}
