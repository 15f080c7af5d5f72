package gemini

import (
	"os"
	"strings"
	"time"

	"baton/internal/screen"
	"baton/internal/state"
)

// recall gives the reply of a turn that passed while the daemon was down, if the pane shows that turn and no other transcript's.
func (w *watcher) recall() {
	known := w.Known()
	pane, err := w.Screen()
	if err != nil || known.State.Phase != state.Resting {
		return
	}
	var shown []*turn
	for _, t := range w.chats.transcripts {
		if last := t.lastTurnSince(known.State.StoryAt); last != nil && last.reply != nil && last.showsOn(pane) {
			shown = append(shown, last)
		}
	}
	if len(shown) == 1 {
		w.Observe(state.Observation{Source: state.FromScreen, Kind: state.Recalled, Ending: state.Finished, Reply: shown[0].reply})
	}
}

// lastTurnSince reads the end of the file afresh, if that was written after a time.
func (t *transcript) lastTurnSince(since time.Time) *turn {
	const tail = 4 << 20
	info, err := os.Stat(t.path)
	if err != nil || !info.ModTime().After(since) {
		return nil
	}
	again := transcript{session: &session{}, path: t.path, offset: max(0, info.Size()-tail)}
	if again.read(); len(again.turns) == 0 {
		return nil
	}
	return again.turns[len(again.turns)-1]
}

// showsOn goes by the end of the reply, and by the prompt too if the reply is short.
func (t *turn) showsOn(pane screen.Screen) bool {
	const telling = 40
	text, reply := screen.Squeeze(pane.Text()), screen.Squeeze(*t.reply)
	if len(reply) >= telling {
		return strings.Contains(text, reply[len(reply)-telling:])
	}
	return t.prompt != "" && strings.Contains(text, screen.Squeeze(t.prompt)) && strings.Contains(text, reply)
}
