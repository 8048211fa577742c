package manifest

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"

	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/format/yamlfile"
	"github.com/skillctl/skillctl/internal/secret"
)

func isEnd(err error) bool { return errors.Is(err, io.EOF) }

func (m *Manifest) mistake(at *yaml.Node, reason, hint string) error {
	return yamlfile.Path(m.path).Mistake(at, reason, hint)
}

func (m *Manifest) warn(line int, text string) {
	if len(m.Warnings) < maxWarnings {
		m.Warnings = append(m.Warnings, fmt.Sprintf("%s:%d: %s", m.path, line, text))
	}
}

func (m *Manifest) syntaxError(err error) error {
	line, reason, hint := textfile.YAMLProblem(m.text, err)
	switch lines := strings.Split(m.text, "\n"); {
	case hint != "":
	case strings.Contains(strings.Join(lines[min(line-1, len(lines)):min(line+1, len(lines))], ""), "\t"):
		hint = "Indent with spaces, not tabs."
	case strings.Contains(reason, "cannot start any token"):
		hint = "Put quotes around a value that starts with a symbol such as @."
	case strings.Contains(reason, "mapping values are not allowed"):
		hint = "A skill with settings needs its address on a `source:` line of its own, indented like them."
	default:
		hint = "Check the indentation, brackets and quotes on that line and the next."
	}
	return m.mistake(&yaml.Node{Line: line}, "not valid YAML: "+reason, hint)
}

// unknownKey keeps a key that a later release may define, and refuses one that is
// surely a slip: read as unknown, it would switch a skill on or prune it.
func (m *Manifest) unknownKey(key, value *yaml.Node, known ...string) error {
	for _, name := range known {
		if len(key.Value) <= 2*len(name) && levenshtein.ComputeDistance(strings.ToLower(key.Value), name) <= min(2, len(name)/3) {
			return m.mistake(key, fmt.Sprintf("there is no key %q", key.Value), "Did you mean `"+name+"`?")
		}
	}
	source, _ := find(value, "source")
	if source != nil || address.IsUnmistakable(value.Value) {
		return m.mistake(key, fmt.Sprintf("%q looks like a skill, but is not directly under `skills`", key.Value), "Indent it like the other skills.")
	}
	if !strings.HasPrefix(key.Value, "x-") {
		m.warn(key.Line, fmt.Sprintf("the key %q is not known, and is ignored", secret.Strip(key.Value)))
	}
	return nil
}
