package top

import (
	tea "charm.land/bubbletea/v2"

	"baton/internal/api"
)

// purpose is what a prompt is for.
type purpose int

const (
	filtering purpose = iota
	sending
	answering
	killing
)

// prompt is a question to the user in the bottom line.
type prompt struct {
	purpose purpose
	// about is the agent as the user saw it when the prompt opened. What is typed applies to that, not to what came since.
	about api.Agent
	line  editor
}

func (d *dashboard) press(key tea.KeyPressMsg) tea.Cmd {
	d.notice = notice{}
	switch {
	case d.prompt != nil:
		return d.pressInPrompt(key)
	case d.showHelp && key.String() != "ctrl+c":
		d.showHelp = false
		return nil
	}
	switch key.String() {
	case "q", "ctrl+c":
		return tea.Quit
	case "esc":
		if d.filter == "" {
			return tea.Quit
		}
		d.filter = ""
		d.arrange()
	case "?":
		d.showHelp = true
	case "/":
		d.prompt = &prompt{purpose: filtering}
		d.prompt.line.insert(d.filter)
	case "tab":
		d.showReply = !d.showReply
	case "down", "j":
		d.move(1)
	case "up", "k":
		d.move(-1)
	case "pgdown":
		d.move(d.tableHeight())
	case "pgup":
		d.move(-d.tableHeight())
	case "end", "G":
		d.move(len(d.rows))
	case "home", "g":
		d.move(-len(d.rows))
	default:
		return d.pressOnAgent(key)
	}
	return d.read()
}

func (d *dashboard) pressOnAgent(key tea.KeyPressMsg) tea.Cmd {
	current, found := d.current()
	if !found {
		return nil
	}
	target := current.Name
	switch key.String() {
	case "enter":
		return d.jump(current)
	case "i":
		return d.interrupt(current)
	case "x":
		d.prompt = &prompt{purpose: killing, about: current}
	case "s":
		d.prompt = &prompt{purpose: sending, about: current}
		d.prompt.line.insert(d.unsent[target])
		delete(d.unsent, target)
	case "a":
		if current.Blocked == nil {
			d.notice = notice{text: target + " asks nothing: s sends it a message", failed: true}
		} else {
			d.prompt = &prompt{purpose: answering, about: current}
		}
	}
	return nil
}

func (d *dashboard) pressInPrompt(key tea.KeyPressMsg) tea.Cmd {
	p := d.prompt
	switch name := key.String(); {
	case p.purpose == killing:
		if d.prompt = nil; name == "y" {
			return d.submit(p)
		}
	case name == "esc", name == "ctrl+c":
		p.line = editor{}
		command := d.edited()
		d.prompt = nil
		return command
	case name == "enter":
		if d.prompt = nil; p.purpose != filtering && p.line.String() != "" {
			return d.submit(p)
		}
	default:
		p.line.press(key)
		return d.edited()
	}
	return nil
}

// edited applies a filter as it is typed.
func (d *dashboard) edited() tea.Cmd {
	if d.prompt.purpose != filtering {
		return nil
	}
	d.filter = d.prompt.line.String()
	d.arrange()
	return d.read()
}
