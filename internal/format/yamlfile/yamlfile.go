// Package yamlfile walks a YAML file that people write, such as a manifest or a policy, and names the line of each mistake.
package yamlfile

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/secret"
)

// Path is the file's name in messages.
type Path string

// Mistake is the error for something wrong at a node. It shows no secret that the reason quotes.
func (p Path) Mistake(at *yaml.Node, reason, hint string) error {
	return fault.New(fault.Invalid, "%s:%d: %s", p, at.Line, secret.StripText(reason)).WithHint("%s", hint)
}

// EachKey reads a map, which what names in messages. No value counts as an empty map, and a key may stand only once, in any letter case.
func (p Path) EachKey(mapping *yaml.Node, what string, read func(key, value *yaml.Node) error) error {
	if IsNull(mapping) {
		return nil
	}
	if mapping.Kind != yaml.MappingNode {
		return p.Mistake(mapping, what+" must hold `key: value` lines", "Leave out any leading `- `, and put a space after each colon.")
	}
	lines := map[string]int{}
	for key, value := range Pairs(mapping) {
		if first, repeated := lines[strings.ToLower(key.Value)]; repeated {
			return p.Mistake(key, fmt.Sprintf("%q is already on line %d", key.Value, first), "Keep one of the two.")
		}
		lines[strings.ToLower(key.Value)] = key.Line
		if key.Tag == "!!merge" {
			return p.Mistake(key, "merge keys (`<<`) are not read", "Write the keys out.")
		}
		if err := read(key, Unaliased(value)); err != nil {
			return err
		}
	}
	return nil
}

// Switch reads true or false, in any of the ways that people write them.
func (p Path) Switch(key, value *yaml.Node) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(value.Value)) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, p.Mistake(key, fmt.Sprintf("`%s` cannot be %q", key.Value, value.Value), "Write true or false.")
}

// Pairs are the keys and values of a map. Any other node has none.
func Pairs(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if mapping == nil || mapping.Kind != yaml.MappingNode {
			return
		}
		for pair := range slices.Chunk(mapping.Content, 2) {
			if !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}

// Unaliased is the node that an alias stands for, or else the node itself.
func Unaliased(node *yaml.Node) *yaml.Node {
	if node.Alias != nil {
		return node.Alias
	}
	return node
}

// IsNull is true where a key has no value.
func IsNull(node *yaml.Node) bool { return node.Tag == "!!null" }
