package setup

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// lineMark ends the lines by which baton knows its own in a file with # comments.
const lineMark = " # added by baton setup"

func isMarked(line string) bool { return strings.HasSuffix(strings.TrimSpace(line), lineMark) }

// appendLines adds lines after a blank one. A text that lacks its final newline goes on lacking it.
func appendLines(text []byte, lines []string) []byte {
	end := newline(text)
	block := strings.Join(lines, end)
	switch {
	case len(text) == 0:
		return []byte(block + end)
	case bytes.HasSuffix(text, []byte("\n")):
		return append(text, end+block+end...)
	}
	return append(text, end+block...)
}

// cutLines undoes appendLines for the lines from one index up to another.
func cutLines(lines []string, from, to int) []string {
	switch {
	case from == 0:
	case !strings.HasSuffix(lines[to-1], "\n"):
		lines[from-1] = strings.TrimSuffix(lines[from-1], newline([]byte(lines[from-1])))
	case strings.TrimRight(lines[from-1], "\r\n") == "":
		from--
	}
	return slices.Delete(lines, from, to)
}

func splitLines(text []byte) []string { return slices.Collect(strings.Lines(string(text))) }

// markedLines are commands at the end of a config file.
type markedLines []string

func (l markedLines) preview() string { return strings.Join(l, "\n") }

func (l markedLines) add(text []byte, m *memo) ([]byte, error) {
	if !slices.ContainsFunc(l, func(line string) bool { return !bytes.Contains(text, []byte(line)) }) {
		return text, nil
	}
	text, err := l.remove(text, m)
	return appendLines(text, l), err
}

func (markedLines) remove(text []byte, _ *memo) ([]byte, error) {
	lines := splitLines(text)
	for from := 0; from < len(lines); from++ {
		to := from
		for to < len(lines) && isMarked(lines[to]) {
			to++
		}
		if to > from {
			lines = cutLines(lines, from, to)
			from = max(from-2, -1)
		}
	}
	return []byte(strings.Join(lines, "")), nil
}

// tomlServer is baton's table among the MCP servers of a TOML file.
type tomlServer struct {
	command string
	// rest is the table's other lines.
	rest []string
}

const (
	tomlServers = "mcp_servers"
	tomlHeader  = "[" + tomlServers + ".baton"
)

func (s tomlServer) commandLine() string { return "command = " + string(encode(s.command)) }

func (s tomlServer) lines() []string {
	return append([]string{tomlHeader + "]" + lineMark, s.commandLine()}, s.rest...)
}

func (s tomlServer) preview() string { return strings.Join(s.lines(), "\n") }

// splitTOML returns baton's server, if it is there, and all the other settings.
func splitTOML(text []byte) (server, others map[string]any, err error) {
	others = map[string]any{}
	if err := toml.Unmarshal(text, &others); err != nil {
		if malformed, is := errors.AsType[*toml.DecodeError](err); is {
			line, _ := malformed.Position()
			err = fmt.Errorf("line %d: %w", line, err)
		}
		return nil, nil, fmt.Errorf("it is not valid TOML (%w)", err)
	}
	servers, _ := others[tomlServers].(map[string]any)
	server, _ = servers["baton"].(map[string]any)
	if delete(servers, "baton"); len(servers) == 0 {
		delete(others, tomlServers)
	}
	return server, others, nil
}

// span finds baton's table, with the tables under it and without the comments that lead to the next.
func (tomlServer) span(lines []string) (from, to int) {
	from = slices.IndexFunc(lines, func(line string) bool { return isMarked(line) && strings.HasPrefix(line, tomlHeader+"]") })
	for i := from; from >= 0 && i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		if i > from && strings.HasPrefix(line, "[") && !strings.HasPrefix(line, tomlHeader+".") {
			break
		}
		if line != "" && !strings.HasPrefix(line, "#") {
			to = i + 1
		}
	}
	return from, to
}

func (s tomlServer) add(text []byte, _ *memo) ([]byte, error) {
	server, others, err := splitTOML(text)
	if err != nil {
		return nil, err
	}
	lines := splitLines(text)
	switch from, to := s.span(lines); {
	case server == nil:
		text = appendLines(text, s.lines())
	case from < 0:
		return nil, errTheirs
	case server["command"] != s.command:
		if at := slices.IndexFunc(lines[from:to], func(line string) bool { return strings.HasPrefix(line, "command") }); at >= 0 {
			lines[from+at] = s.commandLine() + newline(text)
		}
		text = []byte(strings.Join(lines, ""))
	}
	if _, after, err := splitTOML(text); err != nil || !sameSettings(others, after) {
		return nil, errors.New("its " + tomlServers + " is written inline, so that no table can be added to it")
	}
	return text, nil
}

func (s tomlServer) remove(text []byte, _ *memo) ([]byte, error) {
	lines := splitLines(text)
	from, to := s.span(lines)
	if from < 0 {
		return text, nil
	}
	_, others, err := splitTOML(text)
	if err != nil {
		return nil, err
	}
	text = []byte(strings.Join(cutLines(lines, from, to), ""))
	if server, after, err := splitTOML(text); err != nil || server != nil || !sameSettings(others, after) {
		return nil, errors.New("more has been added to " + tomlHeader + "] in another place, which has to be removed first")
	}
	return text, nil
}

// sameSettings falls back on the printed form, as nan never equals itself.
func sameSettings(a, b map[string]any) bool {
	return reflect.DeepEqual(a, b) || fmt.Sprint(a) == fmt.Sprint(b)
}
