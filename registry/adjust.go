package registry

import (
	"math"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/format/names"
)

const (
	// Each tenfold in popularity adds perTenfold of a score, up to a million: 3% at most.
	perTenfold, mostTenfolds = 0.005, 6
	// unmatched keeps a candidate that has no word of the query in the list, at its end.
	unmatched = 1e-6
)

// adjust applies the filters, puts an exact name first and lets popularity
// settle near ties. It counts the matches that are left.
func (v *view) adjust(q Query, candidates map[int]int, scores []float64) (bonuses map[int][]Share, total int) {
	bonuses = map[int][]Share{}
	if len(scores) == 0 {
		return bonuses, 0
	}
	add := func(n int, part string, score float64) {
		scores[n] += score
		bonuses[n] = append(bonuses[n], Share{part, score})
	}
	// Adding ahead to a score puts it above all others.
	ahead := max(1, slices.Max(scores)*(1+perTenfold*mostTenfolds))
	name, isName := nameIn(q.Text)
	snake, folder := strings.ReplaceAll(name, "-", "_"), "/"+name
	bySlug := v.withLongSlug(q.Text)
	for n := range scores {
		d := &v.docs[n]
		if d.hidden || !q.admits(d) {
			scores[n] = 0
			continue
		}
		switch {
		case !isName:
		case n == bySlug, d.folder != nil && d.folder.Name == name:
			add(n, "exact name", 3*ahead) // the one that the name finds, before its namesakes
		case d.Key == name || d.Key == snake || d.name() == name:
			add(n, "exact name", 2*ahead)
		case n < v.indexed && (d.Path == name || strings.HasSuffix(d.Path, folder)):
			add(n, "exact folder", ahead)
		}
		if c, ok := candidates[n]; ok {
			if popularity := float64(q.Candidates[c].Popularity); scores[n] == 0 {
				scores[n] = unmatched / float64(1+c)
			} else if popularity > 1 {
				add(n, "popularity", scores[n]*perTenfold*min(math.Log10(popularity), mostTenfolds))
			}
		}
		if scores[n] > 0 {
			total++
		}
	}
	return bonuses, total
}

// nameIn spells a query as a skill's name, if it could be one.
func nameIn(text string) (name string, ok bool) {
	if len(text) >= 256 || strings.ContainsAny(text, "+#") { // c++ is not a skill named c
		return "", false
	}
	name = names.Folder(text)
	return name, name != ""
}
