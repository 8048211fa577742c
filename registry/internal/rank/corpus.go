package rank

import (
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/skillctl/skillctl/registry/internal/postings"
)

// The constants of BM25.
const (
	k1 = 1.5
	b  = 0.75
)

// Corpus numbers the documents of several indexes in one sequence, and scores them
// with shared statistics. Once filled, it is safe for concurrent use.
type Corpus struct {
	parts []part
	docs  []Doc
	// live counts the documents that are not hidden, and total sums their lengths.
	live                 int
	totalHead, totalBody float64
}

// Doc is one document. A hidden one counts for nothing, not even in the statistics.
type Doc struct {
	Lengths
	Hidden bool
}

type part struct {
	*postings.Index
	first int
}

// Add appends an index with its documents.
func (c *Corpus) Add(index *postings.Index, docs []Doc) {
	c.parts = append(c.parts, part{index, len(c.docs)})
	c.docs = append(c.docs, docs...)
	for _, doc := range docs {
		if !doc.Hidden {
			c.live++
			c.totalHead += float64(doc.Head)
			c.totalBody += float64(doc.Body)
		}
	}
}

// Grow makes room for more documents.
func (c *Corpus) Grow(count int) { c.docs = slices.Grow(c.docs, count) }

// Clone returns a corpus that can be added to without changing c.
func (c Corpus) Clone() Corpus {
	c.parts, c.docs = slices.Clip(c.parts), slices.Clip(c.docs)
	return c
}

type posting struct{ doc, count int32 }

// lookup reads the indexes for one query. It keeps the first error that it meets.
type lookup struct {
	*Corpus
	read    map[fieldTerm][]posting
	cards   map[int]Card
	readers []*postings.Reader
	scratch []posting
	// order settles ties between documents.
	order func(x, y int) int
	err   error
}

func (c *Corpus) lookup() *lookup {
	l := &lookup{Corpus: c, read: make(map[fieldTerm][]posting, 56), cards: map[int]Card{}}
	for _, part := range c.parts {
		l.readers = append(l.readers, part.Reader())
	}
	return l
}

// Card reads what is stored for a document.
func (c *Corpus) Card(doc int) (Card, error) {
	part := c.parts[sort.Search(len(c.parts), func(i int) bool { return c.parts[i].first > doc })-1]
	stored, err := part.Stored(doc - part.first)
	if err != nil {
		return Card{}, err
	}
	return decodeCard(stored)
}

func (l *lookup) card(doc int) Card {
	card, done := l.cards[doc]
	if !done {
		var err error
		card, err = l.Card(doc)
		l.cards[doc] = card
		l.fail(err)
	}
	return card
}

type fieldTerm struct {
	field postings.Field
	term  string
}

// postings are in the order of documents. A term with a space stands for two
// terms that must both occur.
func (l *lookup) postings(field postings.Field, term string) []posting {
	list, done := l.read[fieldTerm{field, term}]
	if done {
		return list
	}
	if first, second, both := strings.Cut(term, " "); both {
		for _, p := range l.postings(field, first) {
			if other, ok := find(l.postings(field, second), int(p.doc)); ok {
				list = append(list, posting{p.doc, min(p.count, other.count)})
			}
		}
		l.read[fieldTerm{field, term}] = list
		return list
	}
	l.scratch = l.scratch[:0]
	for i, part := range l.parts {
		l.fail(l.readers[i].Postings(field, term, func(doc, count int) {
			if !l.docs[part.first+doc].Hidden {
				l.scratch = append(l.scratch, posting{int32(part.first + doc), int32(count)})
			}
		}))
	}
	list = slices.Clone(l.scratch)
	l.read[fieldTerm{field, term}] = list
	return list
}

func find(list []posting, doc int) (posting, bool) {
	if i, ok := slices.BinarySearchFunc(list, doc, func(p posting, doc int) int { return int(p.doc) - doc }); ok {
		return list[i], true
	}
	return posting{}, false
}

// vocabulary merges what each index lists.
func (l *lookup) vocabulary(field postings.Field, pattern postings.Pattern) (all []string) {
	for _, reader := range l.readers {
		terms, err := reader.Terms(field, pattern)
		l.fail(err)
		all = append(all, terms...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (l *lookup) fail(err error) {
	if l.err == nil {
		l.err = err
	}
}

// idf is BM25's weight for a term that occurs in so many documents.
func (c *Corpus) idf(documents int) float64 {
	return math.Log(1 + (float64(c.live-documents)+0.5)/(float64(documents)+0.5))
}

// saturation is BM25's factor for a term's count in a document of some length.
func (c *Corpus) saturation(field postings.Field, p posting) float64 {
	length, total := c.docs[p.doc].Head, c.totalHead
	if field == body {
		length, total = c.docs[p.doc].Body, c.totalBody
	}
	count := float64(p.count)
	return count * (k1 + 1) / (count + k1*(1-b+b*float64(length)*float64(c.live)/total))
}
