package postings

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/blevesearch/bleve/v2/analysis"
	bleve "github.com/blevesearch/bleve/v2/document"
	index "github.com/blevesearch/bleve_index_api"
	zap "github.com/blevesearch/zapx/v17"
)

type atSpaces struct{}

func (atSpaces) Analyze(text []byte) (tokens analysis.TokenStream) {
	for word := range bytes.FieldsSeq(text) {
		tokens = append(tokens, &analysis.Token{Term: word})
	}
	return tokens
}

// A new version of bleve could ask more of a document, or keep the map that a Batch fills again.
func TestABatchIsIndexedAsBlevesOwnDocumentsAre(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var batch Batch
	var terms []Term
	for i := range 20 {
		terms = append(terms, batch.NewTerm("w"+strconv.Itoa(i)))
	}
	var docs []index.Document
	for n := range 50 {
		stored := []byte("card " + strconv.Itoa(n))
		batch.Add(stored)
		doc := bleve.NewDocument(strconv.Itoa(n))
		doc.AddField(bleve.NewTextFieldWithIndexingOptions(storedField, nil, stored, index.StoreField))
		doc.AddIDField()
		for _, name := range []Field{"head", "body"} {
			var counts []Count
			var text strings.Builder
			for _, i := range random.Perm(len(terms))[:random.IntN(len(terms))] {
				times := 1 + random.IntN(5)
				counts = append(counts, Count{terms[i], uint32(times)})
				text.WriteString(strings.Repeat(batch.texts[i]+" ", times))
			}
			batch.Field(name, counts)
			analysed := bleve.NewTextFieldCustom(string(name), nil, []byte(text.String()), index.IndexField, atSpaces{})
			analysed.Analyze()
			doc.AddField(analysed)
		}
		docs = append(docs, doc)
	}
	ours, err := batch.InMemory()
	if err != nil {
		t.Fatal(err)
	}
	theirs, _, err := new(zap.ZapPlugin).New(docs)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := dump(t, ours, batch.texts), dump(t, &Index{theirs}, batch.texts); !bytes.Equal(got, want) {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func dump(t *testing.T, x *Index, terms []string) (out []byte) {
	for _, name := range []Field{"head", "body"} {
		for _, term := range terms {
			err := x.Reader().Postings(name, term, func(doc, count int) {
				stored, _ := x.Stored(doc) // then it differs
				out = fmt.Appendf(out, "%s %s %d %s\n", name, term, count, stored)
			})
			if err != nil {
				t.Fatal(err)
			}
		}
	}
	if len(out) == 0 {
		t.Fatal("the index has no postings")
	}
	return out
}
