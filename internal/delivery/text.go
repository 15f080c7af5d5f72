package delivery

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"baton/internal/api"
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
