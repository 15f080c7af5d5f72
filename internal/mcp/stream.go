package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"baton/internal/api"
)

// maxFrameBytes holds the longest message, even if JSON escapes every byte of it.
const maxFrameBytes = 8 * api.MaxMessageBytes

// lastCallsPatience is how long the calls under way get to finish once the input has ended.
const lastCallsPatience = time.Second

// stream is the stdio transport. The SDK's own ends the session, and with it
// every call, at the first bad line; this one answers the line and reads on.
type stream struct {
	in       *bufio.Reader
	incoming chan jsonrpc.Message
	closed   chan struct{}
	close    func()
	answered chan struct{}

	mu   sync.Mutex
	out  io.Writer
	open map[jsonrpc.ID]bool
}

func newStream(in io.Reader, out io.Writer) *stream {
	s := &stream{
		in: bufio.NewReaderSize(in, 64<<10), out: out, open: map[jsonrpc.ID]bool{},
		incoming: make(chan jsonrpc.Message), closed: make(chan struct{}), answered: make(chan struct{}, 1),
	}
	s.close = sync.OnceFunc(func() { close(s.closed) })
	return s
}

func (s *stream) Connect(context.Context) (sdk.Connection, error) {
	go s.pump()
	return s, nil
}

func (s *stream) pump() {
	defer s.close()
	for ended := false; !ended; {
		var line []byte
		line, ended = s.readLine()
		message := s.decode(line)
		if message == nil {
			continue
		}
		if request, is := message.(*jsonrpc.Request); is && request.IsCall() {
			s.mu.Lock()
			s.open[request.ID] = true
			s.mu.Unlock()
		}
		select {
		case s.incoming <- message:
		case <-s.closed:
			return
		}
	}
	for giveUp := time.After(lastCallsPatience); s.busy(); {
		select {
		case <-s.answered:
		case <-giveUp:
			return
		}
	}
}

func (s *stream) busy() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.open) > 0
}

// readLine keeps little more than maxFrameBytes of a line, however long it is.
func (s *stream) readLine() (line []byte, ended bool) {
	for {
		part, err := s.in.ReadSlice('\n')
		if len(line) <= maxFrameBytes {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err != nil
		}
	}
}

// decode returns nil for a line that is blank, or that it has answered with an error.
func (s *stream) decode(line []byte) jsonrpc.Message {
	if len(line) > maxFrameBytes {
		s.reject(line, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the line is over the limit of %d bytes: put the text in a file, and send its path", maxFrameBytes))
		return nil
	}
	if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) == 0 {
		return nil
	}
	if !json.Valid(line) {
		s.reject(nil, jsonrpc.CodeParseError, "the line is not JSON: send one JSON-RPC message a line")
		return nil
	}
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		s.reject(line, jsonrpc.CodeInvalidRequest, "the line is not one JSON-RPC 2.0 message: "+err.Error())
		return nil
	}
	return message
}

// reject answers under the line's id where it has one, so that its sender does not wait in vain.
func (s *stream) reject(line []byte, code int64, why string) {
	id := "null"
	if found := gjson.GetBytes(line, "id"); (found.Type == gjson.Number || found.Type == gjson.String) && json.Valid([]byte(found.Raw)) {
		id = found.Raw
	}
	failure, _ := json.Marshal(jsonrpc.Error{Code: code, Message: why})                    // a number and a string
	_ = s.writeLine(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":%s}`, id, failure)) // the next response fails too, and ends the session
}

func (s *stream) writeLine(line []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := s.out.Write(append(line, '\n'))
	return err
}

func (s *stream) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-s.incoming:
		return message, nil
	case <-s.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *stream) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err == nil {
		err = s.writeLine(line)
	}
	if response, is := message.(*jsonrpc.Response); is {
		s.mu.Lock()
		delete(s.open, response.ID)
		s.mu.Unlock()
		select {
		case s.answered <- struct{}{}:
		default:
		}
	}
	return err
}

func (s *stream) Close() error {
	s.close()
	return nil
}

func (s *stream) SessionID() string { return "" }
