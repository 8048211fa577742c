package frontmatter

import (
	"bytes"

	"go.yaml.in/yaml/v3"
)

// Set gives a top-level field a text value, adding the field if need be.
func (d Document) Set(key, value string) {
	node := field(d.Fields, key)
	if node == nil {
		node = &yaml.Node{}
		d.Fields.Content = append(d.Fields.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, node)
	}
	// Encode picks quotes that older YAML readers also take as text, for words such as "no".
	_ = node.Encode(value) // a string always encodes
}

// Encode writes the document as a SKILL.md.
func (d Document) Encode() ([]byte, error) {
	out := bytes.NewBufferString("---\n")
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	if err := encoder.Encode(d.Fields); err != nil {
		return nil, err
	}
	err := encoder.Close()
	out.WriteString("---\n" + d.Body)
	return out.Bytes(), err
}
