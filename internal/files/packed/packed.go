// Package packed is the format of the cache's large tables: a checksum, then numbers and texts
// in an order that the caller knows. Unlike gob it copies no text: each is a slice of the file.
package packed

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"strings"

	"github.com/skillctl/skillctl/internal/files/atomicfile"
)

var errDamaged = errors.New("the file does not match its checksum")

// Writer collects a file's content.
type Writer struct{ data []byte }

// NewWriter has room for size bytes, and grows past that.
func NewWriter(size int) *Writer { return &Writer{make([]byte, 0, size)} }

// Write adds bytes as they are, for another encoder's output.
func (w *Writer) Write(data []byte) (int, error) {
	w.data = append(w.data, data...)
	return len(data), nil
}

// Number adds a number.
func (w *Writer) Number(number uint64) { w.data = binary.AppendUvarint(w.data, number) }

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
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	var want uint32
	if err := binary.Read(file, binary.BigEndian, &want); err != nil {
		return nil, err
	}
	var text strings.Builder
	text.Grow(int(info.Size()))
	sum := crc32.NewIEEE()
	if _, err := io.Copy(&text, io.TeeReader(file, sum)); err != nil {
		return nil, err
	}
	if sum.Sum32() != want || text.Len() == 0 {
		return nil, errDamaged
	}
	return &Reader{text.String()}, nil
}

// Raw lets decode read what another encoder wrote, and goes on where it stopped.
func (r *Reader) Raw(decode func(*strings.Reader) error) error {
	raw := strings.NewReader(r.rest)
	err := decode(raw)
	r.rest = r.rest[len(r.rest)-raw.Len():]
	return err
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

// Text reads a text.
func (r *Reader) Text() (text string) {
	length := r.Number()
	text, r.rest = r.rest[:length], r.rest[length:]
	return text
}
