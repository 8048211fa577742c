package abilities

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"github.com/skillctl/skillctl/internal/format/prompt"
	"github.com/skillctl/skillctl/pkg/skill"
)

// lazy spares every command the compiling of a pattern at start-up.
func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// A command is !`…` at the start of a word, or a fenced block that opens with ```!.
var (
	inlineCommand = lazy("(?:^|[\\s\\pZ\\x{FEFF}])!`([^`]+)`")
	fencedCommand = lazy("(?s)```!(.*?)(?:```|$)")
)

// addMain adds what SKILL.md grants, and what it has an agent run unasked.
func (s *Set) addMain(text string) {
	if strings.Contains(text, "!`") || strings.Contains(text, "`!") {
		for _, pattern := range []*regexp.Regexp{inlineCommand(), fencedCommand()} {
			for _, groups := range pattern.FindAllStringSubmatch(text, -1) {
				s.Commands = append(s.Commands, strings.TrimSpace(groups[1]))
			}
		}
	}
	parsed, _ := skill.Parse(skill.FileName, []byte(text), skill.Limits{SkillFileBytes: int64(len(text))}) // validate says what is wrong
	if parsed == nil {
		s.Unread = append(s.Unread, "the front matter")
		return
	}
	s.AllowedTools = append(s.AllowedTools, parsed.AllowedTools...)
	s.Variables = append(s.Variables, parsed.Requires.Env...)
	for key, value := range parsed.Extra {
		if strings.EqualFold(key, "hooks") {
			s.Hooks = append(s.Hooks, hooksIn(value)...)
		}
	}
}

// object keeps the letter case of its keys, so that a harmless Command cannot stand in for the real command.
type object map[string]json.RawMessage

// text is a key's value if that is a string, and otherwise "".
func (o object) text(key string) (value string) {
	_ = json.Unmarshal(o[key], &value)
	return value
}

// hooksIn gives each hook as EVENT(MATCHER): COMMAND. What has another shape is given as JSON, so that none is lost.
func hooksIn(value json.RawMessage) (hooks []string) {
	var events object
	if json.Unmarshal(value, &events) != nil {
		return []string{string(value)}
	}
	for event, written := range events {
		var groups []json.RawMessage
		if json.Unmarshal(written, &groups) != nil {
			groups = []json.RawMessage{written}
		}
		for _, group := range groups {
			hooks = append(hooks, hooksOf(event, group)...)
		}
	}
	return hooks
}

func hooksOf(event string, written json.RawMessage) (hooks []string) {
	// The event and matcher are repeated for each hook, so they are kept short.
	const mostChars = 200
	var group object
	var actions []json.RawMessage
	if json.Unmarshal(written, &group) != nil || json.Unmarshal(group["hooks"], &actions) != nil {
		actions = []json.RawMessage{written}
	}
	when := prompt.Line(event, mostChars)
	if matcher := group.text("matcher"); matcher != "" {
		when += "(" + prompt.Line(matcher, mostChars) + ")"
	}
	for _, action := range actions {
		what := string(action)
		var fields object
		if json.Unmarshal(action, &fields) == nil && len(fields) == 2 && fields.text("type") == "command" {
			what = cmp.Or(fields.text("command"), what)
		}
		hooks = append(hooks, when+": "+what)
	}
	return hooks
}
