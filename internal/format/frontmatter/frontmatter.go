// Package frontmatter splits a SKILL.md into YAML and Markdown, the way its
// author meant it, and rewrites the name in it.
package frontmatter

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/adrg/frontmatter"
	"github.com/dustin/go-humanize"
	"go.yaml.in/yaml/v3"

	"github.com/skillctl/skillctl/internal/files/textfile"
)

// Document is a split file. Line numbers in it are those of the whole file.
type Document struct {
	// Fields is the YAML mapping, or nil if the file has no front matter.
	Fields *yaml.Node
	Body   string
	// Repaired lists the values that needed quotes to be YAML.
	Repaired []Repair
}

// Error is front matter that cannot be read.
type Error struct {
	Line   int
	Reason string
	Hint   string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

// Split reads decoded text whose front matter is at most limit bytes long.
func Split(text string, limit int) (Document, *Error) {
	start := len(text) - len(strings.TrimLeft(text, " \t\n"))
	firstLine, _, _ := strings.Cut(text[start:], "\n")
	if strings.TrimSpace(firstLine) != "---" {
		return Document{Body: text}, nil
	}
	opening := textfile.LineAt(text, start)
	text = text[start:]

	window := text
	if end := strings.Index(text, "\n---\n"); end >= 0 {
		window = text[:end+len("\n---\n")]
	}
	if room := limit + len("---\n---\n"); len(window) > room {
		window = window[:strings.LastIndexByte(window[:room], '\n')+1]
	}
	head, rest, err := cut(window)
	switch {
	case err != nil && len(window) < len(text):
		return Document{}, &Error{opening, "the front matter is not closed within " + humanize.IBytes(uint64(limit)),
			"Close it with a `---` line, or raise limits.max_front_matter_bytes in config.json."}
	case err != nil:
		return Document{}, &Error{opening, "the front matter is never closed", "End it with a line that holds only `---`."}
	}
	doc, problem := parse(strings.Repeat("\n", opening) + head)
	doc.Body = text[len(window)-rest:]
	return doc, problem
}

// cut returns the YAML and the length of what follows it. The library would end
// the YAML at an indented `---` in a block scalar, so those are masked for it.
func cut(text string) (head string, rest int, err error) {
	masked := strings.ReplaceAll(strings.ReplaceAll(text, " ---", " \x00--"), "\t---", "\t\x00--")
	keep := func(data []byte, _ any) error {
		head = strings.ReplaceAll(string(data), "\x00", "-")
		return nil
	}
	body, err := frontmatter.MustParse(strings.NewReader(masked), nil, frontmatter.NewFormat("---", "---", keep))
	return head, len(body), err
}

func parse(head string) (Document, *Error) {
	var doc Document
	var root yaml.Node
	err := yaml.Unmarshal([]byte(head), &root)
	if err != nil {
		head, doc.Repaired = quoteValues(head)
		if doc.Repaired != nil {
			err = yaml.Unmarshal([]byte(head), &root)
		}
	}
	if err == nil && len(root.Content) > 0 {
		doc.Fields = root.Content[0]
		err = checkExpansion(doc.Fields)
	}
	if err != nil {
		line, reason, hint := textfile.YAMLProblem(head, err)
		if hint == "" && doc.Fields == nil {
			line = faultyLine(head, err.Error())
		}
		return doc, &Error{line, "the front matter is not valid YAML: " + reason,
			cmp.Or(hint, "Check the indentation there, and put quotes around a value that starts with a symbol.")}
	}
	if doc.Fields == nil {
		doc.Fields = &yaml.Node{Kind: yaml.MappingNode, Line: 1}
	}
	if doc.Fields.Kind != yaml.MappingNode {
		return doc, &Error{doc.Fields.Line, "the front matter is not a list of `key: value` lines", "Start it with `name:` and `description:`."}
	}
	return doc, nil
}

// checkExpansion refuses aliases that loop, or multiply a small file into a huge value.
func checkExpansion(root *yaml.Node) error {
	const maxDepth = 100
	budget := 4 << 20
	var visit func(node *yaml.Node, depth int) bool
	visit = func(node *yaml.Node, depth int) bool {
		budget -= 4 + len(node.Value)
		if budget < 0 || depth > maxDepth {
			return false
		}
		if node.Alias != nil {
			return visit(node.Alias, depth+1)
		}
		for _, child := range node.Content {
			if !visit(child, depth+1) {
				return false
			}
		}
		return true
	}
	if !visit(root, 0) {
		return errors.New("its nesting or its aliases grow without bound")
	}
	return nil
}
