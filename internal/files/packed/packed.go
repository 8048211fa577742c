// Package packed is the format of the cache's large tables: a checksum, then numbers and texts
// in an order that the caller knows. Unlike gob it copies no text: each is a slice of the file.
package packed

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"unsafe"

	"github.com/skillctl/skillctl/internal/files/atomicfile"
)

var errDamaged = errors.New("the file does not match its checksum")

// Writer collects a file's content.
type Writer struct{ data []byte }

// NewWriter has room for size bytes, and grows past that.
func NewWriter(size int) *Writer { return &Writer{make([]byte, 0, size)} }

// Sum adds a number that is seldom small, such as a checksum.
func (w *Writer) Sum(sum uint64) { w.data = binary.LittleEndian.AppendUint64(w.data, sum) }

// Number adds a number.
func (w *Writer) Number(number uint64) { w.data = binary.AppendUvarint(w.data, number) }

// Texts adds a list.
func (w *Writer) Texts(texts []string) {
	w.Number(uint64(len(texts)))
	for _, text := range texts {
		w.Text(text)
	}
}

// Text adds any bytes.
func (w *Writer) Text(text string) {
	w.Number(uint64(len(text)))
	w.data = append(w.data, text...)
}

// Save replaces the file at path.
func (w *Writer) Save(path string) error {
	return atomicfile.Write(path, atomicfile.Options{Mode: 0o644, NoSync: true}, func(file io.Writer) error {
		if err := binary.Write(file, binary.BigEndian, crc32.ChecksumIEEE(w.data)); err != nil {
			return err
		}
		_, err := file.Write(w.data)
		return err
	})
}

// Reader gives back what a Writer was given. It trusts its input, which has passed the checksum.
type Reader struct{ rest string }

// Open reads a whole file, and checks it.
func Open(path string) (*Reader, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if len(data) <= crc32.Size || binary.BigEndian.Uint32(data) != crc32.ChecksumIEEE(data[crc32.Size:]) {
		return nil, errDamaged
	}
	// Nothing else has data, so it cannot change under the string. A copy would double what a search loads.
	return &Reader{unsafe.String(&data[0], len(data))[crc32.Size:]}, nil
}

// Sum reads what Writer.Sum added.
func (r *Reader) Sum() uint64 {
	sum := binary.LittleEndian.Uint64([]byte(r.rest[:8]))
	r.rest = r.rest[8:]
	return sum
}

// Number reads a number.
func (r *Reader) Number() uint64 {
	if first := r.rest[0]; first < 0x80 { // as most are
		r.rest = r.rest[1:]
		return uint64(first)
	}
	number, size := binary.Uvarint([]byte(r.rest[:min(len(r.rest), binary.MaxVarintLen64)]))
	r.rest = r.rest[size:]
	return number
}

// Texts reads a list.
func (r *Reader) Texts() []string {
	texts := make([]string, r.Number())
	for i := range texts {
		texts[i] = r.Text()
	}
	return texts
}

// Text reads a text.
func (r *Reader) Text() (text string) {
	length := r.Number()
	text, r.rest = r.rest[:length], r.rest[length:]
	return text
}
