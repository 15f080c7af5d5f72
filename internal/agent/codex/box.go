package codex

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"baton/internal/agent"
	"baton/internal/screen"
)

// prompts begin the box: "»" at the highest effort, and "!" in shell mode.
const prompts = "›»!"

// Box is the composer that holds the cursor, if that is the main thread's.
func (Adapter) Box(s screen.Screen, _ agent.Rest) agent.Box {
	if !s.Cursor.Shown {
		return agent.Box{State: agent.Hidden}
	}
	s = s.CursorColumn()
	box := composer(s)
	if !box.Shown() {
		return box
	}
	footer := s.Rows[box.End:]
	if view := otherView(s.Rows[0], box, footer); view != "" {
		return agent.Box{State: agent.Foreign, View: view}
	}
	box.Vim = vimMode(screen.Join(footer))
	return box
}

// boxTop finds the prompt that holds the cursor. Past prompts are dim, and dialogs hide the cursor or indent their field.
func boxTop(s screen.Screen) (top int, found bool) {
	for top = s.Cursor.Y; top > 0 && (s.Rows[top].Text == "" || s.Rows[top].Text[0] == ' '); {
		top--
	}
	return top, s.Cursor.Shown && strings.IndexAny(s.Rows[top].Solid, prompts) == 0
}

// fullScreenTop finds the prompt of a box that fills the screen. Older versions leave bits of the conversation in its margin.
func fullScreenTop(s screen.Screen) (top int, found bool) {
	const edge = 4
	if len(s.Rows) < 3*edge || s.Cursor.Y < len(s.Rows)-edge {
		return 0, false
	}
	isPrompt := func(row screen.Row) bool { return strings.HasPrefix(row.Solid, "›") }
	top = slices.IndexFunc(s.Rows[:edge], isPrompt)
	return top, top >= 0 && !slices.ContainsFunc(s.Rows[top+1:], func(row screen.Row) bool { return strings.HasPrefix(strings.TrimSpace(row.Solid), "›") })
}

// composer is shaded if the terminal has told Codex its colours, and between two rules if not.
func composer(s screen.Screen) agent.Box {
	top, found := boxTop(s)
	if !found {
		top, found = fullScreenTop(s)
	}
	if !found || top > 0 && s.Rows[top-1].IsRule() {
		return agent.RuledBox(s, prompts)
	}
	// A blank row ends the shading, but can be part of a draft too. Only an empty box has the placeholder.
	end := s.Cursor.Y + 1
	for end < len(s.Rows) && strings.TrimSpace(s.Rows[end].Text) != "" {
		end++
	}
	box := agent.BoxOf(s, top, end)
	if onlyBlanks := s.Cursor.X > 2; strings.TrimSpace(box.Text) == "" && !onlyBlanks {
		box.State = agent.Filled
	}
	return box
}

// sideFooter matches what the footer of a side conversation says.
var sideFooter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bSide (\d+/\d+ )?(from (main|parent)|starting)`) })

// otherView names what the box writes to, if not to the main thread.
func otherView(first screen.Row, box agent.Box, footer []screen.Row) string {
	const side, subagent = "a side conversation", "a subagent's thread"
	underTabs := strings.HasSuffix(first.Text, "›") && strings.Contains(first.Text, "×")
	switch hint := strings.TrimSpace(box.Text); {
	case underTabs, sideFooter().MatchString(screen.Join(footer)), box.State == agent.Empty && hint == "Ask a follow-up question":
		return side
	case box.State == agent.Empty && strings.HasPrefix(hint, "Viewing sub-agent"), slices.ContainsFunc(footer, namesSubagent):
		return subagent
	case box.State == agent.Empty && strings.HasPrefix(hint, "!"):
		return "shell mode"
	}
	return ""
}

// subagentLabel matches the end of the status line in a subagent's thread: its path, or its nickname and role.
var subagentLabel = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?:^  |· )(`/root/\\S+|([A-Z][A-Za-z]+)(?: the \\d+[a-z]{2})?( \\[[a-z_-]+\\])?)$")
})

// nicknames are those that Codex gives to subagents.
const nicknames = " Euclid Archimedes Ptolemy Hypatia Avicenna Averroes Aquinas Copernicus Kepler Galileo Bacon Descartes Pascal Fermat" +
	" Huygens Leibniz Newton Halley Euler Lagrange Laplace Volta Gauss Ampere Faraday Darwin Lovelace Boole Pasteur Maxwell Mendel Curie" +
	" Planck Tesla Poincare Noether Hilbert Einstein Raman Bohr Turing Hubble Feynman Franklin McClintock Meitner Herschel Linnaeus" +
	" Wegener Chandrasekhar Sagan Goodall Carson Carver Socrates Plato Aristotle Epicurus Cicero Confucius Mencius Zeno Locke Hume Kant" +
	" Hegel Kierkegaard Mill Nietzsche Peirce James Dewey Russell Popper Sartre Beauvoir Arendt Rawls Singer Anscombe Parfit Kuhn Boyle" +
	" Hooke Harvey Dalton Ohm Helmholtz Gibbs Lorentz Schrodinger Heisenberg Pauli Dirac Bernoulli Godel Nash Banach Ramanujan Erdos Jason "

// namesSubagent tells the label from a branch or a thread's title, which are in colour and can read like one.
func namesSubagent(row screen.Row) bool {
	// What stands at the right edge is no part of the status line.
	line, _, _ := strings.Cut(strings.TrimLeft(row.Text, " "), "   ")
	match := subagentLabel().FindStringSubmatch("  " + line)
	if match == nil || !strings.Contains(row.Plain, match[1]) {
		return false
	}
	name, role := match[2], match[3]
	return name == "" || strings.Contains(nicknames, " "+name+" ") || name != "Main" && role != ""
}

var vimLabel = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(?:  |· |Vim: )(INSERT|REPLACE|NORMAL)(?: ·|$)|Vim: (Insert|Replace|Normal)`)
})

func vimMode(footer string) agent.VimMode {
	match := vimLabel().FindStringSubmatch(footer)
	switch {
	case match == nil:
		return agent.VimUnseen
	case strings.EqualFold(match[1]+match[2], "normal"):
		return agent.VimNormal
	}
	return agent.VimEditing
}

// Protect ends the text with a space, without which a final "@file" or "$skill" swallows Enter.
func (Adapter) Protect(text, _ string) string { return text + " " }
