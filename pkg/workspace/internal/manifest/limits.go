package manifest

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skillctl/skillctl/internal/fault"
)

// The YAML library takes about 200 bytes of memory for each value, however short, so
// a manifest is bounded by its values. Edit keeps to the same limits.
const (
	maxValues   = 1_000_000
	maxBytes    = 64 << 20
	maxSkills   = 100_000
	maxWarnings = 20
)

var errTooLarge = errors.New("is too large")

func tooLarge(path, why string) error {
	return fault.New(fault.Invalid, "%s %w: it %s", path, errTooLarge, why).
		WithHint("If it should be this large, keep some of its skills in a catalog or in another workspace.")
}

func tooManyValues(path string) error {
	return tooLarge(path, fmt.Sprintf("has more than %d lines, keys and list items", maxValues))
}

// checkCost refuses before parsing. Every value needs one of these marks ahead of it.
func checkCost(path, text string) error {
	marks := 0
	for _, mark := range []string{"\n", "\u0085", "\u2028", "\u2029", ",", ": ", ":\n", ":\t", "- ", "? ", "[", "{"} {
		marks += strings.Count(text, mark)
	}
	if strings.Count(text, "{") > strings.Count(text, "{}") {
		marks += strings.Count(text, ",") // in braces, a comma starts both a key and a value
	}
	if marks > maxValues {
		return tooManyValues(path)
	}
	return nil
}

// spend counts values as they are read, since an alias makes one be read many times.
func (m *Manifest) spend(nodes ...*yaml.Node) error {
	for _, node := range nodes {
		m.spent.values += 1 + strings.Count(node.Value, ",")
		m.spent.bytes += len(node.Value)
	}
	if m.spent.values > 2*maxValues || m.spent.bytes > maxBytes {
		return tooLarge(m.path, "repeats too much through its aliases")
	}
	return nil
}
