package transcripts

import (
	"bytes"
	"encoding/json"
	"errors"
	"path"
	"regexp"
	"strings"
	"sync"
	"time"
)

// format is one agent's files of JSON lines.
type format struct {
	// holds reports whether a file, by its path below the root, is a conversation.
	holds func(file string) bool
	// notes, if set, names folders of the user's own notes, which can be links to anywhere.
	notes string
	cues  []cue
	// never, if set, marks the lines that quote files and output, where a cue means nothing.
	never string
	// uses gives nothing for a line of any other kind.
	uses func(line []byte) []Use
}

// cue is two texts that a line must hold to be worth decoding. The search is as
// fast as the first byte of rare is rare, so some start in the middle of a word.
type cue struct{ rare, also string }

func isJSONLines(file string) bool { return path.Ext(file) == ".jsonl" }

// decode reports whether line is JSON. A field of an unforeseen type is left empty.
func decode[T any](line []byte, record *T) bool {
	// An editor leaves a byte order mark before a record, and a crash leaves zeros.
	err := json.Unmarshal(bytes.TrimLeft(line, "\ufeff\x00"), record)
	_, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || mistyped
}

// between is the text after the first opening and before the next closing, or "".
func between(text, opening, closing string) string {
	_, rest, _ := strings.Cut(text, opening)
	if inner, _, closed := strings.Cut(rest, closing); closed {
		return inner
	}
	return ""
}

func claudeFormat() format {
	return format{
		holds: isJSONLines, notes: "memory", uses: claudeUses,
		cues: []cue{{`Skill"`, `"tool_use"`}, {"<command-name>", `"user"`}}, never: `"type":"tool_result"`,
	}
}

func claudeUses(line []byte) (uses []Use) {
	var record struct {
		Type, UUID string
		Timestamp  time.Time
		Message    struct{ Content json.RawMessage }
	}
	if !decode(line, &record) {
		return nil
	}
	type block struct {
		Type, ID, Name, Text string
		Input                struct{ Skill string }
	}
	var blocks []block
	var text string
	if json.Unmarshal(record.Message.Content, &text) == nil {
		blocks = []block{{Type: "text", Text: text}}
	} else {
		decode(record.Message.Content, &blocks)
	}
	for _, b := range blocks {
		switch {
		case record.Type == "assistant" && b.Type == "tool_use" && b.Name == "Skill":
			uses = append(uses, newUse(b.Input.Skill, b.ID, record.Timestamp)...)
		case record.Type == "user" && b.Type == "text" && strings.HasPrefix(strings.TrimSpace(b.Text), "<command-"):
			uses = append(uses, newUse(between(b.Text, "<command-name>", "</command-name>"), record.UUID, record.Timestamp)...)
		}
	}
	return uses
}

func codexFormat() format {
	return format{holds: isJSONLines, cues: []cue{{"<skill>", `"response_item"`}, {"KILL.md", `_call"`}}, uses: codexUses}
}

func codexUses(line []byte) (uses []Use) {
	var record struct {
		Type      string
		Timestamp time.Time
		Payload   struct {
			Type, ID, Role, Name string
			CallID               string `json:"call_id"`
			// A function's call has Arguments, in JSON, and a script that calls functions has Input.
			Arguments, Input string
			Content          []struct{ Text string }
		}
	}
	if !decode(line, &record) || record.Type != "response_item" {
		return nil
	}
	item := record.Payload
	for _, part := range item.Content {
		if item.Role != "assistant" && strings.HasPrefix(part.Text, "<skill>") {
			uses = append(uses, newUse(between(part.Text, "<name>", "</name>"), item.ID, record.Timestamp)...)
		}
	}
	switch item.Name {
	case "exec_command", "shell_command", "shell", "exec":
		for name := range skillsReadBy(item.Arguments + item.Input) {
			uses = append(uses, newUse(name, item.CallID, record.Timestamp)...)
		}
	}
	return uses
}

var (
	// readingCommand runs from a program that prints files to the end of its arguments.
	readingCommand = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:\\n|\b)(?:cat|sed|head|tail|nl|less|more|bat|awk|type|Get-Content)\b[^;&|>]*`)
	})
	skillFile = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([\pL\pN_][\pL\pN_.:-]*)[/\\]+SKILL\.md`) })
	// bareSkillFile is a SKILL.md in the folder that the command runs in, and workFolder is the name of such a folder.
	bareSkillFile = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\s"'](?:\./)?SKILL\.md`) })
	workFolder    = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:\bcd\s+[\\"']*|"workdir":\s*")(?:[^\s;&|"']*[/\\])?([\pL\pN_.-]+)`)
	})
)

// skillsReadBy names the folders whose SKILL.md a shell command prints. Codex has no tool for skills.
func skillsReadBy(command string) map[string]bool {
	names := map[string]bool{}
	for _, reading := range readingCommand().FindAllString(command, -1) {
		for _, match := range skillFile().FindAllStringSubmatch(reading, -1) {
			names[match[1]] = true
		}
		if bareSkillFile().MatchString(reading) {
			for _, match := range workFolder().FindAllStringSubmatch(command, -1) {
				names[match[1]] = true
			}
		}
	}
	return names
}

func geminiFormat() format {
	return format{
		holds: func(file string) bool {
			return strings.Contains(file, "/chats/") && (isJSONLines(file) || isDocument(file))
		},
		cues: []cue{{`vate_skill"`, `"toolCalls"`}}, uses: geminiUses,
	}
}

func geminiUses(line []byte) (uses []Use) {
	var record struct {
		Type      string
		Timestamp time.Time
		ToolCalls []struct {
			ID, Name string
			Args     struct{ Name string }
		}
	}
	if !decode(line, &record) || record.Type != "gemini" {
		return nil
	}
	for _, call := range record.ToolCalls {
		if call.Name == "activate_skill" {
			uses = append(uses, newUse(call.Args.Name, call.ID, record.Timestamp)...)
		}
	}
	return uses
}

func copilotFormat() format {
	return format{holds: isJSONLines, cues: []cue{{`voked"`, `"skill.invoked"`}}, uses: copilotUses}
}

func copilotUses(line []byte) []Use {
	var record struct {
		Type, ID  string
		Timestamp time.Time
		Data      struct{ Name string }
	}
	if !decode(line, &record) || record.Type != "skill.invoked" {
		return nil
	}
	return newUse(record.Data.Name, record.ID, record.Timestamp)
}
