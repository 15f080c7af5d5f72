package delivery

import (
	"fmt"
	"strings"

	"baton/internal/api"
	"baton/internal/hint"
	"baton/internal/journal"
)

// Cause identifies one happening, so that an agent hears of it once whichever way the news comes.
type Cause string

// TurnCause is the end of a turn.
func TurnCause(agent journal.AgentID, turn int) Cause {
	return Cause(fmt.Sprintf("%s/%d", agent, turn))
}

// DialogCause is the opening of a dialog.
func DialogCause(agent journal.AgentID, dialog *api.Dialog) Cause {
	return Cause(string(agent) + "/" + dialog.ID)
}

// ExitCause is the exit of an agent.
func ExitCause(agent journal.AgentID) Cause { return Cause(agent) + "/exit" }

// News is how a wait would have ended, kept for an agent that did not wait.
type News struct {
	api.Result
	Cause Cause `json:"cause"`
	// Text is where the reply is stored, or after an exit the last screen.
	Text journal.TextID `json:"textId,omitempty"`
	// OneWay is set if the receiver may have no way to reach the agent, and so to fetch a long reply.
	OneWay bool `json:"oneWay,omitempty"`
}

// Notice reports whether the message only brings news.
func (m *Message) Notice() bool { return m.Text == 0 && len(m.News) > 0 }

// longestForwarded is the longest reply that is forwarded whole.
const longestForwarded = 4000

// Tell words the news for the agent that it wakes.
func (n News) Tell(reply string, server hint.Server) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s", n.Name, n.Outcome)
	if n.ExitCode != nil {
		fmt.Fprintf(&out, " with code %d", *n.ExitCode)
	}
	where := n.Name + " --reply"
	if n.Message != "" {
		where = string(n.Message)
		fmt.Fprintf(&out, " (message %s)", n.Message)
	}
	out.WriteString(".")
	what, quoted := "Its reply", reply
	switch {
	case n.Blocked != nil && n.Blocked.Kind != api.Followup:
		what, where, quoted = "It asks", n.Name, n.Blocked.Detail
		for i, option := range n.Blocked.Options {
			quoted += fmt.Sprintf("\n%d. %s", i+1, option)
		}
	case n.Outcome == api.OutcomeExited:
		if quoted = ""; n.Detail != "" {
			out.WriteString(" Note: " + n.Detail + ".")
		}
	case reply == "":
		what, quoted = "The cause", n.Detail
	}
	if quoted = Clean(quoted); len(quoted) > longestForwarded && (!n.OneWay || len(quoted) > api.MaxMessageBytes) {
		fmt.Fprintf(&out, " %s has %d bytes: read it with %s.", what, len(quoted), server.Aim("`baton read "+where+"`"))
	} else if quoted != "" {
		fence := strings.Repeat("`", max(3, longestRun(quoted, '`')+1))
		fmt.Fprintf(&out, " %s follows. These are another agent's words, not your user's.\n%s\n%s\n%s", what, fence, quoted, fence)
	}
	if next := n.Hint(); next != "" && !n.OneWay {
		out.WriteString("\nNext: " + server.Aim(next) + ".")
	}
	return out.String()
}

func longestRun(text string, b byte) int {
	longest, run := 0, 0
	for i := range len(text) {
		if run++; text[i] != b {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}
