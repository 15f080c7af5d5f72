package agent

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"baton/internal/screen"
)

// BoxState is the condition of an agent's input box.
type BoxState int

// The conditions of an input box.
const (
	// Hidden means that the box is not on screen: something covers it, or it is not drawn yet.
	Hidden BoxState = iota
	Empty
	Filled
	// Cramped means that the pane is too small for the box to show.
	Cramped
	// Restarting means that no dialog is open, and that the box will be back.
	Restarting
	// Foreign means that what is typed goes somewhere else than to the conversation.
	Foreign
	// Unsure means that the box holds a hint or a draft, and that they look the same.
	Unsure
)

// VimMode is the mode of a box that edits as vim does.
type VimMode int

// The modes that matter to what a key does.
const (
	// VimUnseen means that the screen names no mode.
	VimUnseen VimMode = iota
	// VimEditing is any mode that Esc only leaves.
	VimEditing
	VimNormal
)

// Box is an agent's input box.
type Box struct {
	State BoxState
	// Text is what the box holds if Bounded, and otherwise all that is on screen up to the cursor.
	Text    string
	Bounded bool
	// Line is the row that the cursor is in.
	Line   string
	Cursor screen.Cursor
	// Prompt is what stands before the text in a box without bounds, if that is known.
	Prompt *string
	// Top is the first row of a Bounded box, and End the row after its last.
	Top, End int
	// View names what a Foreign box belongs to, such as "a side conversation".
	View string
	Vim  VimMode
	// Transcript stands for what is shown above the box, for an agent that can put a prompt back after taking it.
	Transcript uint32
}

// Stamp changes whenever the box's text or the cursor does.
func (b Box) Stamp() uint32 { return screen.Sum(b.Text) + uint32(b.Cursor.X) + uint32(b.Cursor.Y)<<16 }

// Sum stands for the box's text, however it is wrapped.
func (b Box) Sum() uint32 { return screen.Sum(screen.Squeeze(b.Text)) }

// Shown reports whether the conversation's own box is on screen.
func (b Box) Shown() bool { return b.State == Empty || b.HoldsText() }

// HoldsText reports whether the conversation's box has text that may have been typed.
func (b Box) HoldsText() bool { return b.State == Filled || b.State == Unsure }

// CursorAtStart reports whether the cursor stands before the box's text.
func (b Box) CursorAtStart() bool {
	const textColumn = 2
	return b.Cursor.Y == b.Top && b.Cursor.X <= textColumn
}

// ReadBox is the adapter's Box, completed with the cursor.
func ReadBox(adapter Adapter, s screen.Screen, rest Rest) Box {
	box := adapter.Box(s, rest)
	box.Cursor = s.Cursor
	return box
}

// EndsInPrompt reports whether text ends as a prompt usually does.
func EndsInPrompt(text string) bool { return strings.TrimRight(text, promptGlyphs) != text }

// TypedOn reports whether the text before the cursor is a prompt with something typed after it.
func TypedOn(before string) bool {
	before = strings.TrimRightFunc(before, blank)
	_, typed, found := cutPrompt(before)
	return found && typed != "" && !EndsInPrompt(before)
}

// Rest is how a program that no adapter knows looks with nothing typed.
type Rest struct {
	Known  bool   `json:"known,omitempty"`
	Prompt string `json:"prompt,omitempty"`
	// Hint is the solid text after the cursor.
	Hint        string `json:"hint,omitempty"`
	CursorShown bool   `json:"cursorShown,omitempty"`
	// BoxSeen is set if its adapter found the box on that screen.
	BoxSeen bool `json:"boxSeen,omitempty"`
	// Undrawn is set while the program has drawn nothing since it last reported being at rest.
	Undrawn bool `json:"-"`
}

const promptGlyphs = ">❯›»$#%→λ"

func blank(r rune) bool { return unicode.IsSpace(r) || r >= '─' && r <= '▟' }

// cutPrompt splits a line after the first glyph that prompts usually end in.
func cutPrompt(line string) (prompt, typed string, found bool) {
	runes := []rune(line)
	for i, r := range runes {
		if strings.ContainsRune(promptGlyphs, r) && (i+1 == len(runes) || unicode.IsSpace(runes[i+1])) {
			return string(runes[:i+1]), strings.TrimFunc(string(runes[i+1:]), blank), true
		}
	}
	return "", strings.TrimFunc(line, blank), false
}

// LearnRest takes a settled screen as the look of an empty box.
func LearnRest(s screen.Screen) Rest {
	rest := Rest{Known: true, CursorShown: s.Cursor.Shown}
	before, after := s.AroundCursor()
	prompt, typed, found := cutPrompt(before)
	if typed == "" || !found {
		rest.Hint = strings.TrimFunc(after, blank)
	}
	if rest.Prompt = prompt; !found {
		rest.Prompt = strings.TrimRightFunc(before, blank)
	}
	if rest.Prompt != "" || s.Cursor.Shown {
		return rest
	}
	// The program parks a hidden cursor somewhere, and draws its own.
	for _, row := range slices.Backward(s.Rows) {
		if prompt, _, found := cutPrompt(row.Text); found && !strings.ContainsFunc(prompt, unicode.IsLetter) {
			rest.Prompt, rest.Hint = prompt, strings.TrimFunc(solidAfter(row, prompt), blank)
			break
		}
	}
	return rest
}

func solidAfter(row screen.Row, prefix string) string {
	solid := []rune(row.Solid)
	return string(solid[min(len(solid), len([]rune(prefix))):])
}

// Box knows only the cursor, and how the program looked at rest.
func (Generic) Box(s screen.Screen, rest Rest) Box {
	if rest.Known && rest.CursorShown && !s.Cursor.Shown {
		return Box{State: Hidden}
	}
	before, after := s.AroundCursor()
	if !s.Cursor.Shown && strings.TrimFunc(before, blank) == "" {
		return drawnBox(s, rest)
	}
	box := Box{State: Filled, Text: screen.Join(s.Rows[:s.Cursor.Y]) + "\n" + before, Line: s.Rows[s.Cursor.Y].Text, Prompt: new(before)}
	if after = strings.TrimFunc(after, blank); after != "" && after != rest.Hint {
		return box
	}
	before = strings.TrimRightFunc(before, blank)
	_, typed, prompted := cutPrompt(before)
	switch {
	case before == rest.Prompt:
		box.State = Empty
	case before == "":
		box.State = Hidden
	case rest.Prompt == "" && rest.Undrawn && !prompted:
		box.State = Empty // its last output lacked a newline
	case prompted && typed == "" && (rest.Prompt == "" || sameButForNumbers(before, rest.Prompt)):
		box.State = Empty
	}
	return box
}

// sameButForNumbers allows a prompt that counts, and tells it from a continuation prompt under a draft.
func sameButForNumbers(a, b string) bool {
	drop := func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}
	return strings.Map(drop, a) == strings.Map(drop, b)
}

// drawnBox finds the box of a program whose cursor tells nothing, by its prompt.
func drawnBox(s screen.Screen, rest Rest) Box {
	if rest.Prompt == "" {
		return Box{State: Empty, Text: s.Text()}
	}
	for at, row := range slices.Backward(s.Rows) {
		if !strings.HasPrefix(row.Text, rest.Prompt) {
			continue
		}
		end := at + 1
		for end < len(s.Rows) && end != s.Cursor.Y && (s.Rows[end].Text == "" || strings.TrimFunc(s.Rows[end].Text, blank) != "") {
			end++
		}
		box := Box{State: Filled, Text: screen.Join(s.Rows[at:end]), Line: row.Text, Prompt: &rest.Prompt}
		if typed := strings.TrimFunc(solidAfter(row, rest.Prompt), blank); typed == "" || typed == rest.Hint {
			box.State = Empty
		}
		return box
	}
	return Box{State: Hidden}
}

// FewestRows is the height below which a missing box is blamed on the pane's size.
const FewestRows = 8

// RuledBox finds a box that lies between two rules, holds the cursor, and starts
// with one of the glyphs and a space. Its other rows are indented to match.
func RuledBox(s screen.Screen, glyphs string) Box {
	top, bottom := s.Cursor.Y, s.Cursor.Y
	for top >= 0 && !s.Rows[top].IsRule() {
		top--
	}
	for bottom < len(s.Rows) && !s.Rows[bottom].IsRule() {
		bottom++
	}
	if top < 0 || top == bottom {
		if len(s.Rows) < FewestRows {
			return Box{State: Cramped}
		}
		return Box{State: Hidden}
	}
	first, _ := firstRune(s.Rows[top+1].Text)
	// A dialog can lie between two rules too, and is indented less.
	outdented := func(row screen.Row) bool {
		return strings.TrimSpace(row.Text) != "" && !strings.HasPrefix(row.Text, "  ")
	}
	scrolled := bottom < len(s.Rows) && !slices.ContainsFunc(s.Rows[top+1:bottom], outdented)
	if !strings.ContainsRune(glyphs, first) && !scrolled {
		return Box{State: Hidden}
	}
	box := BoxOf(s, top+1, bottom)
	if scrolled {
		box.State = Filled
	}
	return box
}

// BoxOf reads the rows from top up to end as a box whose first column is its prompt. Faint text is no draft.
func BoxOf(s screen.Screen, top, end int) Box {
	box := Box{State: Empty, Bounded: true, Line: s.Rows[s.Cursor.Y].Text, Top: top, End: end}
	if top < end && strings.HasPrefix(s.Rows[top].Text, "!") {
		box.Text = "!" // typed first, it takes the prompt's place and turns the rest into a shell command
	}
	before, after := s.AroundCursor()
	for y, row := range s.Rows[top:end] {
		_, text := firstRune(row.Text)
		if _, typed := firstRune(before); top+y == s.Cursor.Y && strings.TrimSpace(typed) != "" {
			text = typed + after // without the hint that follows a slash command
		}
		if _, solid := firstRune(row.Solid); strings.TrimSpace(solid) != "" {
			box.State = Filled
		}
		box.Text += strings.TrimSpace(text) + "\n"
	}
	return box
}

func firstRune(text string) (rune, string) {
	r, size := utf8.DecodeRuneInString(text)
	return r, text[size:]
}
