package agent

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"slices"

	"baton/internal/state"
)

// Bookmark is how far a session's transcript has been told.
type Bookmark struct {
	Session string `json:"session"`
	Path    string `json:"path"`
	Offset  int64  `json:"offset"`
}

// Dialect reads one agent's transcript, which has a record on each line.
type Dialect interface {
	// Begins reports whether a record is the first of a turn.
	Begins(line []byte) bool
	// Read is given every record from the start of a turn on. Each observation has the record's time.
	Read(line []byte) []state.Observation
}

// Transcript follows a file that grows. One that is missing or unreadable has nothing to tell yet.
type Transcript struct {
	Bookmark
	Dialect Dialect
	// tail is what stood just before the bookmark. It shows a rewrite that has grown past the bookmark again.
	tail string
}

// LastTurn moves to the end, and reads no more of the file than its last turn.
func (t *Transcript) LastTurn() Turn {
	if info, err := os.Stat(t.Path); err == nil {
		t.Offset = info.Size()
	}
	return t.Resume()
}

// Resume reads the turn that the bookmark is in once more, up to the bookmark, as the dialect must know how it began.
func (t *Transcript) Resume() (turn Turn) {
	file, err := os.Open(t.Path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	end := t.Offset
	t.Offset, t.tail = lastLineBefore(file, end, t.Dialect.Begins), ""
	t.read(file, end, func(steps []state.Observation) { turn = append(turn, steps...) })
	return turn
}

// Follow reads the records that are new. During each call of tell, the bookmark is just past the record.
// Of a file that was rewritten it tells nothing, as what is left has been told.
func (t *Transcript) Follow(tell func([]state.Observation)) (rewritten bool) {
	info, err := os.Stat(t.Path)
	if err != nil || info.Size() == t.Offset {
		return false
	}
	file, err := os.Open(t.Path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	tail := make([]byte, len(t.tail))
	n, _ := file.ReadAt(tail, t.Offset-int64(len(tail))) // a file that has shrunk ends sooner
	if info.Size() < t.Offset || string(tail[:n]) != t.tail {
		t.LastTurn()
		return true
	}
	t.read(file, info.Size(), tell)
	return false
}

const (
	transcriptChunk = 64 << 10
	tailSize        = 128
)

// read leaves a last line that has no newline for later: the rest of it is on its way.
func (t *Transcript) read(file io.ReaderAt, end int64, tell func([]state.Observation)) {
	lines := bufio.NewReaderSize(io.NewSectionReader(file, t.Offset, end-t.Offset), int(min(end-t.Offset, transcriptChunk)))
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		t.Offset += int64(len(line))
		t.tail = string(line[max(0, len(line)-tailSize):])
		steps := t.Dialect.Read(line)
		for i := range steps {
			steps[i].Source, steps[i].Stamp = state.FromTranscript, steps[i].At
		}
		if len(steps) > 0 {
			tell(steps)
		}
	}
}

// lastLineBefore searches backwards for a line that matches, and gives 0 if none does.
func lastLineBefore(file io.ReaderAt, end int64, matches func([]byte) bool) int64 {
	var rest []byte
	for end > 0 {
		// Growing with the unfinished line keeps a long one from being copied over and over.
		chunk := make([]byte, min(end, int64(max(transcriptChunk, len(rest)))))
		end -= int64(len(chunk))
		n, _ := file.ReadAt(chunk, end) // a file that has shrunk ends sooner
		rest = append(chunk[:n], rest...)
		for at := bytes.LastIndexByte(rest, '\n'); at >= 0; at = bytes.LastIndexByte(rest, '\n') {
			if matches(rest[at+1:]) {
				return end + int64(at) + 1
			}
			rest = rest[:at]
		}
	}
	return 0
}

// Turn is what a transcript tells of one turn.
type Turn []state.Observation

// End is how the turn ended, if it has.
func (t Turn) End() (state.Observation, bool) {
	for _, step := range slices.Backward(t) {
		if step.Kind.Outcome() != "" {
			return step, true
		}
	}
	return state.Observation{}, false
}

// Prompt is the turn's latest prompt, if it has one.
func (t Turn) Prompt() (state.Observation, bool) {
	for _, step := range slices.Backward(t) {
		if step.Kind == state.Prompted {
			return step, true
		}
	}
	return state.Observation{}, false
}

// Tasks lists the background work that the turn has left running.
func (t Turn) Tasks() (tasks []state.Task) {
	for _, step := range t {
		switch {
		case step.ListsTasks:
			tasks = slices.Clone(step.Tasks)
		case step.Kind == state.TaskBegan:
			tasks = append(tasks, step.Tasks...)
		case step.Kind == state.TaskEnded:
			tasks = slices.DeleteFunc(tasks, func(task state.Task) bool { return task.ID == step.Tasks[0].ID })
		}
	}
	return tasks
}

// HoldsAny tells the few lines that are worth decoding from the rest.
func HoldsAny(line []byte, marks ...string) bool {
	return slices.ContainsFunc(marks, func(mark string) bool { return bytes.Contains(line, []byte(mark)) })
}
