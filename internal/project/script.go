package project

import (
	"strings"
	"unicode"
)

// statement is a line of a manifest that is a program: a Gemfile or a Gradle script.
// Only running one tells all that it means, so this is as far as reading can go.
type statement struct {
	// words are its identifiers, of which there is at least one, and texts its quoted strings.
	words, texts []string
}

// statements splits a script at line ends, semicolons and braces, without its comments.
// A line that ends in a comma or an opening bracket goes on.
func statements(script, lineComment string) (all []statement) {
	var current statement
	goesOn := false
	for rest := script + "\n"; rest != ""; {
		var token string
		switch c := rest[0]; {
		case strings.HasPrefix(rest, lineComment):
			rest = rest[strings.IndexByte(rest, '\n'):]
		case strings.HasPrefix(rest, "/*") && lineComment == "//":
			_, rest, _ = strings.Cut(rest[2:], "*/")
		case c == '"' || c == '\'':
			token, rest = quoted(rest)
			current.texts = append(current.texts, token)
			goesOn = false
		case isWordPart(rune(c)):
			after := strings.TrimLeftFunc(rest, isWordPart)
			current.words = append(current.words, rest[:len(rest)-len(after)])
			rest = after
			goesOn = false
		case c == '\n' && !goesOn, c == ';', c == '{', c == '}':
			if len(current.words) > 0 {
				all = append(all, current)
			}
			current = statement{}
			rest = rest[1:]
		default:
			goesOn = c == ',' || c == '(' || goesOn && unicode.IsSpace(rune(c))
			rest = rest[1:]
		}
	}
	return all
}

func isWordPart(r rune) bool {
	return r < unicode.MaxASCII && (r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r))
}

// quoted reads the string that starts text. One that is not closed ends with its line.
func quoted(text string) (content, rest string) {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return text[1:i], text[i+1:]
		case '\n':
			return text[1:i], text[i:]
		}
	}
	return text[1:], ""
}
