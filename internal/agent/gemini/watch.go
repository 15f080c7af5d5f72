package gemini

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"baton/internal/agent"
	"baton/internal/api"
	"baton/internal/proc"
	"baton/internal/state"
)

func levelOf(title string) state.Level {
	switch glyph, _, _ := strings.Cut(title, " "); glyph {
	case "◇":
		return state.LevelIdle
	case "✦", "⏲":
		return state.LevelWorking
	case "✋":
		return state.LevelBlocked
	}
	return state.LevelNone
}

const (
	// titleLag is how long a title may trail the transcript before it counts as skipped.
	titleLag = 500 * time.Millisecond
	// dequeueWithin is how soon a prompt in Gemini CLI's own queue begins after the turn before it.
	dequeueWithin = 10 * time.Second
	// sessionWithin is how long to wait for a new Gemini CLI's transcript. One at its login has none.
	sessionWithin = 15 * time.Second
)

// watcher turns one Gemini CLI's titles and transcripts into its status.
type watcher struct {
	agent.Subject
	chats *folder
	level state.Level
	// booting is set if the watch began before Gemini CLI's first title, and titled once that has come.
	booting, titled bool
	// dequeuing is set from the end of a turn that a message was forced into, until the title tells of the next.
	dequeuing bool
	// dequeued is the number of that next turn.
	dequeued int
	timer    *time.Timer
}

// Watch follows the title. Gemini CLI writes its transcript before it changes the title.
func (Adapter) Watch(ctx context.Context, subject agent.Subject) (err error) {
	chats := newFolder(func() string { return chatsDir(subject.Env, proc.Cwd(subject.Process.PID)) })
	w := watcher{Subject: subject, chats: chats, timer: time.NewTimer(sessionWithin)}
	w.timer.Stop()
	defer w.timer.Stop()
	if title := subject.Title(); len(subject.Titles) == 0 || levelOf(title) == state.LevelNone {
		w.takeTitle(levelOf(title))
	}
	subject.CaughtUp()
	for written := (<-chan struct{})(nil); ; {
		if written == nil && (w.titled || !w.Known().Tapped) && chats.dir() != "" {
			if written, err = subject.Files.Dir(ctx, chats.dir()); err != nil {
				return err
			}
		}
		select {
		case title := <-subject.Titles:
			w.takeTitle(levelOf(title))
		case <-written:
			switch {
			case w.level == state.LevelIdle || !w.Known().Tapped:
				w.timer.Reset(titleLag)
			case w.level == state.LevelNone:
				chats.eachGrown(func(*transcript, int64) { w.timer.Reset(0) })
			}
		case <-w.timer.C:
			if !w.Known().Tapped {
				w.takeTitle(levelOf(w.Title()))
			}
			w.catchUp()
		case <-ctx.Done():
			return nil
		}
	}
}

func (w *watcher) takeTitle(level state.Level) {
	switch {
	case level == state.LevelNone:
		w.booting = !w.titled
		return
	case w.booting && level == state.LevelIdle && w.level == state.LevelNone:
		// It says ready, and shows its box, before any start-up wall is drawn. Its transcript is begun after that.
		if !w.titled {
			w.timer.Reset(sessionWithin)
		}
	case level != w.level:
		if w.timer.Stop(); !w.titled && level == state.LevelIdle {
			w.recall()
		}
		w.advance(level)
	case w.dequeuing:
		w.dequeuing = false
		w.timer.Stop()
	}
	w.titled = true
}

// advance enters a level, and goes straight on to the next turn if Gemini CLI holds a message for that.
func (w *watcher) advance(level state.Level) {
	w.enter(level)
	now := w.Known().State
	// It takes all that it holds as one prompt, so the turn after that owes nothing.
	owed := now.Tentative && now.Joined > 0 && now.Last.Finished() && now.Turn != w.dequeued
	if w.dequeuing = level == state.LevelIdle && owed; w.dequeuing {
		w.dequeued = now.Turn + 1
		w.enter(state.LevelWorking)
		w.timer.Reset(dequeueWithin)
	}
}

// catchUp tells what no title does: that start-up is over, or a quick turn whose titles a busy Gemini CLI skipped.
func (w *watcher) catchUp() {
	if w.level == state.LevelNone || w.dequeuing {
		w.dequeuing = false
		w.enter(state.LevelIdle)
	} else if t := w.chats.own(w.Subject); w.level == state.LevelIdle && len(w.Titles) == 0 && t != nil && t.prompt != "" && t.ending != "" {
		w.enter(state.LevelWorking)
		w.enter(state.LevelIdle)
	}
}

func (w *watcher) enter(level state.Level) {
	o := state.Observation{Source: state.FromTitle, Kind: state.Leveled, Level: level}
	switch {
	case level == state.LevelWorking && w.level == state.LevelIdle:
		w.chats.markStale()
	case level == state.LevelBlocked:
		o.Dialog = &api.Dialog{Kind: api.Permission}
		if t := w.chats.current(w.Subject); t != nil {
			o.Dialog.Kind = cmp.Or(t.asks, api.Permission)
		}
	case level == state.LevelIdle && w.level != state.LevelNone:
		t := w.chats.current(w.Subject)
		o = w.endTurn(t)
		w.chats.forgetThrough(t)
	}
	w.level = level
	w.Observe(o)
}

// endTurn gives the status that a turn ends in, after telling what a status cannot. A turn with no record is nil.
// Ends that are no status name the screen as their source, which leaves the title in the lead.
func (w *watcher) endTurn(t *turn) state.Observation {
	idle := state.Observation{Source: state.FromTitle, Kind: state.Leveled, Level: state.LevelIdle}
	if t == nil {
		if prompt, _ := w.chats.submitted(w.Subject); prompt != "" {
			w.Observe(state.Observation{Source: state.FromScreen, Kind: state.Lost, Text: "Gemini CLI came to rest, and no transcript says what became of the message"})
			return idle
		}
		// Commands leave no record.
		return state.Observation{Source: state.FromTitle, Kind: state.Leveled, Level: state.LevelDone}
	}
	if t.prompt != "" {
		w.Observe(state.Observation{Source: state.FromTranscript, Kind: state.Named, Text: t.prompt})
	}
	if t.rejected {
		w.Observe(state.Observation{Source: state.FromScreen, Kind: state.Rejected, Prompt: t.prompt, Text: t.failure})
		return idle
	}
	end := state.Observation{Source: state.FromTranscript, Kind: state.Leveled, Level: cmp.Or(t.ending, state.LevelIdle), Reply: t.reply, Text: t.failure}
	if w.Carries(t.prompt) {
		end.Session = t.of.id
	}
	return end
}

// chatsDir is where Gemini CLI keeps the transcripts of all its sessions in a directory, once it has run there.
func chatsDir(env []string, cwd string) string {
	home := configDir(env)
	var registry struct {
		Projects map[string]string `json:"projects"`
	}
	data, err := os.ReadFile(filepath.Join(home, "projects.json"))
	if err != nil || json.Unmarshal(data, &registry) != nil || registry.Projects[cwd] == "" {
		return ""
	}
	return filepath.Join(home, "tmp", registry.Projects[cwd], "chats")
}
