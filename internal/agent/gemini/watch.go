package gemini

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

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

// Watch follows the title. Gemini CLI writes its transcript before it changes
// the title, so the transcript is read at those changes and needs no watching.
func (Adapter) Watch(ctx context.Context, subject agent.Subject) error {
	chats := newFolder(func() string { return chatsDir(subject.Env, proc.Cwd(subject.Process.PID)) })
	for before := state.LevelNone; ; {
		var level state.Level
		select {
		case title := <-subject.Titles:
			level = levelOf(title)
		case <-ctx.Done():
			return nil
		}
		if level == state.LevelNone || level == before {
			continue
		}
		o := state.Observation{Source: state.FromTitle, Kind: state.Leveled, Level: level}
		switch {
		case level == state.LevelBlocked:
			o.Dialog = &api.Dialog{Kind: api.Permission}
			if t := chats.current(subject); t != nil {
				o.Dialog.Kind = cmp.Or(t.asks, api.Permission)
			}
		case level == state.LevelIdle && before != state.LevelNone:
			o.Level = state.LevelDone
			t := chats.current(subject)
			if t != nil {
				o.Source, o.Level, o.Reply, o.Text = state.FromTranscript, cmp.Or(t.ending, state.LevelIdle), t.reply, t.failure
				if subject.Carries(t.prompt) {
					o.Session = t.of.session
				}
			}
			chats.forgetThrough(t)
		}
		subject.Observe(o)
		before = level
	}
}

// chatsDir is where Gemini CLI keeps the transcripts of all its sessions in a directory, once it has run there.
func chatsDir(env []string, cwd string) string {
	home := filepath.Join(cmp.Or(agent.Getenv(env, "GEMINI_CLI_HOME"), agent.Getenv(env, "HOME")), ".gemini")
	var registry struct {
		Projects map[string]string `json:"projects"`
	}
	data, err := os.ReadFile(filepath.Join(home, "projects.json"))
	if err != nil || json.Unmarshal(data, &registry) != nil || registry.Projects[cwd] == "" {
		return ""
	}
	return filepath.Join(home, "tmp", registry.Projects[cwd], "chats")
}
