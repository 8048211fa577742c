package audit

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A pattern is a regular expression over plain statements: lower case, single
// spaces, no quotation marks, and / for \. It is compiled when first needed, and
// tried only on the statements that pass its filter.
type pattern struct {
	index    int
	source   string
	compile  sync.Once
	compiled *regexp.Regexp
	// stated is what the rule asks of a statement beyond the expression. `go generate`
	// derives the rest of the filter from the expression, and writes both to filters.go.
	stated filter
	// isUncued marks a pattern whose statements are not chosen by their words,
	// and isStated one whose whole filter is stated.
	isUncued, isStated bool
}

// A filter tells cheaply which statements a pattern could match.
type filter struct {
	// words and starts are the cues. A statement must hold one of the words whole, or a
	// word that begins with one of the starts. A word is a run of letters and digits.
	words, starts []string
	// needs are groups of strings. A statement must hold one of each group too.
	needs [][]string
}

// Unlike \b, these take an underscore for the edge of a word, as the cues do.
const (
	wordStart = `(?:\b|_)`
	wordEnd   = wordStart
)

// patterns lists every pattern that the tables declare.
var patterns []*pattern

func lazy(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// on declares a pattern. The expression's first group, if any, is quoted in the finding.
func on(expression string) *pattern {
	p := &pattern{index: len(patterns), source: expression}
	patterns = append(patterns, p)
	return p
}

func (p *pattern) expression() *regexp.Regexp {
	p.compile.Do(func() { p.compiled = regexp.MustCompile(p.source) })
	return p.compiled
}

// uncued declares a pattern for statements that something else has chosen.
func uncued(expression string) *pattern {
	p := on(expression)
	p.isUncued = true
	return p
}

// sink declares a pattern at which a flow ends. Its filter is stated, with the methods below,
// because it is part of the rule: a value is followed only near a statement that passes the
// filter, so a tighter one would lose flows in long files, and a looser one would refuse more.
func sink(expression string) *pattern { return on(expression).only(filter{}) }

// withWord narrows a pattern to the statements that hold one of the words anywhere.
func (p *pattern) withWord(words ...string) *pattern {
	p.stated.words = append(p.stated.words, words...)
	return p
}

// withWordStarting adds the words that begin with one of these to the choice that withWord gives.
func (p *pattern) withWordStarting(starts ...string) *pattern {
	p.stated.starts = starts
	return p
}

// withText narrows a pattern to the statements that hold one of the strings anywhere.
func (p *pattern) withText(texts ...string) *pattern {
	p.stated.needs = append(p.stated.needs, texts)
	return p
}

// only states the whole filter, so that none of it is derived.
func (p *pattern) only(stated filter) *pattern {
	p.stated, p.isStated = stated, true
	return p
}

func (p *pattern) possible(text string) bool {
	for _, group := range filters[p.index].needs {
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
	return anyThat(func(*document, int32) bool { return true }, group...)
}

// anyThat finds the statements that match one of the patterns and pass the test.
func anyThat(test func(d *document, statement int32) bool, group ...*pattern) detector {
	return func(d *document) (seen []sighting) {
		for _, i := range d.candidates(group) {
			if detail, found := d.match(group, i, d.at(i)); found && test(d, i) {
				seen = append(seen, d.sight(i, detail))
			}
		}
		return seen
	}
}

// together finds a match of the first pattern that has one of each other nearby.
func together(first *pattern, others ...*pattern) detector {
	return togetherWithin(30, first, others...)
}

// togetherWithin is together, where nearby is a number of statements.
func togetherWithin(nearby int32, first *pattern, others ...*pattern) detector {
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
