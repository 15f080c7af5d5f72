// Package script reads the small language that tells a scripted agent or
// model what to do with a prompt: steps in double square brackets, such as
// [[sleep 200ms]] or [[run make]], done in order and followed by a reply.
package script

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	stepOpen     = "[["
	stepClose    = "]]"
	headerPrefix = "[baton "
	resultMark   = "$result"
	maxEcho      = 200
	// maxLines keeps a stray number from exhausting memory.
	maxLines = 1_000_000
)

// Script is what one prompt asks for.
type Script struct {
	Steps []Step
	// Reply is the final text, in which $result is still to be filled in.
	Reply string
}

// Parse reads a prompt. Any text is a valid script: without [[say]] or
// [[lines]], the reply echoes the start of the prompt's own words.
func Parse(prompt string) Script {
	var (
		script Script
		words  strings.Builder
		reply  *Step
	)
	for rest := prompt; rest != ""; {
		before, body, after, found := cutStep(rest)
		words.WriteString(before)
		if !found {
			break
		}
		rest = after
		switch step := parseStep(body); step.Verb {
		case "":
		case say, lines:
			reply = &step
		default:
			script.Steps = append(script.Steps, step)
		}
	}
	switch {
	case reply == nil:
		script.Reply = "re: " + echo(words.String())
	case reply.Verb == lines:
		script.Reply = numberedLines(reply.Arg)
	default:
		script.Reply = reply.Arg
	}
	return script
}

// Say returns the reply, given the last tool result or answer.
func (s Script) Say(result string) string {
	return strings.ReplaceAll(s.Reply, resultMark, result)
}

// cutStep splits text around its first step. A step ends with the last two
// brackets of a run, so that its argument can end in a bracket of its own.
func cutStep(text string) (before, body, after string, found bool) {
	before, rest, found := strings.Cut(text, stepOpen)
	end := strings.Index(rest, stepClose)
	if !found || end < 0 {
		return text, "", "", false
	}
	for strings.HasPrefix(rest[end+1:], stepClose) {
		end++
	}
	return before, rest[:end], rest[end+len(stepClose):], true
}

func numberedLines(count string) string {
	n, err := strconv.Atoi(count)
	if err != nil {
		return ""
	}
	var out strings.Builder
	for i := range min(n, maxLines) {
		if i > 0 {
			out.WriteByte('\n')
		}
		out.WriteString("line " + strconv.Itoa(i+1))
	}
	return out.String()
}

// echo returns the start of what the sender wrote, without the framing that
// baton and the agent add.
func echo(text string) string {
	text = dropTag(dropTag(text, "<pasted_content"), "</pasted_content")
	text = strings.TrimSpace(dropHeader(text))
	if len(text) <= maxEcho {
		return text
	}
	end := maxEcho
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

func dropHeader(text string) string {
	start := 0
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimLeft(line, " \t"), headerPrefix) {
			return text[:start] + text[start+len(line):]
		}
		start += len(line)
	}
	return text
}

// dropTag removes every tag that starts with opening, whatever its attributes.
func dropTag(text, opening string) string {
	var out strings.Builder
	for {
		before, rest, opened := strings.Cut(text, opening)
		_, after, closed := strings.Cut(rest, ">")
		if !opened || !closed {
			return out.String() + text
		}
		out.WriteString(before)
		text = after
	}
}
