package term

import (
	"bufio"
	"io"
	"strings"
)

const (
	enter     = "\r"
	escape    = "\x1b"
	backspace = "\x7f"
	ctrlC     = "\x03"
	ctrlD     = "\x04"
	ctrlU     = "\x15"
	ctrlZ     = "\x1a"
	up        = "\x1b[A"
	down      = "\x1b[B"
)

// input is one key or one paste.
type input struct {
	text   string
	pasted bool
}

func (i input) is(key string) bool { return !i.pasted && i.text == key }

func (i input) printable() bool { return i.pasted || i.text >= " " && i.text != backspace }

func readInput(terminal io.Reader) <-chan input {
	inputs := make(chan input)
	go func() {
		defer close(inputs)
		for reader := bufio.NewReaderSize(terminal, 64<<10); ; {
			next, err := readOne(reader)
			if err != nil {
				return
			}
			inputs <- next
		}
	}()
	return inputs
}

func readOne(reader *bufio.Reader) (input, error) {
	const pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"
	r, _, err := reader.ReadRune()
	key := string(r)
	if following, _ := reader.Peek(min(1, reader.Buffered())); key != escape || string(following) != "[" {
		return input{text: key}, err
	}
	for err == nil && (len(key) < 3 || key[len(key)-1] < '@') {
		r, _, err = reader.ReadRune()
		key += string(r)
	}
	if key != pasteStart {
		return input{text: key}, err
	}
	var paste strings.Builder
	for err == nil && !strings.HasSuffix(paste.String(), pasteEnd) {
		var part string
		part, err = reader.ReadString('~')
		paste.WriteString(part)
	}
	return input{text: strings.TrimSuffix(paste.String(), pasteEnd), pasted: true}, err
}
