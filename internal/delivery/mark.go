package delivery

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"baton/internal/agent"
	"baton/internal/screen"
)

// Mark is what it takes to recognise a paste, on the screen or in a reported prompt. Its texts are squeezed.
type Mark struct {
	Head  string `json:"head,omitempty"`
	Tail  string `json:"tail,omitempty"`
	Bytes int    `json:"bytes,omitempty"`
	// Length counts the characters of a text that is short enough to be shown whole.
	Length int `json:"length,omitempty"`
	// Tall is set if the head may scroll off the screen.
	Tall bool `json:"tall,omitempty"`
	// HeadSlack, TailSlack and Slack are how many characters the screen may get wrong at the head, at the tail and in all.
	HeadSlack int `json:"headSlack,omitempty"`
	TailSlack int `json:"tailSlack,omitempty"`
	Slack     int `json:"slack,omitempty"`
	// Before stands for what the box showed before the paste, and Prompt is what stood before the cursor in a box without bounds.
	Before uint32  `json:"before,omitempty"`
	Prompt *string `json:"prompt,omitempty"`
	// Echo is how the box showed the paste, if that was a placeholder.
	Echo string `json:"echo,omitempty"`
	// Shown stands for the box's text, and Transcript for what was above it, when Enter was pressed.
	Shown      uint32 `json:"shown,omitempty"`
	Transcript uint32 `json:"transcript,omitempty"`
}

// shownWhole is the size in bytes above which no box shows all of a paste.
const shownWhole = 2048

// MarkOf notes the ends of a text that is about to go into a box.
func MarkOf(text string, before agent.Box) Mark {
	const length, window = 24, 512
	text = strings.TrimSpace(text)
	first, _, _ := strings.Cut(text[:min(len(text), window)], "\n")
	last := lastLine(text[max(0, len(text)-window):])
	mark := Mark{
		Head: firstRunes(screen.Squeeze(first), length), HeadSlack: slackOf(firstRunes(first, length)),
		Tail: lastRunes(screen.Squeeze(last), length), TailSlack: slackOf(last),
		Bytes: len(text), Before: before.Stamp(),
		Tall: len(text) > window || strings.Count(text, "\n") >= agent.FewestRows,
	}
	if len(text) <= shownWhole {
		mark.Length, mark.Slack = utf8.RuneCountInString(screen.Squeeze(text)), slackOf(text)
	}
	if before.Prompt != nil {
		mark.Prompt = new(screen.Squeeze(*before.Prompt))
	}
	return mark
}

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

func firstRunes(text string, n int) string {
	runes := []rune(text)
	return string(runes[:min(len(runes), n)])
}

func lastRunes(text string, n int) string {
	runes := []rune(text)
	return string(runes[max(0, len(runes)-n):])
}

// slackOf allows two cells for each character on whose width tmux and a program may disagree.
// tmux drops one that is newer than its tables, and the cells meant for it keep what they showed before.
func slackOf(text string) (cells int) {
	for _, r := range text {
		if !certainWidth(r) {
			cells += 2
		}
	}
	return cells
}

func certainWidth(r rune) bool {
	return r < '\u0300' || r < utf8.RuneError && !unicode.Is(unicode.Variation_Selector, r) &&
		unicode.In(r, unicode.Letter, unicode.Digit, unicode.Punct, unicode.Space, unicode.Mn)
}

// Backspaces is how many presses of Backspace delete a text and no more, or 0 if programs differ on that.
func Backspaces(text string) int {
	doubtful := func(r rune) bool { return r == '\t' || !certainWidth(r) || unicode.IsMark(r) }
	if len(text) > shownWhole || strings.ContainsFunc(text, doubtful) {
		return 0
	}
	return utf8.RuneCountInString(text)
}

// placeholder matches what agents show for a long paste, such as "[Pasted text #1 +9 lines]", once squeezed.
var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)[\[<(][^\]>)]*(paste|image#\d|\d(bytes|chars|characters|lines))[^\]>)]*[\]>)]?$`)
})

var (
	attachments = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\[Image#\d+\])*`) })
	pasteNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`#\d+`) })
)

// ShownIn reports whether the box holds this paste, and nothing that a person typed beside it.
func (k Mark) ShownIn(box agent.Box) bool {
	_, afterDraft := k.DraftIn(box)
	return k.endsIn(box) && !afterDraft
}

// endsIn reports whether this paste is the last thing in the box.
func (k Mark) endsIn(box agent.Box) bool {
	if !box.Shown() || box.Stamp() == k.Before {
		return false
	}
	text := screen.Squeeze(box.Text)
	// Where the head does not show, a doubtful tail could match a person's few letters.
	anchored := strings.Contains(text, k.Head) || k.HeadSlack > 0 || k.Tail != "" && strings.HasSuffix(text, k.Tail)
	if box.Bounded {
		return box.State == agent.Filled && ((anchored || mayScroll(box)) && k.hasTail(text) || k.collapsed(text))
	}
	if (anchored || k.Tall) && k.hasTail(text) {
		return true
	}
	if box.Line == "" && strings.Contains(text, k.Tail) && strings.Contains(text, k.Head) {
		return true
	}
	return !agent.AsksForKey(box.Line) && placeholder().MatchString(screen.Squeeze(box.Line))
}

// mayScroll reports whether a box has enough rows that more could be hidden above them.
func mayScroll(box agent.Box) bool { return box.End-box.Top >= 3 }

// hasTail reports whether text ends in the tail, but for as many wrong characters as its slack allows.
func (k Mark) hasTail(text string) bool {
	if k.TailSlack == 0 {
		return strings.HasSuffix(text, k.Tail)
	}
	tail := []rune(k.Tail)
	// edits[i] is the fewest edits that turn some ending of the text read so far into tail[:i].
	edits := make([]int, len(tail)+1)
	for i := range edits {
		edits[i] = i
	}
	for _, r := range lastRunes(text, len(tail)+k.TailSlack) {
		before := slices.Clone(edits)
		for i, wanted := range tail {
			edits[i+1] = min(before[i], before[i+1], edits[i]) + 1
			if r == wanted {
				edits[i+1] = before[i]
			}
		}
	}
	return edits[len(tail)] <= k.TailSlack
}

// collapsed reports whether text ends in a placeholder that can be this paste's.
func (k Mark) collapsed(text string) bool {
	found := placeholder().FindString(text)
	return found != "" && (k.Echo == "" || k.Echo == found)
}

// Draft is what a person typed just before a paste, too late to be drawn before it.
type Draft struct {
	// Text is squeezed, and has the prompt before it in a box without bounds.
	Text string
	// Collapsed is set if the paste that follows it shows as a placeholder.
	Collapsed bool
}

// DraftIn finds a draft that stands before this paste in the box.
func (k Mark) DraftIn(box agent.Box) (Draft, bool) {
	rows := strings.Split(box.Text, "\n")
	for i, row := range rows {
		rows[i] = screen.Squeeze(row)
	}
	text := strings.Join(rows, "")
	at, collapsed := k.startIn(text, box.Bounded)
	if at <= 0 {
		return Draft{}, false
	}
	draft := Draft{Text: text[:at], Collapsed: collapsed}
	if box.Bounded {
		return draft, utf8.RuneCountInString(draft.Text) > k.HeadSlack
	}
	if k.Prompt == nil {
		return Draft{}, false
	}
	for _, row := range rows {
		if len(row) > len(draft.Text) {
			break
		}
		draft.Text = draft.Text[len(row):]
	}
	typed, prompted := strings.CutPrefix(draft.Text, *k.Prompt)
	return draft, prompted && utf8.RuneCountInString(typed) > k.HeadSlack && !agent.EndsInPrompt(typed)
}

// startIn is where the paste starts in a squeezed text, or -1.
func (k Mark) startIn(text string, bounded bool) (at int, collapsed bool) {
	whole := lastRunes(text, k.Length)
	switch inline := k.hasTail(text) && (k.TailSlack == 0 && k.Tail != "" || strings.Contains(text, k.Head)); {
	case !inline && placeholder().MatchString(text):
		return placeholder().FindStringIndex(text)[0], true
	case k.Head == "":
		return -1, false
	case k.Length > 0 && strings.HasPrefix(whole, k.Head):
		return len(text) - len(whole), false
	case bounded:
		return strings.Index(text, k.Head), false
	}
	// The screen of a box without bounds has earlier prompts too.
	return strings.LastIndex(text, k.Head), false
}

// FollowsDraftIn finds a draft that the box holds with this paste, and nothing else, after it.
func (k Mark) FollowsDraftIn(box agent.Box) (Draft, bool) {
	draft, found := k.DraftIn(box)
	return draft, found && k.endsIn(box)
}

// RewrittenIn reports whether the box holds this paste in a form of the agent's own, with no sign of a person's typing.
func (k Mark) RewrittenIn(box agent.Box) bool {
	text := screen.Squeeze(box.Text)
	rest := attachments().ReplaceAllString(text, "")
	typedAfter := strings.Contains(rest, k.Tail) && !strings.HasSuffix(rest, k.Tail)
	return box.Bounded && box.State == agent.Filled && k.Head != "" && strings.HasPrefix(rest, k.Head) && !typedAfter
}

// StartsIn reports whether the cursor's line shows the start of the paste, for a program that shows no more of it.
func (k Mark) StartsIn(box agent.Box) bool {
	_, afterDraft := k.DraftIn(box)
	return !box.Bounded && k.Head != "" && box.Stamp() != k.Before && !afterDraft &&
		strings.Contains(screen.Squeeze(box.Line), k.Head) && !strings.Contains(box.Line, "?") && !agent.AsksForKey(box.Line)
}

// Seen returns the mark with the form in which the box showed it.
func (k Mark) Seen(box agent.Box) Mark {
	if !box.Bounded {
		return k
	}
	if text := screen.Squeeze(box.Text); text != "" && placeholder().FindString(text) == text {
		k.Echo = text
	}
	k.Shown, k.Transcript = box.Sum(), box.Transcript
	return k
}

// LeftIn reports whether the box holds just what baton once pasted. It is
// stricter than ShownIn, because what it accepts is deleted.
func (k Mark) LeftIn(box agent.Box) bool {
	text := screen.Squeeze(box.Text)
	if text != "" && (text == k.Echo || box.Sum() == k.Shown) {
		return true
	}
	if k.Head == "" || !k.hasTail(text) {
		return false
	}
	if !box.Bounded {
		_, afterDraft := k.DraftIn(box)
		return k.Tail != "" && strings.Contains(text, k.Head) && !afterDraft
	}
	edited := k.Length > 0 && utf8.RuneCountInString(text) > k.Length+k.Slack
	return strings.HasPrefix(text, k.Head) && !edited && (k.Length > 0 || k.Tail != "")
}

// PutBackIn is LeftIn for the moment after a prompt was turned down or interrupted. An agent
// that puts a long paste back can give its placeholder a new number, or spell it out so that only its end shows.
func (k Mark) PutBackIn(box agent.Box) bool {
	unnumbered := func(text string) string { return pasteNumber().ReplaceAllString(text, "") }
	text := screen.Squeeze(box.Text)
	renumbered := k.Echo != "" && unnumbered(text) == unnumbered(k.Echo)
	onlyEnd := k.Tall && mayScroll(box) && !strings.Contains(text, k.Head) && k.hasTail(text)
	return k.LeftIn(box) || renumbered || onlyEnd
}

// ReturnedTo reports whether the agent took the paste on Enter, said something of it, and put it back into the box.
func (k Mark) ReturnedTo(box agent.Box) bool {
	return box.Transcript != k.Transcript && k.PutBackIn(box)
}

// heardIn reports whether a prompt that the agent took holds this text.
func (k Mark) heardIn(prompt string) bool {
	const window = 2048
	return k.Head != "" && strings.Contains(screen.Squeeze(prompt[:min(len(prompt), window)]), k.Head)
}
