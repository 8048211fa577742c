package rank

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/registry/internal/words"
)

const (
	// feedbackDepth is how many of the best matches define the topic, in topicTerms terms.
	feedbackDepth = 8
	topicTerms    = 12
	// A top match with less weight than leastSay is not read, since it would hardly change the topic.
	leastSay = 0.02
	// feedbackWeight is the most that feedback adds, as a multiple of the best score.
	feedbackWeight = 1.5
)

// feedBack raises the matches that resemble the best few. The right skills tend
// to share their subject's words even where the query used others, while
// chance matches share nothing. It brings in no skill that did not match.
func (r *Ranking) feedBack(leaders []int, likeness []float64) {
	if len(leaders) < 2 {
		return
	}
	top := r.Scores[leaders[0]]
	topic := make(map[string]float64, 128)
	for _, doc := range leaders {
		// A clear winner sets the topic almost alone.
		if say := math.Pow(r.Scores[doc]/top, 8); say > leastSay {
			addTopic(topic, r.card(doc), say)
		}
	}
	r.resemble(topic, likeness)
	most := 0.0
	for doc, score := range r.Scores {
		if score > 0 {
			most = max(most, likeness[doc])
		}
	}
	for doc, score := range r.Scores {
		if score == 0 || most == 0 {
			likeness[doc] = 0
			continue
		}
		likeness[doc] *= feedbackWeight * top / most
		r.Scores[doc] += likeness[doc]
	}
	r.byFeedback = likeness
}

// addTopic adds the terms of a name and description, as a vector of some length.
func addTopic(topic map[string]float64, card Card, length float64) {
	counts, total := make(map[string]float64, 48), 0.0
	for _, section := range []section{{weight: 2, text: card.nameTerms}, {weight: 1, text: card.descriptionTerms}} {
		for term := range strings.FieldsSeq(section.text) {
			counts[term] += float64(section.weight)
			total += float64(section.weight)
		}
	}
	for term, count := range counts {
		if !words.IsFiller(term) {
			topic[term] += length * math.Sqrt(count/total)
		}
	}
}

// resemble scores every document by the topic's most telling terms.
func (l *lookup) resemble(topic map[string]float64, scores []float64) {
	terms := make([]weighted, 0, len(topic))
	for term, weight := range topic {
		terms = append(terms, weighted{term, weight})
	}
	terms = heaviest(terms, 2*topicTerms)
	for i, t := range terms {
		terms[i].weight *= l.idf(len(l.postings(head, t.term)))
	}
	for _, t := range heaviest(terms, topicTerms) {
		list := l.postings(head, t.term)
		weight := t.weight * l.idf(len(list))
		for _, p := range list {
			scores[p.doc] += weight * l.saturation(head, p)
		}
	}
}

func heaviest(terms []weighted, count int) []weighted {
	slices.SortFunc(terms, func(x, y weighted) int {
		if x.weight == y.weight {
			return cmp.Compare(x.term, y.term)
		}
		return cmp.Compare(y.weight, x.weight)
	})
	return terms[:min(count, len(terms))]
}
