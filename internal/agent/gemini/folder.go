package gemini

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"baton/internal/agent"
)

// folder follows the transcripts of one directory. Nothing in them names a process, and other Gemini CLIs may work there too.
type folder struct {
	dir         func() string
	transcripts map[string]*transcript
	sessions    map[string]*session
}

// newFolder skips all that has been written so far.
func newFolder(dir func() string) *folder {
	f := &folder{dir: dir, transcripts: map[string]*transcript{}, sessions: map[string]*session{}}
	f.eachGrown(func(t *transcript, size int64) { t.offset = size })
	return f
}

// eachGrown goes through the files in the order in which they were written.
func (f *folder) eachGrown(visit func(t *transcript, size int64)) {
	dir := f.dir()
	entries, _ := os.ReadDir(dir) // it is made with the first session
	var grown []os.FileInfo
	for _, entry := range entries {
		name, isTranscript := strings.CutSuffix(entry.Name(), ".jsonl")
		info, err := entry.Info()
		if !isTranscript || err != nil {
			continue
		}
		t := f.transcripts[entry.Name()]
		if t == nil || info.Size() < t.offset {
			id := name[strings.LastIndexByte(name, '-')+1:]
			if f.sessions[id] == nil || t != nil {
				f.sessions[id] = &session{id: id}
			}
			t = &transcript{session: f.sessions[id], path: filepath.Join(dir, entry.Name())}
			f.transcripts[entry.Name()] = t
		}
		if info.Size() > t.offset {
			grown = append(grown, info)
		}
	}
	slices.SortStableFunc(grown, func(a, b os.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, info := range grown {
		visit(f.transcripts[info.Name()], info.Size())
	}
}

// submitted finds baton's open message in the folder's log of prompts, which also has those that no transcript took.
func (f *folder) submitted(subject agent.Subject) (prompt, sessionID string) {
	log, _ := os.ReadFile(filepath.Join(filepath.Dir(f.dir()), "logs.json")) // it is made with the first prompt
	entries := gjson.ParseBytes(log).Array()
	for _, entry := range slices.Backward(entries[max(0, len(entries)-keptTurns):]) {
		if message := entry.Get("message").Str; subject.Carries(message) {
			return message, entry.Get("sessionId").Str
		}
	}
	return "", ""
}

// nameRejected gives baton's message to a rejection in the session that it was submitted to.
func (f *folder) nameRejected(subject agent.Subject) {
	for _, s := range f.sessions {
		if len(s.turns) != 1 || !s.last().rejected || s.last().prompt != "" {
			continue
		}
		if prompt, id := f.submitted(subject); strings.HasPrefix(id, s.id) {
			s.last().prompt = prompt
		}
	}
}

// own finds the turn that took baton's message, or else the latest of the agent's session.
func (f *folder) own(subject agent.Subject) (found *turn) {
	f.eachGrown(func(t *transcript, _ int64) { t.read() })
	f.nameRejected(subject)
	for _, s := range f.sessions {
		switch at := slices.IndexFunc(s.turns, func(u *turn) bool { return subject.Carries(u.prompt) }); {
		case at >= 0 && s.turns[at].ending != "":
			return s.turns[at]
		case at >= 0:
			return latest(s.turns[at:])
		case len(s.turns) > 0 && strings.HasPrefix(subject.Known().Session, s.id):
			found = latest(s.turns)
		}
	}
	return found
}

// current finds the turn that the agent is in or has just ended. One that is not known
// to be its own counts if no other session has news, or if the pane shows no other. It is nil if there is a doubt.
func (f *folder) current(subject agent.Subject) *turn {
	if t := f.own(subject); t != nil {
		return t
	}
	var news []*turn
	for _, s := range f.sessions {
		if len(s.turns) > 0 {
			news = append(news, latest(s.turns))
		}
	}
	if len(news) > 1 {
		pane, _ := subject.Screen() // a pane that is gone shows none
		news = slices.DeleteFunc(news, func(t *turn) bool { return t.reply == nil || !t.showsOn(pane) })
	}
	if len(news) == 1 && news[0].begun() && !news[0].stale && !strings.HasPrefix(news[0].prompt, messageHeader) {
		return news[0]
	}
	return nil
}

// markStale notes the turns that are over as the agent begins one. Its own may leave no record, as a shell command's does.
func (f *folder) markStale() {
	f.eachGrown(func(t *transcript, _ int64) { t.read() })
	for _, s := range f.sessions {
		for _, u := range s.turns {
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

// forgetThrough drops a turn that has ended, with those before it and those of every other session.
func (f *folder) forgetThrough(ended *turn) {
	for _, s := range f.sessions {
		if at := slices.Index(s.turns, ended); at >= 0 {
			s.turns = slices.Clone(s.turns[at+1:])
		} else {
			s.turns = nil
		}
	}
}
