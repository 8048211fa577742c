// Package postings keeps term counts in bleve's index segments. An index is
// written once, in one batch, and from then on only read. That needs nothing of
// scorch, bleve's manager of changing segments, whose import alone would add
// half to the start-up time of every command.
package postings

import (
	"strconv"

	index "github.com/blevesearch/bleve_index_api"
	segment "github.com/blevesearch/scorch_segment_api/v2"
	zap "github.com/blevesearch/zapx/v17"
)

// Field names one set of terms.
type Field string

const (
	storedField = "stored"
	// idField is one that bleve requires.
	idField = "_id"
)

// Term is a text's number in one Batch.
type Term uint32

// Count is how often a term is in one field of one document.
type Count struct {
	Term  Term
	Times uint32
}

// Batch collects the documents of one index. It is for one goroutine.
type Batch struct {
	docs  []*document
	texts []string
	terms int
	// frequencies lets all terms with one count share a value, which bleve only reads.
	frequencies []*index.TokenFreq
	// expanded has the map that all fields of one name hand to bleve.
	expanded map[Field]index.TokenFrequencies
}

// NewTerm numbers a text. A field may count only one Term of each text.
func (b *Batch) NewTerm(text string) Term {
	b.texts = append(b.texts, text)
	return Term(len(b.texts) - 1)
}

// Terms is the sum of the fields' sizes, which is what takes memory.
func (b *Batch) Terms() int { return b.terms }

// Add starts a document, whose number is the count of those before it.
func (b *Batch) Add(stored []byte) {
	id := strconv.Itoa(len(b.docs))
	b.docs = append(b.docs, &document{id: id, fields: []field{
		{name: storedField, options: index.StoreField, value: stored},
		{name: idField, options: index.IndexField | index.StoreField, value: []byte(id)},
	}})
}

// Field gives the last document a field.
func (b *Batch) Field(name Field, counts []Count) {
	last := b.docs[len(b.docs)-1]
	last.fields = append(last.fields, field{name: name, options: index.IndexField, batch: b, counts: counts})
	b.terms += len(counts)
}

// expand fills the same map for each document, since bleve is done with one document before
// it asks for the next. A map for each would take five times the memory of the counts.
func (b *Batch) expand(name Field, counts []Count) index.TokenFrequencies {
	terms := b.emptyMap(name)
	for _, count := range counts {
		terms[b.texts[count.Term]] = b.frequency(int(count.Times))
	}
	return terms
}

func (b *Batch) emptyMap(name Field) index.TokenFrequencies {
	if b.expanded == nil {
		b.expanded = map[Field]index.TokenFrequencies{}
	}
	if b.expanded[name] == nil {
		b.expanded[name] = index.TokenFrequencies{}
	}
	clear(b.expanded[name])
	return b.expanded[name]
}

func (b *Batch) frequency(times int) *index.TokenFreq {
	if times >= len(b.frequencies) {
		b.frequencies = append(b.frequencies, make([]*index.TokenFreq, 1+times-len(b.frequencies))...)
	}
	if b.frequencies[times] == nil {
		b.frequencies[times] = &index.TokenFreq{}
		b.frequencies[times].SetFrequency(times)
	}
	return b.frequencies[times]
}

// Write builds the index in a new file, and opens it read-only.
func (b *Batch) Write(path string) (*Index, error) {
	built, err := b.InMemory()
	if err != nil {
		return nil, err
	}
	defer built.Close()
	if err := built.segment.(segment.UnpersistedSegment).Persist(path); err != nil {
		return nil, err
	}
	opened, err := Open(path)
	if err == nil {
		// Linux may map all of a file that was just written as soon as one byte is read.
		releasePages(opened.segment.(*zap.Segment).Data())
	}
	return opened, err
}

// InMemory builds the index without touching the disk.
func (b *Batch) InMemory() (*Index, error) {
	docs := make([]index.Document, len(b.docs))
	for i, doc := range b.docs {
		docs[i] = doc
	}
	built, _, err := new(zap.ZapPlugin).New(docs)
	if err != nil {
		return nil, err
	}
	return &Index{built}, nil
}
