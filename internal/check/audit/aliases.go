package audit

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// maxAliases bounds the expression that replaces them.
const maxAliases = 16

// watched are the functions and modules that rules know by name.
const watched = `(exec|eval|execsync|(?:os\.)?system|(?:os\.)?popen|subprocess|child_process|requests|httpx|axios|urlopen)`

var (
	importedAs = on(`^(?:from \S+ )?import .*?\b` + watched + ` as (\w+)`)
	assignedTo = on(`^(?:const |let |var )?(\w+) ?= ?(?:(?:require|(?:util\.)?promisify)\((?:node:|\w+\.)?)?`+watched+`\)?$`).
			withText("= e", "=e", "= os.", "=os.", "require(", "promisify(")
)

// unaliased is the text with each call of another name for a watched function spelled
// as that function, on the same lines. It is "" if there is no such name.
func (d *document) unaliased() string {
	originals := map[string]string{}
	note := func(p *pattern, alias, original int) {
		for _, i := range d.candidates([]*pattern{p}) {
			if groups := p.expression().FindStringSubmatch(d.at(i)); groups != nil && groups[alias] != groups[original] && len(originals) < maxAliases {
				originals[groups[alias]] = groups[original]
			}
		}
	}
	note(importedAs, 2, 1)
	note(assignedTo, 1, 2)
	if len(originals) == 0 {
		return ""
	}
	uses := regexp.MustCompile(`(?i)[^\w.](?:` + strings.Join(slices.Sorted(maps.Keys(originals)), "|") + `)(?:\.\w+)?\(`)
	return uses.ReplaceAllStringFunc(d.text, func(use string) string {
		start, end := strings.IndexFunc(use, func(r rune) bool { return !notInName(r) }), 1+strings.IndexAny(use[1:], ".(")
		if start < 0 || start > end {
			return use
		}
		return use[:start] + originals[strings.ToLower(use[start:end])] + use[end:]
	})
}
