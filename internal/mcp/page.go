package mcp

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
	"unicode/utf8"

	"baton/internal/api"
)

// pageBytes is how much text one result holds. Clients drop or cut what is much longer.
const pageBytes = 24_000

// replyPage is a reply, or a part of a long one.
type replyPage struct {
	Reply *string `json:"reply" jsonschema:"the agent's final message; null if it gave none"`
	// ReplyBytes and NextPage are set if the reply goes on.
	ReplyBytes int    `json:"replyBytes,omitempty" jsonschema:"the length of the whole reply, if this is only a part"`
	NextPage   string `json:"nextPage,omitempty" jsonschema:"give it to agent_output as page for the rest"`
}

// pageOf cuts up to size bytes out of a reply. The mark of the next page holds
// a checksum, so that pages of two replies are never taken for one.
func pageOf(reply *string, from, size int) replyPage {
	if reply == nil {
		return replyPage{}
	}
	page := replyPage{Reply: new(head((*reply)[from:], size))}
	if end := from + len(*page.Reply); end < len(*reply) {
		page.ReplyBytes, page.NextPage = len(*reply), pageMark(*reply, end)
	}
	return page
}

func pageMark(reply string, offset int) string {
	return fmt.Sprintf("%d-%08x", offset, crc32.ChecksumIEEE([]byte(reply)))
}

// pageAt returns the page that a mark stands for.
func pageAt(reply *string, mark string) (replyPage, error) {
	number, _, _ := strings.Cut(mark, "-")
	from, err := strconv.Atoi(number)
	if err != nil || reply == nil || from > len(*reply) || mark != pageMark(*reply, from) {
		return replyPage{}, api.Errorf(api.CodeUsage, "page: %q is no page of this reply, or the agent has finished another turn since", mark).
			Hintf("leave out page to read from the start; a message's id always stands for the same reply")
	}
	return pageOf(reply, from, pageBytes), nil
}

// hint says how to read on. A message's reply never changes, so its id is the better target.
func (p replyPage) hint(message api.MessageID, name string) string {
	if p.NextPage == "" {
		return ""
	}
	return "the reply is cut: " + toolCall("agent_output", argument{"sessionId", cmp.Or(string(message), name)}, argument{"page", p.NextPage}) + " reads on"
}

// head is the start of a text, in whole characters.
func head(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}

// tail is the end of a screen, marked if it is not all.
func tail(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return "[earlier lines are left out]\n" + text[len(head(text, len(text)-size)):]
}
