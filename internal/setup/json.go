package setup

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// entry is one value of baton's in a JSON file.
type entry struct {
	path []string
	// listed appends the value to the list at path. Otherwise it is the member at path.
	listed bool
	value  json.RawMessage
}

// encode leaves a shell line's "&" and ">" readable.
func encode[T any](value T) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // baton's own values always encode
	return bytes.TrimSpace(out.Bytes())
}

// entries edit a JSON file, which may have comments. Every other byte stays.
type entries []entry

func (es entries) preview() string {
	var lines []string
	for i, e := range es {
		if lines = append(lines, strings.Join(e.path, ".")); i == len(es)-1 || !bytes.Equal(e.value, es[i+1].value) {
			lines = append(lines, "  "+string(e.value))
		}
	}
	return strings.Join(lines, "\n")
}

func parseJSON(text []byte) (hujson.Value, error) {
	root, err := hujson.Parse(text)
	if err != nil {
		return root, fmt.Errorf("it is not valid JSON (%s)", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	return root, nil
}

func (es entries) add(text []byte, m *memo) ([]byte, error) {
	style := layout{newline: newline(text), step: "  "}
	if len(bytes.TrimSpace(text)) == 0 {
		m.Blank, text = new(string(text)), []byte("{}"+style.newline)
	}
	root, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	if top := open(&root); len(top.items) > 0 {
		if _, indent, broken := cutLastLine(top.items[0].Name.BeforeExtra); broken {
			style.step = indent
		}
	}
	theirs := 0
	for _, e := range es {
		if err := e.addTo(&root, 0, style, m); errors.Is(err, errTheirs) {
			theirs++
		} else if err != nil {
			return nil, err
		}
	}
	if theirs == len(es) {
		return nil, errTheirs
	}
	return root.Pack(), nil
}

// addTo adds the entry under v, which is at the first depth steps of its path.
func (e entry) addTo(v *hujson.Value, depth int, style layout, m *memo) error {
	c, arrived := open(v), depth == len(e.path)
	at := strings.Join(e.path[:depth], ".")
	switch kind := v.Value.Kind(); {
	case arrived && e.listed && kind != '[':
		return fmt.Errorf("its %q is not a list", at)
	case arrived && refresh(v, e.value):
		return nil
	case arrived && !e.listed:
		return errTheirs
	case !arrived && kind != '{' && depth == 0:
		return errors.New("it is not a JSON object")
	case !arrived && kind != '{':
		return fmt.Errorf("its %q is not an object", at)
	}
	name, value := "", e.value
	if !arrived {
		name = e.path[depth]
		if child := c.member(name); child != nil {
			return e.addTo(child, depth+1, c.inner(style), m)
		}
		if e.listed {
			value = encode([]json.RawMessage{value})
		}
		for _, key := range slices.Backward(e.path[depth+1:]) {
			value = encode(map[string]json.RawMessage{key: value})
		}
	}
	if len(c.items) == 0 {
		if m.Empty == nil {
			m.Empty = map[string]string{}
		}
		m.Empty[at] = string(*c.tail)
	}
	return c.push(name, value, style)
}

// installedVariable marks an MCP server as one that setup added, as installedFlag marks a hook.
const (
	installedVariable = "BATON_INSTALLED"
	installedFlag     = " --installed"
)

// isOwn recognises a hook or a server that setup added.
func isOwn(v *hujson.Value) bool {
	c := open(v)
	if command := c.member("command"); command != nil {
		line := command.String()
		return strings.Contains(line, " hook ") && strings.Contains(line, installedFlag+hookEnding) ||
			slices.ContainsFunc(c.items, func(item hujson.ObjectMember) bool { return open(&item.Value).member(installedVariable) != nil })
	}
	return false
}

func findOwn(v *hujson.Value) *hujson.Value {
	for inner := range v.All() {
		if isOwn(inner) {
			return inner
		}
	}
	return nil
}

// refresh reports whether v holds baton's entry already, and gives that the current command. The user's other changes to it stay.
func refresh(v *hujson.Value, value json.RawMessage) bool {
	wanted, err := hujson.Parse(value)
	present := findOwn(v)
	if err != nil || present == nil {
		return false
	}
	plain := func(v *hujson.Value) string {
		var decoded any
		_ = json.Unmarshal(hujson.Value{Value: v.Value}.Pack(), &decoded) // what does not decode differs, and is replaced
		return fmt.Sprint(decoded)
	}
	if have, want := open(present).member("command"), open(findOwn(&wanted)).member("command"); plain(have) != plain(want) {
		have.Value = want.Value
	}
	return true
}

func (es entries) remove(text []byte, m *memo) ([]byte, error) {
	if !bytes.Contains(text, []byte(installedFlag)) && !bytes.Contains(text, []byte(installedVariable)) {
		return text, nil
	}
	root, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	es.prune(&root, "", m)
	if text = root.Pack(); m.Blank != nil && string(bytes.TrimSpace(text)) == "{}" {
		return []byte(*m.Blank), nil
	}
	return text, nil
}

// prune takes baton's entries out of v, with what was there only to hold them, and reports whether v itself lost an item.
func (es entries) prune(v *hujson.Value, at string, m *memo) (lost bool) {
	c := open(v)
	for i := len(c.items) - 1; i >= 0; i-- {
		name, child := nameOf(c.items[i]), &c.items[i].Value
		if at == "" && !slices.ContainsFunc(es, func(e entry) bool { return e.path[0] == name }) {
			continue
		}
		path := strings.TrimPrefix(at+"."+name, ".")
		_, wasEmpty := m.Empty[path]
		// A group of hooks is nothing without its list.
		if isOwn(child) || es.prune(child, path, m) && (name == "" || !wasEmpty && open(child).bare()) {
			c.drop(i)
			lost = true
		}
	}
	if inside, wasEmpty := m.Empty[at]; lost && wasEmpty && c.bare() {
		*c.tail = hujson.Extra(inside)
	}
	c.store()
	return lost
}
