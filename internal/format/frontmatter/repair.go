package frontmatter

import (
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// Repair is a value that was read as text, as agents do, although it is not YAML.
type Repair struct {
	Line int
	Key  string
	// HasColon says that the value is a sentence with ": " in it, the commonest cause.
	HasColon bool
}

// inlineField matches a top-level key whose value starts on the key's line, with the value's indented later lines.
var inlineField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^([\w-]+)[ \t]*:[ \t]+([^\s#].*(?:\n+[ \t]+\S.*)*)`)
})

// quoteValues puts quotes around each value that is not YAML. Every line keeps its number.
func quoteValues(head string) (quoted string, repairs []Repair) {
	var out strings.Builder
	done, line := 0, 1
	for _, at := range inlineField().FindAllStringSubmatchIndex(head, -1) {
		field, key, value := head[at[0]:at[1]], head[at[2]:at[3]], head[at[4]:at[5]]
		if !needsQuotes(field, key, value) {
			continue
		}
		sentence := strings.Join(strings.Fields(value), " ")
		line += strings.Count(head[done:at[0]], "\n")
		repairs = append(repairs, Repair{Line: line, Key: key, HasColon: hasColon(value)})
		breaks := strings.Count(value, "\n")
		out.WriteString(head[done:at[4]] + strconv.Quote(sentence) + strings.Repeat("\n", breaks))
		line += breaks
		done = at[5]
	}
	return out.String() + head[done:], repairs
}

func needsQuotes(field, key, value string) bool {
	problem := yamlProblem(field)
	switch {
	case problem == "":
		return false
	case strings.EqualFold(key, "name"):
		return false // the name becomes a folder's, so it is not guessed at
	case strings.Contains(problem, "control characters") && !hasColon(value):
		return false // the error names the character
	case isLeftOpen(value):
		return false // it may be meant to go on, and there is no telling how far
	case strings.Contains(problem, "unknown anchor"):
		return strings.ContainsAny(strings.TrimSpace(value), " .") // else it may be an alias of another field
	}
	// A mistake inside a block of text is one of indentation, which quotes would only hide.
	return value[0] != '|' && value[0] != '>'
}

func hasColon(value string) bool {
	return slices.ContainsFunc(strings.Fields(value), func(word string) bool { return strings.HasSuffix(word, ":") })
}

// isLeftOpen reports whether a value starts with a bracket or a quote that it never closes.
func isLeftOpen(value string) bool {
	const opening, closing = `[{"'`, `]}"'`
	kind := strings.IndexByte(opening, value[0])
	return kind >= 0 && strings.IndexByte(value[1:], closing[kind]) < 0
}

// yamlProblem is the library's complaint about text, or "".
func yamlProblem(text string) string {
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(text), &root); err != nil {
		return err.Error()
	}
	return ""
}

// faultyLine is the line with which head's problem first shows. The library often
// names the line on which the mapping around the mistake starts.
func faultyLine(head, problem string) int {
	lines := strings.SplitAfter(head, "\n")
	return 1 + sort.Search(len(lines), func(last int) bool { return yamlProblem(strings.Join(lines[:last+1], "")) == problem })
}
