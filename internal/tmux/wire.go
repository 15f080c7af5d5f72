package tmux

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// This file is the client's side of tmux's socket protocol, version 8. Speaking
// it saves a process per command, and keeps baton independent of which tmux
// binary is on PATH. The server aborts on a message it does not expect, so the
// order of messages is exactly that of tmux's own client.

type messageType uint32

const (
	msgVersion           messageType = 12
	msgIdentifyTerm      messageType = 101
	msgIdentifyTTYName   messageType = 102
	msgIdentifyDone      messageType = 106
	msgIdentifyClientPID messageType = 107
	msgIdentifyCwd       messageType = 108
	msgIdentifyFlags     messageType = 100
	msgCommand           messageType = 200
	msgExit              messageType = 203
	msgShutdown          messageType = 210
	msgReadOpen          messageType = 300
	msgRead              messageType = 301
	msgReadDone          messageType = 302
	msgWriteOpen         messageType = 303
	msgWrite             messageType = 304
	msgWriteReady        messageType = 305
)

const (
	protocolVersion = 8
	headerSize      = 16
	maxMessageSize  = 16384
	maxChunk        = maxMessageSize - headerSize - 4
	// Without this flag tmux turns every non-ASCII byte of output into "_".
	clientFlagUTF8 = 0x10000
	stdoutStream   = 1
)

// ErrProtocol means that the server speaks another version of tmux's protocol.
var ErrProtocol = errors.New("the tmux server speaks an unknown protocol version")

// CommandError is tmux's own complaint about a command.
type CommandError struct{ Text string }

func (e *CommandError) Error() string { return "tmux: " + e.Text }

func appendMessage(out []byte, kind messageType, parts ...[]byte) []byte {
	size := headerSize
	for _, part := range parts {
		size += len(part)
	}
	for _, field := range [...]uint32{uint32(kind), uint32(size), protocolVersion, ^uint32(0)} {
		out = binary.NativeEndian.AppendUint32(out, field)
	}
	for _, part := range parts {
		out = append(out, part...)
	}
	return out
}

func word(n int) []byte { return binary.NativeEndian.AppendUint32(nil, uint32(n)) }

// wholeArgument protects a final ";", which would end the command.
func wholeArgument(arg string) string {
	if rest, found := strings.CutSuffix(arg, ";"); found {
		return rest + `\;`
	}
	return arg
}

// encodeRequest identifies a terminal-less client and gives it its commands.
func encodeRequest(commands []Command) ([]byte, error) {
	var argv []byte
	argc := 0
	for i, command := range commands {
		if i > 0 {
			argv = append(argv, ";\x00"...)
			argc++
		}
		for _, arg := range command {
			if strings.ContainsRune(arg, 0) {
				return nil, errors.New("a tmux argument cannot hold a NUL byte")
			}
			argv = append(append(argv, wholeArgument(arg)...), 0)
			argc++
		}
	}
	if len(argv) > maxChunk {
		return nil, fmt.Errorf("a tmux command of %d bytes is too long", len(argv))
	}
	out := make([]byte, 0, 256+len(argv))
	out = appendMessage(out, msgIdentifyFlags, word(clientFlagUTF8))
	out = appendMessage(out, msgIdentifyTerm, []byte("dumb\x00"))
	out = appendMessage(out, msgIdentifyTTYName, []byte{0})
	out = appendMessage(out, msgIdentifyCwd, []byte("/\x00"))
	out = appendMessage(out, msgIdentifyClientPID, word(os.Getpid()))
	out = appendMessage(out, msgIdentifyDone)
	return appendMessage(out, msgCommand, word(argc), argv), nil
}

// converse serves the server's requests for input and output until it says
// that the commands are done.
func converse(conn io.ReadWriter, stdin []byte) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	reader := bufio.NewReader(conn)
	for {
		kind, body, err := readMessage(reader)
		if err != nil {
			return nil, err
		}
		var answer []byte
		switch {
		case kind == msgVersion:
			return nil, ErrProtocol
		case kind == msgShutdown:
			return nil, ErrNoServer
		case kind == msgExit:
			if len(body) >= 4 && binary.NativeEndian.Uint32(body) != 0 {
				return stdout.Bytes(), &CommandError{strings.TrimSpace(stderr.String())}
			}
			return stdout.Bytes(), nil
		case len(body) < 4:
		case kind == msgWriteOpen:
			answer = appendMessage(nil, msgWriteReady, body[:4], word(0))
		case kind == msgWrite && binary.NativeEndian.Uint32(body) == stdoutStream:
			stdout.Write(body[4:])
		case kind == msgWrite:
			stderr.Write(body[4:])
		case kind == msgReadOpen:
			answer = make([]byte, 0, len(stdin)+len(stdin)/512+64)
			for len(stdin) > 0 {
				n := min(len(stdin), maxChunk)
				answer, stdin = appendMessage(answer, msgRead, body[:4], stdin[:n]), stdin[n:]
			}
			answer = appendMessage(answer, msgReadDone, body[:4], word(0))
		}
		if answer != nil {
			if _, err := conn.Write(answer); err != nil {
				return nil, err
			}
		}
	}
}

func readMessage(reader io.Reader) (messageType, []byte, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(reader, header[:]); err != nil {
		return 0, nil, err
	}
	// The upper half of the length holds flags in some versions.
	size := int(binary.NativeEndian.Uint32(header[4:]) & 0xffff)
	if size < headerSize {
		return 0, nil, ErrProtocol
	}
	body := make([]byte, size-headerSize)
	_, err := io.ReadFull(reader, body)
	return messageType(binary.NativeEndian.Uint32(header[:])), body, err
}
