package hub

import (
	"slices"
	"strings"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/keys"
	"baton/internal/proc"
)

// typeBlind types into a pane that nothing reports for. Its only evidence is the echo.
func (t typist) typeBlind() error {
	v, how := t.view, t.message.How
	leader, _ := proc.Leader(v.Root.PID)
	same := func(*view) bool {
		now, _ := proc.Leader(v.Root.PID)
		return now.ID == leader.ID
	}
	pieces, err := t.blindPieces()
	if err != nil {
		return err
	}
	if err := t.record(); err != nil {
		return err
	}
	_ = t.update(func() { t.agent.Typed = true })
	for _, piece := range pieces {
		var echoed bool
		if v, echoed = t.pasteAndSee(v, piece.text, same); !echoed {
			return t.conclude(api.Unconfirmed, "the text was pasted, but Enter was not pressed: the pane did not echo it")
		}
		if piece.entered && t.write(v, []byte(keys.Enter)) != nil {
			return t.concludeKeys(false)
		}
	}
	pressed := parseKeys(how.Keys)
	if len(pressed) == 0 && !how.NoEnter {
		pressed = []keys.Key{keys.Enter}
	}
	n, _ := t.press(t.agent, v, pressed, same)
	if how.NoEnter {
		return t.conclude(api.Staged, "")
	}
	return t.concludeKeys(n == len(pressed))
}

type piece struct {
	text    string
	entered bool
}

// blindPieces cuts the text so that no newline can act as Enter before an echo has been seen.
func (t typist) blindPieces() ([]piece, error) {
	v := t.view
	if t.text == "" {
		return nil, nil
	}
	if before, _ := v.screen.AroundCursor(); agent.TypedOn(before) && !t.message.How.Raw {
		return nil, api.Errorf(api.CodeRefused, "%s has a draft after its prompt", v.Name).Hintf("look with `baton read %s`; --raw types after it all the same", v.Name)
	}
	lines, byLine := strings.Split(t.text, "\n"), v.terminal().LineBuffered
	if byLine && slices.ContainsFunc(lines, func(line string) bool { return len(line) >= proc.LineLimit }) {
		return nil, tooLongForLine(v)
	}
	switch {
	case len(lines) == 1 || v.Pastes == pasteOn:
		return []piece{{text: t.text}}, nil
	case t.message.How.NoEnter && (byLine || v.Pastes == pasteOff), v.Pastes == pasteUnseen && v.pane.InMode && !byLine:
		return nil, api.Errorf(api.CodeRefused, "%s might take each line's end for Enter", v.Name).Hintf("send one line at a time")
	case !byLine && v.Pastes == pasteUnseen:
		return []piece{{text: lines[0]}, {text: t.text[len(lines[0]):]}}, nil
	}
	pieces := make([]piece, len(lines))
	for i, line := range lines {
		pieces[i] = piece{text: line, entered: i < len(lines)-1}
	}
	return pieces, nil
}
