package store

import (
	"encoding/gob"
	"strings"

	"github.com/skillctl/skillctl/internal/files/packed"
	"github.com/skillctl/skillctl/internal/files/stamp"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/registry/internal/rank"
)

// A manifest's file has the manifest in gob, then its rows and watched paths.
// Every search loads those two whole, so they bypass gob, which would copy each string.

// usualRowBytes is a guess, to spare the copying of a growing buffer.
const usualRowBytes = 128

func (m manifest) save(path string) error {
	head, rows := m, 0
	head.Parts, head.Watched = nil, nil
	for _, part := range m.Parts {
		head.Parts = append(head.Parts, &Part{File: part.File})
		rows += len(part.Rows)
	}
	out := packed.NewWriter(usualRowBytes * (rows + len(m.Watched)))
	if err := gob.NewEncoder(out).Encode(head); err != nil {
		return err
	}
	for _, part := range m.Parts {
		out.Number(uint64(len(part.Rows)))
		for _, row := range part.Rows {
			writeRow(out, row)
		}
	}
	out.Number(uint64(len(m.Watched)))
	for _, watched := range m.Watched {
		out.Text(watched.Path)
		out.Number(uint64(watched.Stamp))
	}
	return out.Save(path)
}

func writeRow(out *packed.Writer, row Row) {
	var dead uint64
	if row.Dead {
		dead = 1
	}
	for _, text := range []string{row.Path, row.Key, row.Category, string(row.Risk)} {
		out.Text(text)
	}
	for _, number := range []uint64{uint64(row.Lengths.Head), uint64(row.Lengths.Body), row.Sum, row.Listed, dead} {
		out.Number(number)
	}
}

func readManifest(path string) (m manifest, err error) {
	in, err := packed.Open(path)
	if err != nil {
		return m, err
	}
	if err := in.Raw(func(head *strings.Reader) error { return gob.NewDecoder(head).Decode(&m) }); err != nil {
		return m, err
	}
	for _, part := range m.Parts {
		part.Rows = make([]Row, in.Number())
		for i := range part.Rows {
			part.Rows[i] = Row{
				Path: in.Text(), Key: in.Text(), Category: in.Text(), Risk: skill.Risk(in.Text()),
				Lengths: rank.Lengths{Head: uint32(in.Number()), Body: uint32(in.Number())},
				Sum:     in.Number(), Listed: in.Number(), Dead: in.Number() == 1,
			}
		}
	}
	m.Watched = make([]stamp.Watched, in.Number())
	for i := range m.Watched {
		m.Watched[i] = stamp.Watched{Path: in.Text(), Stamp: stamp.Stamp(in.Number())}
	}
	return m, nil
}
