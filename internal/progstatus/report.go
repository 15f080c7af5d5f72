// Package progstatus reads OSC 7501, the Program Status Protocol, from a pane's output.
package progstatus

import (
	"encoding/base64"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// State is the state that a report gives.
type State string

// The states of the protocol.
const (
	Idle    State = "idle"
	Working State = "working"
	Done    State = "done"
	Blocked State = "blocked"
	Error   State = "error"
	Clear   State = "clear"
)

// Kind is what a blocked program needs.
type Kind string

// The kinds of the protocol.
const (
	Permission Kind = "permission"
	Question   Kind = "question"
	Auth       Kind = "auth"
)

// The protocol's limits.
const (
	maxSequence = 4096
	maxID       = 128
	maxDepth    = 8
	maxSegment  = 32
	maxTitle    = 192
	maxMsg      = 2048
)

// Report is one record's whole content. Title and Msg are for people, and untrusted.
type Report struct {
	// ID is empty for the root record.
	ID       string `json:"id,omitempty"`
	State    State  `json:"state"`
	Kind     Kind   `json:"kind,omitempty"`
	Progress *int   `json:"progress,omitempty"`
	App      string `json:"app,omitempty"`
	Title    string `json:"title,omitempty"`
	Msg      string `json:"msg,omitempty"`
}

// Parse reads the body of a sequence, which follows "7501;". It fails for a
// query and for a report that the protocol says to drop.
func Parse(body string) (Report, bool) {
	var report Report
	var title, msg string
	hasID := false
	for pair := range strings.SplitSeq(body, ":") {
		key, value, found := strings.Cut(pair, "=")
		if !found {
			continue
		}
		switch value = strings.TrimSpace(value); strings.TrimSpace(key) {
		case "state":
			report.State = State(value)
		case "id":
			report.ID, hasID = value, true
		case "kind":
			report.Kind = Kind(value)
		case "app":
			report.App = value
		case "progress":
			report.Progress = nil
			if n, err := strconv.Atoi(value); err == nil && n >= 0 && n <= 100 {
				report.Progress = &n
			}
		case "title":
			title = value
		case "msg":
			msg = value
		}
	}
	switch report.State {
	case Idle, Working, Done, Blocked, Error, Clear:
	default:
		return Report{}, false
	}
	if report.State != Blocked || report.Kind != Permission && report.Kind != Question && report.Kind != Auth {
		report.Kind = ""
	}
	if !validSegment(report.App) {
		report.App = ""
	}
	var titleOK, msgOK bool
	report.Title, titleOK = decodeText(title, maxTitle)
	report.Msg, msgOK = decodeText(msg, maxMsg)
	if !titleOK || !msgOK || hasID && !validID(report.ID) {
		return Report{}, false
	}
	return report, true
}

func validID(id string) bool {
	if len(id) > maxID || strings.Count(id, "/") >= maxDepth {
		return false
	}
	for segment := range strings.SplitSeq(id, "/") {
		if !validSegment(segment) {
			return false
		}
	}
	return true
}

func validSegment(segment string) bool {
	foreign := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_.+-", r)
	}
	return segment != "" && len(segment) <= maxSegment && !strings.ContainsFunc(segment, foreign)
}

func decodeText(encoded string, limit int) (string, bool) {
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
	text := string(data)
	return text, err == nil && len(text) <= limit && utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

// Sequence writes the report as a program would.
func (r Report) Sequence() string {
	body := "state=" + string(r.State)
	add := func(key, value string) {
		if value != "" {
			body += ":" + key + "=" + value
		}
	}
	add("id", r.ID)
	add("kind", string(r.Kind))
	add("app", r.App)
	if r.Progress != nil {
		add("progress", strconv.Itoa(*r.Progress))
	}
	add("title", base64.StdEncoding.EncodeToString([]byte(r.Title)))
	add("msg", base64.StdEncoding.EncodeToString([]byte(r.Msg)))
	return "\x1b]" + introducer + body + "\x1b\\"
}
