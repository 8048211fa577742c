package registry

import (
	"math"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/format/aliases"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/registry/internal/rank"
)

const (
	// Each tenfold in popularity adds perTenfold of a score, up to a million: 3% at most.
	perTenfold, mostTenfolds = 0.005, 6
	// unmatched keeps a candidate that has no word of the query in the list, at its end.
	unmatched   = 1e-6
	longestName = 256
)

// adjust applies the filters, puts an exact name first and lets popularity
// settle near ties. It counts the matches that are left.
func (v *view) adjust(q Query, candidates map[int]int, ranking *rank.Ranking) (bonuses map[int][]Share, total int) {
	scores := ranking.Scores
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
	spellings := spellingsOf(q.Text, ranking.Corrections)
	for n := range scores {
		d := &v.docs[n]
		if d.hidden || !q.admits(d) {
			scores[n] = 0
			continue
		}
		switch {
		case isName && (n == bySlug || d.folder != nil && d.folder.Name == name):
			add(n, "exact name", 3*ahead) // the one that the name finds, before its namesakes
		case isName && (d.Key == name || d.Key == snake || d.name() == name):
			add(n, "exact name", 2*ahead)
		case isName && n < v.indexed && (d.Path == name || strings.HasSuffix(d.Path, folder)):
			add(n, "exact folder", ahead)
		case spellsAny(d.Key, spellings):
			add(n, "name, spelled otherwise", ahead)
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
	if len(text) >= longestName || strings.ContainsAny(text, "+#") { // c++ is not a skill named c
		return "", false
	}
	name = names.Folder(text)
	return name, name != ""
}

// spellingsOf are the other ways to write a query as a name, with its slips corrected.
func spellingsOf(text string, corrections []rank.Correction) []string {
	if len(text) >= longestName {
		return nil
	}
	words := aliases.Words(text)
	for _, correction := range corrections {
		if i := slices.Index(words, correction.From); i >= 0 {
			words[i] = correction.To
		}
	}
	return aliases.Spellings(strings.Join(words, " "))
}

func spellsAny(name string, spellings []string) bool {
	for _, spelling := range spellings {
		if aliases.Spells(name, spelling) {
			return true
		}
	}
	return false
}
