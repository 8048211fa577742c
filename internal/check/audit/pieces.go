package audit

import (
	"bytes"
	"io"
	"iter"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/spool"
	"github.com/skillctl/skillctl/pkg/skill"
)

// A large file is read in pieces that overlap, so that memory does not grow with it.
const (
	maxPieceBytes = spool.Workload
	// maxPieceStatements is a bound of its own, since a short statement costs far more than its bytes.
	maxPieceStatements = 100_000
	pieceOverlap       = 64 << 10
)

// place is where a document stands in its file.
type place struct {
	linesBefore int
	// fileStart holds the file's first bytes, in its first piece only. A file's format shows there.
	fileStart []byte
}

// pieces gives a file as one document or, if it is large, as several. Each is valid until the next.
func pieces(file skill.File) iter.Seq2[*document, error] {
	return func(yield func(*document, error) bool) {
		buffer := make([]byte, min(file.Size(), maxPieceBytes))
		var kind encoding
		var at place
		for offset := int64(0); ; {
			rest := file.Size() - offset
			data := buffer[:min(rest, maxPieceBytes)]
			if _, err := io.ReadFull(io.NewSectionReader(file.Open(), offset, rest), data); err != nil {
				yield(nil, fault.Disk("read", "the temporary copy of "+file.Path, err))
				return
			}
			if offset == 0 {
				kind = encodingOf(data)
				at.fileStart = data
			}
			data = data[:kind.statementsEnd(data)]
			isLast := int64(len(data)) == rest || kind == machineCode
			if !isLast {
				data = data[:kind.lineStart(data, len(data))]
			}
			doc := newPiece(file, kind.decode(data), at)
			doc.binary = kind == binaryData || kind == machineCode
			if !yield(doc, nil) || isLast {
				return
			}
			next := kind.lineStart(data, len(data)-min(pieceOverlap, len(data)/4))
			at = place{linesBefore: at.linesBefore + kind.lines(data[:next])}
			offset += int64(next)
		}
	}
}

// statementsEnd is how much of data holds no more statements than a piece may.
func (e encoding) statementsEnd(data []byte) int {
	if len(data) <= 2*maxPieceStatements || e == binaryData || e == machineCode {
		return len(data)
	}
	count := 0
	for i, c := range data {
		if c == '\n' || c == '\r' || c == ';' || c == '&' || c == '|' {
			count++
		}
		if count > maxPieceStatements {
			return i
		}
	}
	return len(data)
}

// lineStart is the start of the line that position is in or, if that is far away,
// a place near position where the text can be cut.
func (e encoding) lineStart(data []byte, position int) int {
	const far = 8 << 10
	from := max(0, position-far)
	if end := bytes.LastIndexByte(data[from:position], '\n'); end >= 0 {
		position = from + end + 1
		if e == utf16Little && position < len(data) {
			position++ // the line end's second byte
		}
	}
	if e.isWide() {
		position -= position % 2
	}
	return position
}

// newPiece is a document whose line numbers are those of the whole file.
func newPiece(file skill.File, text string, at place) *document {
	doc := newDocument(file, text)
	doc.place = at
	for i := range doc.statements {
		doc.statements[i].line += int32(at.linesBefore)
	}
	for i := range doc.payloads {
		doc.payloads[i].line += at.linesBefore
	}
	for i := range doc.unseen {
		doc.unseen[i].line += at.linesBefore
	}
	return doc
}
