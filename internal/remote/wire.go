package remote

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"baton/internal/api"
)

// On a link the far end greets, and then both ends write lines of JSON, each with the id of its request.

// protocol changes when the two ends could misread each other.
const protocol = 1

const (
	greetingStart = "baton-link "
	lineStart     = `{"id":`
	// maxLine has room for the replies of a wide wait, and maxChatter for what start-up files print.
	maxLine    = 256 << 20
	maxChatter = 1 << 20
)

// order is a line to the far end. Without a request it cancels the one with its id.
type order struct {
	ID      uint64       `json:"id"`
	Request *api.Request `json:"request,omitempty"`
}

// answer is a line from the far end.
type answer struct {
	ID uint64 `json:"id"`
	api.Frame
}

func encode[Line order | answer](line Line) ([]byte, error) {
	data, err := json.Marshal(line)
	return append(data, '\n'), err
}

// greeting starts on a line of its own, whatever was printed before it.
func greeting(version string) string {
	return fmt.Sprintf("\n%s%d %s\n", greetingStart, protocol, version)
}

// peer is the baton at the far end.
type peer struct {
	protocol int
	version  string
}

var errChatter = errors.New("its start-up files print without end")

// readGreeting skips what the login shell prints.
func readGreeting(lines *bufio.Scanner) (peer, error) {
	for skipped := 0; lines.Scan(); {
		if rest, found := bytes.CutPrefix(lines.Bytes(), []byte(greetingStart)); found {
			number, version, _ := bytes.Cut(rest, []byte(" "))
			if spoken, err := strconv.Atoi(string(number)); err == nil {
				return peer{protocol: spoken, version: string(version)}, nil
			}
		}
		if skipped += len(lines.Bytes()) + 1; skipped > maxChatter {
			return peer{}, errChatter
		}
	}
	return peer{}, errors.Join(errLost, lines.Err())
}

// readAnswer skips what a start-up file's background job prints.
func readAnswer(lines *bufio.Scanner) (a answer, err error) {
	for lines.Scan() {
		if at := bytes.Index(lines.Bytes(), []byte(lineStart)); at >= 0 {
			err = json.Unmarshal(lines.Bytes()[at:], &a)
			return a, err
		}
	}
	return a, errors.Join(errLost, lines.Err())
}
