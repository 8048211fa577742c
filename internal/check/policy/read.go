package policy

import (
	"encoding"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/internal/format/yamlfile"
)

// MaxFileBytes bounds a policy's own file, and each file of certificates.
const MaxFileBytes = 1 << 20

// ParseFile reads a file that holds nothing but a policy. One without the key is an
// error, since a file that was cut short must not let everything pass.
func ParseFile(file string, data []byte) (*Policy, error) {
	if len(data) > MaxFileBytes {
		return nil, fault.New(fault.Invalid, "%s is larger than 1 MiB", file).WithHint("Name whole owners or hosts in place of single sources.")
	}
	text, err := textfile.Decode(file, data)
	if err != nil {
		return nil, err
	}
	if err := textfile.CheckConflicts(file, text); err != nil {
		return nil, err
	}
	r := reader{&Policy{File: file}, yamlfile.Path(file)}
	var document, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&document); err != nil && !errors.Is(err, io.EOF) {
		line, reason, hint := textfile.YAMLProblem(text, err)
		return nil, r.file.Mistake(&yaml.Node{Line: line}, "not valid YAML: "+reason, strings.TrimSpace(hint+" Check the indentation, and put quotes around a value with a symbol."))
	}
	if decoder.Decode(&second) == nil && !yamlfile.IsNull(second.Content[0]) {
		return nil, r.file.Mistake(&second, "a second YAML document starts here", "Delete the `---` line.")
	}
	var rules *yaml.Node
	for _, top := range document.Content {
		err = r.file.EachKey(top, "the file", func(key, value *yaml.Node) error {
			switch strings.ToLower(key.Value) {
			case "policy":
				rules = value
			case "version":
			default:
				return r.file.Mistake(key, fmt.Sprintf("there is no key %q here", key.Value), "The rules stand indented under `policy:`.")
			}
			return nil
		})
	}
	if err != nil {
		return nil, err
	}
	if rules == nil {
		return nil, r.file.Mistake(&yaml.Node{Line: 1}, "it has no `policy:`", "Write the rules indented under that key, or `policy: {}` for none.")
	}
	return Read(file, rules)
}

// Read takes the value of a file's `policy` key. The caller adds the Certificates.
func Read(file string, rules *yaml.Node) (*Policy, error) {
	r := reader{&Policy{File: file}, yamlfile.Path(file)}
	if err := r.file.EachKey(rules, "`policy`", r.readRule); err != nil {
		return nil, err
	}
	return r.Policy, nil
}

type reader struct {
	*Policy
	file yamlfile.Path
}

func (r reader) readRule(key, value *yaml.Node) (err error) {
	word := strings.ToLower(strings.TrimSpace(value.Value))
	switch strings.ToLower(key.Value) {
	case "allow":
		r.Allow, err = r.readPatterns(value, r.readSource)
	case "deny":
		r.Deny, err = r.readPatterns(value, r.readPattern)
	case "allow_risky":
		r.AllowRisky = new(bool)
		*r.AllowRisky, err = r.file.Switch(key, value)
	case "min_age":
		err = r.readText(value, &r.MinAge, "Write a whole number, then h, d or w.")
	case "signers":
		err = r.file.EachKey(value, "`signers`", r.readSigner)
	case "untracked":
		if word == "deny" {
			r.Untracked = word
		} else if word != "allow" {
			return r.file.Mistake(key, fmt.Sprintf("`untracked` cannot be %q", value.Value), "Write deny or allow.")
		}
	default:
		known := []string{"allow", "deny", "allow_risky", "min_age", "signers", "untracked"}
		return r.file.Mistake(key, fmt.Sprintf("a policy has no key %q", key.Value), fault.DidYouMean(key.Value, known, "Its keys are "+strings.Join(known, ", ")+"."))
	}
	return err
}

func (r reader) readText(node *yaml.Node, into encoding.TextUnmarshaler, hint string) error {
	if node.Kind != yaml.ScalarNode {
		return r.file.Mistake(node, "one value belongs here", "Put quotes around a value with a colon or a symbol. "+hint)
	}
	if err := into.UnmarshalText([]byte(node.Value)); err != nil {
		return r.file.Mistake(node, err.Error(), hint)
	}
	return nil
}

func (r reader) readPattern(node *yaml.Node) (pattern Pattern, err error) {
	err = r.readText(node, &pattern, "Write it as github.com/OWNER/*, github.com/OWNER/REPO, clawhub:OWNER/* or local.")
	return pattern, err
}

func (r reader) readSource(node *yaml.Node) (Pattern, error) {
	pattern, err := r.readPattern(node)
	if err == nil && !pattern.namesSource() {
		err = r.file.Mistake(node, fmt.Sprintf("%q names a version, which only `deny` can", node.Value), "Name the source alone, and pin the version in the manifest.")
	}
	return pattern, err
}

// readPatterns never gives nil, so that an allow list whose lines were all deleted allows nothing.
func (r reader) readPatterns(value *yaml.Node, read func(*yaml.Node) (Pattern, error)) ([]Pattern, error) {
	items := value.Content
	if value.Kind != yaml.SequenceNode && !yamlfile.IsNull(value) {
		items = []*yaml.Node{value}
	}
	patterns := []Pattern{}
	for _, item := range items {
		pattern, err := read(yamlfile.Unaliased(item))
		if err != nil {
			return nil, err
		}
		patterns = append(patterns, pattern)
	}
	return patterns, nil
}

func (r reader) readSigner(key, value *yaml.Node) error {
	source, err := r.readSource(key)
	if err != nil {
		return err
	}
	if value.Tag != "!!str" || value.Value == "" {
		return r.file.Mistake(key, "the path of one PEM file belongs after "+key.Value, "For several roots, put them all in that file.")
	}
	r.Signers = append(r.Signers, Signer{Source: source, Path: value.Value})
	return nil
}
