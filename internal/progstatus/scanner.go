package progstatus

import (
	"bytes"
	"slices"
	"strings"
)

const (
	esc        = 0x1b
	bel        = 0x07
	introducer = "7501;"
	maxParams  = 64
)

// SignalKind is the kind of thing that the scanner found.
type SignalKind int

// What a pane's output can signal.
const (
	// Reported carries a report. A terminal reset counts as one that clears everything.
	Reported SignalKind = iota
	// PasteOn and PasteOff switch bracketed paste, which tmux does not expose.
	PasteOn
	PasteOff
	// Titled carries a new window title.
	Titled
	// Drew stands for any run of visible text between two other signals.
	Drew
)

// Signal is one thing that the scanner found.
type Signal struct {
	Kind   SignalKind
	Report Report
	Title  string
}

type scanState int

const (
	inText scanState = iota
	afterEsc
	inCSI
	inOSC
	inOSCAfterEsc
)

// Scanner finds signals in a stream, however it is cut into chunks, in constant memory.
type Scanner struct {
	state scanState
	held  []byte
}

// Scan returns the signals that end in this chunk, in order.
func (s *Scanner) Scan(chunk []byte) []Signal {
	var found []Signal
	for len(chunk) > 0 {
		if s.state != inText {
			found, chunk = s.step(chunk[0], found), chunk[1:]
			continue
		}
		text, rest, escaped := bytes.Cut(chunk, []byte{esc})
		drewLast := len(found) > 0 && found[len(found)-1].Kind == Drew
		if !drewLast && slices.ContainsFunc(text, func(b byte) bool { return b >= ' ' }) {
			found = append(found, Signal{Kind: Drew})
		}
		if chunk = rest; escaped {
			s.state = afterEsc
		}
	}
	return found
}

// tmux's passthrough doubles each ESC, so a run of them counts as one.
func (s *Scanner) step(b byte, found []Signal) []Signal {
	const can, sub = 0x18, 0x1a
	switch {
	case b == can || b == sub:
		s.state = inText
	case b == esc && (s.state == inOSC || s.state == inOSCAfterEsc):
		s.state = inOSCAfterEsc
	case b == esc:
		s.state = afterEsc
	case s.state == inOSC && b == bel, s.state == inOSCAfterEsc && b == '\\':
		s.state = inText
		return s.endOSC(found)
	case s.state == inOSC:
		s.hold(b, maxSequence)
	case s.state == inCSI && b < '@':
		s.hold(b, maxParams)
	case s.state == inCSI:
		s.state = inText
		return s.endCSI(b, found)
	case b == '[':
		s.state, s.held = inCSI, s.held[:0]
	case b == ']':
		s.state, s.held = inOSC, s.held[:0]
	case b == 'c':
		s.state = inText
		return append(found, Signal{Report: Report{State: Clear}}, Signal{Kind: PasteOff})
	default:
		s.state = inText
	}
	return found
}

func (s *Scanner) hold(b byte, limit int) {
	if len(s.held) < limit {
		s.held = append(s.held, b)
	}
}

func (s *Scanner) endOSC(found []Signal) []Signal {
	const framing = len("\x1b]") + len("\x1b\\")
	if body, ours := bytes.CutPrefix(s.held, []byte(introducer)); ours && len(s.held)+framing <= maxSequence {
		if report, valid := Parse(string(body)); valid {
			return append(found, Signal{Report: report})
		}
	}
	if bytes.HasPrefix(s.held, []byte("0;")) || bytes.HasPrefix(s.held, []byte("2;")) {
		return append(found, Signal{Kind: Titled, Title: string(s.held[2:])})
	}
	return found
}

func (s *Scanner) endCSI(final byte, found []Signal) []Signal {
	modes, private := bytes.CutPrefix(s.held, []byte("?"))
	if !private || final != 'h' && final != 'l' || !slices.Contains(strings.Split(string(modes), ";"), "2004") {
		return found
	}
	if final == 'h' {
		return append(found, Signal{Kind: PasteOn})
	}
	return append(found, Signal{Kind: PasteOff})
}
