package skill

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/skillctl/skillctl/internal/agents/tolerance"
	"github.com/skillctl/skillctl/internal/format/frontmatter"
)

// maxDescription is the length in characters past which the format, and some agents, refuse a description.
const maxDescription = 1024

func (s *Skill) readFields(doc frontmatter.Document) *frontmatter.Error {
	for _, repair := range doc.Repaired {
		if repair.HasColon {
			s.warnOf(tolerance.UnquotedColon, repair.Line, "the value holds `: ` without quotes")
		} else {
			s.warnOf(tolerance.NotYAML, repair.Line, "the value of `"+repair.Key+"` is not valid YAML, and is read as text")
		}
	}
	var metadata *yaml.Node
	seen := map[string]bool{}
	for key, value := range pairs(doc.Fields) {
		if seen[key.Value] {
			return &frontmatter.Error{Line: key.Line, Reason: fmt.Sprintf("the key %q appears twice", key.Value), Hint: "Keep one of them."}
		}
		seen[key.Value] = true
		name := strings.ToLower(key.Value)
		switch {
		case name == "name" || name == "description":
			if problem := s.readRequired(name, key, value); problem != nil {
				return problem
			}
		case name == "metadata" && value.Kind == yaml.MappingNode:
			metadata = value
		case !s.readOptional(name, value):
			keep(&s.Extra, key.Value, value)
		}
	}
	// Metadata comes last, so that a top-level field wins wherever it stands.
	for key, value := range pairs(metadata) {
		keep(&s.Metadata, key.Value, value)
		s.readMetadata(strings.ToLower(key.Value), value)
	}
	return nil
}

func (s *Skill) readRequired(name string, key, value *yaml.Node) *frontmatter.Error {
	if value.Kind != yaml.ScalarNode {
		return &frontmatter.Error{Line: key.Line, Reason: "the " + name + " is a list or a map, not text", Hint: "Put quotes around it."}
	}
	if key.Value != name {
		flaw := tolerance.DescriptionCase
		if name == "name" {
			flaw = tolerance.NameCase
		}
		s.warnOf(flaw, key.Line, "the key `"+key.Value+"` is not in lower case")
	}
	if name == "name" {
		s.Name = text(value)
		return nil
	}
	s.Description = text(value)
	if length := utf8.RuneCountInString(s.Description); length > maxDescription {
		s.warnOf(tolerance.LongDescription, key.Line, fmt.Sprintf("the description has %d characters, which is over %d", length, maxDescription))
	}
	if value.Style == 0 && value.LineComment != "" {
		s.warn("description-cut", key.Line, "the description ends at ` #`, which starts a YAML comment; put quotes around it")
	}
	return nil
}

// readOptional reports whether the value found a typed field. One that is set stays.
func (s *Skill) readOptional(name string, value *yaml.Node) bool {
	setText := func(field *string) bool {
		*field = cmp.Or(*field, strings.Join(items(value, nil), ", "))
		return value.Kind != yaml.MappingNode
	}
	addItems := func(field *[]string, split func(string) []string) bool {
		*field = distinct(append(*field, items(value, split)...))
		return value.Kind != yaml.MappingNode
	}
	switch name {
	case "license":
		return setText(&s.License)
	case "compatibility":
		return setText(&s.Compatibility)
	case "homepage":
		return setText(&s.Homepage)
	case "version":
		return setText(&s.Version)
	case "category":
		return setText(&s.Category)
	case "source":
		return setText(&s.Source)
	case "author":
		s.Author = cmp.Or(s.Author, text(child(value, "name")))
		return setText(&s.Author)
	case "tags":
		return addItems(&s.Tags, splitCommas)
	case "tools":
		return addItems(&s.Tools, splitCommas)
	case "allowed-tools":
		return addItems(&s.AllowedTools, splitTools)
	case "risk":
		risk := Risk(strings.ToLower(text(value)))
		known := slices.Contains([]Risk{RiskNone, RiskSafe, RiskCritical, RiskOffensive, RiskUnknown}, risk)
		if known && s.Risk == RiskUnknown {
			s.Risk = risk
		}
		return known
	}
	return false
}

func (s *Skill) readMetadata(name string, value *yaml.Node) {
	switch name {
	case "openclaw", "clawdbot", "clawdis", "qwenpaw", "copaw":
		s.readRuntime(value)
	case "internal":
		s.Internal = strings.EqualFold(text(value), "true")
	default:
		s.readOptional(name, value)
	}
}

func (s *Skill) readRuntime(block *yaml.Node) {
	list := func(node *yaml.Node, key string) []string { return items(child(node, key), splitCommas) }
	s.Emoji = cmp.Or(s.Emoji, text(child(block, "emoji")))
	s.Homepage = cmp.Or(s.Homepage, text(child(block, "homepage")))
	requires := child(block, "requires")
	s.Requires = Requirements{
		// QwenPaw also takes a bare list of programs as `requires`.
		Bins:    distinct(slices.Concat(s.Requires.Bins, list(requires, "bins"), items(requires, splitCommas))),
		AnyBins: distinct(slices.Concat(s.Requires.AnyBins, list(requires, "anyBins"))),
		Env:     distinct(slices.Concat(s.Requires.Env, list(requires, "env"))),
		OS:      distinct(slices.Concat(s.Requires.OS, list(requires, "os"), list(block, "os"))),
	}
	steps := child(block, "install")
	if steps == nil || steps.Kind != yaml.SequenceNode {
		return
	}
	for _, step := range steps.Content {
		field := func(key string) string { return text(child(step, key)) }
		s.Install = append(s.Install, InstallStep{
			Kind:    field("kind"),
			Package: cmp.Or(field("formula"), field("package"), field("module"), field("cask"), field("url")),
			Label:   cmp.Or(field("label"), text(step)),
			Bins:    list(step, "bins"),
			OS:      list(step, "os"),
		})
	}
}

func (s *Skill) warn(rule string, line int, message string) {
	s.Warnings = append(s.Warnings, Warning{rule, line, message})
}

// warnOf also names the agents that the flaw troubles.
func (s *Skill) warnOf(flaw tolerance.Flaw, line int, message string) {
	s.warn(flaw.Rule(), line, message+"; "+flaw.Consequence())
}

func keep(fields *map[string]json.RawMessage, key string, value *yaml.Node) {
	if *fields == nil {
		*fields = map[string]json.RawMessage{}
	}
	(*fields)[key] = appendJSON(nil, value)
}
