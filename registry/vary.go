package registry

import (
	"math"
	"path"
	"slices"

	"github.com/skillctl/skillctl/registry/internal/rank"
	"github.com/skillctl/skillctl/registry/internal/words"
)

const (
	// varyDepth is how many of the best matches are looked at for families.
	varyDepth = 40
	// Names that share two words are variations on one job, and those that share their first
	// word may be different jobs. Past its room, each skill of a family is scaled by familyDecay once more.
	closeFamilyRoom, looseFamilyRoom = 2, 5
	familyDecay                      = 0.7
	// A keyword that the first topicDepth matches neglect gets topicRoom places among them.
	topicDepth, topicRoom = 5, 2
)

// vary keeps the first page for a few keywords from being all of one kind. It changes
// scores, and not just the order, so that every page of a query follows from one list.
func (v *view) vary(ranking *rank.Ranking, bonuses map[int][]Share) error {
	if !ranking.IsKeywords() {
		return nil
	}
	scores := ranking.Scores
	set := func(n int, part string, score float64) {
		bonuses[n] = append(bonuses[n], Share{part, score - scores[n]})
		scores[n] = score
	}
	leaders := rank.Best(scores, varyDepth, v.byName)
	members := map[family][]string{}
	for _, n := range leaders {
		excess := 0
		for _, f := range v.familiesOf(n, ranking) {
			if !slices.Contains(members[f], v.docs[n].Key) {
				members[f] = append(members[f], v.docs[n].Key)
			}
			excess = max(excess, 1+slices.Index(members[f], v.docs[n].Key)-f.room)
		}
		if excess > 0 {
			set(n, "family", scores[n]*math.Pow(familyDecay, float64(excess)))
		}
	}

	leaders = rank.Best(scores, topicDepth, v.byName)
	topics, err := ranking.Neglected(leaders, topicRoom)
	for _, named := range topics {
		for i, n := range named {
			// Halfway between two leaders: after the second, then after the fourth.
			above := min(2*i+1, len(leaders)-1)
			below := min(above+1, len(leaders)-1)
			if between := (scores[leaders[above]] + scores[leaders[below]]) / 2; between > scores[n] {
				set(n, "other topic", between)
			}
		}
	}
	return err
}

// family is the skills in one folder of a source whose names start with the same
// word, or have the same two words side by side.
type family struct {
	source        int32
	folder, terms string
	room          int
}

// familiesOf leaves out what the query asks for: to a search for qdrant, qdrant-* is no family.
func (v *view) familiesOf(n int, ranking *rank.Ranking) (families []family) {
	d := &v.docs[n]
	if n >= v.indexed { // the hubs' hits come from everywhere
		return nil
	}
	folder := path.Dir(d.Path)
	terms := words.Terms(d.Key)
	for i, term := range terms {
		switch {
		case i == 0 && !ranking.Asks(term):
			families = append(families, family{d.source, folder, term, looseFamilyRoom})
		case i > 0 && (!ranking.Asks(term) || !ranking.Asks(terms[i-1])):
			families = append(families, family{d.source, folder, terms[i-1] + " " + term, closeFamilyRoom})
		}
	}
	return families
}
