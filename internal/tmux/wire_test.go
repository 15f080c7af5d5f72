package tmux

import (
	"bytes"
	"io"
	"testing"
)

func TestOnlyOldVersionsAreRejected(t *testing.T) {
	for version, usable := range map[string]bool{"2.9a": false, "3.1c": false, "3.2": true, "3.10": true, "next-3.7": true, "master": true} {
		if err := checkVersion(version); (err == nil) != usable {
			t.Errorf("version %s gives %v", version, err)
		}
	}
}

// FuzzConverse plays any bytes as the server's side.
func FuzzConverse(f *testing.F) {
	f.Add(appendMessage(appendMessage(appendMessage(nil, msgWriteOpen, word(1)), msgWrite, word(1), []byte("out")), msgExit, word(0)))
	f.Add(appendMessage(appendMessage(nil, msgReadOpen, word(3)), msgExit))
	f.Fuzz(func(t *testing.T, fromServer []byte) {
		var answers bytes.Buffer
		out, _ := converse(struct {
			io.Reader
			io.Writer
		}{bytes.NewReader(fromServer), &answers}, []byte("input"))
		if len(out) > len(fromServer) {
			t.Fatalf("%d bytes gave %d of output", len(fromServer), len(out))
		}
		// tmux aborts on a malformed message.
		for answers.Len() > 0 {
			if kind, body, err := readMessage(&answers); err != nil || len(body) < 4 || kind != msgWriteReady && kind != msgRead && kind != msgReadDone {
				t.Fatalf("the answer is message %d with %q (%v)", kind, body, err)
			}
		}
	})
}
