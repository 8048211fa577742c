package rank

import (
	"slices"
	"strings"
)

// IsKeywords reports whether the query is a few keywords, and no sentence.
func (r *Ranking) IsKeywords() bool { return len(r.concepts) <= maxKeywords }

// Asks reports whether a term is a word of the query, or another name for one.
func (r *Ranking) Asks(term string) bool {
	return slices.ContainsFunc(r.concepts, func(c *concept) bool { return c.isSaidIn(term + " ") })
}

// isSaidIn looks for the concept in terms that each end in a space. A word that it only begins does not count.
func (c *concept) isSaidIn(terms string) bool {
	terms = " " + terms
	return slices.ContainsFunc(c.terms, func(t weighted) bool { return t.weight == 1 && strings.Contains(terms, " "+t.term+" ") })
}

// Neglected finds each keyword that the leaders do not cover, and gives for it
// up to count matches that have it in their names, best first.
func (r *Ranking) Neglected(leaders []int, count int) (topics [][]int, err error) {
	const mostRead = 40
	if len(r.concepts) < 2 {
		return nil, nil
	}
	for _, c := range r.concepts {
		if r.isEverydayWord(c) || r.covers(leaders, c) {
			continue
		}
		var named []int
		for _, doc := range Best(r.scoresFor(c), mostRead, r.order) {
			if c.isSaidIn(r.card(doc).nameTerms) {
				named = append(named, doc)
			}
		}
		// The fewer other words a name has, the more the skill is about the topic itself.
		slices.SortStableFunc(named, func(x, y int) int {
			return strings.Count(r.card(x).nameTerms, " ") - strings.Count(r.card(y).nameTerms, " ")
		})
		named = slices.CompactFunc(named, func(x, y int) bool { return r.card(x).nameTerms == r.card(y).nameTerms })
		if len(named) > 0 {
			topics = append(topics, named[:min(len(named), count)])
		}
	}
	return topics, r.err
}

// isEverydayWord is true for one such as "data", which a tenth of all skills speak of. It qualifies a topic, and is none itself.
func (r *Ranking) isEverydayWord(c *concept) bool {
	return r.live >= fewSkills && 10*len(r.postings(head, c.terms[0].term)) > r.live
}

// covers reports whether a leader is named for the concept, or most are described with it.
func (r *Ranking) covers(leaders []int, c *concept) bool {
	described := 0
	for _, doc := range leaders {
		card := r.card(doc)
		if c.isSaidIn(card.nameTerms) {
			return true
		}
		if c.isSaidIn(card.descriptionTerms) {
			described++
		}
	}
	return 2*described > len(leaders)
}

// scoresFor scores the heads of the matches by one concept alone.
func (r *Ranking) scoresFor(c *concept) []float64 {
	scores := make([]float64, len(r.docs))
	for _, t := range c.terms {
		for _, p := range r.postings(head, t.term) {
			if r.Scores[p.doc] > 0 {
				scores[p.doc] = max(scores[p.doc], t.weight*r.saturation(head, p))
			}
		}
	}
	return scores
}
