// Package merge combines a user's edits to a skill with a new upstream version.
package merge

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/files/spool"
	"github.com/skillctl/skillctl/pkg/skill"
)

// SideSuffix ends the name of the file that stands beside a conflict which markers
// cannot show. It holds upstream's version; deleting it settles the conflict.
const SideSuffix = ".upstream"

// maxText is the largest file that is merged line by line, which is done in memory.
const maxText = 5 << 20

// Conflict is a file that needs a person.
type Conflict struct {
	Path   string
	Reason string
	// side is set where the conflict is shown by a file beside Path. Otherwise
	// innocent is how many marker-like lines the two sides had of their own.
	side     string
	innocent int
}

// Settled reports whether a person has dealt with the conflict in a draft.
func (c Conflict) Settled(draft skill.Files) bool {
	if c.side != "" {
		return !slices.ContainsFunc(draft, func(f skill.File) bool { return f.Path == c.side || strings.HasPrefix(f.Path, c.side+"/") })
	}
	file, _ := draft.Find(c.Path)
	data, err := file.Bytes()
	return err == nil && markers(data) <= c.innocent && !bytes.Contains(data, []byte(markOurs)) && !bytes.Contains(data, []byte(markTheirs))
}

// Describe says what is still to settle in a draft. Once a person has begun, it names the line of a marker that is left.
func (c Conflict) Describe(untouched, draft skill.Files) string {
	before, _ := untouched.Find(c.Path)
	file, _ := draft.Find(c.Path)
	data, _ := file.Bytes() // what cannot be read has no line to name
	if line := leftoverMarker(data); c.side == "" && line > 0 && file.Sum() != before.Sum() {
		return fmt.Sprintf("%s:%d: a conflict marker is left", c.Path, line)
	}
	return c.Path + ": " + c.Reason
}

// Files merges file by file. With conflicts, the result is a draft for a person.
func Files(base, ours, theirs skill.Files) (skill.Files, []Conflict) {
	m := merger{base: byPath(base), ours: byPath(ours), theirs: byPath(theirs), merged: map[string]skill.File{}}
	all := byPath(slices.Concat(ours, theirs))
	for _, name := range slices.Sorted(maps.Keys(all)) {
		m.mergeFile(name)
	}
	m.separateFilesFromFolders()
	return slices.SortedFunc(maps.Values(m.merged), func(a, b skill.File) int { return strings.Compare(a.Path, b.Path) }), m.conflicts
}

// IsBinary uses git's test: a NUL byte near the start.
func IsBinary(file skill.File) bool {
	head := make([]byte, min(file.Size(), 8000))
	n, _ := file.Open().Read(head) // a failure shows when the whole file is read
	return bytes.IndexByte(head[:n], 0) >= 0
}

type merger struct {
	base, ours, theirs map[string]*skill.File
	merged             map[string]skill.File
	conflicts          []Conflict
}

func byPath(files skill.Files) map[string]*skill.File {
	index := make(map[string]*skill.File, len(files))
	for i := range files {
		index[files[i].Path] = &files[i]
	}
	return index
}

func same(a, b *skill.File) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Mode.Type() == b.Mode.Type() && a.Sum() == b.Sum()
}

func (m *merger) mergeFile(name string) {
	base, ours, theirs := m.base[name], m.ours[name], m.theirs[name]
	switch {
	case same(ours, theirs), same(theirs, base):
		m.take(ours)
	case same(ours, base):
		m.take(theirs)
	case ours == nil:
		m.beside(name, "you deleted it, and upstream changed it", *theirs)
	case theirs == nil:
		m.take(ours)
		m.beside(name, "you changed it, and upstream deleted it", skill.File{Data: []byte("Upstream deleted " + name + ".\n")})
	case base == nil:
		m.mergeEdits(skill.File{}, *ours, *theirs)
	default:
		m.mergeEdits(*base, *ours, *theirs)
	}
}

// mergeEdits merges a file that both sides changed.
func (m *merger) mergeEdits(base, ours, theirs skill.File) {
	keepBoth := func(because string) {
		m.take(&ours)
		m.beside(ours.Path, "both sides changed it, and "+because, theirs)
	}
	if IsBinary(ours) || IsBinary(theirs) || ours.Mode == fs.ModeSymlink {
		keepBoth("it is not text")
		return
	}
	if max(base.Size(), ours.Size(), theirs.Size()) > maxText {
		keepBoth("it is too large to merge line by line")
		return
	}
	done := spool.TakeTurn(base.Size() + ours.Size() + theirs.Size())
	defer done()
	original, baseErr := base.Bytes()
	mine, oursErr := ours.Bytes()
	upstream, theirsErr := theirs.Bytes()
	if err := cmp.Or(baseErr, oursErr, theirsErr); err != nil {
		keepBoth(err.Error())
		return
	}
	text, clean := Text(string(original), string(mine), string(upstream))
	content, err := spool.Keep(strings.NewReader(text), int64(len(text)))
	if err != nil {
		keepBoth(err.Error())
		return
	}
	m.take(&skill.File{Path: ours.Path, Mode: ours.Mode, Content: content})
	if !clean {
		m.conflicts = append(m.conflicts, Conflict{
			Path: ours.Path, Reason: "both sides changed the same lines", innocent: markers(mine) + markers(upstream),
		})
	}
}

// take keeps a file, with the executable bit of the side that changed it.
func (m *merger) take(file *skill.File) {
	if file == nil {
		return
	}
	taken := *file
	base, ours, theirs := m.base[file.Path], m.ours[file.Path], m.theirs[file.Path]
	if base != nil && ours != nil && theirs != nil && ours.Mode.IsRegular() {
		taken.Mode = ours.Mode
		if ours.Mode == base.Mode {
			taken.Mode = theirs.Mode
		}
	}
	m.merged[file.Path] = taken
}

func (m *merger) beside(name, reason string, shown skill.File) {
	side := m.freeSide(name)
	shown.Path, shown.Mode = side, 0o644
	m.merged[side] = shown
	m.conflicts = append(m.conflicts, Conflict{Path: name, Reason: reason, side: side})
}

func (m *merger) freeSide(name string) string {
	side := name + SideSuffix
	for m.ours[side] != nil || m.theirs[side] != nil {
		side += SideSuffix
	}
	return side
}

// separateFilesFromFolders moves upstream's side away where one side has a file
// and the other a folder of the same name.
func (m *merger) separateFilesFromFolders() {
	clashes := map[string][]string{}
	for name := range m.merged {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if _, isFile := m.merged[dir]; isFile {
				clashes[dir] = append(clashes[dir], name)
			}
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(clashes)) {
		side, moved := m.freeSide(dir), clashes[dir]
		if m.ours[dir] == nil {
			moved = []string{dir}
		}
		for _, name := range moved {
			file := m.merged[name]
			delete(m.merged, name)
			file.Path = side + strings.TrimPrefix(name, dir)
			m.merged[file.Path] = file
		}
		m.conflicts = append(m.conflicts, Conflict{Path: dir, Reason: "it is a file on one side and a folder on the other", side: side})
	}
}
