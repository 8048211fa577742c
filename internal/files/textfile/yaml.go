package textfile

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// YAMLProblem splits an error of the YAML library about text into a line and a reason.
// The hint is set where the cause is a character that people cannot see or tell apart.
func YAMLProblem(text string, err error) (line int, reason, hint string) {
	if marker := conflictLine(text); marker > 0 {
		return marker, conflictReason, conflictHint
	}
	// The library names no line for a mistake on the first one, or for a control character.
	line = 1
	reason = strings.TrimPrefix(err.Error(), "yaml: ")
	if found := regexp.MustCompile(`line (\d+): (.*)`).FindStringSubmatch(reason); found != nil {
		line, _ = strconv.Atoi(found[1])
		reason = found[2]
	}
	if at := strings.IndexFunc(text, isControl); at >= 0 && strings.Contains(reason, "control characters") {
		return LineAt(text, at), reason, fmt.Sprintf("Delete the invisible character %U on that line.", []rune(text[at:])[0])
	}
	// A look-alike character is harmless inside a value, so only the text before it counts.
	lookalike := regexp.MustCompile(`^[^:#"']*?:?([\x{a0}\x{3000}：])`)
	lines := strings.Split(text, "\n")
	for i := max(line-2, 0); i < min(line+1, len(lines)); i++ {
		if found := lookalike.FindStringSubmatch(lines[i]); found != nil && found[1] == "：" {
			return i + 1, reason, "Replace the full-width colon on that line with a plain colon and a space."
		} else if found != nil {
			return i + 1, reason, fmt.Sprintf("Replace the special space (%U) on that line with a plain one.", []rune(found[1])[0])
		}
	}
	return line, reason, ""
}

func isControl(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }
