package gemini

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"baton/internal/agent"
)

// folder follows the transcripts of one directory. Nothing in them names a process, and other Gemini CLIs may work there too.
type folder struct {
	dir         func() string
	transcripts map[string]*transcript
}

// newFolder skips all that has been written so far.
func newFolder(dir func() string) *folder {
	f := &folder{dir: dir, transcripts: map[string]*transcript{}}
	f.eachGrown(func(t *transcript, size int64) { t.offset = size })
	return f
}

func (f *folder) eachGrown(visit func(t *transcript, size int64)) {
	dir := f.dir()
	entries, _ := os.ReadDir(dir) // it is made with the first session
	for _, entry := range entries {
		name, isTranscript := strings.CutSuffix(entry.Name(), ".jsonl")
		info, err := entry.Info()
		if !isTranscript || err != nil {
			continue
		}
		t := f.transcripts[name]
		if t == nil || info.Size() < t.offset {
			t = &transcript{path: filepath.Join(dir, entry.Name()), session: name[strings.LastIndexByte(name, '-')+1:]}
			f.transcripts[name] = t
		}
		if info.Size() > t.offset {
			visit(t, info.Size())
		}
	}
}

// current finds the turn that the agent is in or has just ended: the one that took baton's message, or
// the latest of its session, or else of the only transcript with news. It is nil if that leaves a doubt.
func (f *folder) current(subject agent.Subject) *turn {
	f.eachGrown(func(t *transcript, _ int64) { t.read() })
	var own *transcript
	var active []*transcript
	for _, t := range f.transcripts {
		if at := slices.IndexFunc(t.turns, func(u *turn) bool { return subject.Carries(u.prompt) }); at >= 0 {
			if t.turns[at].ending != "" {
				return t.turns[at]
			}
			return latest(t.turns[at:])
		}
		if len(t.turns) == 0 {
			continue
		}
		if active = append(active, t); strings.HasPrefix(subject.Session(), t.session) {
			own = t
		}
	}
	switch {
	case own != nil:
		return latest(own.turns)
	case len(active) == 1 && !strings.HasPrefix(latest(active[0].turns).prompt, "[baton "):
		return latest(active[0].turns)
	}
	return nil
}

// latest passes over a prompt that nothing has come of yet: one that was queued begins at once.
func latest(turns []*turn) *turn {
	for _, t := range slices.Backward(turns) {
		if t.ending != "" || t.asks != "" {
			return t
		}
	}
	return turns[0]
}

// forgetThrough drops a turn that has ended, with those before it and those of every other transcript.
func (f *folder) forgetThrough(ended *turn) {
	for _, t := range f.transcripts {
		if at := slices.Index(t.turns, ended); at >= 0 {
			t.turns = slices.Clone(t.turns[at+1:])
		} else {
			t.turns = nil
		}
	}
}
