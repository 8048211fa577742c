package audit

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A pattern is a regular expression over plain statements: lower case, single
// spaces, no quotation marks, and / for \. It is compiled when first needed, and
// tried only on statements that hold one of its cues: a whole word of letters and
// digits or, if it ends in *, a word's start.
type pattern struct {
	index int
	// filter is the cues and needs as declared; they are read on the first scan.
	filter string
	// needs are groups of strings; the statement must hold one of each group too.
	needs      [][]string
	expression func() *regexp.Regexp
}

// patterns lists every pattern that the tables declare.
var patterns []*pattern

func lazy(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// on declares a pattern. After the cues, each " + " starts a group of needs, in which
// · is a space. The expression's first group, if any, is quoted in the finding.
func on(cues, expression string) *pattern {
	p := &pattern{index: len(patterns), filter: cues, expression: lazy(expression)}
	patterns = append(patterns, p)
	return p
}

func (p *pattern) possible(text string) bool {
	for _, group := range p.needs {
		if !slices.ContainsFunc(group, func(need string) bool { return strings.Contains(text, need) }) {
			return false
		}
	}
	return true
}

func (p *pattern) find(text string) (detail string, found bool) {
	if !p.possible(text) {
		return "", false
	}
	groups := p.expression().FindStringSubmatch(text)
	if len(groups) > 1 {
		detail = strings.TrimSpace(groups[1])
	}
	return detail, groups != nil
}

func (d *document) isCued(p *pattern, statement int32) bool {
	_, found := slices.BinarySearch(d.cued[p.index], statement)
	return found
}

// candidates lists, in order, the statements that one of the patterns could match.
func (d *document) candidates(group []*pattern) []int32 {
	var all []int32
	for _, p := range group {
		for _, i := range d.cued[p.index] {
			if p.possible(d.at(i)) {
				all = append(all, i)
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// match tries a group of patterns on the text of one statement.
func (d *document) match(group []*pattern, statement int32, text string) (detail string, found bool) {
	for _, p := range group {
		if d.isCued(p, statement) {
			if detail, found = p.find(text); found {
				break
			}
		}
	}
	return detail, found
}

// A detector looks for one form of a rule's behaviour.
type detector func(*document) []sighting

// anyOf finds the statements that match one of the patterns.
func anyOf(group ...*pattern) detector {
	return func(d *document) (seen []sighting) {
		for _, i := range d.candidates(group) {
			if detail, found := d.match(group, i, d.at(i)); found {
				seen = append(seen, d.sight(i, detail))
			}
		}
		return seen
	}
}

// together finds a match of the first pattern that has one of each other nearby.
func together(first *pattern, others ...*pattern) detector {
	const nearby = 30
	return func(d *document) (seen []sighting) {
		if slices.ContainsFunc(others, func(p *pattern) bool { return len(d.cued[p.index]) == 0 }) {
			return nil
		}
		matches := func(p *pattern) []int32 {
			return slices.DeleteFunc(slices.Clone(d.cued[p.index]), func(i int32) bool {
				_, found := p.find(d.at(i))
				return !found
			})
		}
		anchors := matches(first)
		related := make([][]int32, len(anchors))
		for _, p := range others {
			if len(anchors) == 0 {
				return nil
			}
			found := matches(p)
			for n, i := range anchors {
				if at, _ := slices.BinarySearch(found, i-nearby); at < len(found) && found[at] <= i+nearby {
					related[n] = append(related[n], found[at])
				}
			}
		}
		for n, i := range anchors {
			if len(related[n]) == len(others) {
				seen = append(seen, d.sight(i, "", related[n]...))
			}
		}
		return seen
	}
}
