package widget

import (
	"strings"
	"unicode"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
)

// mostTyped keeps a stray paste from becoming a query.
const mostTyped = 200

// Edit applies a key or a paste to a line that is typed at its end.
func Edit(line string, msg tea.Msg) string {
	switch msg := msg.(type) {
	case tea.PasteMsg:
		return extend(line, strings.Join(strings.Fields(msg.Content), " "))
	case tea.KeyPressMsg:
		switch msg.String() {
		case "backspace", "ctrl+h":
			_, size := utf8.DecodeLastRuneInString(line)
			return line[:len(line)-size]
		case "ctrl+w", "alt+backspace":
			return line[:strings.LastIndex(strings.TrimRight(line, " "), " ")+1]
		case "ctrl+u":
			return ""
		}
		return extend(line, msg.Text)
	}
	return line
}

func extend(line, typed string) string {
	for _, r := range typed {
		if unicode.IsGraphic(r) && len(line) < mostTyped {
			line += string(r)
		}
	}
	return line
}

// Matches reports whether text in lower case has every word of a filter.
func Matches(text, filter string) bool {
	for word := range strings.FieldsSeq(strings.ToLower(filter)) {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}
