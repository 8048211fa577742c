package policy

import (
	"encoding"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/internal/secret"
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
	r := reader{&Policy{File: file}}
	var document, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&document); err != nil && !errors.Is(err, io.EOF) {
		line, reason, hint := textfile.YAMLProblem(text, err)
		return nil, r.mistake(&yaml.Node{Line: line}, "not valid YAML: "+reason, strings.TrimSpace(hint+" Check the indentation, and put quotes around a value with a symbol."))
	}
	if decoder.Decode(&second) == nil && second.Content[0].Tag != "!!null" {
		return nil, r.mistake(&second, "a second YAML document starts here", "Delete the `---` line.")
	}
	var rules *yaml.Node
	for _, top := range document.Content {
		err = r.eachKey(top, func(key, value *yaml.Node) error {
			switch strings.ToLower(key.Value) {
			case "policy":
				rules = value
			case "version":
			default:
				return r.mistake(key, fmt.Sprintf("there is no key %q here", key.Value), "The rules stand indented under `policy:`.")
			}
			return nil
		})
	}
	if err != nil {
		return nil, err
	}
	if rules == nil {
		return nil, r.mistake(&yaml.Node{Line: 1}, "it has no `policy:`", "Write the rules indented under that key, or `policy: {}` for none.")
	}
	return Read(file, rules)
}

// Read takes the value of a file's `policy` key. The caller adds the Certificates.
func Read(file string, rules *yaml.Node) (*Policy, error) {
	r := reader{&Policy{File: file}}
	if err := r.eachKey(rules, r.readRule); err != nil {
		return nil, err
	}
	return r.Policy, nil
}

type reader struct{ *Policy }

func (r reader) mistake(at *yaml.Node, reason, hint string) error {
	return fault.New(fault.Invalid, "%s:%d: %s", r.File, at.Line, secret.StripText(reason)).WithHint("%s", hint)
}

func unaliased(node *yaml.Node) *yaml.Node {
	if node.Alias != nil {
		return node.Alias
	}
	return node
}

func (r reader) eachKey(mapping *yaml.Node, read func(key, value *yaml.Node) error) error {
	if mapping.Kind != yaml.MappingNode && mapping.Tag != "!!null" {
		return r.mistake(mapping, "`key: value` lines belong here", "Leave out any leading `- `, and put a space after each colon.")
	}
	lines := map[string]int{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key := pair[0]
		if first, repeated := lines[strings.ToLower(key.Value)]; repeated {
			return r.mistake(key, fmt.Sprintf("%q is already on line %d", key.Value, first), "Keep one of the two.")
		}
		lines[strings.ToLower(key.Value)] = key.Line
		if err := read(key, unaliased(pair[1])); err != nil {
			return err
		}
	}
	return nil
}

func (r reader) readRule(key, value *yaml.Node) (err error) {
	word := strings.ToLower(strings.TrimSpace(value.Value))
	switch strings.ToLower(key.Value) {
	case "allow":
		r.Allow, err = r.readPatterns(value, r.readSource)
	case "deny":
		r.Deny, err = r.readPatterns(value, r.readPattern)
	case "allow_risky":
		allowed := slices.Contains([]string{"true", "yes", "on"}, word)
		r.AllowRisky = &allowed
		if !allowed && !slices.Contains([]string{"false", "no", "off"}, word) {
			return r.mistake(key, fmt.Sprintf("`allow_risky` cannot be %q", value.Value), "Write true or false.")
		}
	case "min_age":
		err = r.readText(value, &r.MinAge, "Write a whole number, then h, d or w.")
	case "signers":
		err = r.eachKey(value, r.readSigner)
	case "untracked":
		if word == "deny" {
			r.Untracked = word
		} else if word != "allow" {
			return r.mistake(key, fmt.Sprintf("`untracked` cannot be %q", value.Value), "Write deny or allow.")
		}
	default:
		known := []string{"allow", "deny", "allow_risky", "min_age", "signers", "untracked"}
		return r.mistake(key, fmt.Sprintf("a policy has no key %q", key.Value), fault.DidYouMean(key.Value, known, "Its keys are "+strings.Join(known, ", ")+"."))
	}
	return err
}

func (r reader) readText(node *yaml.Node, into encoding.TextUnmarshaler, hint string) error {
	if node.Kind != yaml.ScalarNode {
		return r.mistake(node, "one value belongs here", "Put quotes around a value with a colon or a symbol. "+hint)
	}
	if err := into.UnmarshalText([]byte(node.Value)); err != nil {
		return r.mistake(node, err.Error(), hint)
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
		err = r.mistake(node, fmt.Sprintf("%q names a version, which only `deny` can", node.Value), "Name the source alone, and pin the version in the manifest.")
	}
	return pattern, err
}

// readPatterns never gives nil, so that an allow list whose lines were all deleted allows nothing.
func (r reader) readPatterns(value *yaml.Node, read func(*yaml.Node) (Pattern, error)) ([]Pattern, error) {
	items := value.Content
	if value.Kind != yaml.SequenceNode && value.Tag != "!!null" {
		items = []*yaml.Node{value}
	}
	patterns := []Pattern{}
	for _, item := range items {
		pattern, err := read(unaliased(item))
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
		return r.mistake(key, "the path of one PEM file belongs after "+key.Value, "For several roots, put them all in that file.")
	}
	r.Signers = append(r.Signers, Signer{Source: source, Path: value.Value})
	return nil
}
