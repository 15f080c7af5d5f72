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

// own finds the turn that took baton's message, or else the latest of the agent's session.
func (f *folder) own(subject agent.Subject) (found *turn) {
	f.eachGrown(func(t *transcript, _ int64) { t.read() })
	for _, t := range f.transcripts {
		switch at := slices.IndexFunc(t.turns, func(u *turn) bool { return subject.Carries(u.prompt) }); {
		case at >= 0 && t.turns[at].ending != "":
			return t.turns[at]
		case at >= 0:
			return latest(t.turns[at:])
		case len(t.turns) > 0 && strings.HasPrefix(subject.Known().Session, t.session):
			found = latest(t.turns)
		}
	}
	return found
}

// current finds the turn that the agent is in or has just ended. One that is not known
// to be its own counts if no other transcript has news, or if the pane shows no other. It is nil if there is a doubt.
func (f *folder) current(subject agent.Subject) *turn {
	if t := f.own(subject); t != nil {
		return t
	}
	var news []*turn
	for _, t := range f.transcripts {
		if len(t.turns) > 0 {
			news = append(news, latest(t.turns))
		}
	}
	if len(news) > 1 {
		pane, _ := subject.Screen() // a pane that is gone shows none
		news = slices.DeleteFunc(news, func(t *turn) bool { return t.reply == nil || !t.showsOn(pane) })
	}
	if len(news) == 1 && news[0].begun() && !news[0].stale && !strings.HasPrefix(news[0].prompt, "[baton ") {
		return news[0]
	}
	return nil
}

// markStale notes the turns that are over as the agent begins one. Its own may leave no record, as a shell command's does.
func (f *folder) markStale() {
	f.eachGrown(func(t *transcript, _ int64) { t.read() })
	for _, t := range f.transcripts {
		for _, u := range t.turns {
			u.stale = u.ending != ""
		}
	}
}

// latest passes over a prompt that nothing has come of yet: one that was queued begins at once.
func latest(turns []*turn) *turn {
	for _, t := range slices.Backward(turns) {
		if t.begun() {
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
