package keyed

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/skillctl/skillctl/internal/files/textfile"
)

// jsonText is JSON, with comments and trailing commas if its owner put them in.
type jsonText struct {
	root hujson.Value
	// step is one level of the file's indentation.
	step string
}

func parseJSON(path, text string) (*jsonText, error) {
	if strings.TrimSpace(text) == "" {
		text = "{}\n"
	} else if !strings.HasSuffix(text, "\n") && strings.Contains(text[strings.LastIndexAny(text, "}\n")+1:], "//") {
		text += "\n" // the parser wants a comment's line ended
	}
	root, err := hujson.Parse([]byte(text))
	if err != nil {
		if conflict := textfile.CheckConflicts(path, text); conflict != nil {
			return nil, conflict
		}
		var line, column int
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column)
		// The library's own message quotes the text, which may be a secret.
		return nil, Unparsable("%s:%d: not valid JSON at column %d", path, line, column)
	}
	top, ok := root.Value.(*hujson.Object)
	if !ok {
		return nil, Unparsable("%s does not hold a JSON object", path)
	}
	j := &jsonText{root: root, step: "  "}
	if len(top.Members) > 0 {
		if indent, _ := indentOf(top.Members[0]); indent != "" {
			j.step = indent
		}
	}
	return j, nil
}

func (j *jsonText) String() string { return string(j.root.Pack()) }

func (j *jsonText) get(name string) (json.RawMessage, error) {
	top := j.root.Value.(*hujson.Object)
	at := find(top, name)
	if at < 0 {
		return nil, nil
	}
	value := top.Members[at].Value.Clone()
	value.Minimize()
	return value.Pack(), nil
}

func (j *jsonText) names() (names []string) {
	for _, member := range j.root.Value.(*hujson.Object).Members {
		names = append(names, nameOf(member))
	}
	return names
}

func (j *jsonText) set(path []string, value json.RawMessage) error {
	object := j.root.Value.(*hujson.Object)
	indent := ""
	for _, name := range path[:len(path)-1] {
		member, inner := j.member(object, indent, name)
		if _, ok := member.Value.Value.(*hujson.Object); !ok {
			member.Value.Value = &hujson.Object{}
		}
		object = member.Value.Value.(*hujson.Object)
		indent = inner
	}
	name := path[len(path)-1]
	if value == nil {
		remove(object, name)
		return nil
	}
	return j.setMember(object, indent, name, value)
}

// setMember goes through an object such as env member by member, so that the comments in it stay.
func (j *jsonText) setMember(object *hujson.Object, indent, name string, value json.RawMessage) error {
	member, inner := j.member(object, indent, name)
	parsed, err := hujson.Parse(value)
	if err != nil {
		return err
	}
	switch wanted := parsed.Value.(type) {
	case *hujson.Object:
		existing, ok := member.Value.Value.(*hujson.Object)
		if !ok {
			existing = &hujson.Object{}
			member.Value.Value = existing
		}
		for _, old := range slices.Clone(existing.Members) {
			if find(wanted, nameOf(old)) < 0 {
				remove(existing, nameOf(old))
			}
		}
		for _, next := range wanted.Members {
			if err := j.setMember(existing, inner, nameOf(next), next.Value.Pack()); err != nil {
				return err
			}
		}
		return nil
	case *hujson.Array:
		for i := 1; i < len(wanted.Elements); i++ {
			wanted.Elements[i].BeforeExtra = hujson.Extra(" ")
		}
	}
	if comments := commentsIn(member.Value, inner); len(comments) > 0 {
		member.Name.BeforeExtra = slices.Concat(bytes.TrimRight(member.Name.BeforeExtra, " \t\n"), comments, []byte("\n"+inner))
	}
	member.Value.Value = parsed.Value
	return nil
}

// commentsIn puts each comment inside a value on a line of its own, so that it can outlive the value.
func commentsIn(value hujson.Value, indent string) (comments []byte) {
	keep := func(extra hujson.Extra) {
		if extra = bytes.TrimSpace(extra); len(extra) > 0 {
			comments = slices.Concat(comments, []byte("\n"+indent), extra)
		}
	}
	keepAll := func(inner hujson.Value) {
		keep(inner.BeforeExtra)
		comments = append(comments, commentsIn(inner, indent)...)
		keep(inner.AfterExtra)
	}
	switch composite := value.Value.(type) {
	case *hujson.Array:
		for _, element := range composite.Elements {
			keepAll(element)
		}
		keep(composite.AfterExtra)
	case *hujson.Object:
		for _, member := range composite.Members {
			keepAll(member.Name)
			keepAll(member.Value)
		}
		keep(composite.AfterExtra)
	}
	return comments
}

// member finds or appends a member of an object whose own line has that indent,
// and returns the indent of the member's line.
func (j *jsonText) member(object *hujson.Object, indent, name string) (*hujson.ObjectMember, string) {
	inner := indent + j.step
	at := find(object, name)
	if len(object.Members) > 0 {
		if sibling, ownLine := indentOf(object.Members[max(at, 0)]); ownLine {
			inner = sibling
		}
	}
	if at >= 0 {
		return &object.Members[at], inner
	}
	// Comments after the last member stay with it, ahead of the new one.
	comments := bytes.TrimRight(object.AfterExtra, " \t\n")
	added := hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: slices.Concat(comments, []byte("\n"+inner)), Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: hujson.Literal("null")},
	}
	if hasTrailingComma(object) {
		added.Value.AfterExtra = hujson.Extra{}
	}
	if object.AfterExtra = object.AfterExtra[len(comments):]; !bytes.Contains(object.AfterExtra, []byte("\n")) {
		object.AfterExtra = hujson.Extra("\n" + indent)
	}
	object.Members = append(object.Members, added)
	return &object.Members[len(object.Members)-1], inner
}

// remove deletes a member, and keeps the comments in and around it.
func remove(object *hujson.Object, name string) {
	for at := find(object, name); at >= 0; at = find(object, name) {
		gone := object.Members[at]
		trailing := hasTrailingComma(object)
		comments := bytes.TrimRight(slices.Concat(gone.Name.BeforeExtra, gone.Name.AfterExtra, gone.Value.BeforeExtra, gone.Value.AfterExtra), " \t\n")
		indent, _ := indentOf(gone)
		comments = append(comments, commentsIn(gone.Value, indent)...)
		object.Members = slices.Delete(object.Members, at, at+1)
		next := &object.AfterExtra
		if at < len(object.Members) {
			next = &object.Members[at].Name.BeforeExtra
		} else if at > 0 {
			last := &object.Members[at-1].Value
			if !trailing {
				comments = slices.Concat(last.AfterExtra, comments)
				last.AfterExtra = nil
			} else if last.AfterExtra == nil {
				last.AfterExtra = hujson.Extra{}
			}
		}
		if len(comments) > 0 && !bytes.HasPrefix(*next, []byte("\n")) {
			comments = slices.Concat(comments, []byte("\n"))
		}
		*next = slices.Concat(comments, *next)
	}
}

// hasTrailingComma follows the library's convention: a last value with an AfterExtra that is not nil.
func hasTrailingComma(object *hujson.Object) bool {
	return len(object.Members) > 0 && object.Members[len(object.Members)-1].Value.AfterExtra != nil
}

// find looks from the end, since of a repeated name the last one counts.
func find(object *hujson.Object, name string) int {
	for at, member := range slices.Backward(object.Members) {
		if nameOf(member) == name {
			return at
		}
	}
	return -1
}

func nameOf(member hujson.ObjectMember) string { return member.Name.Value.(hujson.Literal).String() }

func indentOf(member hujson.ObjectMember) (indent string, ownLine bool) {
	before := string(member.Name.BeforeExtra)
	at := strings.LastIndexByte(before, '\n')
	if at < 0 || strings.TrimSpace(before[at+1:]) != "" {
		return "", false
	}
	return before[at+1:], true
}
