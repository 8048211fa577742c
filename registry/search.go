package registry

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/registry/internal/rank"
	"github.com/skillctl/skillctl/registry/internal/store"
	"github.com/skillctl/skillctl/registry/internal/words"
)

// Query selects and pages skills.
type Query struct {
	// Text is only ever text, of any length. If it is blank, all skills match, by name.
	Text string
	// Category and Risk, if set, must be the skill's.
	Category string
	Risk     skill.Risk
	// A Limit of 0 is no limit.
	Offset, Limit int
	// Explain asks for the shares of each score.
	Explain bool
	// Fold makes one hit of a skill and its copies, which then count once in Total and on a page.
	Fold bool
	// Candidates were found elsewhere for this Text, and are ranked with the
	// indexed skills. One that has no word of Text stays, behind the rest
	// and in this order.
	Candidates []Candidate
}

// Results are one page of an answer.
type Results struct {
	Hits []Hit
	// Total counts the matches on all pages.
	Total       int
	Corrections []Correction
	terms       map[string]bool
}

// Hit is a skill that matched.
type Hit struct {
	Entry
	Score  float64
	Shares []Share
	// Candidate is the skill's position in the query's Candidates, or -1.
	Candidate int
	// Copies are the matches that Fold took for the same skill, best first.
	Copies []Hit
}

// Share is what one field, or one step of the ranking, adds to a score.
type Share struct {
	Part  string  `json:"part"`
	Score float64 `json:"score"`
}

// Correction is a word that no skill has, and the one that was searched for instead.
type Correction struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Highlight passes the words of text that the query matches through mark.
func (r *Results) Highlight(text string, mark func(string) string) string {
	var out strings.Builder
	done := 0
	for word, span := range words.Scan(text) {
		if r.terms[words.Term(string(word))] && span.End > done {
			start := max(span.Start, done)
			out.WriteString(text[done:start] + mark(text[start:span.End]))
			done = span.End
		}
	}
	return out.String() + text[done:]
}

// Search ranks the skills, best first. Equal scores are in the order of names.
func (r *Registry) Search(ctx context.Context, q Query) (*Results, error) {
	return answer(ctx, r, func(v *view) (*Results, error) { return v.search(q) })
}

func (v *view) search(q Query) (*Results, error) {
	q.Offset, q.Category = max(q.Offset, 0), store.Category(q.Category)
	if strings.TrimSpace(q.Text) == "" {
		all := slices.DeleteFunc(slices.Clone(v.ordered()), func(n int) bool { return !q.admits(&v.docs[n]) })
		return v.page(q, all, len(all), func(*Hit, int) error { return nil })
	}
	var candidates map[int]int
	if len(q.Candidates) > 0 {
		var err error
		if v, candidates, err = v.withCandidates(q.Candidates); err != nil {
			return nil, err
		}
		defer v.indexes[len(v.indexes)-1].Close()
	}
	ranking, err := v.corpus.Rank(q.Text, v.byName)
	if err != nil {
		return nil, err
	}
	bonuses, total := v.adjust(q, candidates, ranking)
	if err := v.vary(ranking, bonuses); err != nil {
		return nil, err
	}
	depth := q.depth()
	if q.Fold { // a copy may stand anywhere in the list
		depth = math.MaxInt
	}
	results, err := v.page(q, rank.Best(ranking.Scores, depth, v.byName), total, func(hit *Hit, n int) error {
		hit.Score = ranking.Scores[n]
		if c, ok := candidates[n]; ok {
			hit.Candidate = c
		}
		if !q.Explain {
			return nil
		}
		shares, err := ranking.Explain(n)
		for _, share := range shares {
			hit.Shares = append(hit.Shares, Share(share))
		}
		hit.Shares = append(hit.Shares, bonuses[n]...)
		return err
	})
	if err != nil {
		return nil, err
	}
	results.terms = ranking.Terms()
	for _, correction := range ranking.Corrections {
		results.Corrections = append(results.Corrections, Correction(correction))
	}
	return results, nil
}

// depth is how far down the list the page ends.
func (q *Query) depth() int {
	if q.Limit > 0 && q.Limit < math.MaxInt-q.Offset {
		return q.Offset + q.Limit
	}
	return math.MaxInt
}

func (q *Query) admits(d *doc) bool {
	return (q.Category == "" || d.Category == q.Category) && (q.Risk == "" || d.Risk == q.Risk)
}

// page cuts the query's page from the documents in order; fill completes the hit of each.
func (v *view) page(q Query, ordered []int, total int, fill func(hit *Hit, n int) error) (*Results, error) {
	var copies map[int][]int
	if q.Fold {
		var err error
		if ordered, copies, err = v.fold(ordered); err != nil {
			return nil, err
		}
		total = len(ordered)
	}
	var shown []int
	for _, n := range ordered[min(q.Offset, len(ordered)):min(q.depth(), len(ordered))] {
		shown = append(append(shown, n), copies[n]...)
	}
	entries, err := v.entries(shown)
	if err != nil {
		return nil, err
	}
	hits := make([]Hit, len(entries))
	for i, entry := range entries {
		hits[i] = Hit{Entry: entry, Candidate: -1}
		if err := fill(&hits[i], shown[i]); err != nil {
			return nil, err
		}
	}
	if !q.Fold {
		return &Results{Total: total, Hits: hits}, nil
	}
	results := &Results{Total: total, Hits: []Hit{}}
	for i := 0; i < len(hits); {
		end := i + 1 + len(copies[shown[i]])
		hits[i].Copies = hits[i+1 : end : end]
		results.Hits = append(results.Hits, hits[i])
		i = end
	}
	return results, nil
}
