package store

import (
	"github.com/skillctl/skillctl/internal/files/packed"
	"github.com/skillctl/skillctl/internal/files/stamp"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/registry/internal/rank"
)

// usualRowBytes is a guess, to spare the copying of a growing buffer.
const usualRowBytes = 128

// save writes the fields in the order that readManifest reads them.
func (m *manifest) save(path string) error {
	rows := len(m.Watched)
	for _, part := range m.Parts {
		rows += len(part.Rows)
	}
	out := packed.NewWriter(usualRowBytes * rows)
	out.Text(m.ID)
	out.Text(m.Version)
	for _, limit := range []int64{int64(m.Limits.Files), m.Limits.Bytes, m.Limits.SkillFileBytes, int64(m.Limits.FrontMatterBytes)} {
		out.Number(uint64(limit))
	}
	out.Texts(m.Unreadable)
	out.Number(uint64(len(m.Parts)))
	for _, part := range m.Parts {
		writePart(out, part)
	}
	out.Number(uint64(len(m.Skipped)))
	for _, bad := range m.Skipped {
		out.Text(bad.Path)
		out.Text(bad.Warning)
		out.Sum(bad.Sum)
	}
	out.Number(uint64(len(m.Watched)))
	for _, watched := range m.Watched {
		out.Text(watched.Path)
		out.Sum(uint64(watched.Stamp))
	}
	return out.Save(path)
}

func readManifest(path string) (manifest, error) {
	in, err := packed.Open(path)
	if err != nil {
		return manifest{}, err
	}
	m := manifest{ID: in.Text(), Version: in.Text()}
	m.Limits = skill.Limits{Files: int(in.Number()), Bytes: int64(in.Number()), SkillFileBytes: int64(in.Number()), FrontMatterBytes: int(in.Number())}
	m.Unreadable = in.Texts()
	m.Parts = make([]*Part, in.Number())
	for i := range m.Parts {
		m.Parts[i] = readPart(in)
	}
	m.Skipped = make([]skipped, in.Number())
	for i := range m.Skipped {
		m.Skipped[i] = skipped{Path: in.Text(), Warning: in.Text(), Sum: in.Sum()}
	}
	m.Watched = make([]stamp.Watched, in.Number())
	for i := range m.Watched {
		m.Watched[i] = stamp.Watched{Path: in.Text(), Stamp: stamp.Stamp(in.Sum())}
	}
	return m, nil
}

func writePart(out *packed.Writer, part *Part) {
	out.Text(part.File.Name)
	out.Sum(uint64(part.File.Stamp))
	out.Number(uint64(part.File.CRC))
	out.Number(uint64(len(part.Rows)))
	for _, row := range part.Rows {
		var dead uint64
		if row.Dead {
			dead = 1
		}
		for _, text := range []string{row.Path, row.Key, row.Category, string(row.Risk)} {
			out.Text(text)
		}
		out.Sum(row.Sum)
		out.Sum(row.Described)
		for _, number := range []uint64{uint64(row.Lengths.Head), uint64(row.Lengths.Body), row.Listed, dead} {
			out.Number(number)
		}
	}
}

func readPart(in *packed.Reader) *Part {
	part := &Part{File: partFile{Name: in.Text(), Stamp: stamp.Stamp(in.Sum()), CRC: uint32(in.Number())}}
	part.Rows = make([]Row, in.Number())
	for i := range part.Rows {
		part.Rows[i] = Row{
			Path: in.Text(), Key: in.Text(), Category: in.Text(), Risk: skill.Risk(in.Text()), Sum: in.Sum(), Described: in.Sum(),
			Lengths: rank.Lengths{Head: uint32(in.Number()), Body: uint32(in.Number())},
			Listed:  in.Number(), Dead: in.Number() == 1,
		}
	}
	return part
}
