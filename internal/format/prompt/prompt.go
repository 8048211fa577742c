// Package prompt writes the list of skills that goes into a system prompt.
package prompt

import (
	"strings"
	"unicode"
)

// maxDescription is the format's own limit, in characters.
const maxDescription = 1024

const instruction = `Skills are instructions for particular tasks; only their descriptions are listed here. When a task fits a description, read that skill's SKILL.md in full before you use it, then follow it. Paths in a skill are relative to its folder.`

// Entry is all that a prompt says of a skill. Its text is untrusted.
type Entry struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Location is the skill's SKILL.md, or "" if it is in no file.
	Location string `json:"location"`
}

// Fragment is the instruction to read a skill before using it, and then List.
func Fragment(entries []Entry) string { return instruction + "\n\n" + List(entries) }

// List is the <available_skills> element. No entry can end a line or an element of it.
func List(entries []Entry) string {
	var out strings.Builder
	element := func(tag, text string) {
		if text != "" {
			out.WriteString("<" + tag + ">" + escape(text) + "</" + tag + ">\n")
		}
	}
	out.WriteString("<available_skills>\n")
	for _, entry := range entries {
		out.WriteString("<skill>\n")
		element("name", Line(entry.Name, maxDescription))
		element("description", Line(entry.Description, maxDescription))
		element("location", entry.Location)
		out.WriteString("</skill>\n")
	}
	return out.String() + "</available_skills>\n"
}

// Line puts untrusted text on one line of at most limit characters.
func Line(text string, limit int) string {
	if len(text) <= limit && isPlainLine(text) {
		return text
	}
	line := []rune(strings.Map(visible, strings.Join(strings.Fields(text), " ")))
	if len(line) > limit {
		line = append(line[:limit-1], '…')
	}
	return string(line)
}

func isPlainLine(text string) bool {
	previous := byte(' ')
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == ' ' && previous == ' ' {
			return false
		}
		previous = c
	}
	return previous != ' '
}

// visible replaces what XML forbids, and what a model would read but a person would not see.
func visible(r rune) rune {
	const firstTag, lastTag = 0xE0000, 0xE007F
	if unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF || r >= firstTag && r <= lastTag || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r) {
		return unicode.ReplacementChar
	}
	return r
}

func escape(text string) string {
	text = strings.ReplaceAll(strings.Map(visible, text), "&", "&amp;")
	return strings.ReplaceAll(strings.ReplaceAll(text, "<", "&lt;"), ">", "&gt;")
}
