package hub

import (
	"os"
	"strings"

	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/hint"
	"baton/internal/proc"
	"baton/internal/tmux"
)

// compose returns the text of a message as the agent will take it, and the bytes that say so.
func (h *Hub) compose(m *delivery.Message, v *view) (text string, paste []byte, err error) {
	if keymap := v.keymap(); len(keymap.Submit) == 0 {
		return "", nil, api.Errorf(api.CodeRefused, "%s has no key that submits a prompt", v.Name).
			Hintf("bind one in %s, then send again", keymap.Settings)
	}
	body, err := h.text(m.Text)
	if err != nil {
		return "", nil, err
	}
	var parts []string
	if body != nil {
		parts = append(parts, *body)
	} else if m.Text != 0 {
		return "", nil, api.Errorf(api.CodeFailure, "its text was lost with a corrupt journal").Hintf("send it again")
	}
	for _, news := range m.News {
		told, err := h.tellNews(news)
		if err != nil {
			return "", nil, err
		}
		parts = append(parts, told)
	}
	text = strings.Join(parts, "\n\n")
	if !m.How.Raw {
		text = v.adapter().Protect(text, v.Cwd)
	}
	if !v.takesPastes() {
		text, err = asOneLine(m, v, text)
		return text, []byte(text), err
	}
	if m.Headed() {
		header := m.Header()
		if v.Process != v.Root || v.Shell == proc.Inline {
			header += m.ShellShield()
		}
		text = header + "\n" + text
	}
	return text, []byte(delivery.Bracket(text)), nil
}

func (v *view) takesPastes() bool {
	return v.adapter().Traits().TakesPastes || v.Pastes == pasteOn || v.Pastes == pasteUnseen && !v.terminal().LineBuffered
}

// asOneLine words a message for a program without bracketed paste, to which each newline is an Enter.
func asOneLine(m *delivery.Message, v *view, text string) (string, error) {
	if len(m.News) > 0 {
		text = strings.Join(strings.Fields(text), " ")
	}
	if strings.Contains(text, "\n") {
		return "", api.Errorf(api.CodeRefused, "%s has bracketed paste off, and would take each line for a prompt of its own", v.Name).
			Hintf("send one line, such as the path of a file that holds the text")
	}
	if m.Headed() {
		text = m.Header() + " " + text
	}
	if len(text) >= proc.LineLimit && v.terminal().LineBuffered {
		return "", tooLongForLine(v)
	}
	return text, nil
}

func tooLongForLine(v *view) error {
	return api.Errorf(api.CodeRefused, "%s reads its terminal by lines, which hold %d bytes at most", v.Name, proc.LineLimit-1).
		Hintf("write the text to a file, and send the file's path")
}

// tellNews words news for its receiver, with the reply and as much of a dialog as is known by now.
func (h *Hub) tellNews(news delivery.News) (string, error) {
	if news.Blocked != nil {
		h.completeDialog(h.ctx, &news)
	}
	reply, err := h.text(news.Text)
	if reply == nil {
		reply = new("")
	}
	return news.Tell(*reply, h.serverFlag()), err
}

// serverFlag names a tmux server that is not the default one. An agent's commands may run outside its pane, as Codex's do under its shared daemon.
func (h *Hub) serverFlag() hint.Server {
	if h.tmux.Socket == tmux.Locate("", "default", os.Getenv).Socket {
		return nil
	}
	return hint.Server{"-S", h.tmux.Socket}
}
