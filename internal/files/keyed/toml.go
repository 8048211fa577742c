package keyed

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/textfile"
)

// tomlText is a TOML file. The library reads TOML but drops comments when it
// writes, so changes are made to the text, at the places that its parser reports.
type tomlText struct {
	path, text string
	// document is the text decoded. The library gives arbitrary TOML in no other shape.
	document map[string]any
}

func parseTOML(path, text string) (*tomlText, error) {
	t := &tomlText{path: path, text: text}
	err := toml.Unmarshal([]byte(text), &t.document)
	if err == nil {
		return t, nil
	}
	if conflict := textfile.CheckConflicts(path, text); conflict != nil {
		return nil, conflict
	}
	reason := strings.TrimPrefix(err.Error(), "toml: ")
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := located.Position()
		return nil, Unparsable("%s:%d: not valid TOML: %s", path, line, reason)
	}
	return nil, Unparsable("%s: not valid TOML: %s", path, reason)
}

func (t *tomlText) String() string { return t.text }

func (t *tomlText) names() []string { return slices.Collect(maps.Keys(t.document)) }

func (t *tomlText) get(name string) (json.RawMessage, error) {
	value, ok := t.document[name]
	if !ok {
		return nil, nil
	}
	data, err := json.Marshal(value)
	if err != nil {
		return nil, Unparsable("%s: %s holds a number that is not finite", t.path, name)
	}
	return data, nil
}

// statement is a table's header, or a key with its value.
type statement struct {
	// table is the table that it stands in or opens, and path its whole key.
	table, path []string
	header      bool
	start, end  int
}

func (t *tomlText) statements() (all []statement) {
	var parser unstable.Parser
	parser.Reset([]byte(t.text))
	var table []string
	for parser.NextExpression() {
		node := parser.Expression()
		s := statement{header: node.Kind != unstable.KeyValue, start: int(node.Raw.Offset), end: int(node.Raw.Offset + node.Raw.Length)}
		var key []string
		keyEnd := 0
		for parts := node.Key(); parts.Next(); {
			key = append(key, string(parts.Node().Data))
			keyEnd = int(parts.Node().Raw.Offset + parts.Node().Raw.Length)
		}
		if s.header {
			table, key = key, nil
			s.start = strings.LastIndexByte(t.text[:keyEnd], '\n') + 1
			s.end = len(t.text) - len(strings.TrimLeft(t.text[keyEnd:], " \t]"))
		}
		s.table = table
		s.path = slices.Concat(table, key)
		all = append(all, s)
	}
	return all
}

func (t *tomlText) set(path []string, value json.RawMessage) error {
	edited := tomlText{text: t.text}
	if !strings.HasSuffix(edited.text, "\n") && edited.text != "" {
		edited.text += "\n"
	}
	entry := path[:len(path)-1]
	edited.setField(entry, path[len(entry)], value)
	// A table that was written inline, as a whole, can neither be added to nor cut from.
	holdsPath := func(s statement) bool { return !s.header && hasPrefix(entry, s.path) }
	parsed, err := parseTOML(t.path, edited.text)
	if err != nil || slices.ContainsFunc(t.statements(), holdsPath) {
		return fault.New(fault.Invalid, "%s: %s is written inline, and cannot be changed in place", t.path, path[max(0, len(path)-2)]).
			WithHint("Write it as a [%s] table.", tomlKey(entry...))
	}
	*t = *parsed
	return nil
}

// setField replaces a field where it stands, or adds it after the entry's last one.
func (t *tomlText) setField(entry []string, name string, value json.RawMessage) {
	path := append(slices.Clone(entry), name)
	if t.setMembers(path, value) {
		return
	}
	line := func(table []string) string { return tomlKey(path[len(table):]...) + " = " + tomlValue(value) }
	for _, s := range slices.Backward(t.statements()) {
		switch {
		case !hasPrefix(s.path, path):
		case !s.header && len(s.path) == len(path) && value != nil:
			t.text = t.text[:s.start] + t.commentsIn(s) + line(s.table) + t.text[s.end:]
			return
		default:
			t.cut(s)
		}
	}
	if value == nil {
		return
	}
	for _, s := range slices.Backward(t.statements()) {
		if hasPrefix(s.path, entry) && hasPrefix(entry, s.table) {
			at := s.end + strings.IndexByte(t.text[s.end:], '\n') + 1
			t.text = t.text[:at] + line(s.table) + "\n" + t.text[at:]
			return
		}
	}
	if t.text != "" && !strings.HasSuffix(t.text, "\n\n") {
		t.text += "\n"
	}
	t.text += "[" + tomlKey(entry...) + "]\n" + line(entry) + "\n"
}

// headerDepth is how long the key of a new table can be, as in [mcp_servers.files]. A deeper one is written inline.
const headerDepth = 2

// setMembers goes through a table key by key if it has a header or is to get one, so that each comment stays beside its key.
func (t *tomlText) setMembers(path []string, value json.RawMessage) (done bool) {
	inside := func(s statement) bool { return len(s.path) > len(path) && hasPrefix(s.path, path) }
	var wanted Members
	if json.Unmarshal(value, &wanted) != nil {
		return false
	}
	isThere := func(s statement) bool { return hasPrefix(s.path, path) }
	getsHeader := len(path) <= headerDepth && len(wanted) > 0 && !slices.ContainsFunc(t.statements(), isThere)
	if !getsHeader && !slices.ContainsFunc(t.statements(), inside) {
		return false
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		t.setField(path, name, wanted[name])
	}
	for _, s := range slices.Backward(t.statements()) {
		if inside(s) && wanted[s.path[len(path)]] == nil {
			t.cut(s)
		}
	}
	return true
}

// cut deletes a statement, and its line unless a comment is left on it.
func (t *tomlText) cut(s statement) {
	head := t.text[:s.start]
	tail := strings.TrimLeft(t.text[s.end:], " \t")
	if rest, bare := strings.CutPrefix(tail, "\n"); bare {
		head = strings.TrimRight(head, " \t")
		tail = rest
	}
	if s.header && strings.HasSuffix(head, "\n\n") && (tail == "" || tail[0] == '\n') {
		head = strings.TrimSuffix(head, "\n") // the blank line that set the table apart
	}
	t.text = head + t.commentsIn(s) + tail
}

// commentsIn gives the comments inside a value as whole lines, so that they can outlive it.
func (t *tomlText) commentsIn(s statement) (comments string) {
	var visit func(*unstable.Node)
	visit = func(node *unstable.Node) {
		if node.Kind == unstable.Comment {
			comments += string(node.Data) + "\n"
		}
		for children := node.Children(); children.Next(); {
			visit(children.Node())
		}
	}
	parser := unstable.Parser{KeepComments: true}
	parser.Reset([]byte(t.text[s.start:s.end]))
	if parser.NextExpression() {
		visit(parser.Expression())
	}
	return comments
}

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

func tomlKey(parts ...string) string {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	written := slices.Clone(parts)
	for i, part := range parts {
		if part == "" || strings.Trim(part, bare) != "" {
			written[i] = tomlString(part)
		}
	}
	return strings.Join(written, ".")
}

// tomlValue rewrites JSON, whose strings are TOML's too but for the character DEL.
func tomlValue(value json.RawMessage) string {
	var list []json.RawMessage
	var table Members
	var items []string
	switch {
	case json.Unmarshal(value, &list) == nil:
		for _, item := range list {
			items = append(items, tomlValue(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case json.Unmarshal(value, &table) == nil:
		for _, name := range slices.Sorted(maps.Keys(table)) {
			items = append(items, tomlKey(name)+" = "+tomlValue(table[name]))
		}
		return "{ " + strings.Join(items, ", ") + " }"
	}
	return strings.ReplaceAll(string(value), "\x7f", `\u007f`)
}

func tomlString(text string) string {
	quoted, _ := textfile.EncodeJSON(text) // a string always encodes
	return tomlValue(bytes.TrimSpace(quoted))
}
