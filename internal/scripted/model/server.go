// Package model is a model server on loopback for real coding agents. It plays
// the script in the latest prompt (see package script) with the agent's own tools.
package model

import (
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

const (
	resumedText = "resumed"
	// revisedPrefix starts a reply once for each time that a Stop hook has sent it back.
	revisedPrefix = "revised: "
	// sideText suits the side requests that expect JSON, and the rest take any text.
	sideText = `{"title":"Scripted"}`
)

// Server is a running scripted model.
type Server struct {
	url    string
	http   *http.Server
	served chan struct{}

	mu      sync.Mutex
	decider Decider
	prompts []string
	seen    map[string]bool
	// latest is the last request of a user's turn.
	latest    request
	exchanges []Exchange
	// release is closed unless Hold is in force.
	release chan struct{}
}

// Start listens on a free loopback port.
func Start() (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start scripted model: %w", err)
	}
	s := &Server{
		url:    "http://" + listener.Addr().String(),
		served: make(chan struct{}),
		seen:   map[string]bool{},
	}
	s.release = make(chan struct{})
	close(s.release)
	mux := http.NewServeMux()
	mux.Handle("POST /v1/messages", s.handler(messages{}))
	mux.Handle("POST /v1/responses", s.handler(responses{}))
	mux.Handle("POST /v1/chat/completions", s.handler(chat{}))
	mux.HandleFunc("POST /v1beta/models/{call}", func(w http.ResponseWriter, r *http.Request) {
		s.handler(gemini{stream: strings.HasSuffix(r.PathValue("call"), ":streamGenerateContent")})(w, r)
	})
	s.http = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() {
		defer close(s.served)
		_ = s.http.Serve(listener) // returns once Close is called
	}()
	return s, nil
}

// URL is the server's address, without a path.
func (s *Server) URL() string { return s.url }

// Close stops the server and cuts off requests in flight.
func (s *Server) Close() error {
	err := s.http.Close()
	<-s.served
	return err
}

// Prompts returns the user's prompts, once for each turn, in order of arrival.
func (s *Server) Prompts() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.prompts)
}

// Offered reports whether the last request of a user's turn offered a tool.
func (s *Server) Offered(tool string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, found := s.latest.findTool(tool)
	return found
}

// Decide lets d choose the moves of users' turns from now on.
func (s *Server) Decide(d Decider) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.decider = d
}

// Hold keeps every answer back until release is called, so that a turn cannot move on meanwhile.
func (s *Server) Hold() (release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	held := make(chan struct{})
	s.release = held
	return sync.OnceFunc(func() { close(held) })
}

func (s *Server) released() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.release
}

func (s *Server) handler(f format) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil || !gjson.ValidBytes(body) {
			http.Error(w, "the body is not JSON", http.StatusBadRequest)
			return
		}
		req := f.parse(r.Header, string(body))
		finish := s.beginExchange(req)
		move := s.next(f, req)
		out := resolve(req, move)
		select {
		case <-time.After(move.Delay):
		case <-r.Context().Done():
		}
		select {
		case <-s.released():
		case <-r.Context().Done():
		}
		switch {
		case r.Context().Err() != nil:
			finish(Abandoned, "")
		case move.Fail:
			finish(Failed, "")
			writeFailure(w)
		case out.tool.name != "":
			finish(Called, out.input)
			f.respond(w, req, out)
		default:
			finish(Answered, out.text)
			f.respond(w, req, out)
		}
	}
}

func (s *Server) next(f format, req request) Move {
	switch req.origin {
	case fromSide:
		return Move{Text: sideText}
	case fromBackground:
		return Move{Text: resumedText}
	case fromUser:
		if decide := s.record(req); decide != nil {
			if move, ok := decide(req.Turn); ok {
				return move
			}
		}
	}
	return play(f, req)
}

// record notes a user's turn and returns the decider to use for it.
func (s *Server) record(req request) Decider {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.latest = req
	if key := req.turnKey + "\x00" + req.Prompt; !s.seen[key] {
		s.seen[key] = true
		s.prompts = append(s.prompts, req.Prompt)
	}
	return s.decider
}

// resolve turns a call that cannot be made into a reply that says why, so that
// a test fails on the reply and not on a timeout.
func resolve(req request, move Move) output {
	out := output{id: rand.Text(), text: move.Text}
	if move.Call.Tool == "" {
		return out
	}
	found, ok := req.findTool(move.Call.Tool)
	switch {
	case !ok:
		out.text = "no such tool: " + move.Call.Tool
	case !gjson.Valid(move.Call.Input):
		out.text = "tool input is not JSON: " + move.Call.Input
	default:
		out.tool, out.input = found, move.Call.Input
	}
	return out
}
