package audit

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/pkg/skill"
)

// A document is one file, a piece of a large one, or one decoded payload, made ready for the rules.
type document struct {
	file skill.File
	place
	// text is the content as UTF-8, and plain its statements in one spelling.
	text, plain string
	statements  []statement
	payloads    []payload
	// unseen has the first invisible character of each line that holds one.
	unseen []spot
	// cued lists, for each pattern, the statements that hold one of its cues.
	cued [][]int32
	// binary marks text that was picked out of other data, and so has no line numbers.
	binary bool
	// concealed marks text that a reader of the file does not see.
	concealed bool

	// These are filled in when first needed. definitions has a digest of all that each
	// name is set to, and assignments the statements that set it.
	definitions map[string]string
	assignments map[string][]int32
	comments    []span
	hooks       *span
}

type spot struct{ offset, line int }

func newDocument(file skill.File, text string) *document {
	doc := &document{file: file, text: text}
	doc.split()
	doc.cued = findCues(doc)
	return doc
}

func (d *document) isProse() bool {
	switch strings.ToLower(path.Ext(d.file.Path)) {
	case ".md", ".mdx", ".markdown", ".txt", ".rst":
		return true
	}
	return false
}

// at is a statement in its plain spelling, and written as the file has it.
func (d *document) at(i int32) string      { return d.plain[d.statements[i].from:d.statements[i].to] }
func (d *document) written(i int32) string { return d.text[d.statements[i].start:d.statements[i].end] }

func (d *document) indexNames() {
	if d.definitions != nil {
		return
	}
	d.definitions, d.assignments = map[string]string{}, map[string][]int32{}
	for i := range int32(len(d.statements)) {
		if name, _ := assignment(d.at(i)); name != "" {
			d.definitions[name] = digest(d.definitions[name] + strings.TrimSpace(d.written(i)))
			d.assignments[name] = append(d.assignments[name], i)
		}
	}
}

// lastAssignment is the statement that last sets a name before statement i, or "".
func (d *document) lastAssignment(name string, i int32) string {
	d.indexNames()
	if n, _ := slices.BinarySearch(d.assignments[name], i); n > 0 {
		return d.at(d.assignments[name][n-1])
	}
	return ""
}

// sight reports a statement. Its evidence takes in what the names in it were set
// to, since a payload or a host often stands in a variable.
func (d *document) sight(i int32, detail string, related ...int32) sighting {
	d.indexNames()
	var evidence strings.Builder
	for _, j := range append(related, i) {
		evidence.WriteString(d.at(j))
		// A long statement is hashed once as its own sighting, not for each that it relates to.
		if written := d.written(j); j == i || len(written) < 1<<16 {
			evidence.WriteString(" " + written + " ")
		}
		for word := range strings.FieldsFuncSeq(d.at(j), notInName) {
			evidence.WriteString(d.definitions[word])
		}
	}
	return sighting{int(d.statements[i].line), detail, digest(strings.Join(strings.Fields(evidence.String()), " "))}
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
