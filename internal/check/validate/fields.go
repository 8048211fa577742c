package validate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/unicode/norm"

	"github.com/skillctl/skillctl/internal/agents/tolerance"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/skill"
)

const (
	maxName          = 64
	maxCompatibility = 500
)

var formatKeys = []string{"name", "description", "license", "compatibility", "metadata", "allowed-tools"}

// commonKeys are outside the format, but agents, hubs or catalogs read them.
var commonKeys = []string{
	"agent", "argument-hint", "arguments", "author", "category", "command-arg-mode", "command-dispatch", "command-tool",
	"context", "date_added", "dependencies", "disable-model-invocation", "effort", "emoji", "homepage", "hooks", "keywords",
	"model", "paths", "repository", "requires", "risk", "shell", "source", "tags", "title", "tools", "triggers",
	"user-invocable", "version", "when_to_use",
}

// parserFixes has the fix for each warning of the parser. Each loses text or the whole skill.
var parserFixes = map[string]string{
	"unquoted-colon":     "Put double quotes around the value.",
	"front-matter":       "Put double quotes around the value.",
	"key-case":           "Write the key in lower case.",
	"description-length": "Keep what the skill does and when to use it; move the rest into the body.",
	"description-cut":    "Put double quotes around the description.",
}

func (c *checker) checkFields(s *skill.Skill, fields *yaml.Node) {
	for _, warning := range s.Warnings {
		if warning.Rule != "encoding" { // checkEncoding says more
			c.add(finding.Error, warning.Rule, warning.Line, warning.Message, parserFixes[warning.Rule])
		}
	}
	lines := map[string]int{}
	for pair := range slices.Chunk(fields.Content, 2) {
		key, value := pair[0], cmp.Or(pair[1].Alias, pair[1])
		lines[strings.ToLower(key.Value)] = key.Line
		c.checkField(key.Value, key.Line, value)
	}
	require := func(key, value, consequence, fix string) {
		if line, given := lines[key]; given && value == "" {
			c.add(finding.Error, "missing-"+key, line, "the "+key+" is empty, so "+consequence, fix)
		} else if value == "" {
			c.add(finding.Error, "missing-"+key, 1, "there is no "+key+", so "+consequence, fix)
		}
	}
	require("name", s.Name, tolerance.NoName.Consequence(), "Write `name: "+c.folder+"`.")
	require("description", s.Description, "agents skip the skill", "Write `description:` with what the skill does and when to use it.")
	if s.Name != "" {
		c.checkName(s.Name, lines["name"])
	}
}

func (c *checker) checkField(key string, line int, value *yaml.Node) {
	wrongType := func(message, fix string) { c.add(c.lenient(finding.Note), "field-type", line, message, fix) }
	isText := func(node *yaml.Node) bool { return cmp.Or(node.Alias, node).Kind == yaml.ScalarNode }
	switch {
	case strings.EqualFold(key, "name"), strings.EqualFold(key, "description"):
	case key == "metadata":
		if value.Kind != yaml.MappingNode {
			c.add(c.lenient(finding.Warning), "field-type", line, "metadata is not a map", "Put indented `key: value` lines under it, or delete it.")
		} else if slices.ContainsFunc(value.Content, func(node *yaml.Node) bool { return !isText(node) }) {
			wrongType("metadata holds a list or a map, and the format allows only text there", "Keep it if your agent reads it; else write each value as text.")
		}
	case slices.Contains(formatKeys, key) && !isText(value):
		wrongType(key+" is a list or a map, and the format wants one string", "Write it on one line.")
	case key == "compatibility":
		if length := utf8.RuneCountInString(strings.TrimSpace(value.Value)); length == 0 || length > maxCompatibility {
			c.add(finding.Error, "compatibility-length", line, fmt.Sprintf("compatibility has %d characters, and must have 1 to %d", length, maxCompatibility), "Say briefly what the skill needs, or delete the key.")
		}
	case slices.Contains(formatKeys, key):
	case slices.Contains(commonKeys, key):
		c.add(c.lenient(finding.Note), "extra-key", line, "`"+key+"` is common, but not part of the Agent Skills format", "Move it under `metadata:` unless your agent reads it here.")
	default:
		c.add(c.lenient(finding.Warning), "unknown-key", line, "`"+brief(key)+"` is not part of the Agent Skills format",
			fault.DidYouMean(brief(key), formatKeys, "Keys of your own go under `metadata:`."))
	}
}

func (c *checker) checkName(written string, line int) {
	name := norm.NFKC.String(written)
	proper := strings.Join(strings.FieldsFunc(names.Folder(name), func(r rune) bool { return !inName(r) }), "-")
	problem := ""
	switch {
	case utf8.RuneCountInString(name) > maxName:
		problem = fmt.Sprintf("has more than %d characters", maxName)
	case name != strings.ToLower(name):
		problem = "has capital letters"
	case strings.ContainsFunc(name, func(r rune) bool { return r != '-' && !inName(r) }):
		problem = "may hold only letters, digits and hyphens"
	case strings.HasPrefix(name, "-") || strings.HasSuffix(name, "-") || strings.Contains(name, "--"):
		problem = "has a hyphen first, last or doubled"
	}
	if problem != "" {
		c.add(finding.Error, "name-format", line, fmt.Sprintf("the name %q %s", brief(written), problem),
			"Call the skill and its folder `"+cmp.Or(proper, "my-skill")+"`.")
	}
	if name != norm.NFKC.String(c.folder) {
		c.add(finding.Error, "name-mismatch", line, fmt.Sprintf("the name %q differs from the folder's, %q", brief(written), c.folder), "Rename one to match the other.")
	}
}

func inName(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// brief keeps a quoted value from filling the screen.
func brief(text string) string { return ansi.Truncate(text[:min(len(text), 400)], 80, "…") }
