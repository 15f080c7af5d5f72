package model

import (
	"strings"
	"time"

	"baton/internal/scripted/script"
)

// Turn is what the model knows when it has to move.
type Turn struct {
	// Prompt is the latest user prompt.
	Prompt string
	// Results holds the output of each tool called since that prompt.
	Results []string
	// Revisions counts the answers to that prompt that a Stop hook has sent back.
	Revisions int
}

// Call is a tool call.
type Call struct {
	// Tool is the end of the tool's name, so that a caller need not know the
	// prefix an agent gives to MCP tools.
	Tool string
	// Input is a JSON object.
	Input string
}

// Move is one response: an API error if Fail is set, else a tool call if Call
// names a tool, else the final Text.
type Move struct {
	Delay time.Duration
	Fail  bool
	Call  Call
	Text  string
}

// Decider chooses the next move of a turn, or returns false to leave it to the
// prompt's script. It may be called concurrently, and again for the same turn
// when an agent retries.
type Decider func(Turn) (Move, bool)

// origin says who caused a request.
type origin int

const (
	fromUser       origin = iota
	fromSide              // titles, suggestions and the like
	fromSubagent          // started by a Subagent step
	fromBackground        // a finished background task resumed the agent
)

// subagentMark starts a subagent's prompt, to tell it from a user's.
const subagentMark = "Scripted subagent task: "

// request is a model request in any wire format.
type request struct {
	Turn
	origin origin
	// turnKey is the same for all requests of a turn, retries included.
	turnKey string
	// conversation is the agent's own id for the conversation, if it gives one.
	conversation string
	// history lists the user's prompts that the conversation holds.
	history []string
	// tools lists the tools on offer.
	tools  []tool
	stream bool
	// planFile is where the agent wants its plan written, once it has said.
	planFile string
}

// tool is a tool's name as one format spells it.
type tool struct{ namespace, name string }

// findTool prefers an exact name to one that only ends in suffix.
func (r request) findTool(suffix string) (found tool, ok bool) {
	for _, t := range r.tools {
		if t.name == suffix {
			return t, true
		}
		if !ok && strings.HasSuffix(t.namespace+"__"+t.name, suffix) {
			found, ok = t, true
		}
	}
	return found, ok
}

// play returns the script's next move. The number of results so far says how
// far the turn has come, so the server keeps no state for it.
func play(f format, r request) Move {
	turn := r.Turn
	parsed := script.Parse(turn.Prompt)
	if turn.Revisions > 0 {
		return revise(parsed, turn)
	}
	var move Move
	made := 0
	for _, step := range parsed.Steps {
		due := made == len(turn.Results)
		if step.Verb == script.Sleep && due {
			move.Delay += step.Duration()
		}
		if step.Verb == script.Fail {
			move.Fail = true
			return move
		}
		for _, call := range callsFor(f, r, step) {
			if made == len(turn.Results) {
				move.Call = call
				return move
			}
			made++
		}
	}
	move.Text = parsed.Say(turn.lastResult())
	return move
}

// revise answers a Stop hook's feedback: it sleeps again, and calls no tool.
func revise(parsed script.Script, turn Turn) Move {
	move := Move{Text: strings.Repeat(revisedPrefix, turn.Revisions) + parsed.Say(turn.lastResult())}
	for _, step := range parsed.Steps {
		if step.Verb == script.Sleep {
			move.Delay += step.Duration()
		}
	}
	return move
}

func (t Turn) lastResult() string {
	if len(t.Results) == 0 {
		return ""
	}
	return t.Results[len(t.Results)-1]
}

func callsFor(f format, r request, step script.Step) []Call {
	if step.Verb == script.Tool {
		name, input := step.Tool()
		return []Call{{Tool: name, Input: input}}
	}
	return f.calls(r, step)
}

func subagentPrompt(step script.Step) string {
	return subagentMark + "[[sleep " + step.Duration().String() + "]][[say subagent finished]]"
}

// questionOf fills in options, because agents reject a question with fewer than two.
func questionOf(step script.Step) (text string, options []object) {
	text, labels := step.Question()
	if len(labels) < 2 {
		labels = append(labels, "Yes", "No")[:2]
	}
	for _, label := range labels {
		options = append(options, object{"label": label, "description": "Choose " + label})
	}
	return text, options
}
