package setup

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/tailscale/hujson"
)

// layout is how a JSON file is laid out at one depth.
type layout struct {
	newline, step, indent string
	oneLine               bool
}

// container is a JSON object or list, as members: a list's have no names. Any other value has no items.
type container struct {
	of    *hujson.Value
	items []hujson.ObjectMember
	// tail is the space and comments before the closing bracket.
	tail *hujson.Extra
}

func open(v *hujson.Value) *container {
	c := &container{of: v, tail: new(hujson.Extra)}
	switch inside := v.Value.(type) {
	case *hujson.Object:
		c.items, c.tail = inside.Members, &inside.AfterExtra
	case *hujson.Array:
		c.tail = &inside.AfterExtra
		for _, element := range inside.Elements {
			c.items = append(c.items, hujson.ObjectMember{Name: hujson.Value{BeforeExtra: element.BeforeExtra}, Value: element})
		}
	}
	return c
}

func (c *container) store() {
	switch inside := c.of.Value.(type) {
	case *hujson.Object:
		inside.Members = c.items
	case *hujson.Array:
		inside.Elements = nil
		for _, item := range c.items {
			item.Value.BeforeExtra = item.Name.BeforeExtra
			inside.Elements = append(inside.Elements, item.Value)
		}
	}
}

func nameOf(item hujson.ObjectMember) string {
	name, _ := item.Name.Value.(hujson.Literal)
	return name.String()
}

// member finds the last of that name, which is the one that counts.
func (c *container) member(name string) *hujson.Value {
	for i, item := range slices.Backward(c.items) {
		if nameOf(item) == name {
			return &c.items[i].Value
		}
	}
	return nil
}

// bare reports whether it holds neither an item nor a comment.
func (c *container) bare() bool { return len(c.items) == 0 && len(bytes.TrimSpace(*c.tail)) == 0 }

// cutLastLine splits space and comments before the line break that only indentation follows.
func cutLastLine(extra hujson.Extra) (before hujson.Extra, indent string, found bool) {
	rest := bytes.TrimRight(extra, " \t")
	line, found := bytes.CutSuffix(rest, []byte("\n"))
	if !found {
		return extra, "", false
	}
	return bytes.TrimSuffix(line, []byte("\r")), string(extra[len(rest):]), true
}

// inner is the layout of its items.
func (c *container) inner(outer layout) layout {
	outer.indent += outer.step
	if len(c.items) > 0 {
		_, _, broken := cutLastLine(*c.tail)
		outer.oneLine = !broken
	}
	return outer
}

// push appends an item in the file's own layout. It goes last because Codex knows a reviewed hook by its position.
func (c *container) push(name string, value json.RawMessage, outer layout) (err error) {
	var item hujson.ObjectMember
	style := c.inner(outer)
	before, _, broken := cutLastLine(*c.tail)
	if !broken && c.bare() && !style.oneLine {
		before, broken, *c.tail = nil, true, hujson.Extra(style.newline+outer.indent)
	}
	if broken {
		// A comment at the end of the last item's line stays on that line.
		item.Name.BeforeExtra, *c.tail = slices.Concat(before, []byte(style.newline+style.indent)), (*c.tail)[len(before):]
		var laidOut bytes.Buffer
		if err := json.Indent(&laidOut, value, style.indent, style.step); err != nil {
			return err
		}
		value = append([]byte(" "), bytes.ReplaceAll(laidOut.Bytes(), []byte("\n"), []byte(style.newline))...)
	}
	if item.Value, err = hujson.Parse(value); err != nil {
		return err
	}
	if item.Name.Value = hujson.String(name); len(c.items) > 0 && c.items[len(c.items)-1].Value.AfterExtra != nil {
		item.Value.AfterExtra = hujson.Extra{} // a trailing comma
	}
	c.items = append(c.items, item)
	c.store()
	return nil
}

// drop undoes push, and keeps the comments before the item.
func (c *container) drop(i int) {
	item, next := c.items[i], c.tail
	if c.items = slices.Delete(c.items, i, i+1); i < len(c.items) {
		next = &c.items[i].Name.BeforeExtra
	}
	kept, _, _ := cutLastLine(item.Name.BeforeExtra)
	if !bytes.HasPrefix(bytes.TrimPrefix(*next, []byte("\r")), []byte("\n")) {
		kept = item.Name.BeforeExtra // a comment needs its line break
	}
	*next = slices.Concat(kept, *next)
	if i == len(c.items) && i > 0 {
		// hujson writes a trailing comma where the last item's AfterExtra is not nil.
		if last := &c.items[i-1].Value; item.Value.AfterExtra == nil {
			*c.tail, last.AfterExtra = slices.Concat(last.AfterExtra, *c.tail), nil
		} else if last.AfterExtra == nil {
			last.AfterExtra = hujson.Extra{}
		}
	}
}
