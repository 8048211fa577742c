package frontmatter

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/textfile"
)

// nameField matches the key, then its value with any continuation lines.
var nameField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?mi)^["']?name["']?[ \t]*:([^\r\n]*(?:(?:\r?\n)+[ \t]+[^\s#][^\r\n]*)*)`)
})

// Rename sets the name field and leaves every other byte alone, except that
// UTF-16 becomes UTF-8. A file with no front matter is returned as it is.
func Rename(path string, data []byte, name string) ([]byte, error) {
	text, err := textfile.Decode(path, data)
	if err != nil {
		return nil, err
	}
	doc, problem := Split(text, len(text))
	if problem != nil || field(doc.Fields, "name") == nil {
		return data, nil //nolint:nilerr // there is no name to set
	}
	if bytes.IndexByte(data, 0) >= 0 {
		data = []byte(text)
	}
	value, err := yaml.Marshal(name)
	if err != nil {
		return nil, err
	}
	if at := nameField().FindSubmatchIndex(data); at != nil {
		renamed := bytes.Join([][]byte{data[:at[2]], []byte(" "), bytes.TrimSpace(value), data[at[3]:]}, nil)
		text, _ = textfile.Decode(path, renamed)
		doc, problem = Split(text, len(text))
		if written := field(doc.Fields, "name"); problem == nil && written != nil && written.Value == name {
			return renamed, nil
		}
	}
	return nil, fault.New(fault.Invalid, "cannot rewrite the name in %s, which is not on a `name:` line of its own", path).
		WithHint("Install the skill under its own name.")
}

func field(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; mapping != nil && i+1 < len(mapping.Content); i += 2 {
		if strings.EqualFold(mapping.Content[i].Value, key) {
			return mapping.Content[i+1]
		}
	}
	return nil
}

// CopyName undoes a Rename: it gives data the name field of original, spelled as it is there.
func CopyName(original, data []byte) []byte {
	from, to := nameField().Find(original), nameField().FindIndex(data)
	if from == nil || to == nil {
		return data
	}
	return slices.Concat(data[:to[0]], from, data[to[1]:])
}
