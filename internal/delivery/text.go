package delivery

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/screen"
)

// CheckText refuses what can be no message. Clients call it too, as JSON cannot carry invalid UTF-8.
func CheckText(text string) error {
	if len(text) > api.MaxMessageBytes {
		return api.Errorf(api.CodeRefused, "the message is over the limit of 1,000,000 bytes").
			Hintf("write it to a file, and send the file's path")
	}
	if !utf8.ValidString(text) {
		return api.Errorf(api.CodeRefused, "the message is not UTF-8 text").
			Hintf("convert it first, for example with `iconv -f UTF-16 -t UTF-8`, or send the file's path")
	}
	return nil
}

// Clean makes text safe to paste: only newlines and tabs remain of all that a terminal acts on.
func Clean(text string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if strings.Contains(text, "\x1b") {
		text = escapeSequence().ReplaceAllLiteralString(text, "")
	}
	return strings.TrimRightFunc(strings.Map(func(r rune) rune {
		switch {
		case r >= ' ' && r <= '~', r == '\n', r == '\t':
			return r
		case r == '\r', r == '\u0085', r == '\u2028', r == '\u2029':
			return '\n'
		case unicode.IsControl(r), invisible(r):
			return -1
		}
		return r
	}, text), unicode.IsSpace)
}

// escapeSequence matches only whole sequences: a stray ESC must not take the text after it along.
var escapeSequence = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)|[()][0-9A-B])`)
})

// invisible covers byte-order marks and the zero-width and direction controls, at which Claude Code
// refuses Enter. The two joiners stay: emoji and several scripts are spelled with them.
func invisible(r rune) bool {
	return r == '\ufeff' || r == '\u200b' || r == '\u2060' || unicode.Is(unicode.Bidi_Control, r)
}

// Preview is the start of a text on one line, safe to print.
func Preview(text string) string {
	const width = 80
	text = strings.ToValidUTF8(text[:min(len(text), 8*width)], "")
	return ansi.Truncate(strings.Join(strings.Fields(Clean(text)), " "), width, "…")
}

// Bracket marks text as one paste, so that its newlines submit nothing.
func Bracket(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

const headerStart = "[baton "

// Header is the line that tells the receiver, and later baton, which message this is.
func (m *Message) Header() string { return headerStart + string(m.ID) + " from " + m.Signature + "]" }

// ShellShield follows the header for an agent that was started from a shell. Should the agent
// die with the paste unread, the shell takes the rest for a here-document that never ends.
func (m *Message) ShellShield() string { return " <<'end-" + string(m.ID) + "'" }

// Mark is what it takes to recognise a paste, on the screen or in a reported prompt.
type Mark struct {
	Head  string `json:"head,omitempty"`
	Tail  string `json:"tail,omitempty"`
	Bytes int    `json:"bytes,omitempty"`
	// Before stands for what the box showed before the paste.
	Before uint32 `json:"before,omitempty"`
	// Echo is how the box showed the paste, if that was a placeholder.
	Echo string `json:"echo,omitempty"`
}

// MarkOf notes the ends of a text that is about to go into a box.
func MarkOf(text string, before agent.Box) Mark {
	const length, window = 24, 512
	text = strings.TrimSpace(text)
	first, _, _ := strings.Cut(text[:min(len(text), window)], "\n")
	last := text[max(0, len(text)-window):]
	last = last[strings.LastIndexByte(last, '\n')+1:]
	head, tail := []rune(screen.Squeeze(first)), []rune(screen.Squeeze(last))
	return Mark{Head: string(head[:min(len(head), length)]), Tail: string(tail[max(0, len(tail)-length):]), Bytes: len(text), Before: before.Stamp()}
}

// placeholder matches what agents show for a long paste, such as "[Pasted text #1 +9 lines]", once squeezed.
var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)[\[<(][^\]>)]*(paste|\d(bytes|chars|characters|lines))[^\]>)]*[\]>)]?$`)
})

// ShownIn reports whether the box holds this paste, and nothing that a person typed beside it.
func (k Mark) ShownIn(box agent.Box) bool {
	if box.State == agent.Hidden || box.State == agent.Cramped || box.Stamp() == k.Before {
		return false
	}
	text := screen.Squeeze(box.Text)
	if box.Bounded {
		// The head may have scrolled out of the box; where it shows, it comes first.
		whole := strings.HasSuffix(text, k.Tail) && strings.Index(text, k.Head) <= 0
		return box.State == agent.Filled && (whole || k.collapsed(text))
	}
	if strings.HasSuffix(text, k.Tail) || box.Line == "" && strings.Contains(text, k.Tail) && strings.Contains(text, k.Head) {
		return true
	}
	line := screen.Squeeze(box.Line)
	return !agent.AsksForKey(box.Line) && placeholder().MatchString(line)
}

// StartsIn reports whether the cursor's line shows the start of the paste, for a program that shows no more of it.
func (k Mark) StartsIn(box agent.Box) bool {
	return !box.Bounded && k.Head != "" && box.Stamp() != k.Before &&
		strings.Contains(screen.Squeeze(box.Line), k.Head) && !strings.Contains(box.Line, "?") && !agent.AsksForKey(box.Line)
}

func (k Mark) collapsed(text string) bool {
	at := placeholder().FindStringIndex(text)
	return at != nil && at[0] == 0 && (k.Echo == "" || k.Echo == text)
}

// Seen returns the mark with the form in which the box showed it.
func (k Mark) Seen(box agent.Box) Mark {
	if text := screen.Squeeze(box.Text); box.Bounded && k.collapsed(text) {
		k.Echo = text
	}
	return k
}

// LeftIn reports whether the box holds just what baton once pasted. It is
// stricter than ShownIn, because what it accepts is deleted.
func (k Mark) LeftIn(box agent.Box) bool {
	text := screen.Squeeze(box.Text)
	if k.Echo != "" && text == k.Echo {
		return true
	}
	if k.Tail == "" || !strings.HasSuffix(text, k.Tail) {
		return false
	}
	return strings.HasPrefix(text, k.Head) || !box.Bounded && strings.Contains(text, k.Head)
}

// heardIn reports whether a prompt that the agent took holds this text.
func (k Mark) heardIn(prompt string) bool {
	const window = 2048
	return k.Head != "" && strings.Contains(screen.Squeeze(prompt[:min(len(prompt), window)]), k.Head)
}
