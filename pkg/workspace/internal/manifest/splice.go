package manifest

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// change turns a key's old value, nil if it has none, into the new; nil deletes the key.
type change func(old *yaml.Node) *yaml.Node

// splice changes keys of a top-level section, or of the top itself for "".
// Encoding the whole document again would lose its blank lines and alignment.
func splice(text, section string, changes map[string]change) (string, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return "", err
	}
	root := document.Content[0]
	mapping, end := root, strings.Count(text, "\n")
	if section != "" {
		var key *yaml.Node
		if key, mapping = find(root, section); !isBlock(mapping) || !isBlock(root) {
			return splice(text, "", map[string]change{section: func(old *yaml.Node) *yaml.Node { return changeAll(old, changes) }})
		}
		if next := slices.Index(root.Content, key) + 2; next < len(root.Content) {
			end = root.Content[next].Line - 1
		}
	} else if !isBlock(root) {
		changeAll(root, changes)
		return encode(&document)
	}
	return spliceBlock(strings.SplitAfter(text, "\n"), mapping, end, changes)
}

func isBlock(node *yaml.Node) bool {
	return node != nil && node.Kind == yaml.MappingNode && node.Style&yaml.FlowStyle == 0
}

// changeAll edits a mapping that has no lines of its own to keep.
func changeAll(mapping *yaml.Node, changes map[string]change) *yaml.Node {
	if mapping == nil || mapping.Kind != yaml.MappingNode || len(mapping.Content) == 0 {
		mapping = &yaml.Node{Kind: yaml.MappingNode}
	}
	fresh := len(mapping.Content) == 0
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		if fresh { // no search for each key, which would be quadratic
			mapping.Content = append(mapping.Content, scalarIf(true, "!!str", name), changes[name](nil))
			continue
		}
		_, old := find(mapping, name)
		set(mapping, name, changes[name](old))
	}
	if len(mapping.Content) == 0 {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
	}
	return mapping
}

// spliceBlock rewrites the pairs that change, in a mapping that ends before line index end.
func spliceBlock(lines []string, mapping *yaml.Node, end int, changes map[string]change) (string, error) {
	var out strings.Builder
	indent := strings.Repeat(" ", mapping.Content[0].Column-1)
	changes = maps.Clone(changes)
	done, last := 0, 0
	for i := 0; i < len(mapping.Content); i += 2 {
		key, value := mapping.Content[i], mapping.Content[i+1]
		first := key.Line - 1
		last = end
		if i+2 < len(mapping.Content) {
			last = mapping.Content[i+2].Line - 1
		}
		for last > first+1 && isFiller(lines[last-1]) {
			last--
		}
		name := key.Value
		if changes[name] == nil && indent == "" {
			name = strings.ToLower(name)
		}
		edit := changes[name]
		if edit == nil {
			continue
		}
		delete(changes, name)
		pair, err := rewritePair(key, value, edit, indent)
		if err != nil {
			return "", err
		}
		out.WriteString(strings.Join(lines[done:first], "") + pair)
		done = last
	}
	out.WriteString(strings.Join(lines[done:last], ""))
	var added []*yaml.Node
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		if value := changes[name](nil); value != nil {
			added = append(added, scalarIf(true, "!!str", name), value)
		}
	}
	pairs, err := encodePairs(indent, added...)
	return out.String() + pairs + strings.Join(lines[last:], ""), err
}

func isFiller(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#' || line == "..." || line == "---"
}

// rewritePair encodes a changed pair. A comment whose line is gone moves above the
// pair, unless the whole pair goes.
func rewritePair(key, value *yaml.Node, edit change, indent string) (string, error) {
	// These lie outside the pair's lines, and stay in the text.
	key.HeadComment = ""
	key.FootComment = ""
	for node := value; node != nil; {
		node.FootComment = ""
		children := node.Content
		node = nil
		if len(children) > 0 {
			node = children[len(children)-1]
			children[max(0, len(children)-2)].FootComment = ""
		}
	}
	comments := slices.Concat(commentsIn(key), commentsIn(value))
	if value = edit(value); value == nil {
		return "", nil
	}
	if len(value.Content) > 0 && value.Style == 0 && key.LineComment == "" {
		key.LineComment = value.LineComment
		value.LineComment = ""
	}
	pair, err := encodePairs(indent, key, value)
	for _, comment := range slices.Backward(comments) {
		if !strings.Contains(pair, comment) {
			pair = indent + comment + "\n" + pair
		}
	}
	return pair, err
}

func commentsIn(node *yaml.Node) []string {
	comments := strings.FieldsFunc(node.HeadComment+"\n"+node.LineComment+"\n"+node.FootComment, func(r rune) bool { return r == '\n' })
	for _, child := range node.Content {
		comments = append(comments, commentsIn(child)...)
	}
	return comments
}

func encodePairs(indent string, keysAndValues ...*yaml.Node) (string, error) {
	if len(keysAndValues) == 0 {
		return "", nil
	}
	text, err := encode(&yaml.Node{Kind: yaml.MappingNode, Content: keysAndValues})
	var out strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			out.WriteString(indent)
		}
		out.WriteString(line)
	}
	return out.String(), err
}

func encode(node *yaml.Node) (string, error) {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(node); err != nil {
		return "", err
	}
	err := encoder.Close()
	return out.String(), err
}
