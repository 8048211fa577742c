package rank

import (
	"cmp"
	"math"
	"slices"

	"github.com/skillctl/skillctl/registry/internal/postings"
)

// bodyWeight scales the second score, that of the whole body.
const bodyWeight = 0.7

// Ranking is the answer to one query.
type Ranking struct {
	// Scores has a score for each document; 0 is no match.
	Scores      []float64
	Corrections []Correction

	*lookup
	concepts []*concept
	// coverage scales each document's BM25, if the query is a sentence.
	coverage []float64
	// byFeedback is the part of Scores that feedback added.
	byFeedback []float64
}

// Rank scores every document: BM25 of the head, a smaller BM25 of the body,
// and a bonus for being like the best.
// order settles ties, so that the result does not depend on how the index was built.
func (c *Corpus) Rank(query string, order func(x, y int) int) (*Ranking, error) {
	r := &Ranking{Scores: make([]float64, len(c.docs)), lookup: c.lookup()}
	r.order = order
	r.concepts, r.Corrections = r.understand(query)
	best := make([]float64, len(c.docs))
	for _, concept := range r.concepts {
		r.score(concept, head, best)
		r.score(concept, body, best)
	}
	if len(r.concepts) > maxKeywords && len(r.concepts) <= maxTypedWords {
		r.preferCoverage()
	}
	r.feedBack(Best(r.Scores, feedbackDepth, order), best)
	return r, r.err
}

// weight gives a concept the idf of its commonest term, so that a rare
// completion or alias does not outweigh the word itself.
func (l *lookup) weight(c *concept, field postings.Field) float64 {
	documents := 0
	for _, t := range c.terms {
		// A hub's hits have no body, which must not make their words look rare in bodies.
		documents = max(documents, len(l.postings(field, t.term)), len(l.postings(head, t.term)))
	}
	if field == body {
		return bodyWeight * c.weight * l.idf(documents)
	}
	return c.weight * l.idf(documents)
}

// score adds a concept's BM25 in one field. best is scratch space, and all zero.
func (r *Ranking) score(c *concept, field postings.Field, best []float64) {
	for _, t := range c.terms {
		for _, p := range r.postings(field, t.term) {
			best[p.doc] = max(best[p.doc], t.weight*r.saturation(field, p))
		}
	}
	weight := r.weight(c, field)
	for _, t := range c.terms {
		for _, p := range r.postings(field, t.term) {
			r.Scores[p.doc] += weight * best[p.doc]
			best[p.doc] = 0
		}
	}
}

// preferCoverage keeps a skill that has one word of a sentence in its name
// from passing those that speak of all of it.
func (r *Ranking) preferCoverage() {
	r.coverage = make([]float64, len(r.docs))
	counted, total := make([]*concept, len(r.docs)), 0.0
	for _, c := range r.concepts {
		weight := r.weight(c, body)
		total += weight
		for _, t := range c.terms {
			for _, p := range slices.Concat(r.postings(head, t.term), r.postings(body, t.term)) {
				if counted[p.doc] != c {
					counted[p.doc] = c
					r.coverage[p.doc] += weight
				}
			}
		}
	}
	for doc, covered := range r.coverage {
		r.coverage[doc] = math.Sqrt(covered / total)
		r.Scores[doc] *= r.coverage[doc]
	}
}

// Best lists the documents with the highest scores above 0, best first; order settles ties.
func Best(scores []float64, count int, order func(x, y int) int) []int {
	better := func(x, y int) int {
		if scores[x] != scores[y] {
			return cmp.Compare(scores[y], scores[x])
		}
		return order(x, y)
	}
	var kept []int
	floor := math.SmallestNonzeroFloat64
	for doc, score := range scores {
		if score < floor {
			continue
		}
		kept = append(kept, doc)
		if len(kept)/2 > count && count > 0 {
			slices.SortFunc(kept, better)
			kept, floor = kept[:count], scores[kept[count-1]]
		}
	}
	slices.SortFunc(kept, better)
	return kept[:min(count, len(kept))]
}
