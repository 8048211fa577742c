package rank

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/aliases"
	"github.com/skillctl/skillctl/registry/internal/postings"
	"github.com/skillctl/skillctl/registry/internal/words"
)

const (
	// A query of up to maxKeywords is a few keywords, the last perhaps unfinished.
	// One of over maxTypedWords was pasted: its unknown words are names, not slips.
	maxKeywords   = 3
	maxTypedWords = 16
	// maxConcepts bounds the work for a very long query.
	maxConcepts    = 1024
	maxCompletions = 8
	fewSkills      = 200

	fillerWeight      = 0.25
	translationWeight = 0.5
	// completionWeight lowers the completions of a word that is also in the index as it stands.
	completionWeight = 0.9
)

// concept is one word of the query, with the terms that may stand for it. A
// document scores by the best of them.
type concept struct {
	word   string
	weight float64
	terms  []weighted
}

type weighted struct {
	term   string
	weight float64
}

// add lets a word, and its other names, stand for the concept.
func (c *concept) add(word string, weight float64) {
	for _, name := range append([]string{word}, aliases.Of(word)...) {
		if term := words.Term(name); term != "" && !slices.ContainsFunc(c.terms, func(t weighted) bool { return t.term == term }) {
			c.terms = append(c.terms, weighted{term, weight})
		}
	}
}

// Correction is a word that the index lacks, and what was searched for instead.
type Correction struct{ From, To string }

// parse gives each distinct term one concept, whose weight saturates with its repeats.
func parse(query string) (concepts []*concept) {
	seen := map[string]*concept{}
	for found := range words.Scan(query) {
		word := string(found)
		term := words.Term(word)
		if term != "" && seen[term] == nil && len(concepts) < maxConcepts {
			seen[term] = &concept{word: word}
			seen[term].add(word, 1)
			concepts = append(concepts, seen[term])
		}
		if c := seen[term]; c != nil {
			c.weight++
		}
	}
	for _, c := range concepts {
		c.weight = c.weight * (k1 + 1) / (c.weight + k1)
		if len(concepts) > maxKeywords && words.IsFiller(c.terms[0].term) {
			c.weight *= fillerWeight
		}
	}
	return concepts
}

func (l *lookup) understand(query string) (concepts []*concept, corrections []Correction) {
	if concepts = parse(query); len(concepts) > maxTypedWords {
		return concepts, nil
	}
	for i, c := range concepts {
		if i > 0 {
			l.join(concepts[i-1], c)
		}
		l.split(c)
		if !l.occurs(c, head) {
			c.add(words.English(c.word), translationWeight)
			c.add(strings.TrimSuffix(c.word, "js"), 1)
		}
		known := l.occurs(c, head) || l.occurs(c, body)
		if !known || len(concepts) <= maxKeywords && (i == len(concepts)-1 || len(l.postings(spelling, c.word)) == 0) {
			weight := 1.0
			if known {
				weight = completionWeight
			}
			for _, word := range l.completions(c.word) {
				c.add(word, weight)
				known = true
			}
		}
		if !known {
			if word := l.correction(c.word); word != "" {
				c.add(word, 1)
				corrections = append(corrections, Correction{c.word, word})
			}
		}
	}
	return concepts, corrections
}

func (l *lookup) occurs(c *concept, field postings.Field) bool {
	return slices.ContainsFunc(c.terms, func(t weighted) bool { return len(l.postings(field, t.term)) > 0 })
}

// join lets "fast api" find FastAPI.
func (l *lookup) join(first, second *concept) {
	if word := first.word + second.word; len(l.postings(head, words.Term(word))) > 0 {
		first.add(word, 1)
		second.add(word, 1)
	}
}

// split lets "powerbi" find Power BI, if some skill is named or described with
// the halves side by side.
func (l *lookup) split(c *concept) {
	const samples = 4
	for at := 2; at < len(c.word) && !words.IsIdeographic(c.word); at++ {
		first := words.Term(c.word[:at])
		if first == "" || len(l.postings(spelling, c.word[:at])) == 0 {
			continue
		}
		second := words.Term(c.word[at:])
		both := slices.Clone(l.postings(head, first+" "+second))
		if len(both) <= len(l.postings(head, c.terms[0].term))/2 {
			continue
		}
		slices.SortFunc(both, func(x, y posting) int { return cmp.Or(int(y.count-x.count), l.order(int(x.doc), int(y.doc))) })
		for _, p := range both[:min(len(both), samples)] {
			card := l.card(int(p.doc))
			if strings.Contains(" "+card.nameTerms+card.descriptionTerms, " "+first+" "+second+" ") {
				c.terms = append(c.terms, weighted{first + " " + second, 1})
				return
			}
		}
	}
}

func (l *lookup) completions(prefix string) []string {
	if len(prefix) < 3 {
		return nil
	}
	pattern := postings.Prefix(prefix)
	if words.IsIdeographic(prefix) && utf8.RuneCountInString(prefix) == 1 {
		pattern = postings.PairsWith(prefix)
	}
	found := l.commonest(spelling, pattern)
	return found[:min(len(found), maxCompletions)]
}

// correction is the commonest word within one edit, else within two of a long word.
func (l *lookup) correction(word string) string {
	length := utf8.RuneCountInString(word)
	if length < 4 || words.IsIdeographic(word) || strings.ContainsAny(word, "0123456789") {
		return ""
	}
	near := func(field postings.Field, word string, edits int) []string {
		return l.commonest(field, postings.Near(word, edits))
	}
	found := near(spelling, word, 1)
	// A small index lacks most real words, so in one, a short word is corrected only for two swapped letters.
	few := l.live < fewSkills
	if few && length < 6 {
		found = slices.DeleteFunc(found, func(other string) bool { return !fault.SameLetters(other, word) })
	}
	if len(found) == 0 && (length >= 9 || length >= 7 && !few) {
		found = near(spelling, word, 2)
	}
	if len(found) == 0 && length >= 5 && !few {
		found = near(body, words.Term(word), 1)
	}
	if len(found) == 0 {
		return ""
	}
	// A swap is the likeliest slip, and the first letter the least likely place for one.
	swapped := slices.IndexFunc(found, func(other string) bool { return fault.SameLetters(other, word) })
	if swapped >= 0 {
		return found[swapped]
	}
	return found[max(0, slices.IndexFunc(found, func(other string) bool { return other[0] == word[0] }))]
}

// commonest sorts what the indexes list by the number of skills that use it.
func (l *lookup) commonest(field postings.Field, pattern postings.Pattern) []string {
	found := slices.DeleteFunc(l.vocabulary(field, pattern), func(word string) bool { return len(l.postings(field, word)) == 0 })
	slices.SortStableFunc(found, func(x, y string) int { return len(l.postings(field, y)) - len(l.postings(field, x)) })
	return found
}
