package registry

import "github.com/skillctl/skillctl/registry/internal/rank"

// mostCompared bounds the work where very many different skills share a name.
const mostCompared = 32

// fold keeps the first of each skill's copies, in order, and lists the others under it.
// A copy has the skill's name, and its text or nearly its description.
func (v *view) fold(ordered []int) (firsts []int, copies map[int][]int, err error) {
	copies = map[int][]int{}
	namesakes := make(map[string][]int, len(ordered))
	descriptions := descriptions{view: v, read: map[int]rank.Card{}}
	for _, n := range ordered {
		key := v.docs[n].Key
		first, err := descriptions.originalAmong(namesakes[key], n)
		switch {
		case err != nil:
			return nil, nil, err
		case first >= 0:
			copies[first] = append(copies[first], n)
		default:
			firsts = append(firsts, n)
			namesakes[key] = append(namesakes[key], n)
		}
	}
	return firsts, copies, nil
}

// descriptions reads each document's card at most once.
type descriptions struct {
	view *view
	read map[int]rank.Card
}

// originalAmong is the namesake that n is a copy of, or -1.
func (d descriptions) originalAmong(namesakes []int, n int) (int, error) {
	namesakes = namesakes[:min(len(namesakes), mostCompared)]
	docs := d.view.docs
	for _, other := range namesakes {
		if docs[n].Sum != 0 && docs[n].Sum == docs[other].Sum { // a hub's hit has no text, and so no sum
			return other, nil
		}
	}
	for _, other := range namesakes {
		if docs[n].folder != nil && docs[other].folder != nil {
			continue // two of the user's own that differ are both worth a line
		}
		if docs[n].Described != 0 && docs[n].Described == docs[other].Described {
			return other, nil // as for most copies, which spares reading their cards
		}
		card, err := d.card(n)
		if err != nil {
			return -1, err
		}
		otherCard, err := d.card(other)
		if err != nil {
			return -1, err
		}
		if card.SaysTheSameAs(otherCard) {
			return other, nil
		}
	}
	return -1, nil
}

func (d descriptions) card(n int) (card rank.Card, err error) {
	card, done := d.read[n]
	if !done {
		card, err = d.view.corpus.Card(n)
		d.read[n] = card
	}
	return card, err
}
