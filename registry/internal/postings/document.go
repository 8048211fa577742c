package postings

import index "github.com/blevesearch/bleve_index_api"

// document is an index.Document that has been analysed already. The package with bleve's own
// brings in its geometry, whose set-up would be an eighth of the start of every command.
type document struct {
	id     string
	fields []field
}

func (d *document) ID() string { return d.id }

func (d *document) VisitFields(visit index.FieldVisitor) {
	for i := range d.fields {
		visit(&d.fields[i])
	}
}

func (*document) Indexed() bool                              { return true }
func (*document) HasComposite() bool                         { return false }
func (*document) VisitComposite(index.CompositeFieldVisitor) {}
func (*document) AddIDField()                                {} // Batch.Add has

// These sizes serve only bleve's statistics.
func (*document) Size() int                 { return 0 }
func (*document) NumPlainTextBytes() uint64 { return 0 }
func (*document) StoredFieldsBytes() uint64 { return 0 }

// field is an index.Field of text, with either a value to store or the counts of its terms.
type field struct {
	name    Field
	options index.FieldIndexingOptions
	value   []byte
	batch   *Batch
	counts  []Count
}

func (f *field) Name() string                        { return string(f.name) }
func (f *field) Options() index.FieldIndexingOptions { return f.options }
func (f *field) Value() []byte                       { return f.value }
func (f *field) AnalyzedLength() int                 { return len(f.counts) }

func (f *field) AnalyzedTokenFrequencies() index.TokenFrequencies {
	if len(f.counts) == 0 {
		return nil
	}
	return f.batch.expand(f.name, f.counts)
}

func (*field) EncodedFieldType() byte    { return 't' }
func (*field) ArrayPositions() []uint64  { return nil }
func (*field) NumPlainTextBytes() uint64 { return 0 }
func (*field) Analyze()                  {}
