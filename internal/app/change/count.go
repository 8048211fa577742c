package change

import (
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/skillctl/skillctl/pkg/workspace"
)

// CountUpdates says what an Outdated report offers, as in "2 skills and 1 collection". It is "" for nothing.
func CountUpdates(changes []workspace.Change) string {
	var skills, collections int
	for _, c := range changes {
		switch {
		case c.Action == workspace.ActionSkip:
		case strings.HasPrefix(c.Skill, "collection:"):
			collections++
		default:
			skills++
		}
	}
	var counts []string
	if skills > 0 {
		counts = append(counts, english.Plural(skills, "skill", ""))
	}
	if collections > 0 {
		counts = append(counts, english.Plural(collections, "collection", ""))
	}
	return strings.Join(counts, " and ")
}
