// Package rank decides what is indexed for a skill, and scores queries with
// BM25 computed from the postings.
package rank

import (
	"strings"
	"unicode"

	"github.com/skillctl/skillctl/registry/internal/postings"
	"github.com/skillctl/skillctl/registry/internal/words"
)

// The fields of the index.
const (
	// head is the name, description, tags, category and summary as one bag of
	// terms, each counted as often as its weight says.
	head postings.Field = "head"
	body postings.Field = "body"
	// spelling has the head's words as written, for correction and completion.
	spelling postings.Field = "spelling"
)

const (
	summaryChars = 500
	// maxBodyChars keeps one huge skill from costing a batch's worth of memory.
	maxBodyChars = 128_000
	// topicChars bounds what feedback reads of a description.
	topicChars = 2000
)

// Card is what is stored of a skill, to be shown in a result.
type Card struct {
	Name, Description, Category string
	Tags                        []string
	// These are not searched.
	Author, Source, Homepage string
	// These are stored already stemmed, so that no query has to do it. A space follows every term.
	nameTerms, descriptionTerms string
}

func (c Card) encode() []byte {
	values := append([]string{c.Name, c.Description, c.Category, c.Author, c.Source, c.Homepage, c.nameTerms, c.descriptionTerms}, c.Tags...)
	for i, value := range values {
		values[i] = strings.ReplaceAll(value, "\x00", "\uFFFD")
	}
	return []byte(strings.Join(values, "\x00"))
}

func decodeCard(stored []byte) (Card, error) {
	values := strings.Split(string(stored), "\x00")
	if len(values) < 8 {
		return Card{}, postings.ErrDamaged
	}
	return Card{
		Name: values[0], Description: values[1], Category: values[2], Author: values[3], Source: values[4], Homepage: values[5],
		nameTerms: values[6], descriptionTerms: values[7], Tags: values[8:],
	}, nil
}

type section struct {
	name   string
	weight int
	text   string
}

func (c Card) sections(markdown string) []section {
	return []section{
		{"name", 3, c.Name},
		{"description", 2, c.Description},
		{"tags", 2, strings.Join(c.Tags, ", ")},
		{"category", 1, c.Category},
		{"summary", 1, opening(strings.TrimSpace(markdown), summaryChars)},
	}
}

// opening is the first characters of text. It leaves out a word that they cut,
// since a fragment in the index would pass for a word, and never be corrected.
func opening(text string, chars int) string {
	for at, next := range text {
		chars--
		if chars < 0 {
			if inWord := func(r rune) bool { return r < unicode.MaxLatin1 && unicode.IsLetter(r) }; inWord(next) {
				return strings.TrimRightFunc(text[:at], inWord)
			}
			return text[:at]
		}
	}
	return text
}

// Lengths are a document's sizes in terms, as BM25 needs them.
type Lengths struct{ Head, Body uint32 }

// Indexer fills a batch. It stems each distinct word once, and counts in
// slices, which is what makes whole bodies affordable.
type Indexer struct {
	postings.Batch
	known     map[string]*word
	terms     map[string]*tally
	counted   []*tally
	spellings []*tally
}

type tally struct {
	text  string
	id    postings.Term
	count int
}

type word struct {
	tally
	term *tally // nil for a stop word
}

// Index adds one document.
func (x *Indexer) Index(card Card, markdown string) Lengths {
	card.nameTerms, card.descriptionTerms = x.spell(opening(card.Name, topicChars)), x.spell(opening(card.Description, topicChars))
	x.Add(card.encode())
	for _, section := range card.sections(markdown) {
		for found := range words.Scan(section.text) {
			if w := x.lookUp(found); w.term != nil {
				x.counted = w.term.add(section.weight, x.counted)
				x.spellings = w.add(section.weight, x.spellings)
			}
		}
	}
	x.flush(spelling, &x.spellings)
	lengths := Lengths{Head: x.flush(head, &x.counted)}
	for found := range words.Scan(opening(markdown, maxBodyChars)) {
		if w := x.lookUp(found); w.term != nil {
			x.counted = w.term.add(1, x.counted)
		}
	}
	lengths.Body = x.flush(body, &x.counted)
	return lengths
}

func (x *Indexer) spell(text string) string {
	var terms strings.Builder
	for found := range words.Scan(text) {
		if w := x.lookUp(found); w.term != nil {
			terms.WriteString(w.term.text)
			terms.WriteByte(' ')
		}
	}
	return terms.String()
}

func (x *Indexer) lookUp(found []byte) *word {
	if w := x.known[string(found)]; w != nil {
		return w
	}
	if x.known == nil {
		x.known, x.terms = map[string]*word{}, map[string]*tally{}
	}
	w := &word{tally: x.newTally(string(found))}
	if term := words.Term(w.text); term != "" {
		if w.term = x.terms[term]; w.term == nil {
			w.term = new(x.newTally(term))
			x.terms[term] = w.term
		}
	}
	x.known[w.text] = w
	return w
}

func (x *Indexer) newTally(text string) tally { return tally{text: text, id: x.NewTerm(text)} }

func (t *tally) add(count int, counted []*tally) []*tally {
	t.count += count
	if t.count == count {
		return append(counted, t)
	}
	return counted
}

func (x *Indexer) flush(field postings.Field, counted *[]*tally) (length uint32) {
	counts := make([]postings.Count, len(*counted))
	for i, t := range *counted {
		counts[i] = postings.Count{Term: t.id, Times: uint32(t.count)}
		length += uint32(t.count)
		t.count = 0
	}
	x.Field(field, counts)
	*counted = (*counted)[:0]
	return length
}
