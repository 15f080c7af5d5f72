package model

import (
	"encoding/json"
	"fmt"
	"net/http"

	"baton/internal/scripted/script"
)

// tokens is the usage reported for everything: small, so that no agent compacts.
const tokens = 10

const failureText = "scripted failure"

// preamble goes with a tool call for the agents whose reply baton must pick from all that the model said.
const preamble = "One moment."

// format is one wire protocol, with the tools of the agent that speaks it.
type format interface {
	parse(header http.Header, body string) request
	// calls returns the tool calls that carry out a step, if any.
	calls(r request, step script.Step) []Call
	respond(w http.ResponseWriter, r request, out output)
}

// output is a successful response: a call if tool has a name, else text.
type output struct {
	id    string
	tool  tool
	input string
	text  string
}

// object is a JSON object on its way out. Its values are literals from this
// package, in shapes that other programs define.
type object map[string]any

func (o object) String() string {
	data, err := json.Marshal(o)
	if err != nil {
		panic(fmt.Sprintf("model: unencodable literal: %v", err))
	}
	return string(data)
}

// Write errors are dropped below: they only mean that the agent hung up.

func writeJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = fmt.Fprint(w, body)
}

// writeEvents sends server-sent events, each named by its "type".
func writeEvents(w http.ResponseWriter, events ...object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		_, _ = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], event)
	}
}

// writeData sends server-sent events that have no name.
func writeData(w http.ResponseWriter, events ...string) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		_, _ = fmt.Fprintf(w, "data: %s\n\n", event)
	}
}

// writeFailure uses status 400, which agents do not back off and retry.
func writeFailure(w http.ResponseWriter) {
	writeJSON(w, http.StatusBadRequest, object{
		"type":  "error",
		"error": object{"type": "invalid_request_error", "message": failureText},
	})
}
