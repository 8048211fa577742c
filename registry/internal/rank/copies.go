package rank

import (
	"slices"
	"strings"
)

// SaysTheSameAs reports whether two skills of one name are described alike. Those who
// copy a skill often shorten its description or add to it, so the shorter one is the measure.
// The words of the name do not count, since any two namesakes share them.
func (c Card) SaysTheSameAs(other Card) bool {
	const leastTerms, leastShare = 3, 0.6
	if c.descriptionTerms == other.descriptionTerms {
		return c.descriptionTerms != ""
	}
	shorter, longer := c.ownTerms(), other.ownTerms()
	if len(shorter) > len(longer) {
		shorter, longer = longer, shorter
	}
	shared := 0
	for _, term := range shorter {
		if _, found := slices.BinarySearch(longer, term); found {
			shared++
		}
	}
	return shared >= leastTerms && float64(shared) >= leastShare*float64(len(shorter))
}

// ownTerms are those of the description that the name lacks, sorted.
func (c Card) ownTerms() []string {
	name := strings.Fields(c.nameTerms)
	terms := slices.DeleteFunc(strings.Fields(c.descriptionTerms), func(term string) bool { return slices.Contains(name, term) })
	slices.Sort(terms)
	return slices.Compact(terms)
}
