package store

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"hash/crc32"
	"io"
	"os"
	"strings"

	"github.com/skillctl/skillctl/internal/files/stamp"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/registry/internal/postings"
	"github.com/skillctl/skillctl/registry/internal/rank"
)

// A manifest's file is a checksum, the manifest in gob, then its rows and
// watched paths. Every search loads those two whole, so they bypass gob, which
// would copy each string: here all are slices of the file's text.

func (m manifest) encode() ([]byte, error) {
	var tables []byte
	parts := m.Parts
	m.Parts = nil
	for _, part := range parts {
		m.Parts = append(m.Parts, &Part{File: part.File})
		tables = binary.AppendUvarint(tables, uint64(len(part.Rows)))
		for _, row := range part.Rows {
			tables = appendRow(tables, row)
		}
	}
	tables = binary.AppendUvarint(tables, uint64(len(m.Watched)))
	for _, path := range m.Watched {
		tables = binary.AppendUvarint(appendText(tables, path.Path), uint64(path.Stamp))
	}
	m.Watched = nil
	out := bytes.NewBuffer(make([]byte, crc32.Size))
	if err := gob.NewEncoder(out).Encode(m); err != nil {
		return nil, err
	}
	data := append(out.Bytes(), tables...)
	binary.BigEndian.PutUint32(data, crc32.ChecksumIEEE(data[crc32.Size:]))
	return data, nil
}

func appendRow(out []byte, row Row) []byte {
	var dead uint64
	if row.Dead {
		dead = 1
	}
	for _, text := range []string{row.Path, row.Key, row.Category, string(row.Risk)} {
		out = appendText(out, text)
	}
	for _, number := range []uint64{uint64(row.Lengths.Head), uint64(row.Lengths.Body), row.Sum, row.Listed, dead} {
		out = binary.AppendUvarint(out, number)
	}
	return out
}

func appendText(out []byte, text string) []byte {
	return append(binary.AppendUvarint(out, uint64(len(text))), text...)
}

func readManifest(path string) (m manifest, err error) {
	text, err := readChecked(path)
	if err != nil {
		return m, err
	}
	head := strings.NewReader(text)
	if err := gob.NewDecoder(head).Decode(&m); err != nil {
		return m, err
	}
	in := tableReader{text[len(text)-head.Len():]}
	for _, part := range m.Parts {
		part.Rows = make([]Row, in.number())
		for i := range part.Rows {
			part.Rows[i] = Row{
				Path: in.text(), Key: in.text(), Category: in.text(), Risk: skill.Risk(in.text()),
				Lengths: rank.Lengths{Head: uint32(in.number()), Body: uint32(in.number())},
				Sum:     in.number(), Listed: in.number(), Dead: in.number() == 1,
			}
		}
	}
	m.Watched = make([]stamp.Watched, in.number())
	for i := range m.Watched {
		m.Watched[i] = stamp.Watched{Path: in.text(), Stamp: stamp.Stamp(in.number())}
	}
	return m, nil
}

// readChecked returns what follows a file's checksum.
func readChecked(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	var want uint32
	if err := binary.Read(file, binary.BigEndian, &want); err != nil {
		return "", err
	}
	var text strings.Builder
	text.Grow(int(info.Size()))
	sum := crc32.NewIEEE()
	if _, err := io.Copy(&text, io.TeeReader(file, sum)); err != nil || sum.Sum32() != want {
		return "", postings.ErrDamaged
	}
	return text.String(), nil
}

// tableReader trusts its input, which has passed the checksum.
type tableReader struct{ rest string }

func (r *tableReader) number() uint64 {
	number, size := binary.Uvarint([]byte(r.rest[:min(len(r.rest), binary.MaxVarintLen64)]))
	r.rest = r.rest[size:]
	return number
}

func (r *tableReader) text() (text string) {
	length := r.number()
	text, r.rest = r.rest[:length], r.rest[length:]
	return text
}
